//! `fnd-gen doctor`.

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::print::out;
use super::{Options, Plugins, Status, rows};
use crate::generator::install::own_machine;
use crate::generator::plan::Plan;
use crate::generator::render::Purpose;
use crate::generator::source::Project;
use crate::generator::verify::Row;
use crate::generator::verify::doctor::{self, report, trace};
use crate::protocol::Host;

#[derive(Args)]
#[command(group = clap::ArgGroup::new("log").multiple(true))]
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
    #[arg(long, value_name = "AGE", requires = "log", value_parser = crate::base::time::since)]
    since: Option<u64>,
}

impl Doctor {
    pub(super) fn run(&self, options: &Options) -> Result<Status> {
        if self.trace || self.report {
            return self.logs(options);
        }
        let rows = match Project::open(&options.locations())? {
            Err(mistake) => vec![Row::fail("source", format!("{}: {}", mistake.file, mistake.message), mistake.fix)],
            Ok(project) => {
                let _turn = super::report::take_turn(&project, super::report::Access::Read, options)?;
                let (plan, hosts, machine) =
                    (Plan::of(&project, Purpose::Compare)?, options.hosts(&project)?, own_machine(&project.root));
                let plugins = if plan.has_errors() { &[] } else { self.plugins.among(&plan)? };
                let named = !options.target.is_empty();
                doctor::Doctor {
                    project: &project,
                    plan: &plan,
                    machine: &machine,
                    hosts: &hosts,
                    plugins,
                    named,
                    probe: !self.no_probe,
                }
                .rows()?
            }
        };
        let status = rows::status(&rows);
        if options.json {
            out!("{:#}", json!({"ok": status == Status::Fine, "rows": rows}));
        } else {
            rows::print(&rows, options);
        }
        Ok(status)
    }

    fn logs(&self, options: &Options) -> Result<Status> {
        let hosts = if options.target.is_empty() { Host::all().collect() } else { options.target.clone() };
        let since = self.since.unwrap_or(0);
        let tallies = self.trace.then(|| trace::tally(since, &hosts, &self.plugins.plugin)).transpose()?;
        let savings = self.report.then(|| report::report(since, &hosts)).transpose()?;
        if options.json {
            let mut result = json!({"ok": true});
            tallies.iter().for_each(|tallies| result["hooks"] = json!(tallies));
            savings.iter().for_each(|savings| result["savings"] = json!(savings));
            out!("{result:#}");
        } else {
            tallies.iter().for_each(|tallies| print_tallies(tallies, &hosts));
            savings.iter().for_each(super::savings::print);
        }
        Ok(Status::Fine)
    }
}

fn print_tallies(tallies: &[trace::Tally], hosts: &[Host]) {
    if tallies.is_empty() {
        return out!("no decisions are logged; run `fnd-hook env set FND_HOST_TRACE=1`, then use a host");
    }
    let cell = |tally: &trace::Tally, host: &Host| {
        let counts = tally
            .hosts
            .get(host)
            .map(|counts| counts.iter().map(|(decision, count)| format!("{count} {decision}")).collect::<Vec<_>>());
        counts.map_or("-".to_owned(), |counts| counts.join(", "))
    };
    let head = ["event", "hook"].into_iter().chain(hosts.iter().map(|host| host.id())).map(str::to_owned).collect();
    let body = tallies.iter().map(|tally| {
        [tally.event.id().to_owned(), tally.hook.clone()]
            .into_iter()
            .chain(hosts.iter().map(|host| cell(tally, host)))
            .collect()
    });
    super::print::table(&[head].into_iter().chain(body).collect::<Vec<_>>());
}
