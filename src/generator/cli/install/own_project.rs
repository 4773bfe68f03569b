//! `fnd-gen install` in a plugin's own project: builds the output, puts it into the hosts, and runs the checks of
//! `fnd-gen doctor` on the result.

use std::io::IsTerminal;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::arguments::Install;
use super::planner::{JobPlanner, found_hosts, next_steps, require_host_commands, require_programs};
use crate::base::words::count;
use crate::generator::cli::jobs::{self, JobsReport, Outcome};
use crate::generator::cli::options::Options;
use crate::generator::cli::pipeline::{self, Access, Compared, Planned};
use crate::generator::cli::print::{self, confirm, err, out};
use crate::generator::cli::rows;
use crate::generator::cli::status::Status;
use crate::generator::install::{Programs, own_machine};
use crate::generator::plan::Plan;
use crate::generator::render::Purpose;
use crate::generator::rig::Machine;
use crate::generator::source::Project;
use crate::generator::tree::ChangeKind;
use crate::generator::verify::doctor::Doctor;
use crate::generator::verify::{Check, Row, State};
use crate::protocol::Host;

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
    pub(super) fn install_own_plugins(&self, project: Project, options: &Options) -> Result<Status> {
        // A bump between the build and the doctor's checks would make the install stale. So the lock lasts to the end.
        let _project_lock = pipeline::lock_project(&project, self.access(), options)?;
        let Some(selection) = self.select_and_build(project, options)? else { return Ok(Status::Finding) };

        let lock = jobs::lock_installs(&selection.machine, &self.flags)?;
        let planner = JobPlanner {
            plan: &selection.plan,
            source: &selection.project.source,
            origins: None,
            machine: &selection.machine,
            programs: &selection.programs,
            copy: self.copy,
            force: self.flags.force,
        };
        let planned = planner.plan(selection.hosts.iter().map(|host| (*host, selection.plugins)))?;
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
        let hosts = if options.target.is_empty() { self.choose_hosts(&machine, &targets)? } else { targets };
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
    fn choose_hosts(&self, machine: &Machine, targets: &[Host]) -> Result<Vec<Host>> {
        let mut hosts = found_hosts(machine, targets)?;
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

    /// Has the doctor look at what was installed, and prints its rows and what is left for the user to do.
    fn check_and_report(&self, selection: &Selection<'_>, outcome: Outcome, options: &Options) -> Result<Status> {
        let mut rows = Vec::new();
        let mut steps = Vec::new();
        if !self.flags.dry_run {
            let _progress = options.progress("checking the hosts");
            rows = selection.doctor().rows()?;
            steps = next_steps(&selection.plan, selection.plugins, &outcome.changed_hosts);
        }
        // No install provides an MCP server's program or secret, so a missing one does not fail the install.
        let status = rows::status(rows.iter().filter(|row| !row.check.depends_on_machine()));
        if options.json {
            let report = InstallReport { ok: status == Status::Fine, jobs: outcome.report, rows, next: steps };
            print::json(&report);
            return Ok(status);
        }
        print_rows(rows, &outcome.changed_hosts, options);
        if !options.quiet {
            for step in &steps {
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
