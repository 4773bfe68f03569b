//! Codex CLI's hook protocol, as measured at 0.177.3. It discards a reply that has any key it does not expect.

use serde_json::Value;

use crate::hosts::claude::wire as claude;
use crate::protocol::codec::{Codec, ContextUsage, members, output_text, patch, text};
use crate::protocol::event::{Action, Event, Phase};
use crate::protocol::reply::Reply;

pub(super) struct Codex;

impl Codec for Codex {
    fn decode(&self, phase: Phase, payload: &Value) -> Result<Event, &'static str> {
        claude::decode(phase, payload, |name, input| match name {
            "apply_patch" => Ok(Action::Edit(patch::edits(&text(input, "command")))),
            _ if name.ends_with("spawn_agent") && !name.starts_with("mcp__") => {
                Ok(Action::Spawn { agent: text(input, "agent_type"), prompt: text(input, "message") })
            }
            _ => claude::action(name, input),
        })
    }

    fn context_usage(&self, record: &Value) -> Option<ContextUsage> {
        if record["type"] == "compacted" {
            return Some(ContextUsage::default());
        }
        let info = &record["payload"]["info"];
        let used = info["last_token_usage"]["total_tokens"].as_u64()?;
        let window = info["model_context_window"].as_u64()?;
        Some(ContextUsage { used, window: Some(window) })
    }

    fn encode(&self, phase: Phase, reply: &Reply) -> Option<Value> {
        let before_tool = phase == Phase::BeforeTool;
        let refusal = reply.refusal().filter(|_| before_tool);
        // Codex takes new arguments only beside `allow`, and `allow` only beside new arguments.
        let input = reply.input.clone().filter(|input| before_tool && refusal.is_none() && input.is_object());
        let has_context = matches!(
            phase,
            Phase::SessionStart | Phase::Prompt | Phase::BeforeTool | Phase::AfterTool | Phase::SubagentStart
        );
        let specific = members([
            (
                "permissionDecision",
                refusal.as_ref().map(|_| "deny").or(input.as_ref().map(|_| "allow")).map(Value::from),
            ),
            ("permissionDecisionReason", refusal.map(Value::from)),
            ("updatedInput", input),
            ("additionalContext", reply.joined_context().filter(|_| has_context).map(Value::from)),
        ]);
        let block = match phase {
            // The reason of a block is the only way to replace a result.
            Phase::AfterTool => reply
                .output
                .as_ref()
                .map(output_text)
                .map(|text| if text.trim().is_empty() { "(no output)".to_owned() } else { text }),
            Phase::Prompt | Phase::Stop | Phase::SubagentStop => reply.refusal(),
            _ => None,
        };
        claude::envelope(phase, reply, specific, block)
    }
}
