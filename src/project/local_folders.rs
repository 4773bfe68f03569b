//! The folders of a checkout in which our plugins keep what is not to be committed.
//!
//! They are below `.fnd`, since hosts ask before each write to `.claude`, and a sandbox keeps it and `.git` read-only.
//! For the same reason each folder hides itself from git with a `.gitignore` of its own.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::base::paths::relative_within;

/// Each task has a folder here.
pub(crate) const TASKS: &str = ".fnd/tasks";
/// Screenshots and other files that belong to no task.
pub(crate) const SCRATCH: &str = ".fnd/tmp";
/// Where tasks are that an earlier release began. They are read there until they are opened again.
pub(crate) const OLD_TASKS: &str = ".claude/tasks";
/// Scripts that were written for an earlier release may still name this folder.
#[cfg(feature = "tools")]
pub(crate) const OLD_SCRATCH: &str = ".claude/tmp";

/// Creates `folder` if need be, and has git ignore all that is in it.
pub(crate) fn create_ignored(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    match File::create_new(folder.join(".gitignore")) {
        Ok(mut gitignore) => gitignore.write_all(b"*\n"),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        Err(error) => Err(error),
    }
}

/// Creates the project's scratch folder, and returns the path of `name` in it. The result is `None` if that fails, or
/// if a link would put the path outside the project.
pub(crate) fn in_scratch(project: &Path, name: &str) -> Option<PathBuf> {
    let scratch = project.join(SCRATCH);
    let path = scratch.join(name);
    if !project.is_dir() || relative_within(project, &path).is_none() {
        return None;
    }
    create_ignored(&scratch).ok()?;
    Some(path)
}
