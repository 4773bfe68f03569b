//! `fnd-gen smoke`.

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::print::{err, out, paint_state, table};
use super::{Options, Plugins, Status, report, rows};
use crate::generator::render::Purpose;
use crate::generator::verify::smoke::{self, LAYERS};
use crate::generator::verify::{Row, State};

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

impl Smoke {
    pub(super) fn run(&self, options: &Options) -> Result<Status> {
        let Some((project, plan, hosts)) = report::plan(options, Purpose::Write)? else { return Ok(Status::Finding) };
        let progress = |line: &str| {
            if !options.quiet {
                err!("{line}");
            }
        };
        // Without the program the run goes on, and the layers that need it fail.
        let programs = plan.read_programs(&hosts, self.plugins.among(&plan)?, |error| progress(&format!("{error:#}")));
        let path = std::env::var_os("PATH").unwrap_or_default();
        let smoke = smoke::Smoke {
            project: &project,
            plan: &plan,
            path,
            programs: &programs,
            remote: self.remote,
            replay: self.scenarios,
            progress: &progress,
        };
        let mut trials: Vec<Vec<Row>> = Vec::new();
        for host in hosts {
            for plugin in plan.select(host, self.plugins.among(&plan)?) {
                trials.push(smoke.run(host, plugin)?);
            }
        }
        let all = trials.concat();
        // A run that proved nothing is no success.
        let proved = all.iter().any(|row| row.state == State::Pass);
        let status = if proved { rows::status(&all) } else { Status::Finding };
        if options.json {
            out!("{:#}", json!({"ok": status == Status::Fine, "rows": all}));
            return Ok(status);
        }
        if !options.quiet {
            let head = ["host", "plugin"].into_iter().chain(LAYERS).map(str::to_owned).collect();
            let line = |trial: &Vec<Row>| {
                let names = [
                    trial[0].host.map_or("", |host| host.id()).to_owned(),
                    trial[0].plugin.clone().unwrap_or_default(),
                ];
                names.into_iter().chain(trial.iter().take(LAYERS.len()).map(|row| paint_state(row.state))).collect()
            };
            table(&[head].into_iter().chain(trials.iter().map(line)).collect::<Vec<_>>());
            out!("");
        }
        rows::print(&if options.verbose { all } else { explanations(all) }, options);
        if !proved {
            out!("nothing was proven");
        }
        Ok(status)
    }
}

/// What the table does not say. A reason to skip is given once, and names a host only if it is that host's alone.
fn explanations(all: Vec<Row>) -> Vec<Row> {
    let mut said: Vec<Row> = Vec::new();
    for row in all.into_iter().filter(|row| row.state != State::Pass || row.check == "scenario") {
        let is_same = |first: &&mut Row| {
            [first.state, row.state] == [State::Skip; 2] && (&first.plugin, &first.detail) == (&row.plugin, &row.detail)
        };
        match said.iter_mut().find(is_same) {
            Some(first) => {
                first.host = first.host.filter(|_| first.host == row.host);
                first.check = if first.check == row.check { row.check } else { "" };
            }
            None => said.push(row),
        }
    }
    said
}
