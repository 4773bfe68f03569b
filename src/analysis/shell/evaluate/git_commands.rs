//! Follows git: what a few of its verbs print, and the shell commands that an alias or `rebase --exec` would run.

use super::state::{Outcome, Shell};
use crate::analysis::shell::git::{GitCommand, alias_as_shell_command};
use crate::analysis::shell::limits::TooComplex;
use crate::analysis::shell::script::{Command, unknown};
use crate::base::text::shell_quote;

/// Looking up an alias starts a process, which costs as much as this many bytes of text.
const ALIAS_LOOKUP_BYTES: usize = 400_000;

impl Shell<'_> {
    /// Follows a call of git, and returns what it would print. `git` is the parsed form of `command`.
    pub(super) fn run_git(&mut self, git: &GitCommand, command: &Command) -> Outcome {
        let arguments: Vec<_> = git.arguments.iter().map(String::as_str).collect();
        if let Some(output) = known_output(git, &arguments, &command.stdin) {
            return Ok(output);
        }
        let no_arguments = &[];
        for script in self.scripts_run_by(git, &arguments)? {
            self.run_in_child_shell(&script, &with_git_settings(command, git), no_arguments)?;
        }
        Ok(unknown())
    }

    /// The shell commands that git would start.
    fn scripts_run_by(&mut self, git: &GitCommand, arguments: &[&str]) -> Result<Vec<String>, TooComplex> {
        if git.may_be_alias() {
            self.budget.spend(ALIAS_LOOKUP_BYTES)?;
            let Some(definition) = git.alias(self.surroundings) else { return Ok(Vec::new()) };
            return Ok(vec![format!("{} {}", alias_as_shell_command(&definition), quote_all(arguments))]);
        }
        let scripts = match (git.verb.as_str(), arguments) {
            ("submodule", _) if arguments.contains(&"foreach") => vec![script_of_foreach(arguments)],
            ("bisect", ["run", words @ ..]) => vec![quote_all(words)],
            ("rebase", _) => git.options().values(&["x", "exec"]).map(str::to_owned).collect(),
            _ => Vec::new(),
        };
        Ok(scripts)
    }
}

/// What git prints, for the verbs with which a command finds the hooks folder or builds a commit message.
fn known_output(git: &GitCommand, arguments: &[&str], stdin: &str) -> Option<String> {
    match (git.verb.as_str(), arguments) {
        ("rev-parse", [.., "--git-path", path]) => Some(format!(".git/{path}")),
        ("rev-parse", [.., "--git-dir" | "--git-common-dir" | "--absolute-git-dir"]) => Some(".git".to_owned()),
        ("rev-parse", [.., "--show-toplevel"]) => Some(git.cwd.display().to_string()),
        ("config", [.., key]) if key.eq_ignore_ascii_case("core.hooksPath") => Some(".git/hooks".to_owned()),
        ("interpret-trailers", _) => {
            let mut lines = vec![stdin];
            lines.extend(git.options().values(&["trailer"]));
            Some(lines.join("\n"))
        }
        _ => None,
    }
}

/// The command that `git submodule foreach` runs: all that follows `foreach` and the options.
fn script_of_foreach(arguments: &[&str]) -> String {
    let skipped = arguments.iter().take_while(|word| **word == "foreach" || word.starts_with('-')).count();
    arguments[skipped..].join(" ")
}

/// Joins words into shell text that gives the same words again.
fn quote_all(words: &[&str]) -> String {
    let quoted: Vec<_> = words.iter().map(|word| shell_quote(word)).collect();
    quoted.join(" ")
}

/// The parent of the commands that git starts. They inherit git's folder, and get its `-c` settings as variables.
fn with_git_settings(command: &Command, git: &GitCommand) -> Command {
    let mut parent = Command { cwd: git.cwd.clone(), ..command.clone() };
    for (number, (key, value)) in git.config.iter().enumerate() {
        parent.env.push((format!("GIT_CONFIG_KEY_{number}"), key.clone()));
        parent.env.push((format!("GIT_CONFIG_VALUE_{number}"), value.clone()));
    }
    parent
}
