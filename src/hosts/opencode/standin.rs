//! Plays OpenCode and our adapter for the scenarios of `fnd-gen test`. No JavaScript is run.
//!
//! The adapter is the generated script that passes OpenCode's events to `fnd-hook`. It learns which events to pass from
//! the registry, a JSON object in the plugin's `plugin.js`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::registry::{self, SCRIPT};
use crate::generator::rig::json::items;
use crate::generator::verify::scenario::stand_in::{
    Payload, Reading, StandIn, ToolSpelling, Wiring, content_blocks, read_prose_files,
};
use crate::generator::verify::scenario::{ScenarioEvent, adapter};
use crate::protocol::event::Phase;

const TOOLS: ToolSpelling = ToolSpelling {
    shell: "bash",
    write: "write",
    read: "read",
    path_argument: "filePath",
    mcp: |server, tool| format!("{server}_{tool}"),
};

pub(in crate::hosts) struct Opencode {
    pub(in crate::hosts) host_id: &'static str,
}

impl StandIn for Opencode {
    fn read_wiring(&self, plugin_root: &Path) -> Result<Wiring> {
        let script =
            std::fs::read_to_string(plugin_root.join(SCRIPT)).with_context(|| format!("cannot read {SCRIPT}"))?;
        let registry = registry::parse(&script).with_context(|| format!("cannot parse {SCRIPT}"))?;
        let events = registry["hooks"]["events"].as_object().into_iter().flatten();
        // OpenCode sends the instruction files to the main agent and to subagents.
        let instructions = read_prose_files(plugin_root, items(&registry["instructions"]).map(|entry| &entry["file"]));
        Ok(Wiring {
            hooks: events.map(|(event, entry)| adapter::hook_command(self.host_id, event, entry)).collect(),
            session_prose: instructions.clone(),
            subagent_prose: instructions,
        })
    }

    fn variables(&self, _root: &Path, _project: &Path) -> Vec<(&'static str, PathBuf)> {
        Vec::new()
    }

    fn compose(&self, event: &ScenarioEvent, project: &Path) -> Option<Payload> {
        // OpenCode has no event for a failed tool. It reports only a shell command's failure, through the after-tool
        // event.
        let reported_as = match event.phase() {
            Phase::ToolFailure if event.shell.is_none() => return None,
            Phase::ToolFailure => Phase::AfterTool,
            phase => phase,
        };
        let call = TOOLS.spell(event, project);
        let mut input = json!({"sessionID": "scenario", "tool": call.name, "callID": "call-1"});
        let output = match reported_as {
            Phase::BeforeTool => json!({"args": call.input}),
            Phase::AfterTool => {
                input["args"] = call.input;
                tool_result(event)
            }
            // Only a prompt has parts. The codec ignores them in any other event.
            _ => json!({"parts": [{"type": "text", "text": event.prompt.as_deref().unwrap_or("")}]}),
        };
        // Only a session's start and end and a compaction have a cause. In any other event it is filler.
        let cause = match reported_as {
            Phase::SessionEnd => "other",
            Phase::Compaction => "auto",
            _ => "startup",
        };
        let servers: Vec<_> = event.mcp.iter().map(|call| &call.server).collect();
        let parent_session_id = event.agent.is_some().then_some("parent");
        let body = json!({
            "input": input,
            "output": output,
            "directory": project,
            "cause": cause,
            "agent": event.agent,
            "parent": parent_session_id,
            "servers": servers,
        });
        // A hook's matcher is tried on the tool's name, which is empty for an event without a tool.
        Some(Payload { event: reported_as.id(), subject: call.name, body })
    }

    fn read_reply(&self, _phase: Phase, reply: &Value) -> Reading {
        adapter::read_reply(reply)
    }

    /// The adapter reads only the reply.
    fn blocks_on_status_2(&self) -> bool {
        false
    }
}

fn tool_result(event: &ScenarioEvent) -> Value {
    if event.mcp.is_some() {
        return json!({"content": content_blocks(event)});
    }
    let exit_status = if event.phase() == Phase::ToolFailure { 1 } else { 0 };
    json!({"output": event.output, "metadata": {"exit": exit_status}})
}
