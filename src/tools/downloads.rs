//! A folder for what a service sends. No name can leave it, and nothing in it can reach a commit.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::git;
use super::report::Status;
use crate::base::paths;
use crate::project::checkout;
use crate::project::workspace::TASKS;

pub(super) struct Folder(PathBuf);

impl Folder {
    /// Comes before any request.
    pub(super) fn open(folder: &Path) -> Result<Self> {
        let folder = Self(paths::real(&paths::normalise(&std::env::current_dir()?, &folder.to_string_lossy())));
        folder.path("download")?;
        std::fs::create_dir_all(&folder.0).with_context(|| format!("cannot create {}", folder.0.display()))?;
        Ok(folder)
    }

    /// Where a file of this name goes.
    pub(super) fn path(&self, name: &str) -> Result<PathBuf> {
        let plain: Vec<_> =
            name.chars().map(|c| if c.is_ascii_alphanumeric() || "._-".contains(c) { c } else { '_' }).collect();
        // The start tells files apart, and the end says what they are.
        let kept = if plain.len() > 120 { [&plain[..100], &plain[plain.len() - 20..]].concat() } else { plain };
        let path = self.0.join(String::from_iter(kept).trim_start_matches(['.', '-']));
        keep_from_git(&path)?;
        Ok(path)
    }
}

pub(super) fn keep_from_git(path: &Path) -> Result<()> {
    let Some((top, inside)) =
        checkout::holder(path, ".git").and_then(|top| Some((top, path.strip_prefix(top).ok()?.to_str()?)))
    else {
        return Ok(());
    };
    if git::is_ignored(top, inside) {
        return Ok(());
    }
    [TASKS, ".claude/tmp"]
        .into_iter()
        .filter(|own| Path::new(inside).starts_with(own))
        .try_for_each(|own| git::exclude(top, own))?;
    if git::is_ignored(top, inside) {
        return Ok(());
    }
    Err(Status::Refused.because(
        "out_dir_tracked",
        format!("git would track {inside}; use a folder below {TASKS}, or one that git ignores"),
    ))
}
