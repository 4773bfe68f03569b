//! `fnd-gen uninstall`. It works from the receipts alone, so it needs no source that builds; with `--plugin`, it needs
//! no source at all.

use anyhow::{Result, bail};
use clap::Args;
use serde::Serialize;

use super::jobs::{self, JobFlags, JobsReport};
use super::options::{Options, Plugins};
use super::print::{self, out};
use super::status::Status;
use crate::generator::install::{InstallLocation, Installation, Job, Receipt, own_machine};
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
        let project = self.open_project(options)?;
        let machine = own_machine(&options.locations().directory.canonicalize()?);
        let here = CurrentProject::new(project);
        let lock = self.flags.lock(&machine)?;

        let mut jobs = Vec::new();
        for installation in self.find_installations(&machine, &here, options)? {
            jobs.push(self.plan_job(installation)?);
        }
        if jobs.is_empty() && !options.json && !options.quiet {
            self.print_nothing_found();
        }
        let Some(outcome) = jobs::carry_out(jobs, Vec::new(), &self.flags, lock, options)? else {
            return Ok(Status::Finding);
        };
        let ok = !outcome.kept_edited_files;
        if options.json {
            print::json(&UninstallReport { ok, jobs: outcome.report });
        }
        Ok(Status::fine_if(ok))
    }

    /// The names given with `--plugin`. If there are none, all of this project's plugins are meant.
    fn named_plugins(&self) -> &[String] {
        &self.plugins.plugin
    }

    /// Opens the project. A mistake in its config matters only if no plugin is named.
    fn open_project(&self, options: &Options) -> Result<Option<Project>> {
        match Project::open(&options.locations())? {
            Ok(project) => Ok(Some(project)),
            Err(mistake) if self.named_plugins().is_empty() => {
                bail!("{}: {}; `--plugin NAME` needs no config", mistake.file, mistake.message)
            }
            Err(_) => Ok(None),
        }
    }

    /// Finds this project's installs. A named plugin that is in none of them is looked for in all the others.
    fn find_installations<'a>(
        &self,
        machine: &'a Machine,
        here: &CurrentProject,
        options: &Options,
    ) -> Result<Vec<Installation<'a>>> {
        let mut found = Vec::new();
        for host in Host::all() {
            if options.target.is_empty() || options.target.contains(&host) {
                // The search passes over a damaged receipt, but this project's own must be readable.
                InstallLocation::new(machine, host, &here.catalog)?.receipt()?;
                found.extend(Installation::find_all(machine, host)?);
            }
        }
        let named = self.named_plugins();
        if !named.is_empty() {
            found.retain(|installation| installation.receipt.has_files_of(named));
        }
        let has_own_install = found.iter().any(|installation| here.is_origin_of(&installation.receipt));
        if named.is_empty() || has_own_install {
            found.retain(|installation| here.is_origin_of(&installation.receipt));
        }
        Ok(found)
    }

    fn plan_job<'a>(&self, installation: Installation<'a>) -> Result<Job<'a>> {
        if self.named_plugins().is_empty() {
            return Job::uninstall(installation, |_| true);
        }
        let names = installation.receipt.plugin_names(self.named_plugins());
        Job::uninstall(installation, |plugin| names.iter().any(|name| name == plugin))
    }

    fn print_nothing_found(&self) {
        if self.named_plugins().is_empty() {
            out!("nothing is installed from here; `--plugin NAME` works from any folder");
        } else {
            out!("no plugin of that name is installed");
        }
    }
}

/// As much as can be learned of the project in which the command runs.
struct CurrentProject {
    project: Option<Project>,
    /// The name of its marketplace. It is empty if the source cannot be read.
    catalog: String,
}

impl CurrentProject {
    fn new(project: Option<Project>) -> Self {
        let plan = project.as_ref().and_then(|project| Plan::of(project, Purpose::Compare).ok());
        let catalog = plan.map(|plan| plan.catalog).unwrap_or_default();
        Self { project, catalog }
    }

    /// Whether the install came from here. Since then, the project may have been moved or renamed.
    fn is_origin_of(&self, receipt: &Receipt) -> bool {
        let has_same_source = self.project.as_ref().is_some_and(|project| project.source == receipt.source);
        receipt.catalog == self.catalog || has_same_source
    }
}
