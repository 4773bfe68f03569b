//! Kimi Code's hook protocol, as measured at 2.1.0.
//!
//! Its payloads are close to Claude Code's. It reads a refusal before a tool, at a prompt and at a stop. The only text
//! that it takes is `message` at a prompt, which both the model and the person get.

use serde_json::{Value, json};

use crate::hosts::claude::wire as claude;
use crate::protocol::codec::{Codec, first_text, output_text, run_in_folder, text};
use crate::protocol::event::{Action, Event, FileEdit, Phase};
use crate::protocol::reply::Reply;

pub(super) struct Kimi;

impl Codec for Kimi {
    fn decode(&self, phase: Phase, payload: &Value) -> Result<Event, &'static str> {
        let mut event = claude::decode(phase, payload, action)?;
        event.agent = text(payload, "agent_name");
        match phase {
            Phase::SessionStart => event.cause = "startup".to_owned(),
            Phase::Prompt => event.text = output_text(&payload["prompt"]),
            Phase::SubagentStop => event.text = text(payload, "response"),
            Phase::SessionEnd => event.cause = "other".to_owned(),
            _ => {}
        }
        if let Some(call) = &mut event.tool {
            call.id = text(payload, "tool_call_id");
            call.output = payload.get("tool_output").unwrap_or(&payload["error"]["message"]).clone();
            if matches!(call.action, Action::Shell { .. }) {
                run_in_folder(&mut event, &payload["tool_input"]["cwd"]);
            }
        }
        Ok(event)
    }

    fn encode(&self, phase: Phase, reply: &Reply) -> Option<Value> {
        if matches!(phase, Phase::BeforeTool | Phase::Prompt | Phase::Stop)
            && let Some(reason) = reply.refusal_with_notes()
        {
            let specific = json!({"hookEventName": phase.claude_name(), "permissionDecision": "deny", "permissionDecisionReason": reason});
            return Some(json!({"hookSpecificOutput": specific}));
        }
        // At a prompt, Kimi would pass on any JSON without a `message` as text.
        if matches!(phase, Phase::SessionStart | Phase::Prompt) {
            return reply.context_with_notes().map(|message| json!({"message": message}));
        }
        // Kimi shows this to nobody. It lets `fnd-gen test` and `doctor` see a fault.
        reply.joined_notes().map(|notes| json!({"systemMessage": notes}))
    }
}

/// What a call of one of Kimi's tools does. They have Claude Code's names, and call a file's path `path`.
fn action(name: &str, input: &Value) -> Result<Action, &'static str> {
    let path = text(input, "path");
    let action = match name {
        "Write" => Action::Edit(vec![FileEdit { path, old: None, new: text(input, "content") }]),
        "Edit" => {
            Action::Edit(vec![FileEdit { path, old: Some(text(input, "old_string")), new: text(input, "new_string") }])
        }
        "Read" => Action::Read { path },
        "Agent" | "AgentSwarm" => Action::Spawn {
            agent: text(input, "subagent_type"),
            prompt: first_text(input, &["prompt", "prompt_template"]),
        },
        "FetchURL" => Action::Other { name: "WebFetch".to_owned() },
        "TodoList" => Action::Other { name: "TodoWrite".to_owned() },
        _ => claude::action(name, input)?,
    };
    Ok(action)
}
