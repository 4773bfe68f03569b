//! Ties a task to its own theme: the note that records it, the command that serves it, and a warning when the checkout
//! is pinned to another task's.

use std::path::Path;

use anyhow::Result;

use super::config::{Config, StoreOptions};
use super::pin;
use crate::base::text::shell_quote;
use crate::runtime;
use crate::tools::report::{row, say};
use crate::tools::settings::foundation_setting;
use crate::tools::task_folder::TaskFolder;
use crate::tools::task_notes::{self, DEV_PORT, SESSION_THEME};

/// The Shopify CLI's own default.
const DEFAULT_PORT: u64 = 9292;

/// Prints what a task needs to know of its theme. A project without a usable config has nothing to print.
pub(in crate::tools) fn print_setup_of_task(checkout_root: &Path, work_id: &str) -> Result<()> {
    let Ok(config) = Config::load(&StoreOptions::default()) else { return Ok(()) };
    let own_theme = theme_of(checkout_root, work_id);
    if let Some(id) = own_theme {
        say("session_theme", id);
        say("pinned", if config.theme == own_theme { "yes" } else { "no" });
        say("dev", dev_command_for(Some(&config), checkout_root, work_id)?);
    }
    warn_of_other_pin(&config, checkout_root, own_theme);
    Ok(())
}

/// The theme that a task's notes record.
pub(super) fn theme_of(checkout_root: &Path, work_id: &str) -> Option<u64> {
    task_notes::latest_of(&task_notes::read_all(checkout_root, SESSION_THEME), work_id)
}

/// The task whose notes record this theme.
pub(super) fn owner_of(checkout_root: &Path, theme: u64) -> Option<String> {
    let mut records = task_notes::read_all(checkout_root, SESSION_THEME).into_iter();
    records.find(|record| record.value == theme).map(|record| record.work_id)
}

/// Warns if the config is pinned to any theme but `own_theme`, since a dev server would then upload into that one.
pub(super) fn warn_of_other_pin(config: &Config, checkout_root: &Path, own_theme: Option<u64>) {
    if let Some(pinned) = pin::pinned_theme(config)
        && own_theme != Some(pinned)
    {
        let owner = owner_of(checkout_root, pinned).unwrap_or_else(|| "unknown".to_owned());
        row(&[("warn", "pin_of_other_task"), ("theme_id", &pinned.to_string()), ("task", &owner)]);
    }
}

/// Records a theme as the task's own, and prints the command that serves it. A recorded theme may be written over with
/// no further flag, so the theme that everyone shares is never recorded.
pub(super) fn record(config: &Config, checkout_root: &Path, work_id: &str, theme: u64) -> Result<()> {
    if pin::is_shared_theme(config, theme) {
        say("warn", "shared_theme_not_recorded");
        return Ok(());
    }
    task_notes::replace(&TaskFolder::open(checkout_root, work_id)?, SESSION_THEME, &theme.to_string())?;
    say("dev", dev_command_for(Some(config), checkout_root, work_id)?);
    Ok(())
}

/// The command that starts a task's dev server.
pub(in crate::tools) fn dev_command(checkout_root: &Path, work_id: &str) -> Result<String> {
    let config = Config::load(&StoreOptions::default()).ok();
    dev_command_for(config.as_ref(), checkout_root, work_id)
}

fn dev_command_for(config: Option<&Config>, checkout_root: &Path, work_id: &str) -> Result<String> {
    let theme = theme_of(checkout_root, work_id).map_or("<theme-id>".to_owned(), |id| id.to_string());
    let port = task_notes::latest_of(&task_notes::read_all(checkout_root, DEV_PORT), work_id).unwrap_or(DEFAULT_PORT);
    Ok(format!("{} --theme {theme} --port {port}", dev_program(config)?))
}

/// The project's `dev-command` setting, or else the usual command for its profile. A project's own command chooses its
/// environment itself.
fn dev_program(config: Option<&Config>) -> Result<String> {
    if let Some(command) = foundation_setting("dev-command")? {
        return Ok(command);
    }
    if runtime::profile().unwrap_or_default().as_deref() == Some("foundation") {
        return Ok("npm run dev --".to_owned());
    }
    Ok(match config.and_then(|config| config.environment.name.as_deref()) {
        Some(environment) => format!("shopify theme dev --environment {}", shell_quote(environment)),
        None => "shopify theme dev".to_owned(),
    })
}
