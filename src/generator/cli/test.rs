//! `fnd-gen test`.

use anyhow::Result;
use clap::Args;
use rayon::prelude::*;
use serde_json::json;

use super::print::{count, out, paint_state};
use super::{Options, Status, report};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::install::find_program;
use crate::generator::render::Purpose;
use crate::generator::translate::Names;
use crate::generator::verify::State;
use crate::generator::verify::scenario::{Outcome, Stage, scenarios};

#[derive(Args)]
pub(super) struct Test {
    /// Run only the scenarios whose name or file holds this text
    filter: Option<String>,
}

impl Test {
    /// The scenarios run on a fresh build in a scratch folder, so the output folder may be stale.
    pub(super) fn run(&self, options: &Options) -> Result<Status> {
        let Some((_, plan, hosts)) = report::plan(options, Purpose::Write)? else { return Ok(Status::Finding) };
        let mut mistakes = Vec::new();
        let mut all: Vec<_> =
            plan.plugins.iter().map(|plugin| (plugin, scenarios(plugin.on(hosts[0]), &mut mistakes))).collect();
        let filter = self.filter.as_deref().unwrap_or("");
        all.iter_mut().for_each(|(_, scenarios)| {
            scenarios.retain(|scenario| scenario.name.contains(filter) || scenario.file.as_str().contains(filter))
        });
        all.retain(|(_, scenarios)| !scenarios.is_empty());
        if all.is_empty() && mistakes.is_empty() {
            let fix = if filter.is_empty() {
                "write `[[scenario]]` tables in a `*.scenario.toml` file of the plugin"
            } else {
                "give part of a scenario's name, or of its file's"
            };
            mistakes.push(
                Diagnostic::error(
                    "scenario",
                    if filter.is_empty() { "the source has no scenarios" } else { "no scenario matches the filter" },
                )
                .fix(fix),
            );
        }
        if !mistakes.is_empty() {
            report::fail(&mistakes, options);
            return Ok(Status::Finding);
        }
        let binary = find_program(crate::protocol::policy::HOOK_PROGRAM)?;
        let mut outcomes: Vec<Outcome> = Vec::new();
        for host in hosts {
            let names = Names::assign(host, &plan.select(host, &[]), &mut Vec::new());
            for (plugin, scenarios) in &all {
                let stage = Stage::new(host, plugin.on(host), &names, &plan.output, &binary)?;
                let wanted = scenarios
                    .par_iter()
                    .filter(|scenario| scenario.hosts.as_ref().is_none_or(|hosts| hosts.contains(&host)));
                outcomes.extend(wanted.map(|scenario| stage.run(scenario)).collect::<Result<Vec<_>>>()?);
            }
        }
        let number = |state| outcomes.iter().filter(|outcome| outcome.state == state).count();
        if options.json {
            out!("{:#}", json!({"ok": number(State::Fail) == 0, "rows": outcomes}));
        } else {
            for outcome in outcomes.iter().filter(|outcome| {
                options.verbose || outcome.state == State::Fail || outcome.state == State::Skip && !options.quiet
            }) {
                out!(
                    "{} {:<8} {}: {} ({})",
                    paint_state(outcome.state),
                    outcome.host,
                    outcome.plugin,
                    outcome.name,
                    outcome.file
                );
                outcome.detail.lines().for_each(|detail| out!("       {detail}"));
            }
            if !options.quiet {
                let scenarios = count(all.iter().map(|(_, scenarios)| scenarios.len()).sum(), "scenario");
                out!(
                    "{scenarios}: {} passed, {} failed, {} skipped",
                    count(number(State::Pass), "run"),
                    number(State::Fail),
                    number(State::Skip)
                );
            }
        }
        Ok(if number(State::Fail) == 0 { Status::Fine } else { Status::Finding })
    }
}
