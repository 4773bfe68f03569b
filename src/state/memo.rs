//! A memo remembers for a while that something is not worth trying again. It is an empty file, and its age counts.
//!
//! A memo only saves work, so one that cannot be stored is no error.

use std::fs::File;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::storage;
use crate::base::folders;
use crate::base::hash::digest;

/// One fact, which may or may not have been noted.
pub(crate) struct Memo {
    /// It is `None` if there is no state folder, or if the memo is switched off by a lifetime of zero.
    path: Option<PathBuf>,
    lifetime: Duration,
}

impl Memo {
    /// The memo about `subject`, among those of one `kind`.
    pub(crate) fn new(kind: &str, subject: &str, lifetime: Duration) -> Self {
        let state_folder = if lifetime.is_zero() { None } else { storage::folder().ok() };
        Self { path: state_folder.map(|folder| folder.join("memos").join(kind).join(digest(subject))), lifetime }
    }

    /// Whether the fact was noted within its lifetime.
    pub(crate) fn holds(&self) -> bool {
        let noted_at = self.path.as_ref().and_then(|path| path.metadata().ok()?.modified().ok());
        noted_at.is_some_and(|time| time.elapsed().unwrap_or_default() < self.lifetime)
    }

    /// Notes the fact, and removes the memos of its kind that have expired.
    pub(crate) fn note(&self) {
        let Some(path) = &self.path else { return };
        let folder = path.with_file_name("");
        folders::create_private(&folder).ok();
        folders::sweep(&folder, self.lifetime, |_| true);
        File::create(path).and_then(|file| file.set_modified(SystemTime::now())).ok();
    }

    #[cfg(feature = "tools")]
    pub(crate) fn forget(&self) {
        if let Some(path) = &self.path {
            std::fs::remove_file(path).ok();
        }
    }
}
