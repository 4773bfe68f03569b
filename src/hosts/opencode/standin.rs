//! Plays OpenCode and our adapter for the scenarios of `fnd-gen test`. No JavaScript is run.
//!
//! The adapter is the generated script that passes OpenCode's events to `fnd-hook`. It learns which events to pass from
//! the registry, a JSON object in the plugin's `plugin.js`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::registry::{self, SCRIPT};
use crate::generator::verify::scenario::ScenarioEvent;
use crate::generator::verify::scenario::stand_in::{
    HookCommand, Launch, Payload, Reading, StandIn, ToolSpelling, Wiring, content_blocks, texts_except,
};
use crate::protocol::PLUGIN_ROOT;
use crate::protocol::event::Phase;
use crate::protocol::policy::LAUNCHER;

const TOOLS: ToolSpelling = ToolSpelling {
    shell: "bash",
    write: "write",
    read: "read",
    path_argument: "filePath",
    mcp: |server, tool| format!("{server}_{tool}"),
};

pub(super) struct Opencode;

impl StandIn for Opencode {
    fn read_wiring(&self, plugin_root: &Path) -> Result<Wiring> {
        let script =
            std::fs::read_to_string(plugin_root.join(SCRIPT)).with_context(|| format!("cannot read {SCRIPT}"))?;
        let registry = registry::parse(&script).with_context(|| format!("cannot parse {SCRIPT}"))?;
        let events = registry["hooks"]["events"].as_object().into_iter().flatten();
        let instructions = read_instructions(plugin_root, &registry);
        Ok(Wiring {
            hooks: events.map(|(event, entry)| adapter_call(event, entry)).collect(),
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
        let no_skipped_keys = &[];
        Reading {
            refuses: reply["deny"].is_string(),
            texts: texts_except(reply, no_skipped_keys),
            ..Reading::default()
        }
    }

    /// The adapter reads only the reply.
    fn blocks_on_status_2(&self) -> bool {
        false
    }
}

/// The command that the adapter runs for one event of the registry. The launcher is the script that starts `fnd-hook`.
fn adapter_call(event: &str, entry: &Value) -> HookCommand {
    let launcher = format!("{PLUGIN_ROOT}/{LAUNCHER}");
    HookCommand {
        event: event.to_owned(),
        matcher: entry["matcher"].as_str().unwrap_or("").to_owned(),
        condition: None,
        launch: Launch::Program(["/bin/sh", &launcher, "run", super::HOST.id, event].map(str::to_owned).into()),
        timeout_seconds: entry["timeout"].as_f64(),
    }
}

/// The texts of the instruction files, which OpenCode sends to the main agent and to subagents.
fn read_instructions(plugin_root: &Path, registry: &Value) -> Vec<String> {
    let mut texts = Vec::new();
    for entry in registry["instructions"].as_array().into_iter().flatten() {
        let Some(path) = entry["file"].as_str() else { continue };
        if let Ok(text) = std::fs::read_to_string(plugin_root.join(path)) {
            texts.push(text.replace(PLUGIN_ROOT, &plugin_root.to_string_lossy()));
        }
    }
    texts
}

fn tool_result(event: &ScenarioEvent) -> Value {
    if event.mcp.is_some() {
        return json!({"content": content_blocks(event)});
    }
    let exit_status = if event.phase() == Phase::ToolFailure { 1 } else { 0 };
    json!({"output": event.output, "metadata": {"exit": exit_status}})
}
