//! Follows the statements that set variables: assignments and declarations.

use tree_sitter::Node;

use super::state::{Outcome, Shell};
use crate::analysis::shell::limits::TooComplex;
use crate::analysis::shell::script::Command;
use crate::analysis::shell::syntax::{children, field_text};

/// A variable and what it is set to.
pub(super) struct Assignment {
    pub(super) name: String,
    /// An array has any number of values, and another variable has one.
    pub(super) values: Vec<String>,
}

impl Assignment {
    /// The assignment as an argument of `export` or its like. For an array, the argument is just the name.
    fn to_argument(&self) -> String {
        match &self.values[..] {
            [value] => format!("{}={value}", self.name),
            _ => self.name.clone(),
        }
    }
}

impl Shell<'_> {
    /// Runs an assignment that is a statement of its own.
    pub(super) fn run_assignment(&mut self, node: Node<'_>, source: &str) -> Outcome {
        let assignment = self.read_assignment(node, source)?;
        self.scope.assign(assignment.name, assignment.values);
        Ok(String::new())
    }

    /// Runs `export`, `declare`, `local` or `unset`, which the bash grammar does not treat as commands.
    /// Assignments are applied here. The statement is then invoked like a command, which exports or unsets.
    pub(super) fn run_declaration(&mut self, node: Node<'_>, source: &str) -> Outcome {
        let keyword = node.child(0).map_or("", |keyword| keyword.kind());
        let mut words = vec![keyword.to_owned()];
        for child in children(node) {
            if child.kind() == "variable_assignment" {
                let assignment = self.read_assignment(child, source)?;
                words.push(assignment.to_argument());
                self.scope.assign(assignment.name, assignment.values);
            } else {
                words.push(self.expand_unsplit(child, source)?);
            }
        }
        self.invoke(Command { words, cwd: self.scope.cwd.clone(), ..Command::default() })
    }

    /// Works out what `name=value`, `name=(a b)` or `name+=more` would set, and does not set it yet.
    pub(super) fn read_assignment(&mut self, node: Node<'_>, source: &str) -> Result<Assignment, TooComplex> {
        let name = field_text(node, "name", source);
        let value = node.child_by_field_name("value");
        let is_array = value.is_some_and(|value| value.kind() == "array");
        let mut values = match value {
            Some(array) if is_array => self.expand_words(&children(array), source)?,
            Some(word) => vec![self.expand_unsplit(word, source)?],
            None => vec![String::new()],
        };
        let name_end = node.start_byte() + name.len();
        if let Some(old) = self.scope.variables.get(name)
            && source[name_end..].starts_with("+=")
        {
            values = if is_array { [old.clone(), values].concat() } else { vec![old.concat() + &values.concat()] };
        }
        self.budget.spend_on_copies(values.iter())?;
        Ok(Assignment { name: name.to_owned(), values })
    }
}
