//! Claude Code's hook protocol, as measured at 2.1.358. Codex CLI speaks a dialect of it.

use serde_json::Value;

use crate::protocol::codec::{Codec, ContextUsage, NO_COMMAND, NO_TOOL, first_text, members, text};
use crate::protocol::event::{Action, Event, FileEdit, Phase, ToolCall};
use crate::protocol::reply::{Reply, Verdict};

pub(super) struct Claude;

impl Codec for Claude {
    fn decode(&self, phase: Phase, payload: &Value) -> Result<Event, &'static str> {
        decode(phase, payload, action)
    }

    fn context_usage(&self, record: &Value) -> Option<ContextUsage> {
        context_usage(record)
    }

    fn encode(&self, phase: Phase, reply: &Reply) -> Option<Value> {
        let before_tool = phase == Phase::BeforeTool;
        let (decision, reason) = match &reply.verdict {
            Some(Verdict::Ask(reason)) if before_tool => (Some("ask"), Some(reason.clone())),
            Some(_) if before_tool => (Some("deny"), reply.refusal()),
            _ => (None, None),
        };
        let has_context =
            phase.has_tool() || matches!(phase, Phase::SessionStart | Phase::Prompt | Phase::SubagentStart);
        let specific = members([
            ("permissionDecision", decision.map(Value::from)),
            ("permissionDecisionReason", reason.map(Value::from)),
            ("updatedInput", reply.input.clone().filter(|_| before_tool)),
            ("updatedMCPToolOutput", reply.output.clone().filter(|_| phase == Phase::AfterTool)),
            (
                "suppressOriginalPrompt",
                (phase == Phase::Prompt && reply.prompt.is_some() && reply.verdict.is_some()).then_some(true.into()),
            ),
            ("additionalContext", reply.joined_context().filter(|_| has_context).map(Value::from)),
            (
                "sessionTitle",
                reply.title.clone().filter(|_| matches!(phase, Phase::SessionStart | Phase::Prompt)).map(Value::from),
            ),
        ]);
        envelope(phase, reply, specific, reply.refusal().filter(|_| phase == Phase::Prompt || phase.is_stop()))
    }
}

pub(in crate::hosts) fn envelope(
    phase: Phase,
    reply: &Reply,
    mut specific: Option<Value>,
    block: Option<String>,
) -> Option<Value> {
    specific.iter_mut().for_each(|specific| specific["hookEventName"] = phase.claude_name().into());
    members([
        ("decision", block.as_ref().map(|_| "block".into())),
        ("reason", block.map(Value::from)),
        ("hookSpecificOutput", specific),
        ("systemMessage", reply.joined_notes().map(Value::from)),
    ])
}

pub(in crate::hosts) fn decode(
    phase: Phase,
    payload: &Value,
    action: fn(&str, &Value) -> Result<Action, &'static str>,
) -> Result<Event, &'static str> {
    let tool = || -> Result<ToolCall, &'static str> {
        let (input, result) = (&payload["tool_input"], &payload["tool_response"]);
        let action = action(payload["tool_name"].as_str().ok_or(NO_TOOL)?, input)?;
        let output = payload.get("error").or(result.get("content")).unwrap_or(result).clone();
        Ok(ToolCall { id: text(payload, "tool_use_id"), action, input: input.clone(), output })
    };
    Ok(Event {
        phase,
        session: text(payload, "session_id"),
        cwd: text(payload, "cwd").into(),
        project: None,
        transcript: text(payload, "transcript_path"),
        agent: text(payload, "agent_type"),
        agent_id: text(payload, "agent_id"),
        cause: first_text(payload, &["source", "trigger", "reason"]),
        title: text(payload, "session_title"),
        text: first_text(payload, &["prompt", "last_assistant_message"]),
        continued: payload["stop_hook_active"] == true,
        interrupted: false,
        window: payload["context_window"]["context_window_size"].as_u64(),
        can_rewrite: false,
        tool: phase.has_tool().then(tool).transpose()?,
    })
}

pub(in crate::hosts) fn action(name: &str, input: &Value) -> Result<Action, &'static str> {
    let path = || first_text(input, &["file_path", "notebook_path"]);
    let replacement = |edit: &Value| FileEdit {
        path: path(),
        old: Some(text(edit, "old_string")),
        new: first_text(edit, &["new_string", "new_source"]),
    };
    Ok(match name {
        // `Monitor` runs a shell command too, unless it watches a socket.
        "Monitor" if input.get("command").is_none() => Action::Other { name: name.to_owned() },
        "Bash" | "Monitor" => Action::Shell { command: input["command"].as_str().ok_or(NO_COMMAND)?.to_owned() },
        "Write" => Action::Edit(vec![FileEdit { path: path(), old: None, new: text(input, "content") }]),
        "Edit" | "NotebookEdit" => Action::Edit(vec![replacement(input)]),
        "MultiEdit" => Action::Edit(input["edits"].as_array().into_iter().flatten().map(replacement).collect()),
        "Read" => Action::Read { path: path() },
        "Agent" | "Task" => Action::Spawn { agent: text(input, "subagent_type"), prompt: text(input, "prompt") },
        _ => match name.strip_prefix("mcp__").and_then(|name| name.split_once("__")) {
            Some((server, tool)) => Action::Mcp { server: Some(server.to_owned()), tool: tool.to_owned() },
            None => Action::Other { name: name.to_owned() },
        },
    })
}

/// The tokens in use at one of the main agent's answers. A compaction starts the count again.
pub(in crate::hosts) fn context_usage(record: &Value) -> Option<ContextUsage> {
    if record["subtype"] == "compact_boundary" {
        return Some(ContextUsage::default());
    }
    let mut used: u64 = 0;
    for count in ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"] {
        used = used.saturating_add(record["message"]["usage"][count].as_u64().unwrap_or(0));
    }
    let is_subagents = record["isSidechain"] == true;
    if used == 0 || is_subagents {
        return None;
    }
    Some(ContextUsage { used, window: None })
}
