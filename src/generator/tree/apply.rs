//! Writes a change set to disk.
//!
//! A file is claimed in the list before it is written and released after it is removed. A run that
//! stops anywhere therefore leaves only files that the next run owns and repairs.

use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Seek, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::{Change, ChangeKind, Changes, File, OWNED_LIST, Owned, Tree};

/// The name is fixed, so that a stopped run's leftover is used up by the next one.
pub(super) const HALF_WRITTEN: &str = ".fnd-gen-new";

/// Keeps other runs out of a folder. The folder itself is locked, so no lock file can go stale.
#[derive(Default)]
pub(crate) struct Lock {
    held: Option<fs::File>,
}

impl Lock {
    /// Creates the folder and waits until no other run reads or writes it.
    pub(crate) fn to_write(folder: &Path) -> Result<Self> {
        let held = fs::create_dir_all(folder)
            .and_then(|()| fs::File::open(folder))
            .and_then(|held| held.lock().map(|()| held));
        Ok(Self { held: Some(held.with_context(|| format!("cannot write to {}", folder.display()))?) })
    }

    /// Waits until no other run writes the folder, if it exists.
    pub(crate) fn to_read(folder: &Path) -> Self {
        Self { held: fs::File::open(folder).ok().filter(|held| held.lock_shared().is_ok()) }
    }

    pub(crate) fn is_taken(folder: &Path) -> bool {
        fs::File::open(folder).is_ok_and(|folder| matches!(folder.try_lock_shared(), Err(fs::TryLockError::WouldBlock)))
    }

    /// Programs that start from now on hold the lock too. If this run is killed, the next one waits for them.
    pub(crate) fn share_with_children(&self) -> Result<()> {
        Ok(self.held.iter().try_for_each(|held| rustix::io::fcntl_setfd(held, rustix::io::FdFlags::empty()))?)
    }
}

impl Drop for Lock {
    /// Closing would not free it while a child's own child lives on.
    fn drop(&mut self) {
        self.held.iter().for_each(|held| drop(held.unlock()));
    }
}

impl Changes {
    pub(crate) fn apply(&self, _: &Lock) -> Result<()> {
        ensure!(self.conflicts.is_empty(), "files that fnd-gen does not own are in the way");
        let (before, after) = (&self.owned_before, &self.owned_after);
        let claimed = Owned { output: &before.output | &after.output, project: &before.project | &after.project };
        if claimed != *before {
            self.write_list(&claimed)?;
        }
        let (orphans, writes): (Vec<_>, Vec<_>) = self.files.iter().partition(|change| change.wanted.is_none());
        for orphan in orphans {
            fs::remove_file(&orphan.path).with_context(|| format!("cannot remove {}", orphan.path.display()))?;
            prune(&orphan.path, &[&self.out, &self.project]);
        }
        // One thread to a folder: writers in the same folder would only wait for each other.
        writes.par_chunk_by(|a, b| a.path.parent() == b.path.parent()).try_for_each(|siblings| {
            siblings
                .iter()
                .try_for_each(|change| write(change).with_context(|| format!("cannot write {}", change.path.display())))
        })?;
        if claimed != *after {
            self.write_list(after)?;
        }
        Ok(())
    }

    fn write_list(&self, owned: &Owned) -> Result<()> {
        let path = self.out.join(OWNED_LIST);
        replace_file(&path, owned.to_text().as_bytes()).with_context(|| format!("cannot write {}", path.display()))
    }
}

/// Removes the empty folders that held `path`, up to one of `tops`.
pub(super) fn prune(path: &Path, tops: &[&Path]) {
    // Removing a folder fails unless it is empty, which ends the climb.
    let folders = path.ancestors().skip(1).take_while(|folder| !tops.contains(folder));
    folders.take_while(|folder| fs::remove_dir(folder).is_ok()).for_each(drop);
}

/// Writes a tree into a folder that has none of its files yet.
pub(crate) fn write_new(root: &Path, tree: &Tree) -> Result<()> {
    tree.iter().try_for_each(|(path, file)| {
        let change = Change { kind: ChangeKind::Missing, path: path.under(root), wanted: Some(file.clone()) };
        write(&change).with_context(|| format!("cannot write {}", change.path.display()))
    })
}

fn write(change: &Change) -> io::Result<()> {
    let (path, Some(file)) = (&change.path, &change.wanted) else { return Ok(()) };
    match change.kind {
        ChangeKind::Stamp => return replace_file(&path.canonicalize()?, &file.bytes),
        // Removed first, so that nothing is written through a symlink or a hard link.
        ChangeKind::Changed | ChangeKind::Mode => fs::remove_file(path)?,
        ChangeKind::Missing | ChangeKind::Orphan => {}
    }
    match create(path, file) {
        Err(error) if error.kind() == ErrorKind::NotFound => fs::create_dir_all(path.parent().unwrap_or(path))?,
        // An empty folder, left by a run that was stopped.
        Err(error) if error.kind() == ErrorKind::AlreadyExists => fs::remove_dir(path).map_err(|_| error)?,
        done => return done,
    }
    create(path, file)
}

fn create(path: &Path, file: &File) -> io::Result<()> {
    let mode = if file.executable { 0o777 } else { 0o666 };
    OpenOptions::new().write(true).create_new(true).mode(mode).open(path)?.write_all(&file.bytes.borrowed_or_joined())
}

/// Replaces a file's content in one step, and keeps its mode.
fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    swap_in(path, &File::new(bytes), fs::metadata(path).ok().map(|old| old.permissions()))
}

/// A nameless file for a program's standard input. Unlike a pipe, it needs no thread to fill it.
pub(crate) fn stdin_file(bytes: &[u8]) -> io::Result<fs::File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file)
}

/// Puts a file in place in one step, even over a program that is running.
pub(crate) fn put_file(path: &Path, file: &File) -> io::Result<()> {
    swap_in(path, file, None)
}

/// Removes what a killed run left of its write beside `path`.
pub(crate) fn clear_half_written(path: &Path) {
    fs::remove_file(path.with_file_name(HALF_WRITTEN)).ok();
}

pub(super) fn swap_in(path: &Path, file: &File, mode: Option<fs::Permissions>) -> io::Result<()> {
    let temporary = path.with_file_name(HALF_WRITTEN);
    fs::remove_file(&temporary).ok();
    let written = create(&temporary, file)
        .and_then(|()| mode.map_or(Ok(()), |mode| fs::set_permissions(&temporary, mode)))
        .and_then(|()| fs::rename(&temporary, path));
    written.inspect_err(|_| drop(fs::remove_file(&temporary)))
}
