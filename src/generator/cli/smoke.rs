//! `fnd-gen smoke`: tries each plugin on each real host, and prints a table of the layers that work. A layer is one
//! aspect of a plugin that is checked, such as its skills or its MCP servers.

use anyhow::Result;
use clap::Args;

use super::options::{Options, Plugins};
use super::pipeline::Planned;
use super::print::{err, out, paint_state, table};
use super::status::Status;
use super::{pipeline, rows};
use crate::generator::plan::Plan;
use crate::generator::render::Purpose;
use crate::generator::source::Project;
use crate::generator::verify::smoke::{self, LAYERS};
use crate::generator::verify::{Check, Row, State};
use crate::protocol::Host;

#[derive(Args)]
pub(super) struct Smoke {
    #[command(flatten)]
    plugins: Plugins,
    /// Also replay the plugin's scenarios on each host; their commands are never run
    #[arg(long)]
    scenarios: bool,
    /// Also start the servers that are remote or fetched by npx and the like
    #[arg(long)]
    remote: bool,
}

/// How one plugin did on one host.
struct TrialResult {
    host: Host,
    plugin: String,
    /// A row for each of `LAYERS`, and then one for each replayed scenario.
    rows: Vec<Row>,
}

impl Smoke {
    pub(super) fn run(&self, options: &Options) -> Result<Status> {
        let Some(Planned { project, plan, hosts }) = pipeline::plan(options, Purpose::Write)? else {
            return Ok(Status::Finding);
        };
        let trials = self.run_trials(&project, &plan, &hosts, options)?;
        let all_rows: Vec<Row> = trials.iter().flat_map(|trial| trial.rows.clone()).collect();
        // A run in which no check passed, as when all were skipped, does not count as a success.
        let has_proof = all_rows.iter().any(|row| row.state == State::Pass);
        let status = if has_proof { rows::status(&all_rows) } else { Status::Finding };
        if options.json {
            rows::print_json(&all_rows, status);
            return Ok(status);
        }
        if !options.quiet {
            print_table(&trials);
            out!("");
        }
        let rows_to_print = if options.verbose { all_rows } else { explanations(all_rows) };
        rows::print(&rows_to_print, options);
        if !has_proof {
            out!("nothing was proven");
        }
        Ok(status)
    }

    /// Tries each selected plugin on each host, one after the other.
    fn run_trials(
        &self,
        project: &Project,
        plan: &Plan,
        hosts: &[Host],
        options: &Options,
    ) -> Result<Vec<TrialResult>> {
        let plugins = self.plugins.checked_names(plan)?;
        // If a program cannot be read, the run goes on, and the layers that need it fail.
        let programs = plan.read_programs(hosts, plugins, |error| print_progress(&format!("{error:#}"), options));
        let smoke = smoke::Smoke {
            project,
            plan,
            search_path: std::env::var_os("PATH").unwrap_or_default(),
            programs: &programs,
            starts_remote_servers: self.remote,
            replays_scenarios: self.scenarios,
            progress: &|line| print_progress(line, options),
        };
        let mut trials = Vec::new();
        for &host in hosts {
            for plugin in plan.selected_plugins(host, plugins) {
                let _progress = options.progress("waiting for the host");
                trials.push(TrialResult { host, plugin: plugin.name.clone(), rows: smoke.run(host, plugin)? });
            }
        }
        Ok(trials)
    }
}

fn print_progress(line: &str, options: &Options) {
    if !options.quiet {
        err!("{line}");
    }
}

/// Prints a line for each trial, with a column for each layer.
fn print_table(trials: &[TrialResult]) {
    let mut headings = vec!["host".to_owned(), "plugin".to_owned()];
    headings.extend(LAYERS.iter().map(Check::to_string));
    let mut lines = vec![headings];
    for trial in trials {
        let mut cells = vec![trial.host.id().to_owned(), trial.plugin.clone()];
        cells.extend(trial.rows.iter().take(LAYERS.len()).map(|row| paint_state(row.state)));
        lines.push(cells);
    }
    table(&lines);
}

/// The rows that say more than the table does: the scenarios, and the layers that did not pass.
///
/// A plugin's skips with the same reason are merged into one row. That row names no host if the skips were on several
/// hosts, and no check if they were of several checks.
fn explanations(all_rows: Vec<Row>) -> Vec<Row> {
    let mut rows_to_print: Vec<Row> = Vec::new();
    for row in all_rows {
        if row.state == State::Pass && row.check != Check::Scenario {
            continue;
        }
        let Some(earlier) = rows_to_print.iter_mut().find(|earlier| is_same_skip(earlier, &row)) else {
            rows_to_print.push(row);
            continue;
        };
        if earlier.host != row.host {
            earlier.host = None;
        }
        if earlier.check != row.check {
            earlier.check = Check::Several;
        }
    }
    rows_to_print
}

/// Whether both rows skip a check of the same plugin for the same reason.
fn is_same_skip(first: &Row, second: &Row) -> bool {
    let are_skips = first.state == State::Skip && second.state == State::Skip;
    are_skips && first.plugin == second.plugin && first.detail == second.detail
}
