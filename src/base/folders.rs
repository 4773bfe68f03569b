//! The folders of the user, and private ones of ours.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

/// An XDG base folder, or its default below the home folder.
pub(crate) fn xdg_folder(variable: &str, default: &str) -> Option<PathBuf> {
    let named = std::env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
    named.or_else(|| Some(std::env::home_dir()?.join(default)))
}

/// Creates a folder that only this user can read.
pub(crate) fn create_private(folder: &Path) -> Result<()> {
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(folder)
        .with_context(|| format!("cannot write to {}", folder.display()))
}

/// Removes our own regular files that are older than `lifetime`. No link is followed, and no folder entered.
pub(crate) fn sweep(folder: &Path, lifetime: Duration, is_ours: fn(&str) -> bool) {
    for entry in folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.file_name().to_str().is_some_and(is_ours))
    {
        let age =
            entry.metadata().ok().filter(|file| file.is_file()).and_then(|file| file.modified().ok()?.elapsed().ok());
        if age.is_some_and(|age| age > lifetime) {
            std::fs::remove_file(entry.path()).ok();
        }
    }
}
