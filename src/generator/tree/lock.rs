//! Keeps two runs from working in one folder at once.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use rustix::io::{FdFlags, fcntl_setfd};

/// Keeps other runs out of a folder. The folder itself is locked, so no lock file can go stale.
#[derive(Default)]
pub(crate) struct Lock {
    /// The open folder, or `None` if nothing is locked.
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
        let Ok(opened) = File::open(folder) else { return false };
        matches!(opened.try_lock_shared(), Err(TryLockError::WouldBlock))
    }

    /// Lets child processes that start from now on hold the lock too. If this run is killed, the next run then waits
    /// until those children have ended.
    pub(crate) fn share_with_children(&self) -> Result<()> {
        if let Some(folder) = &self.folder {
            // Without the close-on-exec flag, a child inherits the open folder.
            fcntl_setfd(folder, FdFlags::empty())?;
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
    let opened = File::open(folder)?;
    opened.lock()?;
    Ok(opened)
}

fn open_and_lock_shared(folder: &Path) -> io::Result<File> {
    let opened = File::open(folder)?;
    opened.lock_shared()?;
    Ok(opened)
}
