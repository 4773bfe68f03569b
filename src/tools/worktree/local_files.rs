//! Gives a worktree the git-ignored files that a fresh checkout lacks. Nothing that it already has is changed.

use std::os::unix::fs::symlink;
use std::path::Path;

use anyhow::{Context, Result};

use crate::project::workspace::TASKS;
use crate::tools::file::write_whole;
use crate::tools::git::{self, OUR_FOLDERS};
use crate::tools::report::say;
use crate::tools::shopify;

/// These are copied and not shared, since two sessions must not write to one file.
const COPIED_FILES: [&str; 3] = [shopify::CONFIG_FILE, ".env", ".claude/settings.local.json"];

/// Copies the local files of the checkout at `source`, and shares the task workspace of the `main` checkout.
///
/// Returns whether a pinned theme was taken out of the copy of the Shopify config.
pub(super) fn provide(main: &Path, source: &Path, worktree: &Path) -> Result<bool> {
    std::fs::create_dir_all(main.join(TASKS))?;
    std::fs::create_dir_all(worktree.join(".claude"))?;
    let mut is_unpinned = false;
    for name in COPIED_FILES {
        let original = source.join(name);
        let copy = worktree.join(name);
        if !original.is_file() || copy.symlink_metadata().is_ok() {
            continue;
        }
        if !git::is_ignored(worktree, name) {
            git::exclude(main, name)?;
        }
        std::fs::copy(original, &copy).with_context(|| format!("cannot copy {name}"))?;
        if name == shopify::CONFIG_FILE {
            is_unpinned = unpin(&copy)?;
        }
    }
    share_workspace(main, worktree)?;
    Ok(is_unpinned)
}

/// Has the task start from the shared dev theme, and not from another task's preview. Returns whether there was a pin.
fn unpin(config: &Path) -> Result<bool> {
    let Ok(text) = std::fs::read_to_string(config) else { return Ok(false) };
    let Some(restored) = shopify::without_pins(&text) else { return Ok(false) };
    write_whole(config, restored.as_bytes())?;
    Ok(true)
}

/// Links the worktree's folder of tasks to that of the main checkout.
fn share_workspace(main: &Path, worktree: &Path) -> Result<()> {
    for folder in OUR_FOLDERS {
        git::exclude(main, folder)?;
    }
    let link = worktree.join(TASKS);
    match link.symlink_metadata() {
        Ok(existing) if existing.is_symlink() => {}
        Ok(_) => say("warn", "workspace_not_shared"),
        Err(_) => symlink(main.join(TASKS), link)?,
    }
    Ok(())
}
