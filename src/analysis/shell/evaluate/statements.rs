//! Follows the statements of a parsed script: lists, pipelines, loops, functions and simple commands.
//!
//! A `run_...` method starts nothing. It records commands, and returns what they would print. `source` is the text
//! that the nodes were parsed from.

use std::mem;

use tree_sitter::Node;

use super::redirects::{Continuation, Redirects};
use super::state::{Outcome, Shell};
use crate::analysis::shell::limits::TooComplex;
use crate::analysis::shell::script::{Command, unknown};
use crate::analysis::shell::syntax::{self, children, field_children, field_text};

/// A loop's body is followed for this many of its values.
const MAX_ITERATIONS: usize = 32;

/// The last command of a list or pipeline, once the commands before it have run.
struct LastCommand<'tree> {
    /// `None` for a bare redirect such as `> file`, which has no command.
    node: Option<Node<'tree>>,
    /// The output of the commands before it, if it ends a pipeline.
    piped_input: Option<String>,
    /// What the earlier commands of a list have printed.
    earlier_output: String,
}

impl Shell<'_> {
    /// Parses `source` and runs it in this shell.
    pub(super) fn run_text(&mut self, source: &str, stdin: &str) -> Outcome {
        let tree = syntax::parse(source, &mut self.budget)?;
        let root = tree.root_node();
        self.nested(|shell| {
            if syntax::is_misread(root, source) {
                shell.run_unparsable(source, stdin)
            } else {
                shell.run_statement(root, source, stdin)
            }
        })
    }

    pub(super) fn run_statement(&mut self, node: Node<'_>, source: &str, stdin: &str) -> Outcome {
        self.run_with_redirects(node, source, stdin, Redirects::default())
    }

    /// Runs statements one after the other.
    ///
    /// `a && b && c` nests to the left, so long chains are unrolled here instead of counting as depth.
    pub(super) fn run_sequence(&mut self, statements: Vec<Node<'_>>, source: &str, stdin: &str) -> Outcome {
        let mut output = String::new();
        let mut pending = statements;
        pending.reverse();
        while let Some(node) = pending.pop() {
            if node.kind() == "list" {
                pending.extend(children(node).into_iter().rev());
            } else {
                output += &self.run_statement(node, source, stdin)?;
            }
        }
        Ok(output)
    }

    /// Runs a statement with the redirects that were written after it.
    fn run_with_redirects<'tree>(
        &mut self,
        node: Node<'tree>,
        source: &str,
        stdin: &str,
        redirects: Redirects<'tree>,
    ) -> Outcome {
        self.nested(|shell| match node.kind() {
            "redirected_statement" => shell.run_redirected_statement(node, source, stdin, redirects),
            "command" => shell.run_simple_command(node, source, stdin, redirects),
            _ => {
                let stdin = redirects.stdin.as_deref().unwrap_or(stdin);
                let output = shell.run_compound(node, source, stdin)?;
                shell.write_output(output, redirects)
            }
        })
    }

    /// In `a && b > f`, the grammar attaches the redirect to the whole list, while a shell gives it to `b` alone. So
    /// the earlier commands run first, and only the last command gets the redirects.
    fn run_redirected_statement<'tree>(
        &mut self,
        node: Node<'tree>,
        source: &str,
        stdin: &str,
        mut redirects: Redirects<'tree>,
    ) -> Outcome {
        let body = node.child_by_field_name("body");
        let last = self.run_all_but_last(body, source, stdin)?;
        for child in children(node) {
            if Some(child) != body {
                self.read_redirect(child, source, &mut redirects)?;
            }
        }
        let rest_of_line = mem::take(&mut redirects.rest_of_line);
        let stdin = last.piped_input.as_deref().unwrap_or(stdin);
        let mut output = match last.node {
            Some(command) => self.run_with_redirects(command, source, stdin, redirects)?,
            // With no command, the redirected input is passed on as output, as in `$(< file)`.
            None => self.write_output(redirects.stdin.take().unwrap_or_default(), redirects)?,
        };
        for continuation in rest_of_line {
            match continuation {
                Continuation::Pipe(stage) => output = self.run_statement(stage, source, &output)?,
                Continuation::List(statement) => output += &self.run_statement(statement, source, stdin)?,
            }
        }
        Ok(last.earlier_output + &output)
    }

    /// Runs a list or pipeline up to its last command. Any other statement is its own last command.
    fn run_all_but_last<'tree>(
        &mut self,
        statement: Option<Node<'tree>>,
        source: &str,
        stdin: &str,
    ) -> Result<LastCommand<'tree>, TooComplex> {
        let mut last = LastCommand { node: statement, piped_input: None, earlier_output: String::new() };
        while let Some(group) = last.node
            && matches!(group.kind(), "list" | "pipeline")
        {
            let mut parts = children(group);
            last.node = parts.pop();
            if group.kind() == "list" {
                last.earlier_output += &self.run_sequence(parts, source, stdin)?;
            } else {
                last.piped_input = Some(self.run_pipeline(&parts, source, stdin)?);
            }
        }
        Ok(last)
    }

    /// Runs any statement but a simple command. Of an `if`, `while` or `case`, each part runs once.
    fn run_compound(&mut self, node: Node<'_>, source: &str, stdin: &str) -> Outcome {
        match node.kind() {
            "pipeline" => self.run_pipeline(&children(node), source, stdin),
            "subshell" => self.in_subshell(|shell| shell.run_sequence(children(node), source, stdin)),
            "variable_assignment" => self.run_assignment(node, source),
            "declaration_command" | "unset_command" => self.run_declaration(node, source),
            "for_statement" => self.run_for_loop(node, source, stdin),
            "function_definition" => self.define_function(node, source),
            // As in `$(< file)`, which prints the file.
            "file_redirect" => {
                let mut redirects = Redirects::default();
                self.read_redirect(node, source, &mut redirects)?;
                self.write_output(redirects.stdin.take().unwrap_or_default(), redirects)
            }
            // As in `[ -f .env ]`.
            "unary_expression" if node.named_child(0).is_some_and(|first| first.kind() == "test_operator") => {
                let words = self.expand_words(&children(node), source)?;
                self.note_file_tests(&words);
                Ok(String::new())
            }
            // A word in a test or a `case` prints nothing. It is expanded to record the commands of any `$(...)`.
            "command_substitution" | "process_substitution" | "string" | "concatenation" | "expansion" => {
                self.expand_unsplit(node, source)?;
                Ok(String::new())
            }
            _ => self.run_sequence(children(node), source, stdin),
        }
    }

    fn run_pipeline(&mut self, stages: &[Node<'_>], source: &str, stdin: &str) -> Outcome {
        let mut piped = stdin.to_owned();
        for stage in stages {
            piped = self.run_statement(*stage, source, &piped)?;
        }
        Ok(piped)
    }

    fn run_for_loop(&mut self, node: Node<'_>, source: &str, stdin: &str) -> Outcome {
        let mut values = self.expand_words(&field_children(node, "value"), source)?;
        // When the budget runs low, no value is followed by itself.
        let limit = if self.budget.has_plenty_left() { MAX_ITERATIONS } else { 0 };
        // One round with an unknown value stands for all the values past the limit, or for a list that is not given.
        if values.is_empty() || values.len() > limit {
            values.truncate(limit);
            values.push(unknown());
        }
        let variable = field_text(node, "variable", source);
        let mut output = String::new();
        for value in values {
            self.scope.assign(variable.to_owned(), vec![value]);
            output += &self.run_sequence(field_children(node, "body"), source, stdin)?;
        }
        Ok(output)
    }

    /// Stores a function. The agent's next shell command may call it, so its body is followed once here, with unknown
    /// arguments, even if this script never calls it.
    fn define_function(&mut self, node: Node<'_>, source: &str) -> Outcome {
        self.in_subshell(|shell| {
            shell.scope.positional = None;
            shell.run_sequence(field_children(node, "body"), source, &unknown())
        })?;
        let name = field_text(node, "name", source);
        let body = field_text(node, "body", source);
        self.scope.functions.insert(name.to_owned(), body.to_owned());
        Ok(String::new())
    }

    /// Sorts a command's parts into variables, redirects and words, and invokes it.
    fn run_simple_command<'tree>(
        &mut self,
        node: Node<'tree>,
        source: &str,
        stdin: &str,
        mut redirects: Redirects<'tree>,
    ) -> Outcome {
        let mut env = self.scope.exported.clone();
        let mut word_nodes = Vec::new();
        // The words that follow a redirect written after the command, such as `b` in `echo a > f b`.
        let trailing_word_nodes = mem::take(&mut redirects.arguments);
        for child in children(node) {
            match child.kind() {
                "variable_assignment" => {
                    let assignment = self.read_assignment(child, source)?;
                    env.push((assignment.name, assignment.values.join(" ")));
                }
                "file_redirect" | "herestring_redirect" => {
                    self.read_redirect(child, source, &mut redirects)?;
                    word_nodes.append(&mut redirects.arguments);
                }
                // In `time (a; b)`, the subshell is no word. It is run only to record its commands.
                "subshell" => {
                    self.run_statement(child, source, stdin)?;
                }
                _ => word_nodes.push(child),
            }
        }
        let mut words = self.expand_words(&word_nodes, source)?;
        if is_followed_by_dropped_dash(node, source) {
            words.push("-".to_owned());
        }
        words.extend(self.expand_words(&trailing_word_nodes, source)?);
        let stdin = redirects.stdin.unwrap_or_else(|| stdin.to_owned());
        let cwd = self.scope.cwd.clone();
        let Redirects { writes, reads, .. } = redirects;
        self.invoke(Command { words, env, cwd, stdin, writes, reads, ..Command::default() })
    }
}

/// The grammar drops a lone dash before a redirect, as in `git commit -F - <<EOF`.
fn is_followed_by_dropped_dash(command: Node<'_>, source: &str) -> bool {
    let after_command = source[command.end_byte()..].trim_start_matches([' ', '\t']);
    after_command.strip_prefix('-').is_some_and(|after_dash| after_dash.trim_start().starts_with(['<', '>']))
}
