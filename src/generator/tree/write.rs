//! Writes single files. To replace a file in one step, the new content is written beside it and then renamed.

use std::fs::{self, Permissions};
use std::io::{self, Seek, Write};
use std::path::Path;

use super::file::File;
use crate::base::system::{self, Access};

/// The temporary name of a file that is being written. The name is fixed, so that the next run finds and removes what a
/// killed run left.
pub(super) const HALF_WRITTEN: &str = ".fnd-gen-new";

/// Puts a file in place in one step, even over a program that is running.
pub(crate) fn put_file(path: &Path, file: &File) -> io::Result<()> {
    let default_mode = None;
    put_file_with_mode(path, file, default_mode)
}

/// Makes `path` another name of the file `original`, in one step.
pub(crate) fn put_hard_link(original: &Path, path: &Path) -> io::Result<()> {
    let temporary = path.with_file_name(HALF_WRITTEN);
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let outcome = fs::hard_link(original, &temporary).and_then(|()| fs::rename(&temporary, path));
    clear_half_written(path);
    outcome
}

/// Replaces a file's content in one step, and keeps its mode.
pub(crate) fn replace_content(path: &Path, file: &File) -> io::Result<()> {
    let old_mode = fs::metadata(path).ok().map(|old| old.permissions());
    put_file_with_mode(path, file, old_mode)
}

/// Puts a file in place in one step. Without a `mode`, the file gets the default mode of a new file.
pub(super) fn put_file_with_mode(path: &Path, file: &File, mode: Option<Permissions>) -> io::Result<()> {
    clear_half_written(path);
    let outcome = write_beside_and_rename(path, file, mode);
    if outcome.is_err() {
        clear_half_written(path);
    }
    outcome
}

fn write_beside_and_rename(path: &Path, file: &File, mode: Option<Permissions>) -> io::Result<()> {
    let temporary = path.with_file_name(HALF_WRITTEN);
    create_new(&temporary, file)?;
    if let Some(mode) = mode {
        fs::set_permissions(&temporary, mode)?;
    }
    fs::rename(&temporary, path)
}

/// Removes what a failed or killed write left beside `path`.
pub(crate) fn clear_half_written(path: &Path) {
    fs::remove_file(path.with_file_name(HALF_WRITTEN)).ok();
}

/// Writes a file, and fails if anything is at `path` already.
pub(super) fn create_new(path: &Path, file: &File) -> io::Result<()> {
    let access = if file.executable { Access::Executable } else { Access::Plain };
    let mut created = system::file_options(access).write(true).create_new(true).open(path)?;
    created.write_all(&file.bytes.borrowed_or_joined())
}

/// Creates the folders that lead to `path`.
pub(super) fn create_parents(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))
}

/// Removes the empty folders that held `path`, from the nearest upward. It stops at any of the `kept_folders`.
pub(super) fn remove_empty_parents(path: &Path, kept_folders: &[&Path]) {
    for folder in path.ancestors().skip(1) {
        // Removing a folder fails unless it is empty.
        if kept_folders.contains(&folder) || fs::remove_dir(folder).is_err() {
            break;
        }
    }
}

/// Makes a nameless file for a program's standard input. Unlike a pipe, it needs no thread to fill it.
pub(crate) fn stdin_file(bytes: &[u8]) -> io::Result<fs::File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file)
}
