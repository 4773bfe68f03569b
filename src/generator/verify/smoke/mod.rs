//! Proves a plugin on a real host, layer by layer: in a scratch home, against a scripted model.

mod layers;
mod offline;
mod replay;
mod servers;

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;

use super::Row;
use super::expected::Expected;
use super::probe::{Probe, ScratchCopy, probe};
use super::scenario::{Scenario, scenarios};
use crate::generator::install::{self, InstallLocation, Job, data_folder};
use crate::generator::model::Plugin;
use crate::generator::plan::{Plan, plugin_folder};
use crate::generator::rig::{Driver, Machine};
use crate::generator::source::Project;
use crate::generator::translate::Names;
use crate::generator::tree::{self, Lock};
use crate::protocol::Host;

pub(crate) const LAYERS: [&str; 6] = ["loaded", "skills", "subagent", "mcp", "context", "guard"];

pub(crate) struct Smoke<'a> {
    pub(crate) project: &'a Project,
    pub(crate) plan: &'a Plan,
    /// The one thing that is taken from the user's environment.
    pub(crate) path: OsString,
    pub(crate) programs: &'a install::Programs,
    /// Also start the servers that are not bundled, which may use the network.
    pub(crate) remote: bool,
    pub(crate) replay: bool,
    pub(crate) progress: &'a (dyn Fn(&str) + Sync),
}

/// One plugin, installed in one host in a scratch home.
struct Trial<'a> {
    smoke: &'a Smoke<'a>,
    host: Host,
    driver: &'static dyn Driver,
    machine: Machine,
    plugin: &'a Plugin,
    /// Where the install put it.
    root: PathBuf,
    names: Names,
    expected: Expected,
    scenarios: Vec<Scenario>,
}

impl Smoke<'_> {
    pub(crate) fn run(&self, host: Host, plugin: &Plugin) -> Result<Vec<Row>> {
        let all = |row: &dyn Fn(&'static str) -> Row| LAYERS.into_iter().map(row).collect::<Vec<_>>();
        // Some hosts refuse a home in the usual temporary folder.
        let scratch = tempfile::Builder::new().prefix("fnd-smoke-").tempdir_in("/var/tmp")?;
        let home = scratch.path().canonicalize()?;
        let mut machine = Machine::scratch(&home, self.path.clone())?;
        install::keep_hosts_offline(&mut machine);
        let rows = match probe(host) {
            None => all(&|layer| {
                Row::skip(layer, format!("{} cannot run without an account, or against a scripted model", host.title()))
            }),
            Some(probe) if machine.find(probe.driver().program()).is_none() => {
                all(&|layer| Row::skip(layer, format!("{} is not on PATH", host.title())))
            }
            Some(probe) => {
                probe.driver().prepare_home(&mut machine, &home)?;
                self.trial(host, probe, machine, plugin).and_then(|trial| trial.rows()).unwrap_or_else(|error| {
                    let mut rows = all(&|layer| Row::skip(layer, "the plugin did not load"));
                    rows[0] = Row::fail(LAYERS[0], format!("{error:#}"), "mend what the host reports");
                    rows
                })
            }
        };
        Ok(rows.into_iter().map(|row| row.on(host).of(&plugin.name)).collect())
    }

    fn trial<'a>(
        &'a self,
        host: Host,
        probe: &dyn Probe,
        mut machine: Machine,
        plugin: &'a Plugin,
    ) -> Result<Trial<'a>> {
        (self.progress)(&format!("{host}: installing {} in a scratch home", plugin.name));
        let names = Names::assign(host, &self.plan.select(host, &[]), &mut Vec::new());
        machine.env.push(("FND_HOST_TRACE".into(), "1".into()));
        let mut output = self.plan.output.clone();
        let mut expected =
            Expected::of(host, probe, plugin, &names, &tree::subtree(&output, &plugin_folder(host, plugin)));
        let mut left_out = Vec::new();
        if self.remote {
            machine.env.retain(|(name, _)| name != "npm_config_offline");
        } else {
            left_out = offline::servers_to_leave_out(host, plugin, &names);
            left_out.retain(|server| expected.servers.contains(&server.host_name));
            expected.servers.retain(|name| left_out.iter().all(|server| server.host_name != *name));
        }
        let agents = &expected.agents;
        probe.go_offline(&mut ScratchCopy {
            host,
            plugin,
            output: &mut output,
            machine: &mut machine,
            left_out,
            agents,
        });
        let request = install::Request {
            output: &output,
            ..install::Request::new(self.project, self.plan, host, vec![plugin], self.programs)
        };
        let lock = Lock::to_write(&data_folder(&machine)?)?;
        let mut jobs = [Job::install(InstallLocation::new(&machine, host, &self.plan.catalog)?, &request)?];
        install::apply(&mut jobs, &lock)?;
        let root = jobs[0].after.plugins[&plugin.name].root.clone();
        let mut scenarios = scenarios(plugin, &mut Vec::new());
        scenarios.retain(|scenario| scenario.hosts.as_ref().is_none_or(|hosts| hosts.contains(&host)));
        Ok(Trial { smoke: self, host, driver: probe.driver(), machine, plugin, root, names, expected, scenarios })
    }
}

impl Trial<'_> {
    fn rows(&self) -> Result<Vec<Row>> {
        (self.smoke.progress)(&format!("{}: running a session", self.host));
        let mut rows = self.layers()?;
        for scenario in self.scenarios.iter().filter(|_| self.smoke.replay) {
            (self.smoke.progress)(&format!("{}: replaying \"{}\"", self.host, scenario.name));
            rows.push(self.replay(scenario, "scenario")?);
        }
        Ok(rows)
    }
}
