//! Keeps two runs from working in one folder at once.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;

use anyhow::{Context, Result};

use crate::base::system;

/// Keeps other runs out of a folder.
#[derive(Default)]
pub(crate) struct Lock {
    /// What is open for the folder, or `None` if nothing is locked.
    folder: Option<File>,
}

impl Lock {
    /// Creates the folder and waits until no other run reads or writes it.
    pub(crate) fn to_write(folder: &Path) -> Result<Self> {
        let locked = create_and_lock(folder).with_context(|| format!("cannot write to {}", folder.display()))?;
        Ok(Self { folder: Some(locked) })
    }

    /// Waits until no other run writes the folder. If the folder is missing or cannot be locked, nothing is locked.
    pub(crate) fn to_read(folder: &Path) -> Self {
        Self { folder: open_and_lock_shared(folder).ok() }
    }

    /// Whether a run is writing the folder now.
    pub(crate) fn is_taken(folder: &Path) -> bool {
        let Ok(opened) = system::open_lock_of(folder) else { return false };
        matches!(opened.try_lock_shared(), Err(TryLockError::WouldBlock))
    }

    /// Lets child processes that start from now on hold the lock too. If this run is killed, the next run then waits
    /// until those children have ended.
    pub(crate) fn share_with_children(&self) -> Result<()> {
        if let Some(folder) = &self.folder {
            system::share_lock_with_children(folder)?;
        }
        Ok(())
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A process that a child left running may have inherited the open folder. Closing would then not free the lock.
        if let Some(folder) = &self.folder {
            folder.unlock().ok();
        }
    }
}

fn create_and_lock(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let opened = system::open_lock_of(folder)?;
    opened.lock()?;
    Ok(opened)
}

fn open_and_lock_shared(folder: &Path) -> io::Result<File> {
    let opened = system::open_lock_of(folder)?;
    opened.lock_shared()?;
    Ok(opened)
}
