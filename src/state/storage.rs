//! Where the state is kept, and in which format.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::base::folders::xdg_folder;

/// The version of the format of each line of a log, and of each session's file.
pub(crate) const FORMAT: u64 = 1;

/// The folder that holds the logs and the sessions. It may not exist yet.
pub(crate) fn folder() -> Result<PathBuf> {
    let state_home = xdg_folder("XDG_STATE_HOME", ".local/state").context("there is no home folder")?;
    Ok(state_home.join("fnd"))
}

/// The folder that holds the user's own settings. Without a home folder it is a path that does not exist, so that
/// every file in it reads as missing.
pub(crate) fn settings_folder() -> PathBuf {
    xdg_folder("XDG_CONFIG_HOME", ".config").unwrap_or_else(|| "/nonexistent".into()).join("fnd")
}
