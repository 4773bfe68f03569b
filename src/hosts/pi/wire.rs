//! The protocol between `fnd-hook` and the adapter, the generated script that passes on Pi's events.
//!
//! The adapter sends a payload of Claude Code's shape, with Pi's own tools as measured at 1.10.0. It gets an
//! [`AdapterReply`] back.

use serde_json::Value;

use crate::hosts::claude::wire as claude;
use crate::protocol::codec::adapter::AdapterReply;
use crate::protocol::codec::{Codec, items, shell_action, text, without_nulls};
use crate::protocol::event::{Action, Dialect, Event, FileEdit, Phase};
use crate::protocol::reply::{Reply, Verdict};

pub(super) struct Pi;

impl Codec for Pi {
    fn decode(&self, phase: Phase, payload: &Value) -> Result<Event, &'static str> {
        let mut event = claude::decode(phase, payload, action)?;
        if let Some(call) = &mut event.tool {
            call.is_from_script = payload["parent_tool_use_id"].is_string();
            if payload["tool_name"] == "powershell" {
                call.dialect = Some(Dialect::Powershell);
            }
        }
        Ok(event)
    }

    fn encode(&self, phase: Phase, reply: &Reply) -> Option<Value> {
        let mut encoded = AdapterReply::new(phase, reply);
        match (phase, &reply.verdict) {
            (Phase::BeforeTool, Some(Verdict::Ask(question))) => {
                encoded.deny = None;
                encoded.ask = Some(question.clone());
            }
            (Phase::SubagentStop, _) => encoded.deny = reply.refusal(),
            _ => {}
        }
        without_nulls(&encoded)
    }
}

/// What a call of one of Pi's tools does.
fn action(name: &str, input: &Value) -> Result<Action, &'static str> {
    let action = match name {
        "bash" | "powershell" => shell_action(input)?,
        "write" => Action::Edit(vec![FileEdit { path: file_path(input), old: None, new: text(input, "content") }]),
        "edit" => Action::Edit(items(&input["edits"]).iter().map(|edit| replacement(input, edit)).collect()),
        "read" => Action::Read { path: file_path(input) },
        "grep" => Action::Other { name: "Grep".to_owned() },
        "find" => Action::Other { name: "Glob".to_owned() },
        _ if name.starts_with("agent_") && input["subagent_type"].is_string() => claude::action("Agent", input)?,
        _ => claude::mcp_action(name).unwrap_or_else(|| Action::Other { name: name.to_owned() }),
    };
    Ok(action)
}

fn replacement(input: &Value, edit: &Value) -> FileEdit {
    FileEdit { path: file_path(input), old: Some(text(edit, "oldText")), new: text(edit, "newText") }
}

/// The file that a tool will open. A hook gets the path as the model wrote it, before Pi has resolved these forms.
fn file_path(input: &Value) -> String {
    let is_unusual_space = |c: char| c.is_whitespace() && !c.is_ascii();
    let written = text(input, "path").replace(is_unusual_space, " ");
    let path = written.strip_prefix('@').unwrap_or(&written);
    match (path.strip_prefix("~/"), std::env::home_dir()) {
        (Some(in_home), Some(home)) => home.join(in_home).to_string_lossy().into_owned(),
        _ => path.strip_prefix("file://").unwrap_or(path).to_owned(),
    }
}
