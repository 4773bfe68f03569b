//! Records which of a project's exceptions the user has agreed to.
//!
//! Each is an empty file, in a folder for the project, that is named by the hash of the exception. So an exception that
//! is changed or added needs trust anew, and the others keep theirs.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::exception::Exception;
use crate::base::folders;
use crate::base::hash::sha256;
use crate::base::paths::resolve_links;
use crate::state::storage;

/// Whether the user has trusted this exception in the project at `root`.
pub(crate) fn is_trusted(root: &Path, exception: &Exception) -> bool {
    mark_of(root, exception).is_ok_and(|mark| mark.is_file())
}

/// Puts the exception in force in the project at `root`.
pub(crate) fn grant(root: &Path, exception: &Exception) -> Result<()> {
    folders::create_private(&folder_of_project(root)?)?;
    let mark = mark_of(root, exception)?;
    fs::write(&mark, "").with_context(|| format!("cannot write {}", mark.display()))
}

/// Takes back all the trust that the project at `root` was ever given.
pub(crate) fn withdraw(root: &Path) -> Result<()> {
    let folder = folder_of_project(root)?;
    match fs::remove_dir_all(&folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome.with_context(|| format!("cannot remove {}", folder.display())),
    }
}

pub(super) fn folder() -> Result<PathBuf> {
    Ok(storage::folder()?.join("trusted"))
}

fn folder_of_project(root: &Path) -> Result<PathBuf> {
    Ok(folder()?.join(sha256(resolve_links(root).as_os_str().as_encoded_bytes())))
}

/// The name of a mark is stored, so the text that is hashed must not change.
fn mark_of(root: &Path, exception: &Exception) -> Result<PathBuf> {
    let content = serde_json::to_string(exception)?;
    Ok(folder_of_project(root)?.join(sha256(content.as_bytes())))
}
