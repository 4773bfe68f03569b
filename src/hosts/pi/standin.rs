//! Plays Pi and our adapter for the scenarios of `fnd-gen test`. No JavaScript is run.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::translate::REGISTRY_FILE;
use crate::generator::rig::json::items;
use crate::generator::verify::scenario::stand_in::{
    Payload, Reading, StandIn, ToolSpelling, Wiring, content_blocks, read_plugin_json, read_prose_files,
};
use crate::generator::verify::scenario::{ScenarioEvent, adapter};
use crate::hosts::claude::standin as claude;
use crate::protocol::event::Phase;

const TOOLS: ToolSpelling = ToolSpelling {
    shell: "bash",
    write: "write",
    read: "read",
    path_argument: "path",
    mcp: |server, tool| format!("mcp__{server}__{tool}").replace('-', "_"),
};

pub(super) struct Pi;

impl StandIn for Pi {
    fn read_wiring(&self, plugin_root: &Path) -> Result<Wiring> {
        let registry = read_plugin_json(plugin_root, REGISTRY_FILE)?;
        let prose = read_prose_files(plugin_root, items(&registry["instructions"]));
        Ok(Wiring {
            hooks: adapter::hook_commands(super::HOST.id, &registry["hooks"]),
            session_prose: prose,
            subagent_prose: Vec::new(),
        })
    }

    fn variables(&self, _plugin_root: &Path, _project: &Path) -> Vec<(&'static str, PathBuf)> {
        Vec::new()
    }

    fn compose(&self, event: &ScenarioEvent, project: &Path) -> Option<Payload> {
        let response = json!({"content": content_blocks(event)});
        let payload = claude::payload(event, project, TOOLS.spell(event, project), response);
        Some(Payload { event: event.phase().id(), ..payload })
    }

    fn read_reply(&self, _phase: Phase, reply: &Value) -> Reading {
        adapter::read_reply(reply)
    }

    /// The adapter reads only the reply.
    fn blocks_on_status_2(&self) -> bool {
        false
    }
}
