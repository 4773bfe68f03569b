//! Plans the jobs that put built plugins into the hosts, wherever they were built from.
//!
//! A job is the planned changes to one install in one host, and a receipt lists the files of an install. `catalog` is
//! the marketplace's name.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::generator::diagnostic::Diagnostic;
use crate::generator::fetch::Origin;
use crate::generator::install::{
    InstallLocation, Installation, Job, MarketplaceOwner, Programs, Request, installs_through_commands,
};
use crate::generator::plan::Plan;
use crate::generator::rig::Machine;
use crate::protocol::Host;

pub(super) struct JobPlanner<'a> {
    pub(super) plan: &'a Plan,
    /// The folder or the address that the plan was built from.
    pub(super) source: &'a Path,
    /// Where each plugin was fetched. With this, the plan has only some of the source's plugins.
    pub(super) origins: Option<&'a BTreeMap<String, Origin>>,
    pub(super) machine: &'a Machine,
    pub(super) programs: &'a Programs,
    pub(super) copy: bool,
    pub(super) force: bool,
}

/// The jobs of a run, and the errors that refuse them. A single refusal stops all of the jobs.
#[derive(Default)]
pub(super) struct PlannedJobs<'a> {
    pub(super) jobs: Vec<Job<'a>>,
    pub(super) refusals: Vec<Diagnostic>,
}

impl<'a> JobPlanner<'a> {
    /// Each host comes with the names of the plugins that it gets. With no names, it gets all.
    pub(super) fn plan<'n>(&self, hosts: impl Iterator<Item = (Host, &'n [String])>) -> Result<PlannedJobs<'a>> {
        let mut planned = PlannedJobs::default();
        for (host, plugins) in hosts {
            self.plan_host(host, plugins, &mut planned)?;
        }
        Ok(planned)
    }

    /// Adds the jobs for one host. If the source was installed while its marketplace had another name, that install is
    /// removed first, and its plugins are installed again under the present name.
    fn plan_host(&self, host: Host, plugins: &[String], planned: &mut PlannedJobs<'a>) -> Result<()> {
        let Self { plan, machine, .. } = *self;
        let mut installations = Installation::find_all(machine, host)?;
        installations.retain(|installation| installation.location.marketplace_name != plan.marketplace_name);
        let (under_earlier_names, of_other_sources): (Vec<_>, Vec<_>) =
            installations.into_iter().partition(|installation| installation.receipt.source == self.source);

        let mut plugins = plugins.to_vec();
        let mut vacated_paths = Vec::new();
        for installation in under_earlier_names {
            // An empty list means all plugins, and adding names to it would narrow it.
            if !plugins.is_empty() {
                plugins.extend(installation.receipt.plugins.keys().cloned());
            }
            let is_built = |plugin: &str| self.origins.is_none_or(|origins| origins.contains_key(plugin));
            let job = Job::uninstall(installation, is_built)?;
            vacated_paths
                .extend(job.changes.iter().filter(|change| !change.is_users).map(|change| change.path.clone()));
            planned.jobs.push(job);
        }

        let mut request = Request::new(self.source, plan, host, plan.selected_plugins(host, &plugins), self.programs);
        if self.origins.is_some() {
            request.origins = self.origins;
            request.source_plugins = None;
        }
        request.copy = self.copy;
        request.vacated = &vacated_paths;
        let job = Job::install(InstallLocation::new(machine, host, &plan.marketplace_name)?, &request)?;
        planned.refusals.extend(self.refusal(&job, &of_other_sources));
        planned.jobs.push(job);
        Ok(())
    }

    /// Refuses the job if the name of its marketplace, or of a plugin, is taken by something else.
    fn refusal(&self, job: &Job<'_>, of_other_sources: &[Installation<'_>]) -> Option<Diagnostic> {
        let location = &job.location;
        let InstallLocation { host, marketplace_name: catalog, .. } = location;
        if let MarketplaceOwner::User { source } = location.marketplace_owner() {
            let message = format!("{} has a marketplace named `{catalog}` already, from {source}", host.title());
            let fix = format!("remove its plugins, then run `{host} plugin marketplace remove {catalog}`");
            return Some(name_taken_error(location, message, fix));
        }
        for Installation { receipt, .. } in of_other_sources {
            if job.changes.iter().any(|change| receipt.owns(&change.path)) {
                let message = format!("a plugin of this name is installed from the marketplace `{}`", receipt.catalog);
                let fix = format!("uninstall that one first; it came from {}", receipt.source.display());
                return Some(name_taken_error(location, message, fix));
            }
        }
        let earlier_source = &job.old_receipt.source;
        let replaces_other_source = !job.old_receipt.plugins.is_empty() && *earlier_source != job.new_receipt.source;
        // If the earlier source folder is gone, this source is taken to be the same one, moved.
        if replaces_other_source && job.old_receipt.has_lasting_source() && !self.force {
            let message = format!("`{catalog}` was installed from {}", earlier_source.display());
            return Some(name_taken_error(location, message, "`--force` replaces it with this source".to_owned()));
        }
        None
    }
}

/// Those of the `candidates` that this machine has. It is an error if it has none.
pub(super) fn found_hosts(machine: &Machine, candidates: &[Host]) -> Result<Vec<Host>> {
    let any_marketplace = "";
    let mut hosts = Vec::new();
    for &host in candidates {
        if InstallLocation::new(machine, host, any_marketplace)?.has_host() {
            hosts.push(host);
        }
    }
    ensure!(!hosts.is_empty(), "no host was found on this machine; name one with `--target`");
    Ok(hosts)
}

/// What the user must do in each changed host before the plugins work there.
pub(super) fn next_steps(plan: &Plan, plugins: &[String], changed_hosts: &[Host]) -> Vec<String> {
    let mut steps = Vec::new();
    for host in Host::all().filter(|host| changed_hosts.contains(host)) {
        let facts = &host.facts().install;
        steps.push(format!("{}: {}", host.title(), facts.next_step));
        let has_hooks = plan.selected_plugins(host, plugins).iter().any(|plugin| plan.has_hooks(host, plugin));
        if has_hooks && let Some(step) = &facts.step_for_hooks {
            steps.push(format!("{}: {step}", host.title()));
        }
    }
    steps
}

/// Fails if a host that installs through its own commands is not there to run them.
pub(super) fn require_host_commands(machine: &Machine, hosts: &[Host]) -> Result<()> {
    for &host in hosts {
        if installs_through_commands(host) && machine.find(&host.facts().program).is_none() {
            bail!("`{host}` is not on PATH, and {} installs plugins through its own command", host.title());
        }
    }
    Ok(())
}

/// Reads the native programs that the plugins need, and fails unless all of them can be read.
pub(super) fn require_programs(plan: &Plan, hosts: &[Host], plugins: &[String]) -> Result<Programs> {
    let mut last_error = None;
    let programs = plan.read_programs(hosts, plugins, |error| last_error = Some(error));
    match last_error {
        Some(error) => Err(error),
        None => Ok(programs),
    }
}

fn name_taken_error(location: &InstallLocation<'_>, message: String, fix: String) -> Diagnostic {
    Diagnostic::error("not-ours", message).file(location.home.to_string_lossy()).fix(fix)
}
