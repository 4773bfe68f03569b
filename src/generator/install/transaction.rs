//! Carries jobs out, all of them or none. A job is one install or uninstall in one host.
//!
//! A receipt records the files that fnd-gen owns, with their hashes. A job has the old receipt and
//! the new one. Both are saved as one before any file is touched. So after a killed run, the next run recognises the
//! old and the new content as ours, and does not take either for the user's edit.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::binary_copies::BinaryCopies;
use super::changes::{Action, FileChange};
use super::entry::{self, Entry};
use super::job::Job;
use crate::generator::model::MANIFEST;
use crate::generator::source::packaging::packaging;
use crate::generator::tree::{Lock, clear_half_written};

/// Carries out the jobs in order. If a job fails, that job and the earlier ones are undone.
/// The error then also says whether the undoing worked.
pub(crate) fn apply(jobs: &mut [Job<'_>], lock: &Lock) -> Result<()> {
    // If this run is killed while a host's command runs, the next run must wait for that command.
    lock.share_with_children()?;
    let mut binaries = BinaryCopies::default();
    for index in 0..jobs.len() {
        if let Err(error) = carry_out(&mut jobs[index], &mut binaries) {
            let outcome = undo_all(&jobs[..=index]);
            bail!("{error:#}; {outcome}");
        }
    }
    Ok(())
}

fn carry_out(job: &mut Job<'_>, binaries: &mut BinaryCopies) -> Result<()> {
    job.record_wanted_files(binaries)?;
    for path in job.old_receipt.files.keys() {
        clear_half_written(path);
    }
    record_new_folders(job);
    let receipt_path = job.location.receipt_path();
    if !job.changes.is_empty() {
        job.new_receipt.merged_with(&job.old_receipt).save(&receipt_path)?;
    }

    let removed_plugins = job.removed_plugins();
    if !removed_plugins.is_empty() && job.location.can_change_record() {
        job.location.unregister(&removed_plugins, &job.new_receipt)?;
    }
    let mut new_states: Vec<_> = job.changes.iter().map(PathState::after).collect();
    // A killed run must not leave a plugin that loads without a part of its files.
    new_states.sort_by_cached_key(|state| makes_plugin_load(job, state.path));
    write_states(&new_states, &job.new_receipt.folders, binaries)?;
    job.new_receipt.folders.retain(|folder| folder.exists());
    for plugin in job.unregistered_plugins() {
        job.location.register(plugin)?;
    }

    if job.new_receipt != job.old_receipt || !job.changes.is_empty() {
        job.new_receipt.save(&receipt_path)?;
    }
    Ok(())
}

/// Whether the path is a manifest, or lies outside the plugins' folders, as a link to a plugin does.
fn makes_plugin_load(job: &Job<'_>, path: &Path) -> bool {
    let manifest = packaging(job.location.host).manifest.as_ref().map_or(MANIFEST, |manifest| &manifest.file);
    path.ends_with(manifest) || !job.new_receipt.plugins.values().any(|plugin| path.starts_with(&plugin.root))
}

/// Puts the folders that the job is about to make on the new receipt.
fn record_new_folders(job: &mut Job<'_>) {
    let links = links_to_remove(&job.changes);
    for change in job.changes.iter().filter(|change| change.action == Action::Create) {
        for folder in change.path.ancestors().skip(1) {
            if !folder.is_dir() || is_behind_any(folder, &links) {
                job.new_receipt.folders.insert(folder.to_owned());
            }
        }
    }
}

/// Undoes the jobs, last first, and returns a sentence on how that went.
fn undo_all(jobs: &[Job<'_>]) -> String {
    let mut failures = Vec::new();
    for job in jobs.iter().rev() {
        if let Err(error) = undo(job) {
            failures.push(format!("{error:#}"));
        }
    }
    if failures.is_empty() {
        "every change was undone".to_owned()
    } else {
        format!("undoing the changes failed too ({}); run the command again", failures.join("; "))
    }
}

/// Undoes a job, however far it got.
fn undo(job: &Job<'_>) -> Result<()> {
    let location = &job.location;
    let added_plugins = job.new_receipt.plugins_not_in(&job.old_receipt);
    let unregister_result =
        if added_plugins.is_empty() { Ok(()) } else { location.unregister(&added_plugins, &job.old_receipt) };
    restore_files(job)?;
    // After a failure the host may still list an added plugin. The old receipt is then not put back, because
    // `uninstall` can remove only the plugins that the receipt lists.
    unregister_result?;
    job.old_receipt.save(&location.receipt_path())?;
    for (name, plugin) in &job.old_receipt.plugins {
        if !location.is_registered(name, plugin) {
            location.register(name)?;
        }
    }
    Ok(())
}

/// Puts back what the job has changed on the disk so far.
fn restore_files(job: &Job<'_>) -> Result<()> {
    // If a link that the job was to remove is still there, the job never got to the paths that lead through that link.
    let links = links_to_remove(&job.changes);
    let mut old_states = Vec::new();
    for change in &job.changes {
        if !is_behind_any(&change.path, &links) && was_applied(change) {
            old_states.push(PathState::before(change));
        }
    }
    write_states(&old_states, &job.new_receipt.folders, &mut BinaryCopies::default())
}

/// Whether the disk no longer has what was there before the change.
fn was_applied(change: &FileChange) -> bool {
    match Entry::read(&change.path) {
        Ok(found) => found != change.before,
        // What cannot be read, such as a folder, is not the file that was there.
        Err(_) => change.before.is_some(),
    }
}

/// The links that the changes remove, and that are still on the disk.
fn links_to_remove(changes: &[FileChange]) -> Vec<&Path> {
    let removals = changes.iter().filter(|change| change.action == Action::Remove);
    removals.map(|change| change.path.as_path()).filter(|path| path.is_symlink()).collect()
}

/// Whether `path` is one of the links, or leads through one.
fn is_behind_any(path: &Path, links: &[&Path]) -> bool {
    links.iter().any(|link| path.starts_with(link))
}

/// What a path is to hold: an entry, or nothing.
struct PathState<'a> {
    path: &'a Path,
    entry: Option<&'a Entry>,
}

impl<'a> PathState<'a> {
    fn before(change: &'a FileChange) -> Self {
        Self { path: &change.path, entry: change.before.as_ref() }
    }

    fn after(change: &'a FileChange) -> Self {
        Self { path: &change.path, entry: change.after.as_ref() }
    }
}

/// Brings each path into its state, and removes those of `our_folders` that are left empty.
/// Removals come first, since a file may take a folder's place.
fn write_states(states: &[PathState<'_>], our_folders: &BTreeSet<PathBuf>, binaries: &mut BinaryCopies) -> Result<()> {
    for state in states {
        if state.entry.is_none() {
            entry::remove(state.path)?;
        }
    }
    // In reverse order, a folder comes before its parent. Removing one fails unless it is empty.
    for folder in our_folders.iter().rev() {
        std::fs::remove_dir(folder).ok();
    }
    for state in states {
        if let Some(entry) = state.entry {
            binaries.write(entry, state.path)?;
        }
    }
    Ok(())
}
