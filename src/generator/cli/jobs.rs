//! What `install` and `uninstall` have in common: refusing, carrying out and reporting jobs.
//!
//! A job is the planned changes to one marketplace's install in one host. A receipt lists the files of such an install.

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use super::options::Options;
use super::pipeline::Access;
use super::print::{err, out};
use super::{diagnostics, pipeline};
use crate::base::words::{count, list_at_most};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::install::{self, Action, FileChange, Job, data_folder, installs_through_commands};
use crate::generator::rig::Machine;
use crate::generator::tree::{Lock, clear_half_written};
use crate::protocol::Host;

/// How many plugins a job's summary names.
const MAX_NAMED_PLUGINS: usize = 3;

// The flags that both commands have. Clap would show a doc comment here as their help.
#[derive(Args)]
pub(super) struct JobFlags {
    /// List what would change, and change nothing
    #[arg(long)]
    pub(super) dry_run: bool,
    /// Also replace or remove files that are not ours, or that were edited
    #[arg(long)]
    pub(super) force: bool,
}

impl JobFlags {
    /// What a run with these flags may do to a repository's project files.
    pub(super) fn access(&self) -> Access {
        Access::from_flags(self.dry_run, self.force)
    }
}

/// Takes the lock on the user's installs, which is to be held from before the receipts are read until they are written.
/// A dry run locks only for reading.
pub(super) fn lock_installs(machine: &Machine, flags: &JobFlags) -> Result<Lock> {
    let folder = data_folder(machine)?;
    if Lock::is_taken(&folder) {
        announce_wait();
    }
    if flags.dry_run {
        return Ok(Lock::to_read(&folder));
    }
    let lock = Lock::to_write(&folder)?;
    // A run that was killed while it wrote a receipt has left a temporary file in the host's folder of receipts.
    for host in Host::all() {
        // Only the folder of this path is used, so the file's name does not matter.
        let any_receipt = folder.join(host.id()).join("receipt");
        clear_half_written(&any_receipt);
    }
    Ok(lock)
}

/// Says who may hold the lock. A host's command that an install starts inherits the lock, and may outlive the install.
fn announce_wait() {
    let hosts = Host::all().filter(|host| installs_through_commands(*host));
    let commands: Vec<_> = hosts.map(|host| format!("`{} plugin`", host.facts().program)).collect();
    err!("waiting for another install, or for a {} command that a stopped one left running", commands.join(" or "));
}

/// What the jobs did, or would do in a dry run.
pub(super) struct Outcome {
    /// The hosts in which there was something to do.
    pub(super) changed_hosts: Vec<Host>,
    /// Whether a file that was to be removed is still there, because the user had edited it.
    pub(super) kept_edited_files: bool,
    pub(super) report: JobsReport,
}

/// The keys that both commands have in their `--json`.
#[derive(Default, Serialize)]
pub(super) struct JobsReport {
    diagnostics: Vec<Diagnostic>,
    changes: Vec<ReportedChange>,
}

impl JobsReport {
    pub(super) fn append(&mut self, other: Self) {
        self.diagnostics.extend(other.diagnostics);
        self.changes.extend(other.changes);
    }
}

#[derive(Serialize)]
struct ReportedChange {
    host: Host,
    kind: Action,
    file: String,
}

impl ReportedChange {
    fn new(host: Host, change: &FileChange) -> Self {
        Self { host, kind: change.action, file: change.path.to_string_lossy().into_owned() }
    }
}

/// Carries the jobs out, and prints what they did unless `--json` is given.
///
/// `refusals` are errors that the caller has found, such as a name that is taken. If there are any, or a file of the
/// user's is in the way, this prints the errors, changes nothing and returns `None`.
pub(super) fn carry_out(
    mut jobs: Vec<Job<'_>>,
    refusals: Vec<Diagnostic>,
    flags: &JobFlags,
    lock: Lock,
    options: &Options,
) -> Result<Option<Outcome>> {
    let review = review(&mut jobs, refusals, flags);
    if review.diagnostics.iter().any(Diagnostic::is_error) {
        pipeline::fail(&review.diagnostics, options);
        return Ok(None);
    }
    // Once a job is applied, the host has its plugins and the job may look idle. So idleness is noted beforehand.
    let idle_jobs: Vec<bool> = jobs.iter().map(Job::is_idle).collect();
    if !flags.dry_run {
        let _progress = options.progress("updating the hosts");
        install::apply(&mut jobs, &lock)?;
    }
    if !options.json {
        diagnostics::print(&review.diagnostics, options);
    }

    let mut changed_hosts = Vec::new();
    let mut changes = Vec::new();
    for (job, is_idle) in jobs.iter().zip(idle_jobs) {
        let host = job.location.host;
        if !options.json && !options.quiet {
            let summary = if is_idle { "nothing to change".to_owned() } else { summary(job, flags) };
            print_job(job, &summary, flags, options);
        }
        if !is_idle {
            changed_hosts.push(host);
        }
        changes.extend(job.changes.iter().map(|change| ReportedChange::new(host, change)));
    }
    let report = JobsReport { diagnostics: review.diagnostics, changes };
    Ok(Some(Outcome { changed_hosts, kept_edited_files: review.kept_edited_files, report }))
}

/// What there is to say about the jobs before they run. An error stops them all.
struct Review {
    diagnostics: Vec<Diagnostic>,
    kept_edited_files: bool,
}

/// Collects the warnings and errors about the jobs. Without `--force`, it also changes the jobs so that they keep the
/// files that the user has edited.
fn review(jobs: &mut [Job<'_>], refusals: Vec<Diagnostic>, flags: &JobFlags) -> Review {
    let is_refused = !refusals.is_empty();
    let mut diagnostics = refusals;
    diagnostics.extend(jobs.iter().filter_map(missing_host_warning));

    let mut kept_edited_files = false;
    if !flags.force {
        for job in jobs {
            for path in job.keep_edited_files() {
                kept_edited_files = true;
                let warning = Diagnostic::warning("not-ours", "this file was edited, so it is kept");
                diagnostics.push(warning.file(path.to_string_lossy()).fix("`--force` removes it"));
            }
            // A refusal already explains why files are in the way, so they do not each get an error too.
            if !is_refused {
                diagnostics.extend(job.changes.iter().filter(|change| change.is_users).map(users_file_error));
            }
        }
    }
    diagnostics.sort();
    Review { diagnostics, kept_edited_files }
}

/// Warns if a plugin must be removed with the host's own command, and the host is not on this machine.
fn missing_host_warning(job: &Job<'_>) -> Option<Diagnostic> {
    let location = &job.location;
    let needs_host = installs_through_commands(location.host) && !job.removed_plugins().is_empty();
    if !needs_host || location.has_host() {
        return None;
    }
    let message = format!("`{}` is not on PATH, so its own config goes on listing the plugin", location.host);
    let fix = format!("if you use it again, remove the marketplace `{}` there", location.marketplace_name);
    Some(Diagnostic::warning("no-host", message).file(location.home.to_string_lossy()).fix(fix))
}

fn users_file_error(change: &FileChange) -> Diagnostic {
    Diagnostic::error("not-ours", "this file is not fnd-gen's, or was edited since it was installed")
        .file(change.path.to_string_lossy())
        .fix("move it away, or let `--force` replace it")
}

/// Prints a line for the job. In a dry run or with `--verbose`, a line for each file comes first.
fn print_job(job: &Job<'_>, summary: &str, flags: &JobFlags, options: &Options) {
    if flags.dry_run || options.verbose {
        for change in &job.changes {
            out!("{} {}", change.action.verb(), change.path.display());
        }
    }
    out!("{}: {}; {summary}", job.location.host, subject(job));
}

/// Names the plugins that the job installs, else those that it removes, else the marketplace.
fn subject(job: &Job<'_>) -> String {
    if !job.selected.is_empty() {
        return list_at_most(MAX_NAMED_PLUGINS, &job.selected);
    }
    let removed = job.removed_plugins();
    if removed.is_empty() { job.location.marketplace_name.clone() } else { list_at_most(MAX_NAMED_PLUGINS, &removed) }
}

/// Says how many files the job writes and removes.
fn summary(job: &Job<'_>, flags: &JobFlags) -> String {
    let removed = job.changes.iter().filter(|change| change.action == Action::Remove).count();
    // A job that selects no plugin to install is an uninstall.
    if job.selected.is_empty() {
        let verb = if flags.dry_run { "would remove" } else { "removed" };
        return format!("{verb} {}", count(removed, "file"));
    }
    let written = count(job.changes.len() - removed, "file");
    if flags.dry_run {
        format!("would write {written}, remove {removed}")
    } else {
        format!("wrote {written}, removed {removed}")
    }
}
