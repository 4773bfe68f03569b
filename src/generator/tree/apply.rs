//! Writes a change set to disk.
//!
//! A build may replace only the files on its list of owned files. A file is added to that list before it is written,
//! and dropped only after it is removed. So wherever a run stops, the next run owns what is left and can repair it.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::changes::{Change, ChangeKind, Changes};
use super::file::File;
use super::folder::Tree;
use super::lock::Lock;
use super::owned::{OWNED_LIST, OwnedList};
use super::write::{create_new, create_parents, remove_empty_parents, replace_content};
use crate::base::paths::canonical;

impl Changes {
    /// Makes the disk match the build. The caller holds the lock on the output folder.
    pub(crate) fn apply(&self, _: &Lock) -> Result<()> {
        ensure!(self.conflicts.is_empty(), "files that fnd-gen does not own are in the way");
        let owned_meanwhile = self.owned_before.union(&self.owned_after);
        if *owned_meanwhile != self.owned_before {
            self.write_owned_list(&owned_meanwhile)?;
        }
        self.remove_orphans()?;
        self.write_wanted_files()?;
        if *owned_meanwhile != self.owned_after {
            self.write_owned_list(&self.owned_after)?;
        }
        Ok(())
    }

    fn write_owned_list(&self, owned: &OwnedList) -> Result<()> {
        let path = self.out.join(OWNED_LIST);
        replace_content(&path, &File::new(owned.to_text())).with_context(|| format!("cannot write {}", path.display()))
    }

    /// Removes the files that the build no longer produces.
    fn remove_orphans(&self) -> Result<()> {
        for orphan in self.files.iter().filter(|change| change.wanted.is_none()) {
            fs::remove_file(&orphan.path).with_context(|| format!("cannot remove {}", orphan.path.display()))?;
            remove_empty_parents(&orphan.path, &[&self.out, &self.project_root]);
        }
        Ok(())
    }

    fn write_wanted_files(&self) -> Result<()> {
        let writes: Vec<&Change> = self.files.iter().filter(|change| change.wanted.is_some()).collect();
        // Each folder gets one thread: writers in the same folder would only wait for each other.
        let by_folder = writes.par_chunk_by(|a, b| a.path.parent() == b.path.parent());
        by_folder.try_for_each(write_in_order)
    }
}

/// Writes a tree into a folder that has none of its files yet.
pub(crate) fn write_new(folder: &Path, tree: &Tree) -> Result<()> {
    for (path, file) in tree {
        let path = path.under(folder);
        create_with_parents(&path, file).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn write_in_order(changes: &[&Change]) -> Result<()> {
    for change in changes {
        write_change(change).with_context(|| format!("cannot write {}", change.path.display()))?;
    }
    Ok(())
}

fn write_change(change: &Change) -> io::Result<()> {
    let Some(file) = &change.wanted else { return Ok(()) };
    let path = &change.path;
    match change.kind {
        // This is one of the user's own files, so its mode is kept, and a symlink to it stays a symlink.
        ChangeKind::Stamp => replace_content(&canonical(path)?, file),
        ChangeKind::Changed | ChangeKind::Mode => {
            // The old file goes first, so that nothing is written through a symlink or a hard link.
            fs::remove_file(path)?;
            create_with_parents(path, file)
        }
        ChangeKind::Missing | ChangeKind::Orphan => create_with_parents(path, file),
    }
}

/// Creates a file. Its folder is usually there, so the folder is made only after a first attempt has failed.
fn create_with_parents(path: &Path, file: &File) -> io::Result<()> {
    let Err(error) = create_new(path, file) else { return Ok(()) };
    match error.kind() {
        ErrorKind::NotFound => create_parents(path)?,
        // A run that was stopped may have left an empty folder here.
        ErrorKind::AlreadyExists => fs::remove_dir(path).map_err(|_| error)?,
        _ => return Err(error),
    }
    create_new(path, file)
}
