//! Plays Codex for the scenarios of `fnd-gen test`. Its hook files (the wiring), payloads and replies have Claude
//! Code's shape, with stricter rules.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use crate::generator::verify::scenario::ScenarioEvent;
use crate::generator::verify::scenario::stand_in::{
    Payload, Reading, SpelledCall, StandIn, ToolSpelling, Wiring, content_blocks, read_plugin_json,
};
use crate::hosts::claude::standin as claude;
use crate::protocol::event::Phase;

/// The keys that Codex accepts in a reply and in its `hookSpecificOutput`. It discards a reply that has any other key.
const KNOWN_KEYS: [&str; 9] = [
    "decision",
    "reason",
    "systemMessage",
    "hookSpecificOutput",
    "hookEventName",
    "permissionDecision",
    "permissionDecisionReason",
    "updatedInput",
    "additionalContext",
];

const TOOLS: ToolSpelling =
    ToolSpelling { mcp: |server, tool| format!("mcp__{}__{tool}", server.replace(['-', '.'], "_")), ..claude::TOOLS };

pub(super) struct Codex;

impl StandIn for Codex {
    fn read_wiring(&self, plugin_root: &Path) -> Result<Wiring> {
        let manifest = read_plugin_json(plugin_root, ".codex-plugin/plugin.json")?;
        claude::read_declared_hooks(plugin_root, claude::one_or_many(&manifest["hooks"]))
    }

    fn variables(&self, plugin_root: &Path, _project: &Path) -> Vec<(&'static str, PathBuf)> {
        vec![("PLUGIN_ROOT", plugin_root.to_owned()), ("CLAUDE_PLUGIN_ROOT", plugin_root.to_owned())]
    }

    fn compose(&self, event: &ScenarioEvent, project: &Path) -> Option<Payload> {
        // Codex sends no event when a tool fails. It has no tool for reading files either, since it reads through its
        // shell.
        if event.phase() == Phase::ToolFailure || event.read.is_some() {
            return None;
        }
        let call = match &event.write {
            Some(file) => patch_that_adds(&file.path, &file.content),
            None => TOOLS.spell(event, project),
        };
        let tool_response = if event.mcp.is_some() {
            json!({"content": content_blocks(event), "isError": false})
        } else {
            json!(event.output)
        };
        Some(claude::payload(event, project, call, tool_response))
    }

    fn read_reply(&self, phase: Phase, reply: &Value) -> Reading {
        let mut reading = claude::read_claude_shaped_reply(phase, reply);
        if reading.fault.is_none() && (has_unknown_key(reply) || has_unknown_key(&reply["hookSpecificOutput"])) {
            reading.fault = Some("Codex discards a reply with an unknown key");
        }
        reading
    }
}

/// Codex writes files only through patches.
fn patch_that_adds(path: &str, content: &str) -> SpelledCall {
    let added_lines: String = content.lines().map(|line| format!("+{line}\n")).collect();
    let patch = format!("*** Begin Patch\n*** Add File: {path}\n{added_lines}*** End Patch\n");
    SpelledCall { name: "apply_patch".to_owned(), input: json!({"command": patch}) }
}

fn has_unknown_key(object: &Value) -> bool {
    object.as_object().is_some_and(|members| members.keys().any(|key| !KNOWN_KEYS.contains(&key.as_str())))
}
