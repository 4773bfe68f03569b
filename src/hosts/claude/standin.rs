//! Plays Claude Code for the scenarios of `fnd-gen test`. Other hosts' stand-ins reuse the `pub(in crate::hosts)`
//! items.
//!
//! A plugin's wiring is the set of hooks that the host loads from the plugin's hook files.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use crate::generator::model::MANIFEST;
use crate::generator::verify::scenario::ScenarioEvent;
use crate::generator::verify::scenario::stand_in::{
    HookCommand, Launch, Payload, Reading, SpelledCall, StandIn, ToolSpelling, Wiring, content_blocks, null_fault,
    read_plugin_json, texts_except,
};
use crate::protocol::event::Phase;

/// Claude Code loads this file whether or not the manifest names it.
const DEFAULT_HOOKS_FILE: &str = "hooks/hooks.json";

pub(in crate::hosts) const TOOLS: ToolSpelling = ToolSpelling {
    shell: "Bash",
    write: "Write",
    read: "Read",
    path_argument: "file_path",
    mcp: |server, tool| format!("mcp__{}__{tool}", server.replace([':', '.'], "_")),
};

/// The keys to pass over when a reply's texts are collected, at its top level and inside `hookSpecificOutput`. That
/// object is listed too, because its members are collected separately.
const STEERING_KEYS: [&str; 6] =
    ["hookSpecificOutput", "hookEventName", "permission", "permissionDecision", "decision", "continue"];

pub(super) struct Claude;

impl StandIn for Claude {
    fn read_wiring(&self, plugin_root: &Path) -> Result<Wiring> {
        let mut declarations = Vec::new();
        // A plugin that its catalog entry defines has no manifest.
        if plugin_root.join(MANIFEST).exists() {
            declarations = one_or_many(&read_plugin_json(plugin_root, MANIFEST)?["hooks"]).to_vec();
        }
        if plugin_root.join(DEFAULT_HOOKS_FILE).exists() {
            // The manifest may name this file too, and its hooks must be loaded only once.
            declarations.retain(|declaration| *declaration != format!("./{DEFAULT_HOOKS_FILE}"));
            declarations.push(DEFAULT_HOOKS_FILE.into());
        }
        read_declared_hooks(plugin_root, &declarations)
    }

    fn variables(&self, plugin_root: &Path, project: &Path) -> Vec<(&'static str, PathBuf)> {
        vec![
            ("CLAUDE_PLUGIN_ROOT", plugin_root.to_owned()),
            ("CLAUDE_PROJECT_DIR", project.to_owned()),
            // The scenario's temporary folder, which lies beside its project.
            ("CLAUDE_PLUGIN_DATA", project.with_file_name("tmp")),
        ]
    }

    fn compose(&self, event: &ScenarioEvent, project: &Path) -> Option<Payload> {
        let response = if event.mcp.is_some() {
            content_blocks(event)
        } else {
            json!({"stdout": event.output, "stderr": "", "interrupted": false})
        };
        Some(payload(event, project, TOOLS.spell(event, project), response))
    }

    fn read_reply(&self, phase: Phase, reply: &Value) -> Reading {
        let asks = reply["hookSpecificOutput"]["permissionDecision"] == "ask";
        Reading { asks, ..read_claude_shaped_reply(phase, reply) }
    }

    fn can_block(&self, phase: Phase) -> bool {
        matches!(phase, Phase::BeforeTool | Phase::Prompt | Phase::Compaction) || phase.is_stop()
    }
}

/// Most keys of a hook file take one value or a list of them.
pub(in crate::hosts) fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Array(values) => values,
        single => std::slice::from_ref(single),
    }
}

/// Loads the hooks of `declarations`. Each declaration is the path of a hook file, or such a file's content.
pub(in crate::hosts) fn read_declared_hooks(plugin_root: &Path, declarations: &[Value]) -> Result<Wiring> {
    let mut wiring = Wiring::default();
    for declaration in declarations {
        let file = match declaration.as_str() {
            Some(path) => read_plugin_json(plugin_root, path)?,
            None => declaration.clone(),
        };
        let Some(events) = file.get("hooks").unwrap_or(&file).as_object() else { continue };
        for (event, groups) in events {
            for group in one_or_many(groups) {
                wiring.hooks.extend(hooks_of_group(event, group));
            }
        }
    }
    Ok(wiring)
}

/// A group is a matcher with its handlers under `hooks`. A group without that key is read as a single handler.
fn hooks_of_group(event: &str, group: &Value) -> Vec<HookCommand> {
    let mut hooks = Vec::new();
    for handler in one_or_many(group.get("hooks").unwrap_or(group)) {
        let Some(launch) = launch_of(handler) else { continue };
        hooks.push(HookCommand {
            event: event.to_owned(),
            matcher: group["matcher"].as_str().unwrap_or("").to_owned(),
            condition: handler["if"].as_str().map(str::to_owned),
            launch,
            timeout_seconds: handler["timeout"].as_f64(),
        });
    }
    hooks
}

/// `None` for a handler that is no command, or whose reply the host does not wait for.
fn launch_of(handler: &Value) -> Option<Launch> {
    let is_command = handler.get("type").is_none_or(|kind| kind == "command");
    if !is_command || handler["async"] == true {
        return None;
    }
    let command = handler["command"].as_str()?.to_owned();
    let Some(arguments) = handler["args"].as_array() else { return Some(Launch::Shell(command)) };
    let mut words = vec![command];
    words.extend(arguments.iter().map(|argument| argument.as_str().unwrap_or("").to_owned()));
    Some(Launch::Program(words))
}

/// A payload in Claude Code's shape. `response` is the tool's result, which only the event after the call has.
pub(in crate::hosts) fn payload(event: &ScenarioEvent, project: &Path, call: SpelledCall, response: Value) -> Payload {
    let phase = event.phase();
    let agent = event.agent.as_deref().unwrap_or("");
    // The subject is the text that the host tests a hook's matcher against. An empty subject passes every matcher.
    let subject = match phase {
        Phase::SessionStart => "startup",
        Phase::SessionEnd => "other",
        Phase::Compaction => "auto",
        Phase::Prompt => "",
        Phase::SubagentStart | Phase::SubagentStop | Phase::Stop => agent,
        Phase::BeforeTool | Phase::AfterTool | Phase::ToolFailure => &call.name,
    };
    let mut body = match phase {
        Phase::SessionStart => json!({"source": subject}),
        Phase::SessionEnd => json!({"reason": subject}),
        Phase::Compaction => json!({"trigger": subject}),
        Phase::Prompt => json!({"prompt": event.prompt.as_deref().unwrap_or("")}),
        Phase::Stop | Phase::SubagentStop => json!({"stop_hook_active": false, "last_assistant_message": event.output}),
        Phase::SubagentStart | Phase::BeforeTool => json!({}),
        Phase::AfterTool => json!({"tool_response": response}),
        Phase::ToolFailure => json!({"error": event.output, "is_interrupt": false}),
    };
    body["session_id"] = "scenario".into();
    body["cwd"] = json!(project);
    body["hook_event_name"] = phase.claude_name().into();
    if phase.has_tool() {
        body["tool_name"] = call.name.as_str().into();
        body["tool_input"] = call.input;
        body["tool_use_id"] = "call-1".into();
    }
    if event.agent.is_some() {
        body["agent_id"] = "agent-1".into();
        body["agent_type"] = agent.into();
    }
    Payload { event: phase.claude_name(), subject: subject.to_owned(), body }
}

/// Reads a reply in Claude Code's shape. `asks` is always false here, and a host that can ask the person sets it.
pub(in crate::hosts) fn read_claude_shaped_reply(phase: Phase, reply: &Value) -> Reading {
    let specific = &reply["hookSpecificOutput"];
    let stops_prompt = phase == Phase::Prompt && reply["continue"] == false;
    let refuses = specific["permissionDecision"] == "deny" || reply["decision"] == "block" || stops_prompt;

    let mut texts = texts_except(reply, &STEERING_KEYS);
    texts.extend(texts_except(specific, &STEERING_KEYS));

    let mut fault = null_fault(specific);
    if fault.is_none() && specific.is_object() && specific["hookEventName"] != phase.claude_name() {
        fault = Some("the host discards a reply without the right `hookEventName`");
    }
    Reading { refuses, asks: false, texts, fault }
}
