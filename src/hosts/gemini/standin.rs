//! Plays Gemini CLI for the scenarios of `fnd-gen test`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::translate::{HOOKS_FILE, MANIFEST_FILE, ROOT_VARIABLE};
use crate::generator::rig::json::items;
use crate::generator::verify::scenario::ScenarioEvent;
use crate::generator::verify::scenario::stand_in::{
    Payload, Reading, StandIn, Start, ToolSpelling, Wiring, read_plugin_json, read_prose_files, texts_except,
};
use crate::hosts::claude::standin as claude;
use crate::protocol::event::Phase;

pub(in crate::hosts) const TOOLS: ToolSpelling = ToolSpelling {
    shell: "run_shell_command",
    write: "write_file",
    read: "read_file",
    path_argument: "file_path",
    mcp: |server, tool| format!("mcp_{server}_{tool}"),
};

pub(super) struct Gemini;

impl StandIn for Gemini {
    fn read_wiring(&self, plugin_root: &Path) -> Result<Wiring> {
        let manifest = read_plugin_json(plugin_root, MANIFEST_FILE)?;
        let hook_files = Vec::from_iter(plugin_root.join(HOOKS_FILE).exists().then(|| json!(HOOKS_FILE)));
        let mut wiring =
            with_context_files(claude::read_declared_hooks(plugin_root, &hook_files)?, plugin_root, &manifest);
        for hook in &mut wiring.hooks {
            hook.timeout_seconds = hook.timeout_seconds.map(|milliseconds| milliseconds / 1000.0);
        }
        Ok(wiring)
    }

    /// Gemini sets no such variable by itself. Each handler's `env` has it do so.
    fn variables(&self, plugin_root: &Path, _project: &Path) -> Vec<(&'static str, PathBuf)> {
        vec![(ROOT_VARIABLE, plugin_root.to_owned())]
    }

    fn compose(&self, event: &ScenarioEvent, project: &Path) -> Option<Payload> {
        // Gemini has no events for subagents, and does not say which agent makes a tool call.
        if event.agent.is_some() {
            return None;
        }
        let name = match event.phase() {
            Phase::SessionStart => "SessionStart",
            Phase::Prompt => "BeforeAgent",
            Phase::BeforeTool => "BeforeTool",
            Phase::AfterTool | Phase::ToolFailure => "AfterTool",
            Phase::Stop => "AfterAgent",
            Phase::SessionEnd => "SessionEnd",
            Phase::SubagentStart | Phase::SubagentStop | Phase::Compaction => return None,
        };
        let no_response = Value::Null;
        let mut payload = claude::payload(event, project, TOOLS.spell(event, project), no_response);
        payload.event = name;
        payload.body["hook_event_name"] = name.into();
        match name {
            "AfterTool" => payload.body["tool_response"] = tool_response(event),
            "AfterAgent" => payload.body["prompt_response"] = event.output.as_str().into(),
            _ => {}
        }
        if let Some(call) = &event.mcp {
            payload.body["mcp_context"] = json!({"server_name": call.server, "tool_name": call.tool});
        }
        Some(payload)
    }

    fn read_reply(&self, phase: Phase, reply: &Value) -> Reading {
        let mut texts = texts_except(reply, &["decision", "hookSpecificOutput"]);
        let ignored_keys: &[&str] = if phase == Phase::BeforeTool { &["additionalContext"] } else { &[] };
        texts.extend(texts_except(&reply["hookSpecificOutput"], ignored_keys));
        Reading { refuses: reply["decision"] == "deny" || reply["decision"] == "block", texts, ..Reading::default() }
    }

    fn ways_to_start(&self, command: &str, payload: &str, _users_shell: &str) -> Vec<Start> {
        vec![Start::in_shell("/bin/bash", command, payload)]
    }
}

/// Adds the manifest's context files, which reach the main agent and every subagent.
pub(in crate::hosts) fn with_context_files(wiring: Wiring, plugin_root: &Path, manifest: &Value) -> Wiring {
    let prose = read_prose_files(plugin_root, items(&manifest["contextFileName"]));
    Wiring { session_prose: prose.clone(), subagent_prose: prose, ..wiring }
}

fn tool_response(event: &ScenarioEvent) -> Value {
    let has_failed = event.phase() == Phase::ToolFailure;
    if event.shell.is_some() {
        let status_line = if has_failed { "\nExit Code: 1" } else { "" };
        let text = format!("Output: {}{status_line}\nProcess Group PGID: 1", event.output);
        return json!({"llmContent": marked_as_untrusted(&text), "returnDisplay": event.output});
    }
    if has_failed {
        return json!({"llmContent": event.output, "error": {"message": event.output}});
    }
    if event.mcp.is_some() {
        return json!({"llmContent": [{"text": marked_as_untrusted(&event.output)}]});
    }
    json!({"llmContent": event.output})
}

fn marked_as_untrusted(text: &str) -> String {
    format!("<untrusted_context>\n{text}\n</untrusted_context>")
}
