//! Plays Qwen Code for the scenarios of `fnd-gen test`. Its wiring, payloads and replies have Claude Code's shape.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::translate::MANIFEST_FILE;
use crate::generator::verify::scenario::ScenarioEvent;
use crate::generator::verify::scenario::stand_in::{
    Payload, Reading, StandIn, Start, ToolSpelling, Wiring, read_plugin_json,
};
use crate::hosts::claude::standin as claude;
use crate::hosts::gemini::standin as gemini;
use crate::hosts::gemini::translate::ROOT_VARIABLE;
use crate::protocol::event::Phase;

const TOOLS: ToolSpelling = ToolSpelling { mcp: claude::TOOLS.mcp, ..gemini::TOOLS };

pub(super) struct Qwen;

impl StandIn for Qwen {
    fn read_wiring(&self, plugin_root: &Path) -> Result<Wiring> {
        let manifest = read_plugin_json(plugin_root, MANIFEST_FILE)?;
        let wiring = claude::read_declared_hooks(plugin_root, claude::one_or_many(&manifest["hooks"]))?;
        Ok(gemini::with_context_files(wiring, plugin_root, &manifest))
    }

    /// Qwen sets no such variable by itself. Each handler's `env` has it do so.
    fn variables(&self, plugin_root: &Path, _project: &Path) -> Vec<(&'static str, PathBuf)> {
        vec![(ROOT_VARIABLE, plugin_root.to_owned())]
    }

    fn compose(&self, event: &ScenarioEvent, project: &Path) -> Option<Payload> {
        let content = if event.mcp.is_some() { json!([{"text": event.output}]) } else { json!(event.output) };
        let response = json!({"llmContent": content, "returnDisplay": event.output});
        let mut payload = claude::payload(event, project, TOOLS.spell(event, project), response);
        if let Some(agent) = &event.agent {
            payload.body["agent_id"] = format!("{agent}-call_1").into();
            if event.phase().has_tool() {
                payload.body.as_object_mut()?.remove("agent_type");
            }
        }
        Some(payload)
    }

    fn read_reply(&self, phase: Phase, reply: &Value) -> Reading {
        claude::read_claude_shaped_reply(phase, reply)
    }

    fn ways_to_start(&self, command: &str, payload: &str, _users_shell: &str) -> Vec<Start> {
        vec![Start::in_shell("/bin/bash", command, payload)]
    }
}
