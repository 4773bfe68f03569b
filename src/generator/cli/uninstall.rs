//! `fnd-gen uninstall`. Each install leaves a receipt, which lists the files that it wrote. This command works from the
//! receipts alone, so it needs no source that builds; with `--plugin`, it needs no source at all.

use std::collections::BTreeSet;
use std::slice;

use anyhow::{Result, bail, ensure};
use clap::Args;
use serde::Serialize;

use super::jobs::{self, JobFlags, JobsReport};
use super::options::{Options, Plugins, ScopeFlag};
use super::print::{self, out};
use super::status::Status;
use super::team::Team;
use crate::base::paths::canonical;
use crate::generator::fetch::forget_repository;
use crate::generator::install::{InstallLocation, Installation, Job, Receipt, cache_folder, own_machine};
use crate::generator::plan::Plan;
use crate::generator::render::Purpose;
use crate::generator::rig::Machine;
use crate::generator::source::Project;
use crate::protocol::Host;

#[derive(Args)]
pub(super) struct Uninstall {
    #[command(flatten)]
    plugins: Plugins,
    #[command(flatten)]
    scope: ScopeFlag,
    #[command(flatten)]
    flags: JobFlags,
}

/// What `--json` prints.
#[derive(Serialize)]
struct UninstallReport {
    ok: bool,
    #[serde(flatten)]
    jobs: JobsReport,
}

impl Uninstall {
    pub(super) fn run(&self, options: &Options) -> Result<Status> {
        if let Some(project) = self.scope.team_project(self.named_plugins(), options)? {
            return self.uninstall_for_team(project, options);
        }
        let project = self.open_project(options)?;
        let machine = own_machine(&canonical(&options.locations().directory)?);
        let current_project = CurrentProject::new(project);
        let lock = jobs::lock_installs(&machine, &self.flags)?;

        let fetched_before = fetched_repositories(&machine)?;
        let jobs = self.plan_jobs(&machine, &current_project, options)?;
        if jobs.is_empty() && !options.json && !options.quiet {
            self.print_nothing_found();
        }
        // Only an install can be refused in advance, for a name that is taken.
        let no_refusals = Vec::new();
        let Some(outcome) = jobs::carry_out(jobs, no_refusals, &self.flags, lock, options)? else {
            // An error stopped the jobs before any change, and `carry_out` has printed it.
            return Ok(Status::Finding);
        };
        for url in fetched_before.difference(&fetched_repositories(&machine)?) {
            forget_repository(&cache_folder(&machine)?, url);
        }
        let ok = !outcome.kept_edited_files;
        if options.json {
            print::json(&UninstallReport { ok, jobs: outcome.report });
        }
        Ok(Status::fine_if(ok))
    }

    fn uninstall_for_team(&self, project: Project, options: &Options) -> Result<Status> {
        ensure!(
            options.target.is_empty(),
            "the hosts share a repository's files; to drop a host, change `targets` in fnd-gen.toml"
        );
        let Some(mut team) = Team::open(project, self.flags.access(), options)? else { return Ok(Status::Finding) };
        let installed: Vec<String> = team.project.config.install.keys().cloned().collect();
        for name in if self.named_plugins().is_empty() { &installed } else { self.named_plugins() } {
            ensure!(installed.contains(name), "no plugin `{name}` is installed in this repository");
            team.remove(name);
        }
        let Some(plan) = team.plan(options)? else { return Ok(Status::Finding) };
        team.finish(&plan, options)
    }

    /// The names given with `--plugin`. If there are none, all of this project's plugins are meant.
    fn named_plugins(&self) -> &[String] {
        &self.plugins.plugin
    }

    /// Opens the project. A mistake in its config is an error if no plugin is named, and otherwise gives `None`.
    fn open_project(&self, options: &Options) -> Result<Option<Project>> {
        match Project::open(&options.locations())? {
            Ok(project) => Ok(Some(project)),
            Err(mistake) if self.named_plugins().is_empty() => {
                bail!("{}: {}; `--plugin NAME` needs no config", mistake.file, mistake.message)
            }
            Err(_) => Ok(None),
        }
    }

    /// Plans a job for each install to remove plugins from. Without `--plugin`, those are this project's installs.
    ///
    /// A named plugin is taken out of this project's installs if they have it, and otherwise out of any.
    fn plan_jobs<'a>(
        &self,
        machine: &'a Machine,
        current_project: &CurrentProject,
        options: &Options,
    ) -> Result<Vec<Job<'a>>> {
        let mut found = Vec::new();
        for host in options.named_or_all_hosts() {
            current_project.require_readable_receipt(machine, host)?;
            found.extend(Installation::find_all(machine, host)?);
        }
        let is_from_here = |installation: &Installation<'_>| current_project.is_origin_of(&installation.receipt);
        let mut from_elsewhere = self.named_plugins().to_vec();
        from_elsewhere.retain(|name| {
            !found.iter().any(|own| is_from_here(own) && own.receipt.has_files_of(slice::from_ref(name)))
        });

        let mut jobs = Vec::new();
        for installation in found {
            let given_names = if is_from_here(&installation) { self.named_plugins() } else { &from_elsewhere };
            if is_from_here(&installation) && given_names.is_empty() {
                let every_plugin = |_: &str| true;
                jobs.push(Job::uninstall(installation, every_plugin)?);
            } else if installation.receipt.has_files_of(given_names) {
                let names = installation.receipt.plugin_names(given_names);
                jobs.push(Job::uninstall(installation, |plugin| names.iter().any(|name| name == plugin))?);
            }
        }
        Ok(jobs)
    }

    fn print_nothing_found(&self) {
        if self.named_plugins().is_empty() {
            out!("nothing is installed from here; `--plugin NAME` works from any folder");
        } else {
            out!("no plugin of that name is installed");
        }
    }
}

/// The repositories that the installed plugins were fetched from.
fn fetched_repositories(machine: &Machine) -> Result<BTreeSet<String>> {
    let mut urls = BTreeSet::new();
    for host in Host::all() {
        for installation in Installation::find_all(machine, host)? {
            let origins = installation.receipt.plugins.into_values().filter_map(|plugin| plugin.origin);
            urls.extend(origins.flat_map(|origin| origin.revisions).map(|revision| revision.url));
        }
    }
    Ok(urls)
}

/// As much as can be learned of the project in which the command runs.
struct CurrentProject {
    /// `None` if the config has a mistake.
    project: Option<Project>,
    /// The name of its marketplace. It is empty if the source cannot be read.
    catalog: String,
}

impl CurrentProject {
    fn new(project: Option<Project>) -> Self {
        let plan = project.as_ref().and_then(|project| Plan::of(project, Purpose::Compare).ok());
        let catalog = plan.map(|plan| plan.marketplace_name).unwrap_or_default();
        Self { project, catalog }
    }

    /// Fails if this project has a damaged receipt for `host`, which `Installation::find_all` would silently skip.
    fn require_readable_receipt(&self, machine: &Machine, host: Host) -> Result<()> {
        InstallLocation::new(machine, host, &self.catalog)?.receipt()?;
        Ok(())
    }

    /// Whether the install came from this project. The project may have been moved or renamed since, so it is enough
    /// that either the marketplace's name or the source folder is the same.
    fn is_origin_of(&self, receipt: &Receipt) -> bool {
        let has_same_source = self.project.as_ref().is_some_and(|project| project.source == receipt.source);
        receipt.catalog == self.catalog || has_same_source
    }
}
