//! Codex CLI's hook protocol, as measured at 0.177.3.
//!
//! Its payloads are Claude Code's, with two tools of its own. Its replies have Claude Code's envelope around a smaller
//! [`SpecificOutput`], and it discards a reply that has any key it does not expect.

use serde::Serialize;
use serde_json::Value;

use crate::base::bounded_json;
use crate::hosts::claude::wire as claude;
use crate::protocol::codec::{Codec, ContextUsage, output_text, patch, text, without_nulls};
use crate::protocol::event::{Action, Event, Phase};
use crate::protocol::reply::Reply;

/// In code mode, the model sends a script to the `exec` tool. The ids of the calls that the script makes start so.
const SCRIPT_CALL_PREFIX: &str = "exec-";

pub(super) struct Codex;

impl Codec for Codex {
    fn decode(&self, phase: Phase, payload: &Value) -> Result<Event, &'static str> {
        let mut event = claude::decode(phase, payload, action)?;
        if let Some(call) = &mut event.tool {
            call.is_from_script = call.id.starts_with(SCRIPT_CALL_PREFIX);
            // Codex shows the model an MCP result's structured content in place of its text.
            let structured = &payload["tool_response"]["structuredContent"];
            if !structured.is_null() {
                call.output = bounded_json::to_text(structured).into();
            }
        }
        Ok(event)
    }

    fn encode(&self, phase: Phase, reply: &Reply) -> Option<Value> {
        let specific = without_nulls(&SpecificOutput::new(phase, reply));
        claude::envelope(phase, reply, specific, block_reason(phase, reply))
    }

    /// Reads one record of Codex's transcript. A compaction resets the count of tokens to zero.
    fn context_usage(&self, record: &Value) -> Option<ContextUsage> {
        if record["type"] == "compacted" {
            return Some(ContextUsage::default());
        }
        let info = &record["payload"]["info"];
        let used = info["last_token_usage"]["total_tokens"].as_u64()?;
        let window = info["model_context_window"].as_u64()?;
        Some(ContextUsage { used, window: Some(window) })
    }

    /// Codex tells a hook no exit status, but has written it to the transcript by then.
    fn exit_status(&self, record: &Value, call_id: &str) -> Option<i64> {
        let item = &record["payload"]["item"];
        if item["id"] == call_id { item["exit_code"].as_i64() } else { None }
    }
}

/// What a call of one of Codex's tools does.
fn action(name: &str, input: &Value) -> Result<Action, &'static str> {
    if name == "apply_patch" {
        return Ok(Action::Edit(patch::edits(&text(input, "command"))));
    }
    if name.ends_with("spawn_agent") && !name.starts_with("mcp__") {
        return Ok(Action::Spawn { agent: text(input, "agent_type"), prompt: text(input, "message") });
    }
    claude::action(name, input)
}

/// The members of a reply that only some events take.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct SpecificOutput<'a> {
    permission_decision: Option<&'static str>,
    permission_decision_reason: Option<String>,
    updated_input: Option<&'a Value>,
    additional_context: Option<String>,
}

impl<'a> SpecificOutput<'a> {
    fn new(phase: Phase, reply: &'a Reply) -> Self {
        let mut output = Self::default();
        if phase == Phase::BeforeTool {
            output.set_permission(reply);
        }
        let takes_context = matches!(
            phase,
            Phase::SessionStart | Phase::Prompt | Phase::BeforeTool | Phase::AfterTool | Phase::SubagentStart
        );
        if takes_context {
            output.additional_context = reply.joined_context();
        }
        output
    }

    fn set_permission(&mut self, reply: &'a Reply) {
        if let Some(reason) = reply.refusal() {
            self.permission_decision = Some("deny");
            self.permission_decision_reason = Some(reason);
        } else if let Some(input @ Value::Object(_)) = &reply.input {
            // Codex takes new arguments only beside `allow`, and `allow` only beside new arguments.
            self.permission_decision = Some("allow");
            self.updated_input = Some(input);
        }
    }
}

/// The `reason` for a reply with `"decision": "block"`. `None` if the reply is not to block.
fn block_reason(phase: Phase, reply: &Reply) -> Option<String> {
    match phase {
        // Codex has no key for a new tool result. A block has that effect, as its reason replaces the result.
        Phase::AfterTool => {
            let result = output_text(reply.output.as_ref()?);
            Some(if result.trim().is_empty() { "(no output)".to_owned() } else { result })
        }
        Phase::Prompt | Phase::Stop | Phase::SubagentStop => reply.refusal(),
        _ => None,
    }
}
