//! Writes an event as Claude Code would have sent it to a hook.

use serde_json::{Value, json};

use super::view::{ToolView, claude_agent_name};
use crate::protocol::codec::output_text;
use crate::protocol::event::{Action, Phase, ToolCall};
use crate::runtime::call::Call;

/// The JSON for the standard input of an author's hook. `view` is the event's tool call in Claude Code's terms.
pub(super) fn compose(call: &Call<'_>, view: &ToolView) -> Value {
    let event = call.event;
    let mut payload = json!({
        "session_id": event.session,
        "transcript_path": event.transcript,
        "cwd": event.cwd.to_string_lossy(),
        "permission_mode": "default",
        "hook_event_name": event.phase.claude_name(),
    });
    if !event.agent.is_empty() {
        payload["agent_id"] = event.agent_id.as_str().into();
        payload["agent_type"] = claude_agent_name(call, &event.agent).into();
    }
    if let Some(tool) = &event.tool {
        add_tool_call(&mut payload, event.phase, tool, view);
    }
    add_keys_of_phase(&mut payload, call);
    payload
}

fn add_tool_call(payload: &mut Value, phase: Phase, tool: &ToolCall, view: &ToolView) {
    payload["tool_name"] = view.name.as_str().into();
    payload["tool_input"] = view.input.clone();
    payload["tool_use_id"] = tool.id.as_str().into();
    match phase {
        Phase::BeforeTool => {}
        Phase::ToolFailure => payload["error"] = output_text(&tool.output).into(),
        _ => payload["tool_response"] = tool_response(tool, view),
    }
}

/// The result of a call, in the shape that Claude Code's tool gives it.
fn tool_response(tool: &ToolCall, view: &ToolView) -> Value {
    match tool.action {
        Action::Shell { .. } => json!({"stdout": output_text(&tool.output), "stderr": "", "interrupted": false}),
        Action::Edit(_) => json!({"filePath": view.input["file_path"], "success": true}),
        _ => tool.output.clone(),
    }
}

/// Adds the keys that only this kind of event has.
fn add_keys_of_phase(payload: &mut Value, call: &Call<'_>) {
    let event = call.event;
    match event.phase {
        Phase::SessionStart => payload["source"] = event.cause.as_str().into(),
        Phase::SessionEnd => payload["reason"] = event.cause.as_str().into(),
        Phase::Compaction => payload["trigger"] = event.cause.as_str().into(),
        Phase::Prompt => payload["prompt"] = prompt_as_typed_in_claude(call).into(),
        Phase::Stop | Phase::SubagentStop => {
            payload["stop_hook_active"] = event.continued.into();
            payload["last_assistant_message"] = event.text.as_str().into();
        }
        Phase::BeforeTool | Phase::AfterTool | Phase::ToolFailure | Phase::SubagentStart => {}
    }
}

/// The prompt, with a command of the plugin's at its start spelled as in Claude Code: `/plugin:name arguments`.
fn prompt_as_typed_in_claude(call: &Call<'_>) -> String {
    let typed = call.event.typed_command.as_ref().unwrap_or(&call.event.text);
    let (first_word, rest) = typed.split_at(typed.find(char::is_whitespace).unwrap_or(typed.len()));
    match call.policy.commands.get(first_word) {
        Some(in_claude) => format!("{in_claude}{rest}"),
        None => typed.clone(),
    }
}
