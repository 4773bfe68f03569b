//! What `install` and `uninstall` have in common: refusing, carrying out and reporting jobs.

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};

use super::print::{count, err, out};
use super::{Options, diagnostics, report};
use crate::base::words::first_of;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::install::installer::installer;
use crate::generator::install::{self, Act, Job, data_folder};
use crate::generator::rig::Machine;
use crate::generator::tree::Lock;
use crate::protocol::Host;

#[derive(Args)]
pub(super) struct Mode {
    /// List what would change, and change nothing
    #[arg(long)]
    pub(super) dry_run: bool,
    /// Also replace or remove files that are not ours, or that were edited
    #[arg(long)]
    pub(super) force: bool,
}

impl Mode {
    /// Held from before the receipts are read until they are written.
    pub(super) fn lock(&self, machine: &Machine) -> Result<Lock> {
        let folder = data_folder(machine)?;
        if Lock::is_taken(&folder) {
            let with_commands = Host::all().filter(|host| installer(*host).staged_catalog().is_some());
            let commands: Vec<_> = with_commands.map(|host| format!("`{} plugin`", host.facts().program)).collect();
            err!(
                "waiting for another install, or for a {} command that a stopped one left running",
                commands.join(" or ")
            );
        }
        if self.dry_run {
            return Ok(Lock::to_read(&folder));
        }
        let lock = Lock::to_write(&folder)?;
        // A run may have been killed before its first receipt was whole.
        Host::all()
            .for_each(|host| crate::generator::tree::clear_half_written(&folder.join(host.id()).join("receipt")));
        Ok(lock)
    }
}

pub(super) struct Done {
    pub(super) changed: Vec<Host>,
    pub(super) json: Value,
}

/// `None` once refusals have been reported; then nothing has changed.
pub(super) fn carry_out(
    mut jobs: Vec<Job<'_>>,
    mut found: Vec<Diagnostic>,
    mode: &Mode,
    lock: Lock,
    options: &Options,
) -> Result<Option<Done>> {
    // A refusal says more than a list of the files that it is about.
    let (mut is_whole, is_refused) = (true, !found.is_empty());
    for job in
        jobs.iter().filter(|job| !job.removed().is_empty() && job.location.keeps_a_record() && !job.location.has_host())
    {
        let warning = Diagnostic::warning(
            "no-host",
            format!("`{}` is not on PATH, so its own config goes on listing the plugin", job.location.host),
        );
        found.push(
            warning
                .file(job.location.home.to_string_lossy())
                .fix(format!("if you use it again, remove the marketplace `{}` there", job.location.catalog)),
        );
    }
    for job in jobs.iter_mut().filter(|_| !mode.force) {
        for path in job.spare_edits() {
            is_whole = false;
            found.push(
                Diagnostic::warning("not-ours", "this file was edited, so it is kept")
                    .file(path.to_string_lossy())
                    .fix("`--force` removes it"),
            );
        }
        for step in job.steps.iter().filter(|step| step.is_users && !is_refused) {
            let error =
                Diagnostic::error("not-ours", "this file is not fnd-gen's, or was edited since it was installed");
            found.push(error.file(step.path.to_string_lossy()).fix("move it away, or let `--force` replace it"));
        }
    }
    found.sort();
    if found.iter().any(Diagnostic::is_error) {
        report::fail(&found, options);
        return Ok(None);
    }
    let is_idle: Vec<_> = jobs
        .iter()
        .map(|job| job.steps.is_empty() && job.removed().is_empty() && job.unregistered().is_empty())
        .collect();
    if !mode.dry_run {
        install::apply(&mut jobs, &lock)?;
    }
    if !options.json {
        diagnostics::print(&found, options);
        jobs.iter()
            .zip(&is_idle)
            .filter(|_| !options.quiet)
            .for_each(|(job, is_idle)| print(job, *is_idle, mode, options));
    }
    let changes = jobs.iter().flat_map(|job| {
        job.steps
            .iter()
            .map(|step| json!({"host": job.location.host, "kind": step.act, "file": step.path.to_string_lossy()}))
    });
    Ok(Some(Done {
        changed: jobs.iter().zip(is_idle).filter(|(_, is_idle)| !is_idle).map(|(job, _)| job.location.host).collect(),
        json: json!({"ok": is_whole, "diagnostics": found, "changes": changes.collect::<Vec<_>>()}),
    }))
}

fn print(job: &Job<'_>, is_idle: bool, mode: &Mode, options: &Options) {
    for step in job.steps.iter().filter(|_| mode.dry_run || options.verbose) {
        out!("{} {}", format!("{:?}", step.act).to_lowercase(), step.path.display());
    }
    let removed = job.steps.iter().filter(|step| step.act == Act::Remove).count();
    let (write, remove) = if mode.dry_run { ("would write", "remove") } else { ("wrote", "removed") };
    let outcome = if is_idle {
        "nothing to change".to_owned()
    } else if job.selected.is_empty() {
        format!("{} {}", if mode.dry_run { "would remove" } else { remove }, count(removed, "file"))
    } else {
        format!("{write} {}, {remove} {removed}", count(job.steps.len() - removed, "file"))
    };
    let plugins =
        if job.selected.is_empty() { job.removed() } else { job.selected.iter().map(String::as_str).collect() };
    let named = if plugins.is_empty() { job.location.catalog.clone() } else { first_of(3, &plugins) };
    out!("{}: {named}; {outcome}", job.location.host);
}
