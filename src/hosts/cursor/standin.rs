//! Plays Cursor for the scenarios of `fnd-gen test`, from the payloads in its documentation.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use crate::generator::source::yaml::split_frontmatter;
use crate::generator::verify::scenario::ScenarioEvent;
use crate::generator::verify::scenario::stand_in::{
    Payload, Reading, StandIn, Start, ToolSpelling, Wiring, content_blocks, read_plugin_json, texts_except,
};
use crate::hosts::claude::standin as claude;
use crate::protocol::event::Phase;

const TOOLS: ToolSpelling = ToolSpelling {
    shell: "Shell",
    write: "Write",
    read: "Read",
    path_argument: "file_path",
    mcp: |_server, tool| format!("MCP:{tool}"),
};

const SHELLS_WITH_HERE_DOCUMENTS: [&str; 5] = ["sh", "bash", "zsh", "dash", "ksh"];

pub(super) struct Cursor;

impl StandIn for Cursor {
    /// Loads the plugin's hooks, and the rules that always apply. Cursor's hook file is like Claude Code's, except that
    /// each handler has its own matcher.
    fn read_wiring(&self, plugin_root: &Path) -> Result<Wiring> {
        let manifest = read_plugin_json(plugin_root, ".cursor-plugin/plugin.json")?;
        let mut wiring = claude::read_declared_hooks(plugin_root, claude::one_or_many(&manifest["hooks"]))?;
        for path in manifest["rules"].as_array().into_iter().flatten().filter_map(Value::as_str) {
            let Ok(rule) = std::fs::read_to_string(plugin_root.join(path)) else { continue };
            if always_applies(&rule) {
                wiring.session_prose.push(rule);
            }
        }
        Ok(wiring)
    }

    fn variables(&self, plugin_root: &Path, _project: &Path) -> Vec<(&'static str, PathBuf)> {
        vec![("CURSOR_PLUGIN_ROOT", plugin_root.to_owned()), ("CLAUDE_PLUGIN_ROOT", plugin_root.to_owned())]
    }

    fn compose(&self, event: &ScenarioEvent, project: &Path) -> Option<Payload> {
        let has_tool = event.phase().has_tool();
        // Cursor does not say which agent makes a tool call, so a subagent's call cannot be played.
        if has_tool && event.agent.is_some() {
            return None;
        }
        let (event_name, mut body) = name_and_own_fields(event);
        body["conversation_id"] = "scenario".into();
        body["hook_event_name"] = event_name.into();
        body["cursor_version"] = "3.13.0".into();
        body["workspace_roots"] = json!([project]);
        let call = TOOLS.spell(event, project);
        if has_tool {
            body["tool_name"] = call.name.as_str().into();
            body["tool_input"] = call.input;
            body["tool_use_id"] = "call-1".into();
            body["cwd"] = json!(project);
        }
        // A hook's matcher is tried on the tool's name, which is empty for an event without a tool.
        Some(Payload { event: event_name, subject: call.name, body })
    }

    /// Cursor starts a hook through the user's shell. Some versions append the payload to the command as a here-document.
    fn ways_to_start(&self, command: &str, payload: &str, users_shell: &str) -> Vec<Start> {
        let mut starts = vec![Start::in_shell(users_shell, command, payload)];
        if SHELLS_WITH_HERE_DOCUMENTS.iter().any(|name| Path::new(users_shell).ends_with(name)) {
            let with_payload = format!("{command} <<'CURSOR_HOOK_EOF'\n{payload}\nCURSOR_HOOK_EOF");
            let no_stdin = "";
            let description = format!("under {users_shell} with the event in a here-document");
            starts.push(Start { description, ..Start::in_shell(users_shell, &with_payload, no_stdin) });
        }
        starts
    }

    fn read_reply(&self, phase: Phase, reply: &Value) -> Reading {
        let lacks_verdict = phase == Phase::BeforeTool && reply.get("permission").is_none();
        Reading {
            refuses: reply["permission"] == "deny"
                || reply["continue"] == false
                || reply["followup_message"].is_string(),
            asks: false,
            texts: texts_except(reply, &["permission", "continue"]),
            fault: lacks_verdict.then_some("Cursor may block when a hook gives no verdict"),
        }
    }
}

fn always_applies(rule: &str) -> bool {
    split_frontmatter(rule).is_some_and(|(frontmatter, _body)| frontmatter.contains("alwaysApply: true"))
}

/// Cursor's name for the event, and the fields that only this event has.
fn name_and_own_fields(event: &ScenarioEvent) -> (&'static str, Value) {
    match event.phase() {
        Phase::SessionStart => ("sessionStart", json!({"session_id": "scenario"})),
        Phase::SessionEnd => ("sessionEnd", json!({"reason": "completed"})),
        Phase::Compaction => ("preCompact", json!({"trigger": "auto"})),
        Phase::Prompt => ("beforeSubmitPrompt", json!({"prompt": event.prompt.as_deref().unwrap_or("")})),
        Phase::SubagentStart => ("subagentStart", json!({"subagent_id": "agent-1", "subagent_type": event.agent})),
        Phase::SubagentStop => (
            "subagentStop",
            json!({"subagent_type": event.agent, "status": "completed", "summary": event.output, "loop_count": 0}),
        ),
        Phase::Stop => ("stop", json!({"status": "completed", "loop_count": 0})),
        Phase::BeforeTool => ("preToolUse", json!({})),
        // The result is JSON inside a string.
        Phase::AfterTool => ("postToolUse", json!({"tool_output": tool_result(event).to_string()})),
        Phase::ToolFailure => ("postToolUseFailure", json!({"error_message": event.output, "failure_type": "error"})),
    }
}

fn tool_result(event: &ScenarioEvent) -> Value {
    if event.mcp.is_some() {
        json!({"content": content_blocks(event)})
    } else {
        json!({"exitCode": 0, "stdout": event.output})
    }
}
