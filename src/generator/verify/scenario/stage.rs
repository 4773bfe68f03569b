//! Runs a plugin's scenarios for one host, each in a scratch home of its own.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use tempfile::TempDir;

use super::file::{Scenario, Write};
use super::judge;
use super::localise::{Placeholders, localised};
use super::simulation::{Response, SimulatedHost};
use crate::base::paths::canonical;
use crate::base::system;
use crate::generator::model::Plugin;
use crate::generator::plan::plugin_folder;
use crate::generator::rig::Machine;
use crate::generator::translate::Names;
use crate::generator::translate::wiring::rewire_for_windows;
use crate::generator::tree::{self, RelPath, Tree};
use crate::generator::verify::row::State;
use crate::protocol::Host;

/// One plugin's output for one host, laid out in a scratch folder.
pub(crate) struct Stage<'a> {
    plugin: &'a Plugin,
    /// The host's name for each of the plugin's components.
    names: &'a Names,
    simulated: SimulatedHost,
    /// The `fnd-hook` binary that the plugin's hooks are to run.
    hook_program: &'a Path,
    scratch: TempDir,
}

/// How one scenario went on one host.
#[derive(Serialize)]
pub(crate) struct Outcome {
    pub(crate) plugin: String,
    pub(crate) file: RelPath,
    pub(crate) name: String,
    pub(crate) host: Host,
    pub(crate) state: State,
    /// What went wrong, with one fault on each line, or why the scenario was skipped.
    pub(crate) detail: String,
}

impl<'a> Stage<'a> {
    /// Writes the plugin's part of `output` to a scratch folder, and loads its hook configuration as the host would.
    pub(crate) fn new(
        host: Host,
        plugin: &'a Plugin,
        names: &'a Names,
        output: &Tree,
        hook_program: &'a Path,
    ) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        // Many users have a space in their home's path. The name has one too, so that a quoting mistake shows.
        let plugin_root = canonical(scratch.path())?.join("the plugin");
        let mut files = tree::subtree(output, &plugin_folder(host, plugin));
        if system::IS_WINDOWS {
            rewire_for_windows(host, plugin, &mut files);
        }
        tree::write_new(&plugin_root, &files)?;
        Ok(Self { plugin, names, simulated: SimulatedHost::load(host, &plugin_root)?, hook_program, scratch })
    }

    /// Sets up the scenario's project, fires its events and judges the response to the last.
    pub(crate) fn run(&self, scenario: &Scenario) -> Result<Outcome> {
        let folder = tempfile::tempdir_in(self.scratch.path())?;
        let home = canonical(folder.path())?;
        let project = home.join("project");
        tree::write_new(&project, &scenario.project_files())?;
        let placeholders = Placeholders { project_root: &project, plugin_root: &self.simulated.plugin_root };
        let machine = self.machine(scenario, &home, &placeholders)?;

        let Some(response) = self.fire_events(scenario, &machine, &placeholders)? else {
            return Ok(self.outcome(scenario, State::Skip, "the host does not report this to hooks".to_owned()));
        };
        let faults = judge::faults(&scenario.expect, &response, self.simulated.host, &placeholders);
        let state = if faults.is_empty() { State::Pass } else { State::Fail };
        Ok(self.outcome(scenario, state, faults.join("\n")))
    }

    /// The surroundings of the scenario's hooks. Of the user's environment, they get only `PATH`.
    fn machine(&self, scenario: &Scenario, home: &Path, placeholders: &Placeholders<'_>) -> Result<Machine> {
        let temporary = home.join("tmp");
        std::fs::create_dir(&temporary)?;
        // The zero timeout is never used: `SimulatedHost::fire` sets each hook's own.
        let env = system::scratch_variables(home, &temporary);
        let mut machine = Machine { env, project: placeholders.project_root.to_owned(), timeout: Duration::ZERO };
        machine.set_variable("FND_HOOK_BIN", self.hook_program);
        if let Some(path) = std::env::var_os("PATH") {
            machine.set_variable("PATH", path);
        }
        for (name, value) in &scenario.env {
            machine.set_variable(name, placeholders.expand(value));
        }
        Ok(machine)
    }

    /// Fires the events in order. Returns the response to the last event, with the faults of all the events. Returns
    /// `None` as soon as it meets an event that the host does not report to hooks.
    fn fire_events(
        &self,
        scenario: &Scenario,
        machine: &Machine,
        placeholders: &Placeholders<'_>,
    ) -> Result<Option<Response>> {
        let mut last_response = Response::default();
        let mut faults = Vec::new();
        for event in scenario.events() {
            if let Some(write) = event.finished_write() {
                write_file(&machine.project, write)?;
            }
            let event = localised(event, self.simulated.host, self.plugin, self.names, placeholders);
            let Some(mut response) = self.simulated.fire(&event, machine)? else { return Ok(None) };
            faults.append(&mut response.faults);
            last_response = response;
        }
        last_response.faults = faults;
        last_response.texts.extend_from_slice(self.simulated.prose_from_files(scenario.event.phase()));
        Ok(Some(last_response))
    }

    fn outcome(&self, scenario: &Scenario, state: State, detail: String) -> Outcome {
        Outcome {
            plugin: self.plugin.name.clone(),
            file: scenario.file.clone(),
            name: scenario.name.clone(),
            host: self.simulated.host,
            state,
            detail,
        }
    }
}

/// Writes the file, as the host's tool would have done before the event.
fn write_file(project: &Path, write: &Write) -> std::io::Result<()> {
    let path = project.join(write.path_in_project());
    std::fs::create_dir_all(path.parent().unwrap_or(project))?;
    std::fs::write(&path, &write.content)
}
