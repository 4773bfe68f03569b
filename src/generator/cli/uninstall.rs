//! `fnd-gen uninstall`. Each install leaves a receipt, which lists the files that it wrote. This command works from the
//! receipts alone, so it needs no source that builds; with `--plugin`, it needs no source at all.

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
        let current_project = CurrentProject::new(project);
        let lock = jobs::lock_installs(&machine, &self.flags)?;

        let mut jobs = Vec::new();
        for installation in self.find_installations(&machine, &current_project, options)? {
            jobs.push(self.plan_job(installation)?);
        }
        if jobs.is_empty() && !options.json && !options.quiet {
            self.print_nothing_found();
        }
        // Only an install can be refused in advance, for a name that is taken.
        let no_refusals = Vec::new();
        let Some(outcome) = jobs::carry_out(jobs, no_refusals, &self.flags, lock, options)? else {
            // An error stopped the jobs before any change, and `carry_out` has printed it.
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

    /// Finds the installs to remove plugins from. Without `--plugin`, they are this project's installs.
    ///
    /// With `--plugin`, they are the installs that hold any named plugin. If one of these is this project's, the
    /// installs of other projects are all dropped, even one that alone holds another of the named plugins.
    fn find_installations<'a>(
        &self,
        machine: &'a Machine,
        current_project: &CurrentProject,
        options: &Options,
    ) -> Result<Vec<Installation<'a>>> {
        let mut found = Vec::new();
        for host in options.named_or_all_hosts() {
            current_project.require_readable_receipt(machine, host)?;
            found.extend(Installation::find_all(machine, host)?);
        }
        let named = self.named_plugins();
        if !named.is_empty() {
            found.retain(|installation| installation.receipt.has_files_of(named));
        }
        let has_install_from_here =
            found.iter().any(|installation| current_project.is_origin_of(&installation.receipt));
        if named.is_empty() || has_install_from_here {
            found.retain(|installation| current_project.is_origin_of(&installation.receipt));
        }
        Ok(found)
    }

    fn plan_job<'a>(&self, installation: Installation<'a>) -> Result<Job<'a>> {
        if self.named_plugins().is_empty() {
            let every_plugin = |_: &str| true;
            return Job::uninstall(installation, every_plugin);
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
