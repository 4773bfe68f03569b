//! `fnd-gen doctor`: checks the project and its installs, or sums up the logs that the hooks have written.

use anyhow::Result;
use clap::{ArgGroup, Args};
use serde::Serialize;

use super::options::{Options, Plugins};
use super::pipeline::{self, Access};
use super::print::{self, out, table};
use super::status::Status;
use super::team::{Team, stopped_run_error};
use super::{rows, savings};
use crate::base::time;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::install::own_machine;
use crate::generator::plan::Plan;
use crate::generator::render::Purpose;
use crate::generator::source::Project;
use crate::generator::team::hosts_with_project_files;
use crate::generator::verify::doctor::savings::Report;
use crate::generator::verify::doctor::trace::Tally;
use crate::generator::verify::{Check, Row, doctor};
use crate::protocol::Host;

#[derive(Args)]
#[command(group = ArgGroup::new("log").multiple(true))]
pub(super) struct Doctor {
    #[command(flatten)]
    plugins: Plugins,
    /// Do not start the hosts to ask what they loaded
    #[arg(long)]
    no_probe: bool,
    /// Show instead what each hook decided on each host, from the log of FND_HOST_TRACE=1
    #[arg(long, group = "log")]
    trace: bool,
    /// Show instead what slimming saved, from the log of FND_MCP_SLIM_DEBUG=1
    #[arg(long, group = "log")]
    report: bool,
    /// Only this much of a log, such as 30m, 2h or 7d, or from a day such as 2026-01-31
    #[arg(long, value_name = "AGE", requires = "log", value_parser = time::since)]
    since: Option<u64>,
}

/// The sums of the logs that were asked for, as `--json` prints them.
#[derive(Serialize)]
struct LogsReport {
    ok: bool,
    /// Present with `--trace`.
    #[serde(skip_serializing_if = "Option::is_none")]
    hooks: Option<Vec<Tally>>,
    /// Present with `--report`.
    #[serde(skip_serializing_if = "Option::is_none")]
    savings: Option<Report>,
}

impl Doctor {
    pub(super) fn run(&self, options: &Options) -> Result<Status> {
        if self.trace || self.report {
            self.show_logs(options)?;
            return Ok(Status::Fine);
        }
        let rows = match Project::open(&options.locations())? {
            Ok(project) if project.is_for_team() => match stopped_run_error(&project) {
                Some(error) => vec![error_row(error)],
                None => {
                    let Some(team) = Team::open(project, Access::DryRun, options)? else { return Ok(Status::Finding) };
                    examine_team(team, options)?
                }
            },
            Ok(mut project) => self.examine(&mut project, options)?,
            Err(error) => vec![error_row(error)],
        };
        let status = rows::status(&rows);
        if options.json {
            rows::print_json(&rows, status);
        } else {
            rows::print(&rows, options);
        }
        Ok(status)
    }

    /// Runs the checks on the user's own machine.
    fn examine(&self, project: &mut Project, options: &Options) -> Result<Vec<Row>> {
        // A dry run's lock is for reading. It keeps a bump from changing the project during the checks.
        let _project_lock = pipeline::lock_project(project, Access::DryRun, options)?;
        let hosts = options.choose_hosts(project)?;
        let plan = Plan::of(project, Purpose::Compare)?;
        let machine = own_machine(&project.root);
        let all_plugins: &[String] = &[];
        // A plan with errors may lack plugins, so the names that were given cannot be checked against it.
        let plugins = if plan.has_errors() { all_plugins } else { self.plugins.checked_names(&plan)? };
        let examination = doctor::Doctor {
            project,
            plan: &plan,
            machine: &machine,
            hosts: &hosts,
            plugins,
            expects_install: !options.target.is_empty(),
            may_start_hosts: !self.no_probe,
        };
        let _progress = options.progress("checking the hosts");
        examination.rows()
    }

    /// Prints the sums that `--trace` and `--report` ask for. They need no project.
    fn show_logs(&self, options: &Options) -> Result<()> {
        let hosts = options.named_or_all_hosts();
        // Times are in seconds since 1970, so 0 takes in the whole log.
        let since = self.since.unwrap_or(0);
        let mut logs = LogsReport { ok: true, hooks: None, savings: None };
        if self.trace {
            logs.hooks = Some(doctor::trace::tally(since, &hosts, &self.plugins.plugin)?);
        }
        if self.report {
            logs.savings = Some(doctor::savings::summarize(since, &hosts)?);
        }
        if options.json {
            print::json(&logs);
            return Ok(());
        }
        if let Some(tallies) = &logs.hooks {
            // A column for every host would not fit on a terminal.
            let has_column = |host: &Host| {
                !options.target.is_empty()
                    || host.facts().is_default_target
                    || tallies.iter().any(|tally| tally.hosts.contains_key(host))
            };
            print_tallies(tallies, &Vec::from_iter(hosts.iter().copied().filter(has_column)));
        }
        if let Some(summary) = &logs.savings {
            savings::print(summary);
        }
        Ok(())
    }
}

/// Runs the checks for a clone of a team's repository.
fn examine_team(mut team: Team, options: &Options) -> Result<Vec<Row>> {
    let plan = team.plan_with_errors()?;
    let machine = own_machine(&team.project.root);
    let mut hosts = options.named_or_all_hosts();
    hosts.retain(|host| hosts_with_project_files().contains(host));
    let examination = doctor::TeamDoctor {
        project: &team.project,
        lock_file: &team.lock_file,
        plan: &plan,
        machine: &machine,
        are_hosts_named: !options.target.is_empty(),
    };
    Ok(examination.rows(&hosts))
}

fn error_row(error: Diagnostic) -> Row {
    Row::fail(Check::Source, format!("{}: {}", error.file, error.message), error.fix)
}

/// Prints a table with a line for each event and hook, and a column for each host.
fn print_tallies(tallies: &[Tally], hosts: &[Host]) {
    if tallies.is_empty() {
        out!("no decisions are logged; run `fnd-hook env set FND_HOST_TRACE=1`, then use a host");
        return;
    }
    let mut headings = vec!["event".to_owned(), "hook".to_owned()];
    headings.extend(hosts.iter().map(|host| host.id().to_owned()));
    let mut lines = vec![headings];
    for tally in tallies {
        let mut cells = vec![tally.event.id().to_owned(), tally.hook.clone()];
        cells.extend(hosts.iter().map(|&host| decisions_cell(tally, host)));
        lines.push(cells);
    }
    table(&lines);
}

/// A cell such as `2 deny, 5 pass`, or a dash if the hook has not run on the host.
fn decisions_cell(tally: &Tally, host: Host) -> String {
    let Some(counts) = tally.hosts.get(&host) else { return "-".to_owned() };
    let entries: Vec<_> = counts.iter().map(|(decision, times)| format!("{times} {decision}")).collect();
    entries.join(", ")
}
