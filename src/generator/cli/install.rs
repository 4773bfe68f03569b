//! `fnd-gen install`: builds the output, puts it into the hosts, and runs the checks of `fnd-gen doctor` on the result.
//!
//! A job is the planned changes to one install in one host, and a receipt lists the files of an install. `catalog` is
//! the marketplace's name.

use std::io::IsTerminal;

use anyhow::{Result, bail, ensure};
use clap::Args;
use serde::Serialize;

use super::jobs::{self, JobFlags, JobsReport, Outcome};
use super::options::{Options, Plugins};
use super::pipeline::{self, Access, Compared, Planned};
use super::print::{self, confirm, err, out};
use super::rows;
use super::status::Status;
use crate::base::words::count;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::install::{
    InstallLocation, Installation, Job, MarketplaceOwner, Programs, Request, installs_through_commands, own_machine,
};
use crate::generator::plan::Plan;
use crate::generator::render::Purpose;
use crate::generator::rig::Machine;
use crate::generator::source::Project;
use crate::generator::tree::ChangeKind;
use crate::generator::verify::doctor::Doctor;
use crate::generator::verify::{Check, Row, State};
use crate::protocol::Host;

#[derive(Args)]
pub(super) struct Install {
    #[command(flatten)]
    plugins: Plugins,
    /// With no --target, install into every host that is found, without asking
    #[arg(short, long)]
    yes: bool,
    /// Copy where a link is the default; later installs keep that
    #[arg(long)]
    copy: bool,
    #[command(flatten)]
    flags: JobFlags,
}

/// What is installed, and where.
struct Selection<'a> {
    project: Project,
    plan: Plan,
    machine: Machine,
    hosts: Vec<Host>,
    /// The names given with `--plugin`. If there are none, all plugins are meant.
    plugins: &'a [String],
    /// The binaries that the plugins need, such as `fnd-hook`.
    programs: Programs,
}

/// The jobs of a run, and the errors that refuse them. A single refusal stops all of the jobs.
#[derive(Default)]
struct PlannedJobs<'a> {
    jobs: Vec<Job<'a>>,
    refusals: Vec<Diagnostic>,
}

/// What `--json` prints.
#[derive(Serialize)]
struct InstallReport {
    ok: bool,
    #[serde(flatten)]
    jobs: JobsReport,
    rows: Vec<Row>,
    next: Vec<String>,
}

impl Install {
    pub(super) fn run(&self, options: &Options) -> Result<Status> {
        let Some(project) = pipeline::open(options)? else { return Ok(Status::Finding) };
        // A bump between the build and the doctor's checks would make the install stale. So the lock lasts to the end.
        let _project_lock = pipeline::lock_project(&project, self.access(), options)?;
        let Some(selection) = self.select_and_build(project, options)? else { return Ok(Status::Finding) };

        let lock = jobs::lock_installs(&selection.machine, &self.flags)?;
        let mut planned = PlannedJobs::default();
        for host in &selection.hosts {
            self.plan_jobs(&selection, *host, &mut planned)?;
        }
        let Some(outcome) = jobs::carry_out(planned.jobs, planned.refusals, &self.flags, lock, options)? else {
            // An error stopped the jobs before any change, and `carry_out` has printed it.
            return Ok(Status::Finding);
        };
        self.check_and_report(&selection, outcome, options)
    }

    fn access(&self) -> Access {
        if self.flags.dry_run { Access::DryRun } else { Access::Write }
    }

    /// Settles what is installed where, and brings the output folder up to date.
    /// Returns `None` once errors have been reported.
    fn select_and_build(&self, project: Project, options: &Options) -> Result<Option<Selection<'_>>> {
        let Some(Planned { project, mut plan, hosts: targets }) = pipeline::plan_of(project, options, Purpose::Write)?
        else {
            return Ok(None);
        };
        let machine = own_machine(&project.root);
        let plugins = self.plugins.checked_names(&plan)?;
        let hosts = if options.target.is_empty() {
            self.choose_hosts(&machine, &targets, &plan.marketplace_name)?
        } else {
            targets
        };
        require_host_commands(&machine, &hosts)?;
        let programs = require_programs(&plan, &hosts, plugins)?;

        plan.warn_only_of(plugins);
        // The output folder is built for every target, whichever hosts get the plugin.
        let planned = Planned { hosts: project.targets(), project, plan };
        let Some(compared) = pipeline::against_disk(planned, options, self.access())? else {
            return Ok(None);
        };
        if !compared.changes.files.is_empty() {
            self.announce_build(&compared, options);
        }
        let Compared { project, plan, changes, lock, .. } = compared;
        if !self.flags.dry_run {
            changes.apply(&lock)?;
        }
        Ok(Some(Selection { project, plan, machine, hosts, plugins, programs }))
    }

    /// Finds those of the project's `targets` that this machine has, and lets the user pick among them.
    fn choose_hosts(&self, machine: &Machine, targets: &[Host], catalog: &str) -> Result<Vec<Host>> {
        let mut hosts = Vec::new();
        for &host in targets {
            if InstallLocation::new(machine, host, catalog)?.has_host() {
                hosts.push(host);
            }
        }
        ensure!(!hosts.is_empty(), "no host was found on this machine; name one with `--target`");
        if self.yes || self.flags.dry_run {
            return Ok(hosts);
        }
        if !std::io::stdin().is_terminal() {
            let ids: Vec<_> = hosts.iter().map(|host| host.id()).collect();
            bail!("found {}; name the hosts with `--target`, or take them all with `--yes`", ids.join(", "));
        }
        hosts.retain(|host| confirm(&format!("Install into {}?", host.title())));
        ensure!(!hosts.is_empty(), "no host was chosen");
        Ok(hosts)
    }

    /// Prints the build's losses, and names the output folder and each file whose version it updates.
    fn announce_build(&self, compared: &Compared, options: &Options) {
        if !options.json {
            compared.print_losses(options);
        }
        if options.quiet {
            return;
        }
        let project = &compared.project;
        let verb = if self.flags.dry_run { "would build" } else { "building" };
        let mut line = format!("{verb} {}", project.display_path(&project.out));
        for change in &compared.changes.files {
            if change.kind == ChangeKind::Stamp {
                line += &format!(", and {}", project.display_path(&change.path));
            }
        }
        err!("{line}");
    }

    /// Adds the jobs for one host. If the source was installed while its marketplace had another name, that install is
    /// removed first, and its plugins are installed again under the present name.
    fn plan_jobs<'a>(&self, selection: &'a Selection<'_>, host: Host, planned: &mut PlannedJobs<'a>) -> Result<()> {
        let Selection { project, plan, machine, programs, .. } = selection;
        let mut installations = Installation::find_all(machine, host)?;
        installations.retain(|installation| installation.location.marketplace_name != plan.marketplace_name);
        let (under_earlier_names, of_other_sources): (Vec<_>, Vec<_>) =
            installations.into_iter().partition(|installation| installation.receipt.source == project.source);

        let mut plugins = selection.plugins.to_vec();
        let mut vacated_paths = Vec::new();
        for installation in under_earlier_names {
            // An empty list means all plugins, and adding names to it would narrow it.
            if !plugins.is_empty() {
                plugins.extend(installation.receipt.plugins.keys().cloned());
            }
            let every_plugin = |_: &str| true;
            let job = Job::uninstall(installation, every_plugin)?;
            vacated_paths
                .extend(job.changes.iter().filter(|change| !change.is_users).map(|change| change.path.clone()));
            planned.jobs.push(job);
        }

        let mut request = Request::new(project, plan, host, plan.selected_plugins(host, &plugins), programs);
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
                let fix = format!("run `fnd-gen uninstall` for {} first", receipt.source.display());
                return Some(name_taken_error(location, message, fix));
            }
        }
        // `before` and `after` are the receipts before and after the job.
        let earlier_source = &job.old_receipt.source;
        let replaces_other_source = !job.old_receipt.plugins.is_empty() && *earlier_source != job.new_receipt.source;
        // If the earlier source folder is gone, this source is taken to be the same one, moved.
        if replaces_other_source && earlier_source.exists() && !self.flags.force {
            let message = format!("`{catalog}` was installed from {}", earlier_source.display());
            return Some(name_taken_error(location, message, "`--force` replaces it with this source".to_owned()));
        }
        None
    }

    /// Has the doctor look at what was installed, and prints its rows and what is left for the user to do.
    fn check_and_report(&self, selection: &Selection<'_>, outcome: Outcome, options: &Options) -> Result<Status> {
        let mut rows = Vec::new();
        let mut next_steps = Vec::new();
        if !self.flags.dry_run {
            rows = selection.doctor().rows()?;
            next_steps = selection.next_steps(&outcome.changed_hosts);
        }
        // No install provides an MCP server's program or secret, so a missing one does not fail the install.
        let status = rows::status(rows.iter().filter(|row| !row.check.depends_on_machine()));
        if options.json {
            let report = InstallReport { ok: status == Status::Fine, jobs: outcome.report, rows, next: next_steps };
            print::json(&report);
            return Ok(status);
        }
        print_rows(rows, &outcome.changed_hosts, options);
        if !options.quiet {
            for step in &next_steps {
                out!("next, in {step}");
            }
        }
        Ok(status)
    }
}

impl Selection<'_> {
    fn doctor(&self) -> Doctor<'_> {
        Doctor {
            project: &self.project,
            plan: &self.plan,
            machine: &self.machine,
            hosts: &self.hosts,
            plugins: self.plugins,
            expects_install: true,
            may_start_hosts: true,
        }
    }

    /// What the user must do in each changed host before the plugins work there.
    fn next_steps(&self, changed_hosts: &[Host]) -> Vec<String> {
        let mut steps = Vec::new();
        for &host in self.hosts.iter().filter(|host| changed_hosts.contains(host)) {
            let facts = &host.facts().install;
            steps.push(format!("{}: {}", host.title(), facts.next_step));
            let has_hooks =
                self.plan.selected_plugins(host, self.plugins).iter().any(|plugin| self.plan.has_hooks(host, plugin));
            if has_hooks && let Some(step) = &facts.step_for_hooks {
                steps.push(format!("{}: {step}", host.title()));
            }
        }
        steps
    }
}

/// Fails if a host that installs through its own commands is not there to run them.
fn require_host_commands(machine: &Machine, hosts: &[Host]) -> Result<()> {
    for &host in hosts {
        if installs_through_commands(host) && machine.find(&host.facts().program).is_none() {
            bail!("`{host}` is not on PATH, and {} installs plugins through its own command", host.title());
        }
    }
    Ok(())
}

/// Reads the native programs that the plugins need, and fails unless all of them can be read.
fn require_programs(plan: &Plan, hosts: &[Host], plugins: &[String]) -> Result<Programs> {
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

/// Prints the doctor's rows. Without `--verbose`, the rows that pass are only counted, except that of `Check::Install`.
fn print_rows(rows: Vec<Row>, changed_hosts: &[Host], options: &Options) {
    if options.verbose {
        rows::print(&rows, options);
        return;
    }
    let mut rows_to_print = Vec::new();
    let mut passed = 0;
    for row in rows {
        // For a changed host, the next steps already tell the user to trust the hooks.
        if row.check == Check::Trust && row.host.is_some_and(|host| changed_hosts.contains(&host)) {
            continue;
        }
        if row.state == State::Pass && row.check != Check::Install {
            passed += 1;
        } else {
            rows_to_print.push(row);
        }
    }
    rows::print(&rows_to_print, options);
    if passed > 0 && !options.quiet {
        out!("{} passed; `fnd-gen doctor` lists them", count(passed, "other check"));
    }
}
