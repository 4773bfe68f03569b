//! Where the state is kept, and in which format.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::base::folders::xdg_folder;

/// Of each line of a log, and of each session's file.
pub(crate) const FORMAT: u64 = 1;

pub(crate) fn folder() -> Result<PathBuf> {
    Ok(xdg_folder("XDG_STATE_HOME", ".local/state").context("there is no home folder")?.join("fnd"))
}
