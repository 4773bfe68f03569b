//! Carries jobs out, all of them or none.
//!
//! The receipt claims the old and the new content before a file is touched, so a run that is
//! killed leaves nothing that the next one takes for the user's.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Job;
use super::entry::Entry;
use super::installer::installer;
use super::job::{Act, Step};
use super::receipt::Receipt;
use crate::generator::tree::{File, Lock, clear_half_written, put_file};

pub(crate) fn apply(jobs: &mut [Job<'_>], lock: &Lock) -> Result<()> {
    lock.share_with_children()?;
    for at in 0..jobs.len() {
        let Err(error) = forward(&mut jobs[at]) else { continue };
        let failures: Vec<_> =
            jobs[..=at].iter().rev().filter_map(|job| backward(job).err()).map(|error| format!("{error:#}")).collect();
        let outcome = if failures.is_empty() {
            "every change was undone".to_owned()
        } else {
            format!("undoing the changes failed too ({}); run the command again", failures.join("; "))
        };
        return Err(anyhow::anyhow!("{error:#}; {outcome}"));
    }
    Ok(())
}

fn forward(job: &mut Job<'_>) -> Result<()> {
    job.record()?;
    let (installer, receipt) = (installer(job.location.host), job.location.receipt_path());
    job.before.files.keys().for_each(|path| clear_half_written(path));
    let links = links_to_remove(&job.steps);
    let is_unlinked = |folder: &Path| links.iter().any(|link| folder.starts_with(link));
    let created = job
        .steps
        .iter()
        .filter(|step| step.act == Act::Create)
        .flat_map(|step| step.path.ancestors().skip(1).filter(|folder| !folder.is_dir() || is_unlinked(folder)));
    job.after.folders.extend(created.map(Path::to_owned).collect::<Vec<_>>());
    if !job.steps.is_empty() {
        save(&receipt, &claiming_both(&job.before, &job.after))?;
    }
    let removed = job.removed();
    if !removed.is_empty() && job.location.has_host() {
        job.location.unregister(&removed, &job.after)?;
    }
    exchange(job.steps.iter().map(|step| (&step.path, step.after.as_ref())), &job.after.folders)?;
    job.after.folders.retain(|folder| folder.exists());
    for name in job.unregistered() {
        installer.register(&job.location, name)?;
    }
    if job.after != job.before || !job.steps.is_empty() {
        save(&receipt, &job.after)?;
    }
    Ok(())
}

/// Undoes a job, however far it got.
fn backward(job: &Job<'_>) -> Result<()> {
    let installer = installer(job.location.host);
    let added = job.after.plugins_not_in(&job.before);
    let forgotten = if added.is_empty() { Ok(()) } else { job.location.unregister(&added, &job.before) };
    // What is behind a link that was to be removed, and is still there, was never touched.
    let links = links_to_remove(&job.steps);
    let reached = job.steps.iter().filter(|step| !links.iter().any(|link| step.path.starts_with(link)));
    let touched =
        reached.filter(|step| Entry::read(&step.path).map_or(step.before.is_some(), |found| found != step.before));
    exchange(touched.map(|step| (&step.path, step.before.as_ref())), &job.after.folders)?;
    // If the host still lists a plugin, the receipt must too, or `uninstall` could not take it out.
    forgotten?;
    save(&job.location.receipt_path(), &job.before)?;
    let mut lost =
        job.before.plugins.iter().filter(|(name, plugin)| !installer.is_registered(&job.location, name, plugin));
    lost.try_for_each(|(name, _)| installer.register(&job.location, name))
}

fn links_to_remove(steps: &[Step]) -> Vec<&PathBuf> {
    steps.iter().filter(|step| step.act == Act::Remove && step.path.is_symlink()).map(|step| &step.path).collect()
}

/// Gives each path its entry, or none. Removals come first, since a file may take a folder's place.
fn exchange<'a>(
    entries: impl Iterator<Item = (&'a PathBuf, Option<&'a Entry>)>,
    folders: &BTreeSet<PathBuf>,
) -> Result<()> {
    let (writes, removals): (Vec<_>, Vec<_>) = entries.partition(|(_, entry)| entry.is_some());
    for (path, _) in &removals {
        std::fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
    }
    for folder in folders.iter().rev() {
        // This fails unless the folder is empty.
        std::fs::remove_dir(folder).ok();
    }
    writes.into_iter().filter_map(|(path, entry)| Some((path, entry?))).try_for_each(|(path, entry)| put(path, entry))
}

fn put(path: &Path, entry: &Entry) -> Result<()> {
    let written = std::fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| match entry {
        Entry::File(file) => put_file(path, file),
        Entry::Link(target) => {
            std::fs::remove_file(path).ok();
            std::os::unix::fs::symlink(target, path)
        }
    });
    written.with_context(|| format!("cannot write {}", path.display()))
}

fn claiming_both(before: &Receipt, after: &Receipt) -> Receipt {
    let mut both = after.clone();
    both.plugins.extend(before.plugins.clone().into_iter().filter(|(name, _)| !after.plugins.contains_key(name)));
    for (path, old) in &before.files {
        let hashes = &mut both.files.entry(path.clone()).or_insert_with(|| old.clone()).hashes;
        hashes.extend(old.hashes.iter().filter(|hash| !hashes.contains(hash)).cloned().collect::<Vec<_>>());
    }
    both
}

/// A receipt that lists nothing is removed, with the folders that only it kept.
fn save(path: &Path, receipt: &Receipt) -> Result<()> {
    if !receipt.files.is_empty() {
        return put(path, &Entry::File(File::new(serde_json::to_string_pretty(receipt)? + "\n")));
    }
    if path.exists() {
        std::fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
    }
    path.parent().map(std::fs::remove_dir);
    Ok(())
}
