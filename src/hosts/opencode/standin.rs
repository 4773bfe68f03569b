//! Plays OpenCode, together with our adapter for it, for scenarios. No JavaScript is run.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::registry::{self, SCRIPT};
use crate::generator::verify::scenario::Event;
use crate::generator::verify::scenario::stand_in::{
    HookCommand, Launch, Payload, Reading, StandIn, ToolSpelling, Wiring, content_blocks, texts_of,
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
    fn read_wiring(&self, root: &Path) -> Result<Wiring> {
        let script = std::fs::read_to_string(root.join(SCRIPT)).with_context(|| format!("cannot read {SCRIPT}"))?;
        let registry = registry::parse(&script).with_context(|| format!("cannot parse {SCRIPT}"))?;
        let events = registry["hooks"]["events"].as_object().into_iter().flatten();
        let instructions = read_instructions(root, &registry);
        Ok(Wiring {
            hooks: events.map(|(event, entry)| adapter_call(event, entry)).collect(),
            session_prose: instructions.clone(),
            subagent_prose: instructions,
        })
    }

    fn variables(&self, _root: &Path, _project: &Path) -> Vec<(&'static str, PathBuf)> {
        Vec::new()
    }

    fn compose(&self, event: &Event, project: &Path) -> Option<Payload> {
        // Only a shell command's failure is reported, and by the event after the tool.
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
            _ => json!({"parts": [{"type": "text", "text": event.prompt.as_deref().unwrap_or("")}]}),
        };
        let cause = match reported_as {
            Phase::SessionEnd => "other",
            Phase::Compaction => "auto",
            _ => "startup",
        };
        let servers: Vec<_> = event.mcp.iter().map(|call| &call.server).collect();
        let body = json!({
            "input": input,
            "output": output,
            "directory": project,
            "cause": cause,
            "agent": event.agent,
            "parent": event.agent.is_some().then_some("parent"),
            "servers": servers,
        });
        Some(Payload { event: reported_as.id(), subject: call.name, body })
    }

    fn read_reply(&self, _phase: Phase, reply: &Value) -> Reading {
        Reading { refuses: reply["deny"].is_string(), texts: texts_of(reply, &[]), ..Reading::default() }
    }

    /// The adapter reads only the reply.
    fn blocks_on_status_2(&self) -> bool {
        false
    }
}

/// How the adapter calls the launcher for one entry of the registry's table of events.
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

fn read_instructions(root: &Path, registry: &Value) -> Vec<String> {
    let mut texts = Vec::new();
    for entry in registry["instructions"].as_array().into_iter().flatten() {
        let Some(path) = entry["file"].as_str() else { continue };
        if let Ok(text) = std::fs::read_to_string(root.join(path)) {
            texts.push(text.replace(PLUGIN_ROOT, &root.to_string_lossy()));
        }
    }
    texts
}

fn tool_result(event: &Event) -> Value {
    if event.mcp.is_some() {
        return json!({"content": content_blocks(event)});
    }
    let exit_status = if event.phase() == Phase::ToolFailure { 1 } else { 0 };
    json!({"output": event.output, "metadata": {"exit": exit_status}})
}
