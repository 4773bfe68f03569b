//! What the commands share in a repository with project files: `build` and `check` there, and the last steps of
//! `install`, `update` and `uninstall`.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Result, ensure};

use super::changes::{print_change, print_diff, print_written};
use super::diagnostics;
use super::options::Options;
use super::pipeline::{self, Access, BuildReport, ReportedChange, losses};
use super::print::{self, err, out};
use super::status::Status;
use crate::base::words::count;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::source::Project;
use crate::generator::source::config::{CONFIG_FILE, InstallRequest, LOCK_FILE};
use crate::generator::source::target::Target;
use crate::generator::team::{LockFile, PluginCopy, TeamPlan, team_hosts, with_requests};
use crate::generator::tree::{Change, ChangeKind, File, JOURNAL, Journal, JournalScope, Lock};
use crate::protocol::Host;
use crate::protocol::policy::PROJECT_SUPPORT_FOLDER;

/// A bump's journal has a version in this place.
const JOURNAL_TITLE: &str = "project files";

/// A repository that is locked for this run.
pub(super) struct Team {
    pub(super) project: Project,
    pub(super) lock_file: LockFile,
    /// The copies that are as the lock file has them, and that the config asks for.
    pub(super) copies: BTreeMap<String, PluginCopy>,
    /// The targets to write into the config, if they change.
    new_targets: Option<Vec<Host>>,
    access: Access,
    lock: Lock,
}

impl Team {
    /// Returns `None` once errors have been reported.
    pub(super) fn open(project: Project, access: Access, options: &Options) -> Result<Option<Self>> {
        ensure!(
            options.source.is_none() && options.out.is_none(),
            "a repository's project files have fixed places; leave out `--source` and `--out`"
        );
        let lock = access.lock(&project.root)?;
        if access.only_reads()
            && let Some(error) = stopped_run_error(&project)
        {
            pipeline::fail(&[error], options);
            return Ok(None);
        }
        if !access.only_reads()
            && let Some(journal) = journal_scope(&project).recover(&lock)?
        {
            err!("{} a run that was stopped part-way", if journal.done { "finished" } else { "undid" });
        }
        // The config may have changed before the lock was taken, or with the undoing.
        let Some(project) = pipeline::open_in(&project.root, options)? else { return Ok(None) };
        let lock_file = LockFile::read(&project.root)?;
        let mut copies = BTreeMap::new();
        for (name, request) in &project.config.install {
            let copy = PluginCopy::read(&project.root, &lock_file, name)?;
            copies.extend(copy.filter(|copy| copy.locked.is_for(request)).map(|copy| (name.clone(), copy)));
        }
        Ok(Some(Self { project, lock_file, copies, new_targets: None, access, lock }))
    }

    /// `build` and `check` in such a repository. They need no network.
    pub(super) fn build(project: Project, access: Access, options: &Options) -> Result<Status> {
        ensure!(
            options.target.is_empty(),
            "the hosts share a repository's files, so `--target` cannot pick among them; change `targets` in {CONFIG_FILE}"
        );
        let Some(mut team) = Self::open(project, access, options)? else { return Ok(Status::Finding) };
        let Some(plan) = team.plan(options)? else { return Ok(Status::Finding) };
        team.finish(&plan, options)
    }

    pub(super) fn add_targets(&mut self, hosts: &[Host]) {
        let mut targets =
            if self.project.root.join(CONFIG_FILE).exists() { self.project.targets() } else { Vec::new() };
        if hosts.iter().any(|host| !targets.contains(host)) {
            targets = Host::all().filter(|host| hosts.contains(host) || targets.contains(host)).collect();
            self.project.config.targets = Some(targets.iter().copied().map(Target::Host).collect());
            self.new_targets = Some(targets);
        }
    }

    /// Adds a plugin, or replaces it.
    pub(super) fn add(&mut self, name: String, copy: PluginCopy) {
        let request =
            InstallRequest { source: copy.locked.origin.source.clone(), only: copy.locked.origin.only.clone() };
        self.project.config.install.insert(name.clone(), request);
        self.copies.insert(name, copy);
    }

    pub(super) fn remove(&mut self, name: &str) {
        self.project.config.install.remove(name);
        self.copies.remove(name);
    }

    /// Works out the changes, including that of the config. Returns `None` once errors have been reported.
    pub(super) fn plan(&mut self, options: &Options) -> Result<Option<TeamPlan>> {
        let _progress = options.progress("building");
        let mut plan = self.plan_with_errors()?;
        if plan.diagnostics.iter().any(Diagnostic::is_error) {
            pipeline::fail(&plan.diagnostics, options);
            return Ok(None);
        }
        plan.changes.extend(self.change_of_config()?);
        Ok(Some(plan))
    }

    /// Works out the changes of the project files, and prints nothing.
    pub(super) fn plan_with_errors(&mut self) -> Result<TeamPlan> {
        let missing = self.project.config.install.iter().filter(|(name, _)| !self.copies.contains_key(*name));
        let errors: Vec<_> = missing.map(|(name, request)| self.missing_copy_error(name, request)).collect();
        if !errors.is_empty() {
            return Ok(TeamPlan { changes: Vec::new(), losses: Vec::new(), diagnostics: errors });
        }
        TeamPlan::of(&mut self.project, &self.lock_file, &self.copies, self.access == Access::Overwrite)
    }

    /// Makes all of the changes or none, unless the run only reads, and prints the result.
    pub(super) fn finish(&self, plan: &TeamPlan, options: &Options) -> Result<Status> {
        if !self.access.only_reads() && !plan.changes.is_empty() {
            let mut writes: Vec<_> =
                plan.changes.iter().map(|change| (change.path.clone(), change.wanted.clone())).collect();
            // Removals come first, since a new file may need the path of an old folder.
            writes.sort_by_key(|(_, file)| file.is_some());
            journal_scope(&self.project).transact(JOURNAL_TITLE, &writes, &self.lock)?;
        }
        let status = Status::fine_if(self.access != Access::Check || plan.changes.is_empty());
        if options.json {
            let changes = plan.changes.iter().map(|change| ReportedChange::new(&self.project, change)).collect();
            print::json(&BuildReport {
                ok: status == Status::Fine,
                diagnostics: &plan.diagnostics,
                losses: &plan.losses,
                changes,
            });
        } else {
            diagnostics::print(&plan.diagnostics, options);
            self.print_changes(plan, options);
        }
        Ok(status)
    }

    fn print_changes(&self, plan: &TeamPlan, options: &Options) {
        for change in &plan.changes {
            if self.access.only_reads() {
                print_change(&self.project, change);
            } else if options.verbose {
                print_written(&self.project, change);
            }
            if self.access == Access::Check && !options.quiet {
                print_diff(&self.project, change);
            }
        }
        if options.quiet {
            return;
        }
        if self.access != Access::Check {
            losses::print(PROJECT_SUPPORT_FOLDER, &plan.losses, options);
        }
        let removed = plan.changes.iter().filter(|change| change.wanted.is_none()).count();
        let written = count(plan.changes.len() - removed, "file");
        let outcome = match self.access {
            _ if plan.changes.is_empty() => "up to date".to_owned(),
            Access::Check => {
                format!("{} to change; run `{}`", count(plan.changes.len(), "file"), options.command_line("build"))
            }
            Access::DryRun => format!("would write {written} and remove {removed}"),
            Access::Write | Access::Overwrite => format!("wrote {written}, removed {removed}; commit them"),
        };
        let hosts: Vec<_> = team_hosts(&self.project).iter().map(|host| host.id()).collect();
        out!("project files for {}: {outcome}", hosts.join(", "));
    }

    fn missing_copy_error(&self, name: &str, request: &InstallRequest) -> Diagnostic {
        let error = if self.lock_file.plugins.get(name).is_some_and(|locked| locked.is_for(request)) {
            Diagnostic::error(
                "lock",
                format!(
                    "the copy of `{name}` in {PROJECT_SUPPORT_FOLDER}/plugins does not have the hash that is locked"
                ),
            )
        } else {
            Diagnostic::error("lock", format!("`{name}` is not locked as {CONFIG_FILE} asks for it"))
        };
        error.file(LOCK_FILE).fix("run `fnd-gen install`")
    }

    fn change_of_config(&self) -> Result<Option<Change>> {
        let path = self.project.root.join(CONFIG_FILE);
        let old = fs::read_to_string(&path).ok();
        let new =
            with_requests(old.as_deref().unwrap_or(""), &self.project.config.install, self.new_targets.as_deref())?;
        if old.as_deref().unwrap_or("") == new.as_deref().unwrap_or("") {
            return Ok(None);
        }
        let kind = if old.is_none() { ChangeKind::Missing } else { ChangeKind::Changed };
        Ok(Some(Change { kind, path, wanted: new.map(File::new) }))
    }
}

/// The error for a run that only reads, if an earlier one has left its journal.
pub(super) fn stopped_run_error(project: &Project) -> Option<Diagnostic> {
    if !project.root.join(JOURNAL).exists() {
        return None;
    }
    let error = Diagnostic::error("release", "a run of fnd-gen was stopped part-way").file(JOURNAL);
    Some(error.fix("run `fnd-gen build`, which finishes or undoes it"))
}

fn journal_scope(project: &Project) -> JournalScope<'_> {
    JournalScope { project: &project.root, source: &project.root, out: &project.root }
}

/// The project, if it is a repository with project files. A mistake in the config is left to the caller's next step.
pub(super) fn team_project(options: &Options) -> Result<Option<Project>> {
    let project = Project::open(&options.locations())?.ok();
    Ok(project.filter(|project| project.is_for_team() || was_stopped_in_first_install(project)))
}

/// Such a run has left its journal, and no config yet.
fn was_stopped_in_first_install(project: &Project) -> bool {
    fs::read_to_string(project.root.join(JOURNAL)).is_ok_and(|journal| {
        serde_json::from_str::<Journal>(&journal).is_ok_and(|journal| journal.title == JOURNAL_TITLE)
    })
}
