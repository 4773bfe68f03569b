//! Finds the user's standard folders, creates private folders, and removes our old files from a folder.

use std::fs::DirEntry;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use super::system::{self, Access};

/// The folder in `variable`, such as `XDG_CONFIG_HOME`. If the variable is unset or holds a relative path, this is
/// `default`, such as `.config`, below the home folder. The result is `None` if there is no home folder either.
pub(crate) fn xdg_folder(variable: &str, default: &str) -> Option<PathBuf> {
    match std::env::var_os(variable).map(PathBuf::from) {
        Some(folder) if folder.is_absolute() => Some(folder),
        _ => std::env::home_dir().map(|home| home.join(default)),
    }
}

/// Creates a folder that only this user can read.
pub(crate) fn create_private(folder: &Path) -> Result<()> {
    system::create_private_folder(folder).with_context(|| format!("cannot write to {}", folder.display()))
}

/// The entries of `folder` that can be read. A folder that is missing or unreadable has none.
pub(crate) fn readable_entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    let listing = folder.read_dir().ok();
    listing.into_iter().flatten().filter_map(Result::ok)
}

/// Removes the regular files in `folder` that are older than `lifetime` and whose name passes the test `is_ours`.
/// Symlinks and subfolders are left alone.
pub(crate) fn sweep(folder: &Path, lifetime: Duration, is_ours: fn(&str) -> bool) {
    for entry in readable_entries(folder) {
        let has_our_name = entry.file_name().to_str().is_some_and(is_ours);
        if has_our_name && age_of_regular_file(&entry).is_some_and(|age| age > lifetime) {
            std::fs::remove_file(entry.path()).ok();
        }
    }
}

fn age_of_regular_file(entry: &DirEntry) -> Option<Duration> {
    let metadata = entry.metadata().ok()?;
    if !metadata.is_file() {
        return None;
    }
    metadata.modified().ok()?.elapsed().ok()
}

/// Replaces a private file whole, so that no reader sees half of it. Its folder is created if need be.
pub(crate) fn replace_private_file(path: &Path, bytes: &[u8]) -> Result<()> {
    create_private(&path.with_file_name(""))?;
    let draft = path.with_extension(format!("draft{}", std::process::id()));
    let mut options = system::file_options(Access::Private);
    let written =
        options.write(true).create(true).truncate(true).open(&draft).and_then(|mut file| file.write_all(bytes));
    if let Err(error) = written.and_then(|()| std::fs::rename(&draft, path)) {
        std::fs::remove_file(&draft).ok();
        return Err(error).with_context(|| format!("cannot write {}", path.display()));
    }
    Ok(())
}
