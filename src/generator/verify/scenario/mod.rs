//! Runs scenarios without starting a host. A scenario is an event for a plugin's hooks, with the answer that the author
//! expects. It goes through the hook configuration that was generated for each host, in that host's format.
//!
//! `file` is the format of a scenario, and `load` reads a plugin's scenarios. A [`Stage`] holds the plugin's output for
//! one host and runs a scenario on it: `localise` puts each event in the host's names, `simulation` fires the event
//! with the help of the host's `stand_in`, and `judge` compares the response with what the scenario expects.

pub(crate) mod adapter;
mod file;
mod judge;
mod load;
mod localise;
pub(super) mod simulation;
mod stage;
pub(crate) mod stand_in;

pub(crate) use self::file::{Scenario, ScenarioEvent, ScenarioVerdict};
pub(crate) use self::load::load_scenarios;
pub(super) use self::localise::{Placeholders, localised};
pub(crate) use self::stage::{Outcome, Stage};
