//! The protocol between `fnd-hook` and the adapter, the generated script that passes on Cline's events.
//!
//! The adapter sends a payload of Claude Code's shape, with Cline's own tools as measured at 3.0.76. It gets an
//! [`AdapterReply`] back. One call may run several commands or read several files, and the adapter then sends a payload
//! for each. It also takes the hash off the end of an MCP tool's name.

use serde_json::Value;

use crate::hosts::claude::wire as claude;
use crate::protocol::codec::adapter::AdapterReply;
use crate::protocol::codec::{Codec, patch, shell_action, text, without_nulls};
use crate::protocol::event::{Action, Event, FileEdit, Phase};
use crate::protocol::reply::Reply;

pub(super) struct Cline;

impl Codec for Cline {
    fn decode(&self, phase: Phase, payload: &Value) -> Result<Event, &'static str> {
        claude::decode(phase, payload, action)
    }

    fn encode(&self, phase: Phase, reply: &Reply) -> Option<Value> {
        without_nulls(&AdapterReply::new(phase, reply))
    }
}

/// What a call of one of Cline's tools does.
fn action(name: &str, input: &Value) -> Result<Action, &'static str> {
    if let Some(agent) = name.strip_prefix("subagent_") {
        return Ok(Action::Spawn { agent: agent.replace('_', "-"), prompt: text(input, "prompt") });
    }
    let action = match name {
        "run_commands" => shell_action(input)?,
        "editor" => Action::Edit(vec![edit(input)]),
        "apply_patch" => Action::Edit(patch::edits(input.as_str().or(input["input"].as_str()).unwrap_or(""))),
        "read_files" => Action::Read { path: text(input, "path") },
        "spawn_agent" => Action::Spawn { agent: "general-purpose".to_owned(), prompt: text(input, "task") },
        _ => match name.split_once("__") {
            Some((server, tool)) => Action::Mcp { server: Some(server.to_owned()), tool: tool.to_owned() },
            None => Action::Other { name: claude_name(name).to_owned() },
        },
    };
    Ok(action)
}

/// `editor` replaces a text, inserts one at a line, or else writes a whole file.
fn edit(input: &Value) -> FileEdit {
    let changes_a_part = input["old_text"].is_string() || input["insert_line"].is_number();
    let old = changes_a_part.then(|| text(input, "old_text"));
    FileEdit { path: text(input, "path"), old, new: text(input, "new_text") }
}

/// Claude Code's name for a tool that has no `Action` of its own. Any name not listed here stays as it is.
fn claude_name(name: &str) -> &str {
    match name {
        "search_codebase" => "Grep",
        "skills" => "Skill",
        "fetch_web_content" => "WebFetch",
        "ask_question" => "AskUserQuestion",
        _ => name,
    }
}
