//! Agent Plugins 1.0 has no hooks, so `fnd-gen test` skips every scenario.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use crate::generator::verify::scenario::ScenarioEvent;
use crate::generator::verify::scenario::stand_in::{Payload, Reading, StandIn, Wiring};
use crate::protocol::event::Phase;

pub(super) struct AgentPlugins;

impl StandIn for AgentPlugins {
    fn read_wiring(&self, _plugin_root: &Path) -> Result<Wiring> {
        Ok(Wiring::default())
    }

    fn variables(&self, _plugin_root: &Path, _project: &Path) -> Vec<(&'static str, PathBuf)> {
        Vec::new()
    }

    fn compose(&self, _event: &ScenarioEvent, _project: &Path) -> Option<Payload> {
        None
    }

    fn read_reply(&self, _phase: Phase, _reply: &Value) -> Reading {
        Reading::default()
    }
}
