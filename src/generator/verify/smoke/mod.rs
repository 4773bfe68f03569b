//! Proves a plugin on a real host, in a scratch home and against a scripted model. It checks the plugin layer by layer;
//! a layer is one aspect, such as the skills or the MCP servers.
//!
//! A `trial` is the plugin installed in that home, without the servers that `offline` picks out as needing a network.
//! `layers` runs one session in the trial and makes a row for each layer, with the help of `guard` and `servers`.
//! `replay` runs a further session for an author's scenario.

mod excerpt;
mod guard;
mod inputs;
mod layers;
mod offline;
mod replay;
mod scratch_home;
mod servers;
mod trial;

use anyhow::{Error, Result};

pub(crate) use self::inputs::Smoke;
pub(crate) use self::layers::LAYERS;
use self::scratch_home::ScratchHome;
use self::trial::Trial;
use super::probe::{Probe, probe};
use super::row::{Check, Row};
use crate::generator::model::Plugin;
use crate::generator::rig::Machine;
use crate::protocol::Host;

impl Smoke<'_> {
    /// Tries one plugin on one host. Returns a row for each of `LAYERS`, and then one for each replayed scenario.
    pub(crate) fn run(&self, host: Host, plugin: &Plugin) -> Result<Vec<Row>> {
        let home = ScratchHome::new(self.search_path.clone())?;
        let machine = home.machine.clone();
        let title = host.title();
        let rows = match probe(host) {
            None if host.facts().program.is_empty() => {
                skip_layers(&format!("{title} is a format, with no program to run"))
            }
            None => skip_layers(&format!("{title} cannot run without an account, or against a scripted model")),
            Some(probe) if machine.find(probe.driver().program()).is_none() => {
                skip_layers(&format!("{title} is not on PATH"))
            }
            Some(probe) => {
                self.run_trial(host, probe, machine, plugin).unwrap_or_else(|error| rows_of_failed_trial(&error))
            }
        };
        Ok(rows.into_iter().map(|row| row.with_host(host).with_plugin(&plugin.name)).collect())
    }

    /// Installs the plugin on the scratch machine, and runs the host's sessions there.
    fn run_trial(&self, host: Host, probe: &dyn Probe, machine: Machine, plugin: &Plugin) -> Result<Vec<Row>> {
        (self.progress)(&format!("{host}: installing {} in a scratch home", plugin.name));
        let trial = Trial::install(self, host, probe, machine, plugin)?;
        (self.progress)(&format!("{host}: running a session"));
        let mut rows = layers::rows(&trial)?;
        if self.replays_scenarios {
            for scenario in &trial.scenarios {
                (self.progress)(&format!("{host}: replaying \"{}\"", scenario.name));
                rows.push(replay::row(&trial, scenario, Check::Scenario)?);
            }
        }
        Ok(rows)
    }
}

fn skip_layers(reason: &str) -> Vec<Row> {
    LAYERS.into_iter().map(|layer| Row::skip(layer, reason)).collect()
}

/// The rows of a trial that could not be finished: the first layer fails with the error, and the others are skipped.
fn rows_of_failed_trial(error: &Error) -> Vec<Row> {
    let mut rows = skip_layers("the plugin did not load");
    rows[0] = Row::fail(Check::Loaded, format!("{error:#}"), "mend what the host reports");
    rows
}
