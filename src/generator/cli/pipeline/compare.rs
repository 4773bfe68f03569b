//! Compares a plan with the disk. The result is the one list of changes that `build` applies and `check` prints.

use std::mem;
use std::path::Path;

use anyhow::Result;

use super::access::{Access, lock_project};
use super::failure::fail;
use super::json::{BuildReport, ReportedChange};
use super::planning::{Planned, open, plan_of};
use super::{disk_checks, losses};
use crate::generator::cli::diagnostics;
use crate::generator::cli::options::Options;
use crate::generator::cli::status::Status;
use crate::generator::plan::Plan;
use crate::generator::source::Project;
use crate::generator::tree::{Change, Changes, Lock};
use crate::protocol::Host;

/// A plan without errors, and how the disk differs from it.
pub(crate) struct Compared {
    pub(crate) project: Project,
    pub(crate) plan: Plan,
    /// The hosts whose output was compared.
    pub(crate) hosts: Vec<Host>,
    pub(crate) changes: Changes,
    /// The lock on the output folder, which keeps other runs from making `changes` stale.
    pub(crate) lock: Lock,
}

/// Opens the project, plans it and compares the plan with the disk. Returns `None` once errors have been reported.
pub(crate) fn compare(options: &Options, access: Access) -> Result<Option<Compared>> {
    let Some(project) = open(options)? else { return Ok(None) };
    // The project is locked only until this function ends. By then the output folder is locked, and a later bump must
    // wait for the output folder's lock.
    let _project_lock = lock_project(&project, access, options)?;
    let Some(planned) = plan_of(project, options, access.purpose())? else { return Ok(None) };
    against_disk(planned, options, access)
}

/// Follows an edit of one file since the build of `last`, and writes the generated files that change with it. Returns
/// `None` if that takes a whole build.
pub(crate) fn write_after_edit(last: Planned, edited: &Path, options: &Options) -> Result<Option<Compared>> {
    let Planned { project, mut plan, hosts } = last;
    let _project_lock = lock_project(&project, Access::Write, options)?;
    let Some(mut files) = plan.follow_edit(&project, edited)? else { return Ok(None) };
    files.retain(|path, _| hosts.iter().any(|host| path.is_within(host.id())));
    let lock = Access::Write.lock(&project.out)?;
    let Some(changes) = Changes::rewriting(&project.out, files)? else { return Ok(None) };
    changes.apply(&lock)?;
    if !options.json {
        diagnostics::print(&plan.diagnostics, options);
    }
    Ok(Some(Compared { project, plan, hosts, changes, lock }))
}

/// Locks the output folder, compares the plan with it, and prints the warnings unless `--json` is given.
/// Returns `None` once errors have been reported.
pub(crate) fn against_disk(planned: Planned, options: &Options, access: Access) -> Result<Option<Compared>> {
    let Planned { project, mut plan, hosts } = planned;
    let _progress = options.progress("comparing with the output folder");
    let lock = access.lock(&project.out)?;
    let mut changes = plan.changes(&project, &hosts)?;
    if access == Access::Overwrite {
        changes.overrule_conflicts();
    }
    plan.diagnostics.extend(disk_checks::diagnose(&project, &changes));
    project.apply_lints(&mut plan.diagnostics);
    plan.diagnostics.sort();
    if plan.has_errors() {
        fail(&plan.diagnostics, options);
        return Ok(None);
    }
    plan.losses.retain(|loss| hosts.contains(&loss.host));
    if !options.json {
        diagnostics::print(&plan.diagnostics, options);
    }
    Ok(Some(Compared { project, plan, hosts, changes, lock }))
}

impl Compared {
    /// Returns what `--json` prints for a run that ends with `status` and lists these `changes`.
    pub(crate) fn report<'a>(&self, status: Status, changes: impl IntoIterator<Item = &'a Change>) -> BuildReport<'_> {
        BuildReport {
            ok: status == Status::Fine,
            diagnostics: &self.plan.diagnostics,
            losses: &self.plan.losses,
            changes: changes.into_iter().map(|change| ReportedChange::new(&self.project, change)).collect(),
        }
    }

    /// Prints a summary of what the hosts cannot do, unless `--quiet` is given.
    pub(crate) fn print_losses(&self, options: &Options) {
        if !options.quiet {
            losses::print(&self.project.display_path(&self.project.out), &self.plan.losses, options);
        }
    }

    /// Keeps the plan, and frees the lock on the output folder.
    pub(crate) fn unlock(self) -> Planned {
        Planned { project: self.project, plan: self.plan, hosts: self.hosts }
    }

    /// Skips freeing the plan, which is slow for many files. Call it only when the process is about to end, since the
    /// lock is then held until the exit.
    pub(crate) fn leak(self) {
        mem::forget(self);
    }
}
