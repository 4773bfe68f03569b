//! `fnd-gen bump`.

use anyhow::{Context, Result};
use clap::Args;
use serde_json::json;

use super::check::{print_change, print_diff};
use super::print::{count, out};
use super::report::{self, Access, Compared};
use super::{Options, Status};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::release::{self, Commit, Wish};
use crate::generator::render::Purpose;
use crate::generator::tree::{ChangeKind, Lock};

#[derive(Args)]
pub(super) struct Bump {
    /// major, minor, patch, auto, or a version such as 1.2.0 or 2.0.0-rc.1
    #[arg(value_name = "LEVEL|VERSION")]
    wish: Wish,
    /// The plugin, when the source has several
    #[arg(long, value_name = "NAME")]
    plugin: Option<String>,
    /// Show the diff, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Allow a version that does not come after the current one
    #[arg(long)]
    force: bool,
    /// Commit the bump with your own git; nothing is pushed
    #[arg(long)]
    commit: bool,
    /// Commit the bump, and tag that commit
    #[arg(long)]
    tag: bool,
}

impl Bump {
    pub(super) fn run(&self, options: &Options) -> Result<Status> {
        anyhow::ensure!(options.target.is_empty(), "a bump moves the version on every host; leave out `--target`");
        let fail = |error: Diagnostic| {
            report::fail(&[error], options);
            Ok(Status::Finding)
        };
        let access = if self.dry_run { Access::Read } else { Access::Write };
        let Some(mut project) = report::open(options)? else { return Ok(Status::Finding) };
        let (turn, stopped) = report::take_turn(&project, access, options)?;
        if let Some(finished) = stopped.filter(|journal| journal.done) {
            let error =
                Diagnostic::error("release", format!("the bump to {} had already taken effect", finished.title));
            return fail(error.fix("run the command again if you want a further one"));
        }
        let wish = match self.wish.clone() {
            Wish::Exactly(version) if self.force => Wish::Forced(version),
            wish => wish,
        };
        let bump = match release::Bump::of(&project, self.plugin.as_deref(), &wish)? {
            Ok(bump) => bump,
            Err(error) => return fail(error),
        };
        (project.overlay, project.outgoing_version) = (bump.edits.clone(), bump.old.clone());
        let Some((project, mut plan, hosts)) = report::plan_of(project, options, Purpose::Write)? else {
            return Ok(Status::Finding);
        };
        plan.warn_only_of(self.plugin.as_slice());
        plan.diagnostics.extend(bump.warnings.iter().cloned().chain(bump.stragglers(&project)?));
        let Some(mut compared) = report::against_disk(project, plan, hosts, options, access)? else {
            return Ok(Status::Finding);
        };
        compared.changes.add_edits(&bump.edits);
        let writes = compared.changes.writes();
        let commit = (self.commit || self.tag).then(|| {
            Commit::prepare(&compared.project, &bump, &compared.changes, &writes, self.tag.then_some(&bump.tag))
        });
        let commit = match commit.transpose()?.transpose() {
            Ok(commit) => commit,
            Err(error) => return fail(error),
        };
        if !self.dry_run {
            let bounds = compared.project.bounds();
            let undo = bounds.transact(&bump.title(), &writes, &turn)?;
            // The repository's own hooks may well run `fnd-gen check`.
            drop((turn, std::mem::take(&mut compared.lock)));
            if let Err(error) = commit.map_or(Ok(()), |commit| commit.make()) {
                let turn = Lock::to_write(&compared.project.root)?;
                bounds
                    .transact("its earlier version", &undo, &turn)
                    .with_context(|| format!("{error:#}; the bump could not be undone"))?;
                return Err(error.context("no file was changed"));
            }
        }
        self.print(&bump, &compared, options);
        compared.leave();
        Ok(Status::Fine)
    }

    fn print(&self, bump: &release::Bump, compared: &Compared, options: &Options) {
        let changes: Vec<_> = compared.changes.files.iter().collect();
        if options.json {
            let mut report = compared.json(true, &changes);
            report["release"] = json!({
                "plugin": bump.plugin, "from": bump.old, "to": bump.new, "tag": bump.tag, "reasons": bump.reasons,
                "committed": (self.commit || self.tag) && !self.dry_run, "tagged": self.tag && !self.dry_run,
            });
            return out!("{report:#}");
        }
        if options.quiet {
            return;
        }
        for change in &changes {
            if self.dry_run {
                print_change(compared, change);
                print_diff(compared, change);
            } else if options.verbose || change.kind == ChangeKind::Stamp {
                super::build::print_written(compared, change);
            }
        }
        bump.reasons.iter().for_each(|reason| out!("because {reason}"));
        let git = match (self.tag, self.commit, self.dry_run) {
            (true, _, true) => format!(", commit, and tag {}", bump.tag),
            (true, ..) => format!(", committed, and tagged {}", bump.tag),
            (_, true, true) => " and commit".to_owned(),
            (_, true, _) => " and committed".to_owned(),
            _ => String::new(),
        };
        let verb = if self.dry_run { "would change" } else { "changed" };
        let old = bump.old.as_deref().unwrap_or("no version");
        out!("{}: {old} -> {}; {verb} {}{git}", bump.plugin, bump.new, count(changes.len(), "file"));
    }
}
