//! What `build` and `check` have in common: one plan, compared with the disk, and its report.

use anyhow::Result;
use serde_json::json;

use super::print::{BOLD, ERROR, count, err, out};
use super::{Options, diagnostics};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::Loss;
use crate::generator::plan::Plan;
use crate::generator::render::Purpose;
use crate::generator::source::Project;
use crate::generator::tree::{Change, ChangeKind, Changes, Journal, Lock, ignored_output};
use crate::protocol::Host;

/// So few are spelled out.
const FEW_LOSSES: usize = 3;
/// Asking git about a file takes longer than building it. Prose is seldom ignored, and comes last.
const MAX_IGNORE_LOOKUPS: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Check,
    /// Work out what would be written.
    Read,
    Write,
    /// Write, also over files that are not ours.
    Overwrite,
}

impl Access {
    fn only_reads(self) -> bool {
        matches!(self, Self::Check | Self::Read)
    }
}

/// A plan without errors, and how the disk differs from it.
pub(super) struct Compared {
    pub(super) project: Project,
    pub(super) plan: Plan,
    pub(super) hosts: Vec<Host>,
    pub(super) changes: Changes,
    pub(super) lock: Lock,
}

/// `None` once a mistake in the config has been reported.
pub(super) fn open(options: &Options) -> Result<Option<Project>> {
    Ok(Project::open(&options.locations())?.map_err(|error| fail(&[error], options)).ok())
}

/// Waits for any bump to end, so that no run sees half of one. A run that writes first settles one that was killed.
pub(super) fn take_turn(project: &Project, access: Access, options: &Options) -> Result<(Lock, Option<Journal>)> {
    if access.only_reads() {
        return Ok((Lock::to_read(&project.root), None));
    }
    let turn = Lock::to_write(&project.root)?;
    let stopped = project.bounds().recover(&turn)?;
    if let Some(journal) = stopped.as_ref().filter(|_| !options.quiet) {
        err!(
            "{} the bump to {}, which was stopped part-way",
            if journal.done { "finished" } else { "undid" },
            journal.title
        );
    }
    Ok((turn, stopped))
}

/// A plan without errors, and the hosts that the run is about. `None` once errors have been reported.
pub(super) fn plan(options: &Options, purpose: Purpose) -> Result<Option<(Project, Plan, Vec<Host>)>> {
    let Some(project) = open(options)? else { return Ok(None) };
    let _turn = take_turn(&project, Access::Read, options)?;
    plan_of(project, options, purpose)
}

pub(super) fn plan_of(
    project: Project,
    options: &Options,
    purpose: Purpose,
) -> Result<Option<(Project, Plan, Vec<Host>)>> {
    let (hosts, plan) = (options.hosts(&project)?, Plan::of(&project, purpose)?);
    if plan.has_errors() {
        fail(&plan.diagnostics, options);
        return Ok(None);
    }
    Ok(Some((project, plan, hosts)))
}

/// `None` once errors have been reported.
pub(super) fn compare(options: &Options, access: Access) -> Result<Option<Compared>> {
    let Some(project) = open(options)? else { return Ok(None) };
    // A bump that starts later waits for the output folder, which is locked before the turn ends.
    let _turn = take_turn(&project, access, options)?;
    plan_of(project, options, if access == Access::Check { Purpose::Compare } else { Purpose::Write })?
        .map_or(Ok(None), |(project, plan, hosts)| against_disk(project, plan, hosts, options, access))
}

pub(super) fn against_disk(
    project: Project,
    mut plan: Plan,
    hosts: Vec<Host>,
    options: &Options,
    access: Access,
) -> Result<Option<Compared>> {
    let lock = if access.only_reads() { Lock::to_read(&project.out) } else { Lock::to_write(&project.out)? };
    let mut changes = plan.changes(&project, &hosts)?;
    if access == Access::Overwrite {
        changes.overrule_conflicts();
    }
    for conflict in &changes.conflicts {
        let error = Diagnostic::error("not-ours", "a generated file belongs here, and fnd-gen did not write this one");
        let fix = "move it away, or let `fnd-gen build --force` replace it if it is in the output folder";
        plan.diagnostics.push(error.file(project.shown(&conflict.path)).fix(fix));
    }
    let is_hosts = |path: &std::path::Path| {
        crate::generator::source::is_left_by_host(&path.to_string_lossy(), || {
            std::fs::read(path).ok().map(crate::generator::tree::File::new)
        })
    };
    for path in changes.foreign.iter().filter(|path| !is_hosts(path)) {
        let warning = Diagnostic::warning("not-ours", "fnd-gen did not write this file, and keeps it");
        plan.diagnostics
            .push(warning.file(project.shown(path)).fix("move it into the source, or out of the output folder"));
    }
    plan.diagnostics.extend(ignored_by_git(&project, &changes));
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

/// A source file that was added with `--force` is ignored again in the output, and every clone lacks it.
fn ignored_by_git(project: &Project, changes: &Changes) -> Vec<Diagnostic> {
    let missing = changes.files.iter().filter(|change| change.kind == ChangeKind::Missing);
    let mut paths: Vec<_> =
        missing.filter_map(|change| change.path.strip_prefix(&project.out).ok()?.to_str()).collect();
    if paths.is_empty() {
        return Vec::new();
    }
    paths.sort_by_key(|path| path.ends_with(".md"));
    let warning = |path| {
        Diagnostic::warning("output-folder", "git ignores this generated file, so a clone would lack it")
            .file(project.shown(&project.out.join(path)))
            .fix(format!("add `!/{}/**` at the end of .gitignore", project.shown(&project.out)))
    };
    ignored_output(&project.out, paths.into_iter().take(MAX_IGNORE_LOOKUPS)).into_iter().map(warning).collect()
}

pub(super) fn fail(found: &[Diagnostic], options: &Options) {
    if options.json {
        out!("{:#}", json!({"ok": false, "diagnostics": found, "losses": [], "changes": []}));
    } else {
        diagnostics::print(found, options);
        let errors = found.iter().filter(|found| found.is_error()).count();
        let outcome = if options.writes { "; nothing was changed" } else { "" };
        err!("{}: {}{outcome}", ERROR.paint("error"), count(errors, "error"));
    }
}

impl Compared {
    pub(super) fn json(&self, ok: bool, changes: &[&Change]) -> serde_json::Value {
        let changes: Vec<_> = changes
            .iter()
            .map(|change| json!({"kind": change.kind, "file": self.project.shown(&change.path)}))
            .collect();
        json!({"ok": ok, "diagnostics": self.plan.diagnostics, "losses": self.plan.losses, "changes": changes})
    }

    /// One line a host. Accepted losses are in PORTABILITY.md alone.
    pub(super) fn print_losses(&self, options: &Options) {
        let open: Vec<&Loss> = self.plan.losses.iter().filter(|loss| !loss.accepted).collect();
        if open.is_empty() || options.quiet {
            return;
        }
        let report = self.project.shown(&self.project.out.join("PORTABILITY.md"));
        err!("{}; {report} gives each one's effect and remedy", BOLD.paint(count(open.len(), "loss")));
        for on_host in open.chunk_by(|a, b| a.host == b.host) {
            let kinds =
                on_host.chunk_by(|a, b| a.code == b.code).map(|same| format!("{} {}", same.len(), same[0].code.code()));
            err!("  {:<9} {}", on_host[0].host, kinds.collect::<Vec<_>>().join(", "));
            for loss in on_host.iter().filter(|_| options.verbose || open.len() <= FEW_LOSSES) {
                err!("    {}: {}: {}", loss.plugin, format!("{} {}", loss.file, loss.field).trim_end(), loss.effect);
            }
        }
    }

    /// The process is about to end, and freeing the plan file by file would only delay that.
    pub(super) fn leave(self) {
        std::mem::forget(self);
    }
}
