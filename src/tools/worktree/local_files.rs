//! Gives a worktree the git-ignored files that a fresh checkout lacks. Nothing that it already has is changed.

use std::path::Path;

use anyhow::{Context, Result};

use crate::base::system;
use crate::project::workspace::TASKS;
use crate::tools::file::write_whole;
use crate::tools::git::{self, OUR_FOLDERS};
use crate::tools::report::say;
use crate::tools::shopify;

/// Two sessions must not write to one file, so these files are copied and not linked.
const COPIED_FILES: [&str; 3] = [shopify::CONFIG_FILE, ".env", ".claude/settings.local.json"];

/// Copies `COPIED_FILES` from `source_checkout` into `worktree`, and links its `.claude/tasks` to the main checkout's.
///
/// Returns whether a pin was taken out of the copied Shopify config. A pin is an edit that makes the config name one
/// task's preview theme.
pub(super) fn provide(main_checkout: &Path, source_checkout: &Path, worktree: &Path) -> Result<bool> {
    std::fs::create_dir_all(main_checkout.join(TASKS))?;
    std::fs::create_dir_all(worktree.join(".claude"))?;
    let mut is_unpinned = false;
    for name in COPIED_FILES {
        let original = source_checkout.join(name);
        let copy = worktree.join(name);
        if !original.is_file() || copy.symlink_metadata().is_ok() {
            continue;
        }
        if !git::is_ignored(worktree, name) {
            git::exclude(main_checkout, name)?;
        }
        std::fs::copy(original, &copy).with_context(|| format!("cannot copy {name}"))?;
        if name == shopify::CONFIG_FILE {
            is_unpinned = unpin(&copy)?;
        }
    }
    share_workspace(main_checkout, worktree)?;
    Ok(is_unpinned)
}

/// A new task must not start on another task's preview theme, so this takes the pins out of `config`. Returns whether
/// there was a pin.
fn unpin(config: &Path) -> Result<bool> {
    let Ok(text) = std::fs::read_to_string(config) else { return Ok(false) };
    let Some(restored) = shopify::without_pins(&text) else { return Ok(false) };
    write_whole(config, restored.as_bytes())?;
    Ok(true)
}

/// Links the worktree's folder of tasks to that of the main checkout, and makes git ignore our folders.
fn share_workspace(main_checkout: &Path, worktree: &Path) -> Result<()> {
    for folder in OUR_FOLDERS {
        git::exclude(main_checkout, folder)?;
    }
    let link = worktree.join(TASKS);
    match link.symlink_metadata() {
        Ok(existing) if existing.is_symlink() => {}
        Ok(_) => say("warn", "workspace_not_shared"),
        Err(_) => system::link(&main_checkout.join(TASKS), &link)?,
    }
    Ok(())
}
