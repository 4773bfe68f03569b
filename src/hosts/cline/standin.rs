//! Plays Cline and our adapter for the scenarios of `fnd-gen test`. No JavaScript is run.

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
    shell: "run_commands",
    write: "editor",
    read: "read_files",
    path_argument: "path",
    mcp: |server, tool| format!("{}__{tool}", server.replace('.', "_")),
};

pub(super) struct Cline;

impl StandIn for Cline {
    fn read_wiring(&self, plugin_root: &Path) -> Result<Wiring> {
        let registry = read_plugin_json(plugin_root, REGISTRY_FILE)?;
        let prose = read_prose_files(plugin_root, items(&registry["instructions"]));
        Ok(Wiring {
            hooks: adapter::hook_commands(super::HOST.id, &registry["hooks"]),
            session_prose: prose.clone(),
            subagent_prose: prose,
        })
    }

    fn variables(&self, _plugin_root: &Path, _project: &Path) -> Vec<(&'static str, PathBuf)> {
        Vec::new()
    }

    fn compose(&self, event: &ScenarioEvent, project: &Path) -> Option<Payload> {
        if event.phase() == Phase::Compaction {
            return None;
        }
        let mut call = TOOLS.spell(event, project);
        if let Some(file) = &event.write {
            call.input = json!({"path": project.join(&file.path), "new_text": file.content});
        }
        let response =
            if event.mcp.is_some() { json!({"content": content_blocks(event)}) } else { json!(event.output) };
        let payload = claude::payload(event, project, call, response);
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
