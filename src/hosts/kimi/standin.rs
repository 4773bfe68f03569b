//! Plays Kimi Code for the scenarios of `fnd-gen test`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::translate::{MANIFEST_FILE, ROOT_VARIABLE};
use crate::generator::rig::json::items;
use crate::generator::verify::scenario::ScenarioEvent;
use crate::generator::verify::scenario::stand_in::{
    HookCommand, Launch, Payload, Reading, StandIn, ToolSpelling, Wiring, read_plugin_json, read_prose_files,
};
use crate::hosts::claude::standin as claude;
use crate::protocol::event::Phase;

const TOOLS: ToolSpelling = ToolSpelling { path_argument: "path", ..claude::TOOLS };

pub(super) struct Kimi;

impl StandIn for Kimi {
    fn read_wiring(&self, plugin_root: &Path) -> Result<Wiring> {
        let manifest = read_plugin_json(plugin_root, MANIFEST_FILE)?;
        let prose = read_prose_files(plugin_root, manifest.get("systemPromptPath").into_iter());
        let hooks = items(&manifest["hooks"]).filter_map(hook_command).collect();
        Ok(Wiring { hooks, session_prose: prose.clone(), subagent_prose: prose })
    }

    fn variables(&self, plugin_root: &Path, _project: &Path) -> Vec<(&'static str, PathBuf)> {
        vec![(ROOT_VARIABLE, plugin_root.to_owned())]
    }

    fn compose(&self, event: &ScenarioEvent, project: &Path) -> Option<Payload> {
        // Kimi does not say which agent makes a tool call, so a subagent's call cannot be played.
        if event.phase().has_tool() && event.agent.is_some() {
            return None;
        }
        let call = TOOLS.spell(event, project);
        let prompt = json!([{"type": "text", "text": event.prompt.as_deref().unwrap_or("hello")}]);
        // A session's first prompt stands for its start.
        let phase = if event.phase() == Phase::SessionStart { Phase::Prompt } else { event.phase() };
        let mut body = match phase {
            Phase::SessionStart | Phase::Prompt => json!({"prompt": prompt}),
            Phase::BeforeTool => json!({}),
            Phase::AfterTool => json!({"tool_output": event.output}),
            Phase::ToolFailure => json!({"error": {"code": "internal", "message": event.output}}),
            Phase::SubagentStart | Phase::SubagentStop => json!({"agent_name": event.agent, "response": event.output}),
            Phase::Compaction => json!({"trigger": "auto"}),
            Phase::Stop => json!({"stop_hook_active": false}),
            Phase::SessionEnd => json!({"reason": "exit"}),
        };
        body["hook_event_name"] = phase.claude_name().into();
        body["session_id"] = "scenario".into();
        body["cwd"] = json!(project);
        if phase.has_tool() {
            body["tool_name"] = call.name.as_str().into();
            body["tool_input"] = call.input;
            body["tool_call_id"] = "call-1".into();
        }
        Some(Payload { event: phase.claude_name(), subject: call.name, body })
    }

    fn read_reply(&self, phase: Phase, reply: &Value) -> Reading {
        let specific = &reply["hookSpecificOutput"];
        let refuses = specific["permissionDecision"] == "deny";
        let is_prompt = matches!(phase, Phase::SessionStart | Phase::Prompt);
        let text = match (refuses, is_prompt) {
            (true, _) => &specific["permissionDecisionReason"],
            (false, true) => &reply["message"],
            (false, false) => &Value::Null,
        };
        let shows_json = is_prompt && reply.is_object() && text.is_null();
        Reading {
            refuses,
            asks: false,
            texts: Vec::from_iter(text.as_str().map(str::to_owned)),
            fault: shows_json.then_some("Kimi would show a reply without a `message` as it is"),
        }
    }

    fn can_block(&self, phase: Phase) -> bool {
        matches!(phase, Phase::BeforeTool | Phase::Prompt | Phase::Stop)
    }
}

fn hook_command(entry: &Value) -> Option<HookCommand> {
    Some(HookCommand {
        event: entry["event"].as_str()?.to_owned(),
        matcher: entry["matcher"].as_str().unwrap_or("").to_owned(),
        condition: None,
        launch: Launch::Shell(entry["command"].as_str()?.to_owned()),
        timeout_seconds: entry["timeout"].as_f64(),
    })
}
