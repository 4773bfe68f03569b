//! Works out which files a program removes or changes, from its arguments. Redirects are not its concern.

use super::hook_paths::is_hooks_folder;
use crate::analysis::shell::git::GitCommand;
use crate::analysis::shell::options::{self, Parsed, ValueOptions};
use crate::analysis::shell::{Command, edited_in_place, paths_removed_by_find};
use crate::base::paths::normalise;
use crate::runtime::hooks::shell_guard::dd_outputs;

const TRUNCATE_OPTIONS: ValueOptions = ValueOptions::short_and_long("sr", &["size", "reference"]);
const LONG_COPY_OPTIONS: &[&str] = &["target-directory", "suffix", "mode", "exclude"];
const COPY_OPTIONS: ValueOptions = ValueOptions::short_and_long("tSmog", LONG_COPY_OPTIONS);
const RSYNC_OPTIONS: ValueOptions = ValueOptions::short_and_long("e", LONG_COPY_OPTIONS);
/// The options of `chmod`. They must be listed, because a mode such as `-x` looks like an option too.
const CHMOD_FLAGS: [&str; 5] = ["-R", "-v", "-f", "-c", "--"];
const OWNER_READ_AND_EXECUTE: u32 = 0o500;

/// The paths that one command acts on, as it spells them.
#[derive(Default)]
pub(super) struct FileChanges {
    /// The paths that the command removes, moves away or empties.
    pub(super) removed: Vec<String>,
    /// The paths whose content the command changes, or that it makes impossible to run.
    pub(super) modified: Vec<String>,
}

impl FileChanges {
    /// `git` is the same command read as a call of git, if it is one.
    pub(super) fn made_by(command: &Command, git: Option<&GitCommand>) -> Self {
        if let Some(git) = git
            && ["rm", "mv"].contains(&git.verb.as_str())
            && !git.options().has(&["n", "dry-run"])
        {
            return Self::removing(git.options().operands);
        }
        let arguments = command.arguments();
        match command.program() {
            "rm" | "unlink" | "rmdir" | "shred" | "trash" | "trash-put" | "rimraf" => {
                Self::removing(options::parse(arguments, ValueOptions::NONE).operands)
            }
            "truncate" => Self::removing(options::parse(arguments, TRUNCATE_OPTIONS).operands),
            "find" => Self::removing(paths_removed_by_find(arguments)),
            "mv" | "cp" | "ln" | "install" => Self::made_by_copy(command, COPY_OPTIONS),
            "rsync" => Self::made_by_copy(command, RSYNC_OPTIONS),
            "dd" => Self::modifying(dd_outputs(command)),
            "sed" | "gsed" | "perl" | "ruby" => Self::modifying(edited_in_place(command)),
            "ed" | "ex" | "sponge" | "patch" => Self::modifying(options::parse(arguments, ValueOptions::NONE).operands),
            "chmod" if chmod_mode(arguments).is_some_and(stops_owner_running) => Self::modifying(arguments),
            _ => Self::default(),
        }
    }

    /// The changes of a program that copies, moves or links its sources to a target.
    fn made_by_copy(command: &Command, value_options: ValueOptions) -> Self {
        let parsed = options::parse(command.arguments(), value_options);
        let Some((target, sources)) = target_and_sources(&parsed) else { return Self::default() };
        let mut changes = Self::default();
        if command.program() == "mv" {
            changes = Self::removing(sources.iter().copied());
        }
        // The target may be a folder, in which each source replaces the file of its name.
        for source in sources {
            // Copying the hooks folder itself, as in `cp -r .husky backup`, makes a backup and changes no hook.
            if !is_hooks_folder(&normalise(&command.cwd, source)) {
                let name = source.rsplit('/').next().unwrap_or("");
                changes.modified.push(format!("{target}/{name}"));
            }
        }
        // A plain copy into a hooks folder changes only the files listed above, and not the folder as a whole.
        let may_replace_folder = command.program() == "ln" || parsed.has(&["r", "R", "a", "T"]);
        if may_replace_folder || !is_hooks_folder(&normalise(&command.cwd, target)) {
            changes.modified.push(target.to_owned());
        }
        changes
    }

    fn removing(paths: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { removed: paths.into_iter().map(Into::into).collect(), modified: Vec::new() }
    }

    fn modifying(paths: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { removed: Vec::new(), modified: paths.into_iter().map(Into::into).collect() }
    }
}

/// The target of a copy is the value of `-t`, or else the last operand. The other operands are its sources.
fn target_and_sources<'a>(parsed: &'a Parsed<'a>) -> Option<(&'a str, &'a [&'a str])> {
    if let Some(folder) = parsed.first_value(&["t", "target-directory"]) {
        return Some((folder, &parsed.operands));
    }
    let (target, sources) = parsed.operands.split_last()?;
    Some((target, sources))
}

fn chmod_mode(arguments: &[String]) -> Option<&str> {
    arguments.iter().map(String::as_str).find(|word| !CHMOD_FLAGS.contains(word))
}

/// Whether a mode, in octal or in letters, takes away the owner's right to read or to execute a file.
fn stops_owner_running(mode: &str) -> bool {
    match u32::from_str_radix(mode, 8) {
        Ok(bits) => (bits & OWNER_READ_AND_EXECUTE) != OWNER_READ_AND_EXECUTE,
        Err(_) => mode.split(',').any(clause_stops_owner_running),
    }
}

/// Reads one clause of a mode in letters, such as `u-x` or `a=r`.
fn clause_stops_owner_running(clause: &str) -> bool {
    let operator_at = clause.find(['+', '-', '=']).unwrap_or(0);
    let (users, change) = clause.split_at(operator_at);
    let applies_to_owner = users.is_empty() || users.contains(['u', 'a']);
    let takes_right_away = change.starts_with('-') && change.contains(['x', 'X', 'r']);
    let leaves_right_out = change.starts_with('=') && !change.contains('x');
    applies_to_owner && (takes_right_away || leaves_right_out)
}
