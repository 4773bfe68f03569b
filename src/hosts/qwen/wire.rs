//! Qwen Code's hook protocol, as measured at 0.24.4. It has Claude Code's shape, with its own names for the tools.

use serde_json::{Value, json};

use crate::hosts::claude::wire as claude;
use crate::protocol::codec::{Codec, output_text, run_in_folder};
use crate::protocol::event::{Action, Event, Phase};
use crate::protocol::policy::Policy;
use crate::protocol::reply::Reply;

pub(super) struct Qwen;

impl Codec for Qwen {
    fn decode(&self, phase: Phase, payload: &Value) -> Result<Event, &'static str> {
        let mut event = claude::decode(phase, payload, action)?;
        if let Some(call) = &mut event.tool {
            call.is_background = call.input["is_background"] == true || payload["tool_name"] == "monitor";
            if phase == Phase::AfterTool {
                call.output = result(&call.action, &payload["tool_response"]);
            }
            if matches!(call.action, Action::Shell { .. }) {
                run_in_folder(&mut event, &payload["tool_input"]["directory"]);
            }
        }
        event.typed_command =
            payload["submitted_prompt"].as_str().filter(|typed| typed.starts_with('/')).map(str::to_owned);
        // Qwen sends this event after each tool's result too, with no prompt.
        event.is_surplus = phase == Phase::Prompt && event.text.is_empty();
        Ok(event)
    }

    fn encode(&self, phase: Phase, reply: &Reply) -> Option<Value> {
        // Qwen has no key for a new result. Stopping has that effect: the reason replaces the result, and the turn goes on.
        if phase == Phase::AfterTool
            && let Some(output) = &reply.output
        {
            let parts = [Some(output_text(output)), reply.joined_context()];
            return Some(
                json!({"continue": false, "stopReason": Vec::from_iter(parts.into_iter().flatten()).join("\n\n")}),
            );
        }
        let block_reason = if phase == Phase::Prompt || phase.is_stop() { reply.refusal() } else { None };
        claude::envelope(phase, reply, specific_output(phase, reply), block_reason)
    }

    /// A subagent's tool call names it only by an id, which is the agent's name, a hyphen and the id of a call.
    fn apply_plugin_names(&self, event: &mut Event, policy: &Policy) {
        if !event.agent.is_empty() {
            return;
        }
        let fitting = policy.agents.keys().filter(|name| event.agent_id.starts_with(&format!("{name}-")));
        if let Some(name) = fitting.max_by_key(|name| name.len()) {
            event.agent.clone_from(name);
        }
    }
}

/// What a call of one of Qwen's tools does. They have the arguments of Claude Code's.
fn action(name: &str, input: &Value) -> Result<Action, &'static str> {
    let claude_name = match name {
        "run_shell_command" | "monitor" => "Bash",
        "write_file" => "Write",
        "edit" => "Edit",
        "notebook_edit" => "NotebookEdit",
        "read_file" => "Read",
        "agent" => "Agent",
        "grep_search" => "Grep",
        "glob" => "Glob",
        "skill" => "Skill",
        "web_fetch" => "WebFetch",
        "todo_write" => "TodoWrite",
        "ask_user_question" => "AskUserQuestion",
        _ => name,
    };
    claude::action(claude_name, input)
}

/// A tool's result: text, or content blocks. For a shell command, only the text for the screen is the bare output.
fn result(action: &Action, response: &Value) -> Value {
    if matches!(action, Action::Shell { .. }) && response["returnDisplay"].is_string() {
        return response["returnDisplay"].clone();
    }
    let mut content = response["llmContent"].clone();
    for part in content.as_array_mut().into_iter().flatten().filter(|part| part["text"].is_string()) {
        part["type"] = "text".into();
    }
    content
}

fn specific_output(phase: Phase, reply: &Reply) -> Option<Value> {
    let context = match phase {
        Phase::BeforeTool => {
            return reply
                .refusal()
                .map(|reason| json!({"permissionDecision": "deny", "permissionDecisionReason": reason}));
        }
        Phase::SessionStart => reply.context_with_notes(),
        Phase::Prompt | Phase::AfterTool | Phase::ToolFailure | Phase::SubagentStart => reply.joined_context(),
        Phase::SubagentStop | Phase::Compaction | Phase::Stop | Phase::SessionEnd => None,
    };
    context.map(|text| json!({"additionalContext": text}))
}
