//! Follows the commands that print nothing and change what later commands see: the shell's builtins, `cp` and `mv`.

use super::state::Shell;
use crate::analysis::shell::options::{self, ValueOptions, split_assignment};
use crate::analysis::shell::script::{Command, unknown};
use crate::base::paths::normalise;

/// The copy of a file of this size or more has unknown content, which bounds the memory that copies take.
const COPY_BYTE_LIMIT: usize = 1 << 16;

impl Shell<'_> {
    /// Applies what `command` does to the folder, the variables, the aliases or the written files.
    pub(super) fn change_state(&mut self, command: &Command) {
        let program = command.program();
        let parsed = options::parse(command.arguments(), ValueOptions::NONE);
        let starts_with_dashes = command.arguments().first().is_some_and(|first| first == "--");
        // `declare -x` exports, while `set -x` only traces.
        let exports = program == "export" || (parsed.has(&["x"]) && program != "set");
        match (program, &parsed.operands[..]) {
            ("cd", [folder, ..]) => self.scope.cwd = normalise(&command.cwd, folder),
            ("pushd", [folder, ..]) => {
                self.scope.pushed_folders.push(command.cwd.clone());
                self.scope.cwd = normalise(&command.cwd, folder);
            }
            ("popd", _) => self.scope.cwd = self.scope.pushed_folders.pop().unwrap_or_else(|| command.cwd.clone()),
            ("cd", []) => self.scope.cwd = self.surroundings.home().unwrap_or_default(),
            ("cp" | "mv", [from, to]) => self.copy_file(command, from, to),
            ("set", words) if starts_with_dashes => {
                self.scope.positional = Some(words.iter().copied().map(str::to_owned).collect());
            }
            ("read", [.., name]) => self.scope.assign((*name).to_owned(), vec![command.stdin.trim_end().to_owned()]),
            ("alias", definitions) => self.define_aliases(definitions),
            ("unset", names) => self.unset_variables(names),
            (_, variables) if exports => self.export_variables(variables),
            _ => {}
        }
    }

    fn copy_file(&mut self, command: &Command, from: &str, to: &str) {
        let content = match self.script.written(&command.cwd, from) {
            Some(content) if content.len() < COPY_BYTE_LIMIT => content.to_owned(),
            _ => unknown(),
        };
        self.script.write_file(&command.cwd, to, content);
    }

    /// Stores each alias as a function: `alias g=git` becomes a function `g` with the body `git "$@"`.
    fn define_aliases(&mut self, definitions: &[&str]) {
        for definition in definitions {
            let Some((name, text)) = definition.split_once('=') else { continue };
            self.scope.functions.insert(name.to_owned(), format!("{text} \"$@\""));
        }
    }

    /// A variable that is missing from the scope counts as unknown. An unset variable is known to be empty, so it
    /// stays in the scope with no values.
    fn unset_variables(&mut self, names: &[&str]) {
        for name in names {
            self.scope.unexport(name);
            self.scope.variables.insert((*name).to_owned(), Vec::new());
        }
    }

    /// Each word is `NAME=value`, or the name of a variable that may have a value already.
    fn export_variables(&mut self, words: &[&str]) {
        for word in words {
            let (name, given_value) = split_assignment(word);
            let value = match given_value {
                Some(value) => Some(value.to_owned()),
                None => self.scope.variables.get(name).map(|values| values.join(" ")),
            };
            match value {
                Some(value) => self.scope.export(name, value),
                // The value is not known, and the environment holds only what the analysed text sets.
                None => self.scope.unexport(name),
            }
        }
    }
}
