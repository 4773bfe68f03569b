//! `fnd-gen test`: runs the plugins' scenarios for each host, without starting the hosts. A scenario is an event for
//! the plugin's hooks, with the answer that the author expects.
//!
//! The scenarios run on a fresh build in a scratch folder, so it does not matter if the output folder is stale.

use anyhow::Result;
use clap::Args;
use rayon::prelude::*;

use super::options::Options;
use super::pipeline::Planned;
use super::print::{out, paint_state};
use super::status::Status;
use super::{pipeline, rows};
use crate::base::words::count;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::install::find_program;
use crate::generator::plan::{Loaded, Plan};
use crate::generator::render::Purpose;
use crate::generator::translate::Names;
use crate::generator::verify::State;
use crate::generator::verify::scenario::{Outcome, Scenario, Stage, load_scenarios};
use crate::protocol::Host;
use crate::protocol::policy::HOOK_PROGRAM;

#[derive(Args)]
pub(super) struct Test {
    /// Run only the scenarios whose name or file holds this text
    filter: Option<String>,
}

/// A plugin, and those of its scenarios that are to run.
struct Suite<'a> {
    plugin: &'a Loaded,
    scenarios: Vec<Scenario>,
}

impl Test {
    pub(super) fn run(&self, options: &Options) -> Result<Status> {
        let Some(Planned { plan, hosts, .. }) = pipeline::plan(options, Purpose::Write)? else {
            return Ok(Status::Finding);
        };
        // The empty filter matches every scenario.
        let filter = self.filter.as_deref().unwrap_or("");
        let mut mistakes = Vec::new();
        // Scenario files are the same on every host, so any host's model of a plugin will do.
        let suites = select_suites(&plan, hosts[0], filter, &mut mistakes);
        if suites.is_empty() && mistakes.is_empty() {
            mistakes.push(nothing_to_run_error(filter));
        }
        if !mistakes.is_empty() {
            pipeline::fail(&mistakes, options);
            return Ok(Status::Finding);
        }
        let _progress = options.progress("running the scenarios");
        let outcomes = run_suites(&plan, &hosts, &suites)?;
        let status = if number_with(State::Fail, &outcomes) == 0 { Status::Fine } else { Status::Finding };
        if options.json {
            rows::print_json(&outcomes, status);
            return Ok(status);
        }
        print_outcomes(&outcomes, options);
        if !options.quiet {
            print_summary(&suites, &outcomes);
        }
        Ok(status)
    }
}

/// Loads the scenarios that match the filter. A plugin that has none is left out.
fn select_suites<'a>(plan: &'a Plan, host: Host, filter: &str, mistakes: &mut Vec<Diagnostic>) -> Vec<Suite<'a>> {
    let mut suites = Vec::new();
    for plugin in &plan.plugins {
        let mut scenarios = load_scenarios(plugin.for_host(host), mistakes);
        scenarios.retain(|scenario| scenario.name.contains(filter) || scenario.file.as_str().contains(filter));
        if !scenarios.is_empty() {
            suites.push(Suite { plugin, scenarios });
        }
    }
    suites
}

fn nothing_to_run_error(filter: &str) -> Diagnostic {
    if filter.is_empty() {
        Diagnostic::error("scenario", "the source has no scenarios")
            .fix("write `[[scenario]]` tables in a `*.scenario.toml` file of the plugin")
    } else {
        Diagnostic::error("scenario", "no scenario matches the filter")
            .fix("give part of a scenario's name, or of its file's")
    }
}

/// Runs each suite for each host. The scenarios of one suite run in parallel.
fn run_suites(plan: &Plan, hosts: &[Host], suites: &[Suite<'_>]) -> Result<Vec<Outcome>> {
    let hook_program = find_program(HOOK_PROGRAM)?;
    let mut outcomes = Vec::new();
    for &host in hosts {
        // Planning has reported any mistake in the names already.
        let mut ignored_diagnostics = Vec::new();
        let names = Names::assign(host, &plan.all_plugins(host), &mut ignored_diagnostics);
        for suite in suites {
            // The stage is a scratch copy of the plugin's output for this host.
            let stage = Stage::new(host, suite.plugin.for_host(host), &names, &plan.output, &hook_program)?;
            let scenarios = suite.scenarios.par_iter().filter(|scenario| scenario.runs_on(host));
            outcomes.extend(scenarios.map(|scenario| stage.run(scenario)).collect::<Result<Vec<_>>>()?);
        }
    }
    Ok(outcomes)
}

/// Prints the failures and the skips. `--quiet` leaves out the skips, and `--verbose` prints everything.
fn print_outcomes(outcomes: &[Outcome], options: &Options) {
    for Outcome { plugin, file, name, host, state, detail } in outcomes {
        let is_shown = options.verbose || *state == State::Fail || (*state == State::Skip && !options.quiet);
        if !is_shown {
            continue;
        }
        out!("{} {host:<8} {plugin}: {name} ({file})", paint_state(*state));
        for line in detail.lines() {
            out!("       {line}");
        }
    }
}

fn print_summary(suites: &[Suite<'_>], outcomes: &[Outcome]) {
    let scenarios = count(suites.iter().map(|suite| suite.scenarios.len()).sum(), "scenario");
    let passed = count(number_with(State::Pass, outcomes), "run");
    let failed = number_with(State::Fail, outcomes);
    let skipped = number_with(State::Skip, outcomes);
    out!("{scenarios}: {passed} passed, {failed} failed, {skipped} skipped");
}

fn number_with(state: State, outcomes: &[Outcome]) -> usize {
    outcomes.iter().filter(|outcome| outcome.state == state).count()
}
