//! Lists the files that a shell command removes, replaces or edits, whether by a redirect or by any of its programs.

use std::path::PathBuf;

use crate::analysis::shell::{ChangeKind, Command, FileChange, Script, file_changes};
use crate::base::paths::{expand_wildcards, normalise};

/// A command's changes to further files are not looked at, since each costs calls to the disk.
const MAX_FILES: usize = 2000;

/// A file that a tool call changes in some way.
pub(super) struct TouchedFile {
    /// The absolute path.
    pub(super) path: PathBuf,
    pub(super) kind: ChangeKind,
    /// The index in the script of the command that changes the file. An edit tool's change has none.
    pub(super) command: Option<usize>,
}

/// The files that the script's commands change, with wildcards filled in from the disk.
pub(super) fn touched_by(script: &Script) -> Vec<TouchedFile> {
    let mut files = Vec::new();
    for (index, command) in script.commands.iter().enumerate() {
        for change in changes_of(command) {
            if files.len() >= MAX_FILES {
                return files;
            }
            let paths = expand_wildcards(normalise(&command.cwd, &change.path));
            files.extend(paths.into_iter().map(|path| TouchedFile { path, kind: change.kind, command: Some(index) }));
        }
    }
    files
}

fn changes_of(command: &Command) -> Vec<FileChange> {
    let mut changes = file_changes(command, &|path| command.cwd.join(path).is_dir());
    for write in &command.writes {
        let kind = if write.append { ChangeKind::Edited } else { ChangeKind::Replaced };
        changes.push(FileChange { path: write.path.clone(), kind });
    }
    changes
}
