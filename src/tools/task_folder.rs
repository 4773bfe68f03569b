//! Makes a task's folder ready to be written to.
//!
//! A work id names a task. It is a ticket's key, such as `SHOP-42`, or a slug.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::failure::Status;
use super::git;
use super::http::is_alphanumeric_or;
use crate::base::{paths, system};
use crate::project::local_folders::{self, OLD_TASKS, TASKS};
use crate::project::{checkout, workspace};

const MAX_WORK_ID_BYTES: usize = 100;

/// A task's folder in `.fnd/tasks`. Other runs wait with their changes to any task for as long as this is held.
pub(super) struct TaskFolder {
    pub(super) path: PathBuf,
    pub(super) origin: Origin,
    _lock: File,
}

/// How a task's folder came to be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    New,
    Existing,
    /// It has just been copied from the place where an earlier release kept it.
    CarriedOver,
}

impl TaskFolder {
    /// Finds, carries over or creates the folder.
    pub(super) fn open(checkout_root: &Path, work_id: &str) -> Result<Self> {
        check_work_id(work_id)?;
        let tasks = checkout_root.join(TASKS);
        link_as_before(checkout_root)?;
        check_stays_in_repository(checkout_root, &tasks)?;
        let path = tasks.join(work_id);
        let cannot_write = || format!("cannot write to {}", paths::resolve_links(&tasks).display());
        local_folders::create_ignored(&tasks).with_context(cannot_write)?;
        let lock = system::open_lock_of(&tasks).with_context(cannot_write)?;
        lock.lock()?;

        check_stays_in_repository(checkout_root, &path)?;
        let origin = match workspace::task_folder(checkout_root, work_id) {
            Some(found) if found == path => Origin::Existing,
            Some(old_folder) => {
                check_stays_in_repository(checkout_root, &old_folder)?;
                carry_over(&old_folder, &path).with_context(cannot_write)?;
                Origin::CarriedOver
            }
            None => {
                fs::create_dir(&path).with_context(cannot_write)?;
                Origin::New
            }
        };
        Ok(Self { path, origin, _lock: lock })
    }

    /// Reads one of the task's files. A missing file is empty.
    pub(super) fn read(&self, name: &str) -> Result<String> {
        let path = self.path.join(name);
        if path.symlink_metadata().is_err() {
            return Ok(String::new());
        }
        checkout::read(&self.path, &path)
            .map_err(|cause| Status::Setup.because("task_unreadable", format!("{}: {cause}", path.display())))
    }
}

/// A work id becomes part of a folder's name and of a branch's, so it must be a plain word.
pub(super) fn check_work_id(work_id: &str) -> Result<()> {
    let starts_plainly = work_id.starts_with(|c: char| c.is_ascii_alphanumeric());
    if starts_plainly && work_id.len() <= MAX_WORK_ID_BYTES && is_alphanumeric_or(work_id, "-_.") {
        return Ok(());
    }
    let hint = "give a ticket's key such as SHOP-42, or a slug such as header-refactor";
    Err(Status::Usage.because("invalid_work_id", hint))
}

/// Links a worktree's folder of tasks to that of the main checkout, so that a task outlives its worktree.
pub(super) fn share_with_worktree(main_checkout: &Path, worktree: &Path) -> Result<()> {
    local_folders::create_ignored(&main_checkout.join(TASKS))?;
    let link = worktree.join(TASKS);
    fs::create_dir_all(link.with_file_name(""))?;
    system::link(&main_checkout.join(TASKS), &link)?;
    // The `.gitignore` in the folder does not cover a link to it.
    git::exclude(main_checkout, TASKS)
}

/// A worktree that an earlier release made shares only the old place. It gets the new link when it is first needed.
fn link_as_before(checkout_root: &Path) -> Result<()> {
    let lacks_new_place = checkout_root.join(TASKS).symlink_metadata().is_err();
    if lacks_new_place
        && checkout_root.join(OLD_TASKS).is_symlink()
        && let Some(main_checkout) = main_checkout(checkout_root)
        && main_checkout != paths::resolve_links(checkout_root)
    {
        share_with_worktree(&main_checkout, checkout_root)
            .with_context(|| format!("cannot write to {}", main_checkout.display()))?;
    }
    Ok(())
}

fn main_checkout(checkout_root: &Path) -> Option<PathBuf> {
    let git_folder = paths::canonical(git::common_folder(checkout_root).ok()?).ok()?;
    git_folder.parent().map(Path::to_owned)
}

/// A cloned repository could bring a link that leads anywhere.
fn check_stays_in_repository(checkout_root: &Path, folder: &Path) -> Result<()> {
    let is_within = |root: &Path| paths::relative_within(root, folder).is_some();
    if is_within(checkout_root) || main_checkout(checkout_root).is_some_and(|main| is_within(&main)) {
        return Ok(());
    }
    Err(Status::Refused.because("workspace_outside", format!("{} leads out of the repository", folder.display())))
}

/// Copies a task's folder, which appears whole or not at all. What `copy` has already is kept. The original stays too,
/// since saved texts hold paths into it.
fn carry_over(original: &Path, copy: &Path) -> io::Result<()> {
    let draft = tempfile::tempdir_in(copy.with_file_name(""))?;
    copy_missing(copy, draft.path())?;
    copy_missing(original, draft.path())?;
    // Dropping this removes what was at `copy`, once the draft has taken its place.
    let replaced = tempfile::tempdir_in(copy.with_file_name(""))?;
    if copy.exists() {
        fs::rename(copy, replaced.path().join("task"))?;
    }
    fs::rename(draft.path(), copy)
}

/// Copies the files of `folder` that `target_folder` lacks.
fn copy_missing(folder: &Path, target_folder: &Path) -> io::Result<()> {
    if !folder.exists() {
        return Ok(());
    }
    for entry in WalkDir::new(folder).min_depth(1) {
        let entry = entry?;
        let target = target_folder.join(entry.path().strip_prefix(folder).unwrap_or(entry.path()));
        if target.symlink_metadata().is_ok() {
            continue;
        }
        if entry.file_type().is_dir() {
            fs::create_dir(target)?;
        } else if entry.file_type().is_symlink() {
            system::link(&paths::resolve_links(entry.path()), &target)?;
        } else if entry.file_type().is_file() {
            fs::copy(entry.path(), target)?;
        }
    }
    Ok(())
}
