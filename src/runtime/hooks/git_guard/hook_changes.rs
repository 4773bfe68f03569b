//! Works out which paths a program removes or changes in a way that could disarm a hook. Redirects are not its concern.

use super::hook_paths::is_hooks_folder;
use crate::analysis::shell::{ChangeKind, Command, FileCopy, file_changes};
use crate::base::paths::normalise;

/// The options of `chmod`. They must be listed, because a mode such as `-x` looks like an option too.
const CHMOD_FLAGS: [&str; 5] = ["-R", "-v", "-f", "-c", "--"];
const OWNER_READ_AND_EXECUTE: u32 = 0o500;

/// The paths that one command acts on, as it spells them.
#[derive(Default)]
pub(super) struct HookChanges {
    /// The paths that the command removes, moves away or empties.
    pub(super) removed: Vec<String>,
    /// The paths whose content the command changes, or that it makes impossible to run.
    pub(super) modified: Vec<String>,
}

impl HookChanges {
    pub(super) fn made_by(command: &Command) -> Self {
        if let Some(copy) = FileCopy::of(command) {
            return Self::made_by_copy(command, &copy);
        }
        let mut changes = Self::default();
        if command.program() == "chmod" && chmod_mode(command.arguments()).is_some_and(stops_owner_running) {
            changes.modified = command.arguments().to_vec();
        }
        // Only a copy asks whether a path is a folder.
        for change in file_changes(command, &|_| false) {
            if change.kind == ChangeKind::Removed || command.program() == "truncate" {
                changes.removed.push(change.path);
            } else {
                changes.modified.push(change.path);
            }
        }
        changes
    }

    /// The disk is not asked whether the target is a folder, so both readings count.
    fn made_by_copy(command: &Command, copy: &FileCopy<'_>) -> Self {
        let mut changes = Self::default();
        for source in &copy.sources {
            if copy.is_move {
                changes.removed.push((*source).to_owned());
            }
            // Copying the hooks folder itself, as in `cp -r .husky backup`, makes a backup and changes no hook.
            if !is_hooks_folder(&normalise(&command.cwd, source)) {
                changes.modified.push(copy.path_inside_target(source));
            }
        }
        // A plain copy into a hooks folder changes only the files listed above, and not the folder as a whole.
        if copy.may_replace_folder || !is_hooks_folder(&normalise(&command.cwd, copy.target)) {
            changes.modified.push(copy.target.to_owned());
        }
        changes
    }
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
