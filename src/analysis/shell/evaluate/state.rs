//! The state of the shell that the analysis simulates.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::analysis::shell::limits::{Budget, MAX_DEPTH, TooComplex};
use crate::analysis::shell::script::Script;
use crate::analysis::shell::surroundings::Surroundings;

/// The text that a step prints or expands to, unless the step runs into a limit.
pub(super) type Outcome = Result<String, TooComplex>;

/// A shell that records commands and starts none.
pub(super) struct Shell<'a> {
    /// What has been recorded so far.
    pub(super) script: Script,
    pub(super) scope: Scope,
    pub(super) budget: Budget,
    pub(super) surroundings: &'a dyn Surroundings,
    /// The index of the recorded command that is being followed. It is the parent of the commands that are found.
    pub(super) running: Option<usize>,
    /// How many nested steps are under way.
    depth: usize,
}

impl<'a> Shell<'a> {
    pub(super) fn new(cwd: &Path, surroundings: &'a dyn Surroundings) -> Self {
        Self {
            script: Script::default(),
            scope: Scope { cwd: cwd.to_owned(), ..Scope::default() },
            budget: Budget::default(),
            surroundings,
            running: None,
            depth: 0,
        }
    }

    /// Runs `step` one level deeper. Every recursion passes through here, which bounds the stack.
    pub(super) fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T, TooComplex>) -> Result<T, TooComplex> {
        // Each level costs one step of the budget, even though it handles no text.
        let text_bytes = 0;
        self.budget.spend(text_bytes)?;
        if self.depth == MAX_DEPTH {
            return Err(TooComplex::Depth);
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    /// Runs `step`, and then undoes what it did to the scope.
    pub(super) fn in_subshell(&mut self, step: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.budget.spend_on_copies(self.scope.stored_texts())?;
        let outer = self.scope.clone();
        let output = step(self);
        self.scope = outer;
        output
    }
}

/// The part of a shell's state that a subshell gets a copy of.
#[derive(Clone, Default)]
pub(super) struct Scope {
    pub(super) cwd: PathBuf,
    /// The folders that `popd` goes back to, the next one last.
    pub(super) pushed_folders: Vec<PathBuf>,
    /// The values of each variable. An array has several, and a variable that was unset has none.
    pub(super) variables: HashMap<String, Vec<String>>,
    /// The names and values that commands get in their environment.
    pub(super) exported: Vec<(String, String)>,
    /// The text of each function's body and each alias.
    pub(super) functions: HashMap<String, String>,
    /// `$1`, `$2` and so on, where they are known.
    pub(super) positional: Option<Vec<String>>,
}

impl Scope {
    /// Sets a variable, also in the environment if it is exported.
    pub(super) fn assign(&mut self, name: String, values: Vec<String>) {
        // `PATH` is exported in every shell, so assigning it changes the environment even without `export`.
        if name == "PATH" {
            self.export(&name, values.join(" "));
        }
        for (exported_name, exported_value) in &mut self.exported {
            if *exported_name == name {
                *exported_value = values.join(" ");
            }
        }
        self.variables.insert(name, values);
    }

    /// Puts a variable in the environment, in place of an earlier value.
    pub(super) fn export(&mut self, name: &str, value: String) {
        self.unexport(name);
        self.exported.push((name.to_owned(), value));
    }

    /// Takes a variable out of the environment.
    pub(super) fn unexport(&mut self, name: &str) {
        self.exported.retain(|(exported_name, _)| exported_name != name);
    }

    /// The values and bodies that make a copy of the scope costly.
    fn stored_texts(&self) -> impl Iterator<Item = &String> {
        let exported_values = self.exported.iter().map(|(_, value)| value);
        self.variables.values().flatten().chain(self.functions.values()).chain(exported_values)
    }
}
