//! The private folder in which one repository's journals and shared records lie. All its worktrees use the same one.

use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::storage;
use crate::base::hash::digest;
use crate::base::system::{self, Access};
use crate::base::{folders, paths, time};
use crate::project::checkout;

pub(crate) struct Repository {
    /// It may not exist yet.
    folder: PathBuf,
    /// The top of the checkout that is being worked in, with links resolved.
    pub(crate) checkout: PathBuf,
}

impl Repository {
    /// The state of the repository around `folder`. A folder outside git counts as a repository of its own.
    pub(crate) fn around(folder: &Path) -> Result<Self> {
        let checkout = paths::resolve_links(checkout::root_of(folder));
        let identity = checkout::common_git_folder(&checkout).unwrap_or_else(|| checkout.clone());
        let folder = storage::folder()?.join("repositories").join(digest(&paths::slashed(&identity)));
        Ok(Self { folder, checkout })
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Whether the thing called `key` is due, because it has not been done within `interval` seconds. If it is, it is
    /// noted as done now, so that of several sessions only one gets `true`.
    pub(crate) fn take_turn(&self, key: &str, interval: u64) -> Result<bool> {
        let folder = self.path("turns");
        folders::create_private(&folder)?;
        let mut options = system::file_options(Access::Private);
        let mut file = options.read(true).write(true).create(true).truncate(false).open(folder.join(digest(key)))?;
        file.lock()?;
        let mut last_turn = String::new();
        file.read_to_string(&mut last_turn)?;
        if last_turn.parse().is_ok_and(|last: u64| time::now().saturating_sub(last) < interval) {
            return Ok(false);
        }
        file.rewind()?;
        write!(file, "{}", time::now())?;
        Ok(true)
    }
}

/// An interval for what is to be done only once.
pub(crate) const NEVER_AGAIN: u64 = u64::MAX;
