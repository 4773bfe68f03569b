//! Plays Copilot CLI for the scenarios of `fnd-gen test`. Its hook file and its payloads have Claude Code's shape.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::translate::{MANIFEST_FILE, PROSE_FOLDER};
use crate::generator::install::host_files::paths_in;
use crate::generator::rig::json::lines;
use crate::generator::verify::scenario::ScenarioEvent;
use crate::generator::verify::scenario::stand_in::{
    Payload, Reading, StandIn, Start, ToolSpelling, Wiring, read_plugin_json, texts_except,
};
use crate::hosts::claude::standin as claude;
use crate::protocol::event::Phase;

const TOOLS: ToolSpelling =
    ToolSpelling { path_argument: "path", mcp: |server, tool| format!("{server}-{tool}"), ..claude::TOOLS };

pub(super) struct Copilot;

impl StandIn for Copilot {
    fn read_wiring(&self, plugin_root: &Path) -> Result<Wiring> {
        let manifest = read_plugin_json(plugin_root, MANIFEST_FILE)?;
        let mut wiring = claude::read_declared_hooks(plugin_root, claude::one_or_many(&manifest["hooks"]))?;
        let rules =
            paths_in(&plugin_root.join(PROSE_FOLDER)).into_iter().filter_map(|path| std::fs::read_to_string(path).ok());
        wiring.session_prose = rules.filter(|rule| rule.contains("alwaysApply: true")).collect();
        Ok(wiring)
    }

    fn variables(&self, plugin_root: &Path, _project: &Path) -> Vec<(&'static str, PathBuf)> {
        vec![("COPILOT_PLUGIN_ROOT", plugin_root.to_owned()), ("CLAUDE_PLUGIN_ROOT", plugin_root.to_owned())]
    }

    fn compose(&self, event: &ScenarioEvent, project: &Path) -> Option<Payload> {
        let mut call = TOOLS.spell(event, project);
        if let Some(file) = &event.write {
            call.input = json!({"path": project.join(&file.path), "file_text": file.content});
        }
        let no_response = Value::Null;
        let mut payload = claude::payload(event, project, call, no_response);
        let is_failed_command = event.phase() == Phase::ToolFailure && event.shell.is_some();
        if event.phase() == Phase::AfterTool || is_failed_command {
            payload.event = "PostToolUse";
            payload.body["tool_result"] = json!({"result_type": "success", "text_result_for_llm": result_text(event)});
        }
        if event.phase() == Phase::SessionStart {
            payload.body["source"] = "new".into();
        }
        if event.agent.is_some() {
            payload.body["session_id"] = "agent-1".into();
            payload.body["parent_agent_id"] = "scenario".into();
        }
        Some(payload)
    }

    /// The lines of progress, which are notes for the person, come before the reply. They are returned as its `notes`.
    fn parse_output(&self, stdout: &str) -> Value {
        let (notes, replies): (Vec<_>, Vec<_>) = lines(stdout).partition(|line| line["type"] == "progress");
        let mut reply = replies.into_iter().find(Value::is_object).unwrap_or_default();
        if let Some(note) = notes.first() {
            reply["notes"] = note["message"].clone();
        }
        reply
    }

    fn read_reply(&self, _phase: Phase, reply: &Value) -> Reading {
        Reading {
            refuses: reply["permissionDecision"] == "deny" || reply["decision"] == "block",
            asks: false,
            texts: texts_except(reply, &["permissionDecision", "decision"]),
            fault: (reply["permissionDecision"] == "allow").then_some("Copilot would skip the user's approval"),
        }
    }

    fn ways_to_start(&self, command: &str, payload: &str, _users_shell: &str) -> Vec<Start> {
        vec![Start::in_shell("/bin/bash", command, payload)]
    }
}

fn result_text(event: &ScenarioEvent) -> String {
    if event.shell.is_none() {
        return event.output.clone();
    }
    let status = if event.phase() == Phase::ToolFailure { 1 } else { 0 };
    format!("{}\n<shellId: 1 completed with exit code {status}>", event.output)
}
