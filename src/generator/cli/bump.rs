//! `fnd-gen bump`: works out the next version, builds the project as if its source had that version, and writes the
//! source and the output in one transaction. It may then commit and tag them.

use std::mem;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde::Serialize;

use super::changes::{print_change, print_diff, print_written};
use super::options::Options;
use super::pipeline::{self, Access, BuildReport, Compared, Planned};
use super::print::{self, out};
use super::status::Status;
use crate::base::words::count;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::release::{self, ReleaseCommit, ReleaseError, VersionRequest, unmarked_versions};
use crate::generator::render::Purpose;
use crate::generator::source::Project;
use crate::generator::tree::{ChangeKind, Journal, Lock, Writes};

#[derive(Args)]
pub(super) struct Bump {
    /// major, minor, patch, auto, rc (the next candidate), or a version such as 1.2.0 or 2.0.0-rc.1
    // The id appears in the generated shell completions, so it is fixed and does not follow the field's name.
    #[arg(id = "wish", value_name = "LEVEL|VERSION")]
    version: VersionRequest,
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
        ensure!(options.target.is_empty(), "a bump moves the version on every host; leave out `--target`");
        match self.bump(options) {
            Ok(status) => Ok(status),
            Err(ReleaseError::Failure(error)) => Err(error),
            Err(ReleaseError::Finding(finding)) => {
                pipeline::fail(&[finding], options);
                Ok(Status::Finding)
            }
        }
    }

    fn bump(&self, options: &Options) -> Result<Status, ReleaseError> {
        let Some(project) = pipeline::open(options)? else { return Ok(Status::Finding) };
        let (project_lock, stopped_bump) = pipeline::lock_project(&project, self.access(), options)?;
        refuse_repeat_of(stopped_bump)?;

        let bump = release::Bump::plan(&project, self.plugin.as_deref(), &self.request())?;
        let Some(mut compared) = self.build_with(project, &bump, options)? else { return Ok(Status::Finding) };
        let writes = compared.changes.writes();
        let commit = self.prepare_commit(&bump, &compared, &writes)?;
        if !self.dry_run {
            write_and_commit(&bump, &writes, commit, &mut compared, project_lock)?;
        }

        if options.json {
            self.print_json(&bump, &compared);
        } else if !options.quiet {
            self.print_changes(&compared, options);
            self.print_summary(&bump, &compared);
        }
        compared.leak();
        Ok(Status::Fine)
    }

    fn access(&self) -> Access {
        if self.dry_run { Access::DryRun } else { Access::Write }
    }

    fn commits(&self) -> bool {
        self.commit || self.tag
    }

    /// Returns the version that was asked for, with `--force` taken into account.
    fn request(&self) -> VersionRequest {
        match &self.version {
            VersionRequest::Exactly(version) if self.force => VersionRequest::Forced(version.clone()),
            request => request.clone(),
        }
    }

    /// Builds the project as if the bump's edits were on disk. The result's changes cover both the edits and the
    /// output. Returns `None` once errors have been reported.
    fn build_with(&self, mut project: Project, bump: &release::Bump, options: &Options) -> Result<Option<Compared>> {
        project.overlay = bump.edits.clone();
        project.outgoing_version = bump.old_version.clone();
        let Some(Planned { project, mut plan, hosts }) = pipeline::plan_of(project, options, Purpose::Write)? else {
            return Ok(None);
        };
        plan.warn_only_of(self.plugin.as_slice());
        plan.diagnostics.extend(bump.warning.clone());
        plan.diagnostics.extend(unmarked_versions(&project, bump, &plan.edits)?);
        let Some(mut compared) = pipeline::against_disk(Planned { project, plan, hosts }, options, self.access())?
        else {
            return Ok(None);
        };
        compared.changes.add_edits(&bump.edits);
        Ok(Some(compared))
    }

    /// Prepares the commit, or returns `None` if no commit was asked for. A dry run prepares it too, to show what would
    /// stop the commit.
    fn prepare_commit(
        &self,
        bump: &release::Bump,
        compared: &Compared,
        writes: &Writes,
    ) -> Result<Option<ReleaseCommit>, ReleaseError> {
        if !self.commits() {
            return Ok(None);
        }
        let tag = if self.tag { Some(bump.tag.as_str()) } else { None };
        let commit = ReleaseCommit::prepare(&compared.project, bump, &compared.changes, writes, tag)?;
        Ok(Some(commit))
    }

    fn print_json(&self, bump: &release::Bump, compared: &Compared) {
        let release = ReleaseReport {
            plugin: &bump.plugin,
            from: bump.old_version.as_deref(),
            to: &bump.new_version,
            tag: &bump.tag,
            reasons: &bump.reasons,
            committed: self.commits() && !self.dry_run,
            tagged: self.tag && !self.dry_run,
        };
        let build = compared.report(Status::Fine, &compared.changes.files);
        print::json(&BumpReport { build, release });
    }

    /// Prints every diff in a dry run. A real run names the user's own files, whose changes have the kind `Stamp`, and
    /// names the generated files only with `--verbose`.
    fn print_changes(&self, compared: &Compared, options: &Options) {
        for change in &compared.changes.files {
            if self.dry_run {
                print_change(&compared.project, change);
                print_diff(&compared.project, change);
            } else if options.verbose || change.kind == ChangeKind::Stamp {
                print_written(&compared.project, change);
            }
        }
    }

    fn print_summary(&self, bump: &release::Bump, compared: &Compared) {
        for reason in &bump.reasons {
            out!("because {reason}");
        }
        let old_version = bump.old_version.as_deref().unwrap_or("no version");
        let files = count(compared.changes.files.len(), "file");
        let outcome =
            if self.dry_run { self.dry_run_outcome(&files, &bump.tag) } else { self.outcome(&files, &bump.tag) };
        out!("{}: {old_version} -> {}; {outcome}", bump.plugin, bump.new_version);
    }

    fn dry_run_outcome(&self, files: &str, tag: &str) -> String {
        if self.tag {
            format!("would change {files}, commit, and tag {tag}")
        } else if self.commit {
            format!("would change {files} and commit")
        } else {
            format!("would change {files}")
        }
    }

    fn outcome(&self, files: &str, tag: &str) -> String {
        if self.tag {
            format!("changed {files}, committed, and tagged {tag}")
        } else if self.commit {
            format!("changed {files} and committed")
        } else {
            format!("changed {files}")
        }
    }
}

/// Fails if an earlier bump was killed after it had written all its files. A user who then repeats the command does not
/// mean to bump twice.
fn refuse_repeat_of(stopped_bump: Option<Journal>) -> Result<(), Diagnostic> {
    match stopped_bump {
        Some(journal) if journal.done => {
            let error = Diagnostic::error("release", format!("the bump to {} had already taken effect", journal.title));
            Err(error.fix("run the command again if you want a further one"))
        }
        _ => Ok(()),
    }
}

/// Writes all of the files or none, and takes them back if the commit fails.
fn write_and_commit(
    bump: &release::Bump,
    writes: &Writes,
    commit: Option<ReleaseCommit>,
    compared: &mut Compared,
    project_lock: Lock,
) -> Result<()> {
    let journal_scope = compared.project.journal_scope();
    let reverse_writes = journal_scope.transact(&bump.title(), writes, &project_lock)?;

    // The repository's git hooks may run `fnd-gen check`, which needs both locks. So they are freed before the commit.
    let output_lock = mem::take(&mut compared.lock);
    drop(project_lock);
    drop(output_lock);

    let Some(commit) = commit else { return Ok(()) };
    if let Err(error) = commit.make() {
        let project_lock = Lock::to_write(&compared.project.root)?;
        // If this run is killed, the next one prints the title after "the bump to".
        let title = "its earlier version";
        journal_scope
            .transact(title, &reverse_writes, &project_lock)
            .with_context(|| format!("{error:#}; the bump could not be undone"))?;
        return Err(error.context("no file was changed"));
    }
    Ok(())
}

/// What `bump --json` prints: the keys of a build's report, and then `release`.
#[derive(Serialize)]
struct BumpReport<'a> {
    #[serde(flatten)]
    build: BuildReport<'a>,
    release: ReleaseReport<'a>,
}

#[derive(Serialize)]
struct ReleaseReport<'a> {
    plugin: &'a str,
    from: Option<&'a str>,
    to: &'a str,
    tag: &'a str,
    /// Why `bump auto` chose the version.
    reasons: &'a [String],
    committed: bool,
    tagged: bool,
}
