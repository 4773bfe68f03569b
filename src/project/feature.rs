//! The feature that a branch is about: the approved plan's title and a checklist, in a block of its task's `progress.md`.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};

use super::checklist::ChecklistRow;
use super::checkout;
use super::local_folders::{self, TASKS};
use super::tickets::ticket_keys;
use super::workspace::{self, PROGRESS_FILE};
use crate::base::folders::replace_private_file;
use crate::base::marked_block::MarkedBlock;
use crate::base::paths::relative_within;
use crate::base::text::slug_of;

pub(crate) const BLOCK: MarkedBlock = MarkedBlock("fnd feature");
/// A longer checklist is cut.
pub(crate) const MAX_STEPS: usize = 30;

#[derive(Default, PartialEq)]
pub(crate) struct Feature {
    /// It is empty if there was a to-do list and no plan.
    pub(crate) title: String,
    pub(crate) steps: Vec<Step>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Step {
    pub(crate) text: String,
    pub(crate) is_done: bool,
}

/// The id of the task that the checked-out branch has, or would get.
pub(crate) fn task_id(checkout_root: &Path) -> String {
    let branch = checkout::branch(checkout_root).unwrap_or_default();
    let key = ticket_keys(&branch).map(|(_, key)| key.to_owned()).find(|key| *key == key.to_uppercase());
    let slug = slug_of(branch.rsplit('/').next().unwrap_or(""));
    let id = workspace::task_of_branch(checkout_root, &branch).or(key).unwrap_or(slug);
    if id.is_empty() { "current".to_owned() } else { id }
}

impl Feature {
    pub(crate) fn read(checkout_root: &Path, task_id: &str) -> Option<Self> {
        let progress = workspace::read_task_file(checkout_root, task_id, PROGRESS_FILE)?;
        let [_, block, _] = BLOCK.split(&progress)?;
        let title = block.lines().find_map(|line| line.strip_prefix("## ")).unwrap_or("").trim().to_owned();
        let rows = block.lines().filter_map(ChecklistRow::parse);
        Some(Self { title, steps: rows.map(|row| Step { text: row.text.to_owned(), is_done: row.is_done }).collect() })
    }

    /// Writes the block, and leaves the rest of the file as it is.
    pub(crate) fn save(&self, checkout_root: &Path, task_id: &str) -> Result<()> {
        let tasks = checkout_root.join(TASKS);
        let folder = workspace::task_folder(checkout_root, task_id).unwrap_or_else(|| tasks.join(task_id));
        // A worktree's link leads to the main checkout. A cloned repository's could lead anywhere.
        let main_checkout = checkout::common_git_folder(checkout_root).and_then(|git| Some(git.parent()?.to_owned()));
        let mut roots = [checkout_root].into_iter().chain(main_checkout.as_deref());
        roots
            .find_map(|root| relative_within(root, &folder))
            .context("the task's folder leads out of the repository")?;
        if folder.starts_with(&tasks) {
            local_folders::create_ignored(&tasks)?;
        }
        let file = folder.join(PROGRESS_FILE);
        let exists = file.symlink_metadata().is_ok();
        let old = if exists { checkout::read(&folder, &file).map_err(|cause| anyhow!(cause))? } else { String::new() };
        replace_private_file(&file, BLOCK.put_in(&old, &self.as_markdown())?.as_bytes())
    }

    pub(crate) fn as_markdown(&self) -> String {
        let title = (!self.title.is_empty()).then(|| format!("## {}", self.title));
        let rows = self.steps.iter().map(|step| format!("- [{}] {}", if step.is_done { 'x' } else { ' ' }, step.text));
        title.into_iter().chain(rows).collect::<Vec<_>>().join("\n")
    }

    pub(crate) fn is_finished(&self) -> bool {
        !self.steps.is_empty() && self.steps.iter().all(|step| step.is_done)
    }
}
