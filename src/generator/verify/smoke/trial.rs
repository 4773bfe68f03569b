//! Installs one plugin in one host in a scratch home, for the sessions of a smoke run.

use std::path::PathBuf;

use anyhow::Result;

use super::inputs::Smoke;
use super::offline;
use crate::generator::install::{self, InstallLocation, Job, Request, data_folder};
use crate::generator::model::Plugin;
use crate::generator::plan::plugin_folder;
use crate::generator::rig::{Driver, Machine};
use crate::generator::source::Project;
use crate::generator::translate::Names;
use crate::generator::tree::{self, Lock, Tree};
use crate::generator::verify::expected::Expected;
use crate::generator::verify::probe::{Probe, ScratchCopy};
use crate::generator::verify::scenario::{Scenario, load_scenarios};
use crate::protocol::Host;
use crate::protocol::policy::Builtin;

/// One plugin, installed in one host in a scratch home.
pub(super) struct Trial<'a> {
    project: &'a Project,
    pub(super) host: Host,
    pub(super) driver: &'static dyn Driver,
    pub(super) machine: Machine,
    pub(super) plugin: &'a Plugin,
    /// The folder in which the plugin is installed.
    pub(super) plugin_root: PathBuf,
    /// The host's name for each component.
    pub(super) names: Names,
    /// What the host should list once it has loaded the plugin.
    pub(super) expected: Expected,
    /// The plugin's scenarios that run on this host.
    pub(super) scenarios: Vec<Scenario>,
}

impl<'a> Trial<'a> {
    /// Adapts a copy of the output to the scratch machine, and installs the plugin from that copy.
    pub(super) fn install(
        smoke: &Smoke<'a>,
        host: Host,
        probe: &dyn Probe,
        mut machine: Machine,
        plugin: &'a Plugin,
    ) -> Result<Self> {
        // Planning reports mistakes in the names, and `fnd-gen test` reports mistakes in the scenarios.
        let mut ignored_diagnostics = Vec::new();
        let names = Names::assign(host, &smoke.plan.all_plugins(host), &mut ignored_diagnostics);
        // With this, `fnd-hook` logs each decision. The log shows later whether one of the author's hooks failed.
        machine.set_variable("FND_HOST_TRACE", "1");
        let mut output = smoke.plan.output.clone();
        let files = tree::subtree(&output, &plugin_folder(host, plugin));
        let mut expected = Expected::new(host, probe, plugin, &names, &files);

        let mut left_out = Vec::new();
        if smoke.starts_remote_servers {
            // A scratch machine keeps npm offline, and `npx` could then not fetch a server.
            machine.env.retain(|(name, _)| name != "npm_config_offline");
        } else {
            left_out = offline::servers_to_leave_out(host, plugin, &names);
            left_out.retain(|server| expected.servers.contains(&server.host_name));
            expected.servers.retain(|name| left_out.iter().all(|server| server.host_name != *name));
        }
        let agents = &expected.agents;
        let mut copy = ScratchCopy { host, plugin, output: &mut output, machine: &mut machine, left_out, agents };
        probe.go_offline(&mut copy);

        let plugin_root = install_from(&output, smoke, &machine, host, plugin)?;
        let mut scenarios = load_scenarios(plugin, &mut ignored_diagnostics);
        scenarios.retain(|scenario| scenario.runs_on(host));
        let driver = probe.driver();
        Ok(Self { project: smoke.project, host, driver, machine, plugin, plugin_root, names, expected, scenarios })
    }

    /// Whether the plugin has this built-in hook, switched on from the start.
    pub(super) fn has_builtin(&self, hook: Builtin) -> bool {
        self.project.config.plugin(&self.plugin.name).hooks.starts_enabled(self.host, hook)
    }

    /// A path in the scratch home. The home is the parent of the project's folder.
    pub(super) fn in_home(&self, path: &str) -> PathBuf {
        self.machine.project.with_file_name(path)
    }
}

/// Installs the plugin from `output`, and returns the folder that it is in.
fn install_from(output: &Tree, smoke: &Smoke<'_>, machine: &Machine, host: Host, plugin: &Plugin) -> Result<PathBuf> {
    let request =
        Request { output, ..Request::new(&smoke.project.source, smoke.plan, host, vec![plugin], smoke.programs) };
    let lock = Lock::to_write(&data_folder(machine)?)?;
    let location = InstallLocation::new(machine, host, &smoke.plan.marketplace_name)?;
    let mut job = Job::install(location, &request)?;
    install::apply(std::slice::from_mut(&mut job), &lock)?;
    // `after` is the record of the finished install.
    Ok(job.new_receipt.plugins[&plugin.name].root.clone())
}
