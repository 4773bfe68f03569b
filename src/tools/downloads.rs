//! The folder that a command downloads into. A file's name cannot lead out of the folder, and a file is refused if git
//! would track it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::failure::Status;
use super::git;
use crate::base::paths;
use crate::base::paths::relative_text;
use crate::project::checkout;
use crate::project::local_folders::{self, OLD_SCRATCH, OLD_TASKS, SCRATCH, TASKS};

/// A long file name is cut in the middle. It keeps this many characters of its start, which tells files apart.
const KEPT_NAME_START: usize = 100;
/// A long file name also keeps this many characters of its end, where the extension is.
const KEPT_NAME_END: usize = 20;

/// A folder that exists, and whose files git does not track.
pub(super) struct DownloadFolder(PathBuf);

impl DownloadFolder {
    /// Checks and creates the folder. Commands do this first, so that a bad folder is refused before any request.
    pub(super) fn open(path: &Path) -> Result<Self> {
        let folder = Self(real_path(path)?);
        // This is called only for its error: it fails if git would track a file in the folder. Any name would do.
        folder.path_for("download")?;
        std::fs::create_dir_all(&folder.0).with_context(|| format!("cannot create {}", folder.0.display()))?;
        Ok(folder)
    }

    /// Says where a file of this name goes, and fails if git would track it there.
    pub(super) fn path_for(&self, name: &str) -> Result<PathBuf> {
        let path = self.0.join(safe_name(name));
        keep_from_git(&path)?;
        Ok(path)
    }
}

/// Makes an untrusted file name short and ASCII, with no `/` in it and no `.` or `-` at its start.
fn safe_name(name: &str) -> String {
    let mut name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c), "_");
    if name.len() > KEPT_NAME_START + KEPT_NAME_END {
        name.replace_range(KEPT_NAME_START..name.len() - KEPT_NAME_END, "");
    }
    name.trim_start_matches(['.', '-']).to_owned()
}

/// Makes a path from the command line absolute, with `..` and links resolved.
pub(super) fn real_path(path: &Path) -> Result<PathBuf> {
    let absolute = paths::normalise(&std::env::current_dir()?, &path.to_string_lossy());
    Ok(paths::resolve_links(&absolute))
}

/// Fails if git would track a file at `path`.
///
/// If `path` is in one of our own folders and not yet ignored, git is first made to ignore that folder.
pub(super) fn keep_from_git(path: &Path) -> Result<()> {
    let Some(checkout_root) = checkout::nearest_with(path, ".git") else { return Ok(()) };
    let Some(relative) = &relative_text(path, checkout_root) else { return Ok(()) };
    if git::is_ignored(checkout_root, relative) {
        return Ok(());
    }
    for folder in [TASKS, SCRATCH] {
        if Path::new(relative).starts_with(folder) {
            let folder = checkout_root.join(folder);
            local_folders::create_ignored(&folder).with_context(|| format!("cannot write to {}", folder.display()))?;
        }
    }
    for folder in [OLD_TASKS, OLD_SCRATCH] {
        if Path::new(relative).starts_with(folder) {
            git::exclude(checkout_root, folder)?;
        }
    }
    if git::is_ignored(checkout_root, relative) {
        return Ok(());
    }
    let hint = format!("git would track {relative}; use a folder below {TASKS}, or one that git ignores");
    Err(Status::Refused.because("out_dir_tracked", hint))
}
