//! The switches and the project settings that hold in the current folder.

use anyhow::Result;

use super::failure::Status;
use crate::project::settings::Settings;
use crate::state::switches::Switches;

/// The `FND_*` switches, from the environment and from the user's and the project's files.
pub(super) fn switches() -> Switches {
    Switches::new(&std::env::current_dir().unwrap_or_default())
}

/// Reads a key of `[foundation]` in the project's settings.
pub(super) fn foundation_setting(key: &str) -> Result<Option<String>> {
    let settings = Settings::read(&std::env::current_dir()?);
    match settings.problem {
        Some(problem) => Err(Status::Setup.because("settings_unreadable", problem)),
        None => Ok(settings.foundation[key].as_str().map(str::to_owned)),
    }
}
