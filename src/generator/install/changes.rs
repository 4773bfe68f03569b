//! Compares the files that a job wants with the disk, and tells ours from the user's. Nothing is written here.
//!
//! A job is one install or uninstall in one host. A file is ours if the receipt, the record of what earlier installs
//! wrote, has the hash of its content.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

use super::binary::is_binary;
use super::entry::Entry;
use super::layout::WantedFiles;
use super::receipt::{Owned, Receipt};

/// What a job does at one path, with all that is needed to undo it.
pub(crate) struct FileChange {
    pub(crate) action: Action,
    pub(crate) path: PathBuf,
    /// Whether the path now holds the user's own file, or one of our files that the user has edited.
    pub(crate) is_users: bool,
    /// What the path holds before the change, if anything.
    pub(super) before: Option<Entry>,
    /// What the path holds after the change, if anything.
    pub(super) after: Option<Entry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Action {
    Create,
    Update,
    Remove,
}

impl Action {
    /// The word for it in a list of changes.
    pub(crate) fn verb(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Update => "update",
            Self::Remove => "remove",
        }
    }
}

/// All that decides a job's changes, apart from the disk.
pub(super) struct Comparison<'a> {
    pub(super) old_receipt: &'a Receipt,
    pub(super) new_receipt: &'a Receipt,
    /// The files on the old receipt that the job deals with. Each is removed unless it is wanted.
    pub(super) owned: &'a BTreeMap<PathBuf, Owned>,
    pub(super) wanted: &'a WantedFiles,
    /// The files that an earlier job of the same run removes.
    pub(super) vacated: &'a [PathBuf],
}

impl Comparison<'_> {
    /// Lists the changes: first the links that are in the way, then the files in the order of their paths.
    pub(super) fn changes(&self) -> Result<Vec<FileChange>> {
        let paths: BTreeSet<_> = self.owned.keys().chain(self.wanted.keys()).collect();
        let links = self.linked_folders(&paths);
        let on_disk: Vec<_> = paths.par_iter().map(|path| self.read(path, &links)).collect::<Result<_>>()?;

        let mut changes = link_removals(&links)?;
        for (path, found) in paths.into_iter().zip(on_disk) {
            changes.extend(self.change_at(path, found)?);
        }
        Ok(changes)
    }

    /// Finds the symlinks that stand in place of a plugin's folder, or of a subfolder that leads to one of `paths`.
    /// Writing or removing through such a link would change the user's own files, so the link must go first.
    fn linked_folders(&self, paths: &BTreeSet<&PathBuf>) -> Vec<PathBuf> {
        let plugins = self.old_receipt.plugins.values().chain(self.new_receipt.plugins.values());
        let plugin_roots: BTreeSet<_> = plugins.map(|plugin| plugin.root.as_path()).collect();
        let mut folders = BTreeSet::new();
        for path in paths {
            let Some(plugin_root) = path.ancestors().find(|folder| plugin_roots.contains(folder)) else { continue };
            let folders_above = path.ancestors().skip(1);
            folders.extend(folders_above.take_while(|folder| folder.starts_with(plugin_root)));
        }
        folders.into_par_iter().filter(|folder| folder.is_symlink()).map(Path::to_owned).collect()
    }

    /// Reads what will be at `path` when the job gets there, which is after `links` have been removed.
    fn read(&self, path: &PathBuf, links: &[PathBuf]) -> Result<Option<Entry>> {
        let is_behind_link = links.iter().any(|link| path.starts_with(link));
        if is_behind_link || self.vacated.contains(path) {
            return Ok(None);
        }
        let found = Entry::read(path);
        if found.is_err() && self.is_harmless_folder(path) {
            return Ok(None);
        }
        found
    }

    /// Whether a folder is at `path` and is not in the way. That holds if no file is wanted there. It also holds if an
    /// install made the folder, since the job removes such folders, once empty, before it writes files.
    fn is_harmless_folder(&self, path: &Path) -> bool {
        path.is_dir() && (!self.wanted.contains_key(path) || self.old_receipt.folders.contains(path))
    }

    /// The change that turns what was `found` at `path` into what is wanted there, if one is needed.
    fn change_at(&self, path: &Path, found: Option<Entry>) -> Result<Option<FileChange>> {
        let wanted = self.wanted.get(path).map(|file| &file.entry);
        let action = match (&found, wanted) {
            (None, None) => return Ok(None),
            (None, Some(_)) => Action::Create,
            (Some(_), None) => Action::Remove,
            (Some(found), Some(wanted)) => {
                // An equal file that is not on the receipt is still someone else's.
                if found == wanted && !self.recorded_hashes(path).is_empty() {
                    return Ok(None);
                }
                Action::Update
            }
        };
        let is_users = match &found {
            Some(entry) => !self.is_ours(path, entry)?,
            None => false,
        };
        Ok(Some(FileChange { action, path: path.to_owned(), is_users, before: found, after: wanted.cloned() }))
    }

    /// Whether an install wrote what was `found` at `path`.
    fn is_ours(&self, path: &Path, found: &Entry) -> Result<bool> {
        let hashes = self.recorded_hashes(path);
        let is_unchanged = hashes.contains(&found.hash()?);
        // No one edits a binary: one that differs is damaged, and may be replaced.
        let is_our_binary = !hashes.is_empty() && is_binary(path);
        Ok(is_unchanged || is_our_binary)
    }

    /// The old receipt's hashes for `path`. There are none if the path is not in `owned`.
    fn recorded_hashes(&self, path: &Path) -> &[String] {
        match self.owned.get(path) {
            Some(file) => &file.hashes,
            None => &[],
        }
    }
}

/// The changes that remove `links`. A link that is reached through another link is really outside the plugin's folder,
/// so it stays.
fn link_removals(links: &[PathBuf]) -> Result<Vec<FileChange>> {
    let mut removals = Vec::new();
    for link in links {
        let is_behind_another = links.iter().any(|other| other != link && link.starts_with(other));
        if !is_behind_another {
            let before = Entry::read(link)?;
            removals.push(FileChange {
                action: Action::Remove,
                path: link.clone(),
                is_users: true,
                before,
                after: None,
            });
        }
    }
    Ok(removals)
}
