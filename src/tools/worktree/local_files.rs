//! Gives a worktree the git-ignored files that a fresh checkout lacks. Nothing that it already has is changed.

use std::path::Path;

use anyhow::{Context, Result};

use crate::base::system;
use crate::project::local_folders::{OLD_TASKS, TASKS};
use crate::tools::file::write_whole;
use crate::tools::report::say;
use crate::tools::{git, shopify, task_folder};

/// Two sessions must not write to one file, so these files are copied and not linked.
const COPIED_FILES: [&str; 3] = [shopify::CONFIG_FILE, ".env", ".claude/settings.local.json"];

/// Copies `COPIED_FILES` from `source_checkout` into `worktree`, and links its `.fnd/tasks` to the main checkout's.
///
/// Returns whether a pin was taken out of the copied Shopify config. A pin is an edit that makes the config name one
/// task's preview theme.
pub(super) fn provide(main_checkout: &Path, source_checkout: &Path, worktree: &Path) -> Result<bool> {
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

/// Links the worktree's folders of tasks to those of the main checkout.
fn share_workspace(main_checkout: &Path, worktree: &Path) -> Result<()> {
    match worktree.join(TASKS).symlink_metadata() {
        Ok(existing) if existing.is_symlink() => {}
        Ok(_) => say("warn", "workspace_not_shared"),
        Err(_) => task_folder::share_with_worktree(main_checkout, worktree)?,
    }
    // Tasks that an earlier release began are still in the old place.
    let old_link = worktree.join(OLD_TASKS);
    if main_checkout.join(OLD_TASKS).is_dir() && old_link.symlink_metadata().is_err() {
        git::exclude(main_checkout, OLD_TASKS)?;
        system::link(&main_checkout.join(OLD_TASKS), &old_link)?;
    }
    Ok(())
}
