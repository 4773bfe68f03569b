//! Reads a hook's exit status and output as Claude Code does.

use serde_json::Value;

use super::input::View;
use crate::base::process::Finished;
use crate::base::words::gist;
use crate::protocol::Host;
use crate::protocol::event::{Action, Phase, ToolCall};
use crate::protocol::policy::Handler;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

/// The arguments of Claude Code's own tools that a hook can change.
const ARGUMENT_NAMES: [&str; 6] = ["command", "file_path", "content", "old_string", "new_string", "prompt"];

pub(super) fn reply(call: &Call<'_>, handler: &Handler, view: &View, outcome: Result<Finished, String>) -> Reply {
    let phase = call.event.phase;
    let failure = |cause: String| {
        let message = format!("A {} hook of {} failed: {cause}", phase.claude_name(), call.policy.plugin);
        if handler.blocks_on_failure && matches!(phase, Phase::BeforeTool | Phase::Prompt) {
            Reply::deny(message)
        } else {
            Reply::note(message)
        }
    };
    let Finished { status, stdout, stderr } = match outcome {
        Ok(finished) => finished,
        Err(cause) => return failure(cause),
    };
    let mut reply = match serde_json::from_str::<Value>(&stdout).ok().filter(Value::is_object) {
        Some(json) => structured(call, view, &json),
        None if status == 0 && matches!(phase, Phase::SessionStart | Phase::Prompt) && !stdout.is_empty() => {
            Reply::context(stdout)
        }
        None => Reply::default(),
    };
    match status {
        0 => {}
        _ if reply.verdict.is_some() && (status != 2 || reply.decision() == "deny") => {}
        2 => reply.merge(block(phase, &stderr)),
        _ => reply.merge(failure(format!("exit status {status}. {}", gist(&stderr)))),
    }
    reply
}

/// What "block" means depends on the event.
fn block(phase: Phase, reason: &str) -> Reply {
    match phase {
        Phase::BeforeTool | Phase::Prompt | Phase::Stop | Phase::SubagentStop => Reply::deny(reason),
        Phase::AfterTool | Phase::ToolFailure => Reply::context(reason),
        _ => Reply::note(reason),
    }
}

/// An `allow` is dropped: no hook approves.
fn structured(call: &Call<'_>, view: &View, json: &Value) -> Reply {
    let (phase, specific) = (call.event.phase, &json["hookSpecificOutput"]);
    let text = |value: &Value| value.as_str().unwrap_or("").to_owned();
    let mut reply = match specific["permissionDecision"].as_str().filter(|_| phase == Phase::BeforeTool) {
        Some("deny") => Reply::deny(text(&specific["permissionDecisionReason"])),
        Some("ask") => Reply::ask(text(&specific["permissionDecisionReason"])),
        _ if json["continue"] == false && phase == Phase::Prompt => Reply::deny(text(&json["stopReason"])),
        _ if json["decision"] == "block" && !(json["continue"] == false && phase.is_stop()) => {
            block(phase, &text(&json["reason"]))
        }
        _ => Reply::default(),
    };
    reply.context.extend(specific["additionalContext"].as_str().map(str::to_owned));
    reply.notes.extend(json["systemMessage"].as_str().map(str::to_owned));
    reply.notes.extend(
        json["stopReason"].as_str().filter(|_| json["continue"] == false && phase != Phase::Prompt).map(str::to_owned),
    );
    let Some(tool) = &call.event.tool else { return reply };
    if let Some(updated) = specific
        .get("updatedInput")
        .filter(|updated| updated.is_object() && **updated != view.input && phase == Phase::BeforeTool)
    {
        reply.input = host_input(call.host, tool, updated);
        // Running the call unchanged would skip whatever the hook wanted to prevent.
        if reply.input.is_none() {
            reply.merge(Reply::deny(format!(
                "A hook changed this call in a way that cannot be applied here. Make the call again with: {updated}"
            )));
        }
    }
    let replaced = specific.get("updatedMCPToolOutput").or(specific.get("updatedToolOutput"));
    reply.output = replaced.filter(|output| !output.is_null() && phase == Phase::AfterTool).cloned();
    if !matches!(tool.action, Action::Mcp { .. })
        && !call.host.facts().hooks.replaces_any_result
        && reply.output.take().is_some()
    {
        reply.notes.push(format!(
            "A hook of {} replaced this result, which {} allows only for MCP tools.",
            call.policy.plugin,
            call.host.title()
        ));
    }
    reply
}

/// New arguments in the host's own shape, or `None` where there is none, as for a patch.
fn host_input(host: Host, tool: &ToolCall, updated: &Value) -> Option<Value> {
    if matches!(tool.action, Action::Mcp { .. } | Action::Other { .. }) {
        return Some(updated.clone());
    }
    let mut input = tool.input.as_object()?.clone();
    for name in ARGUMENT_NAMES {
        let Some(value) = updated.get(name) else { continue };
        let other_names = host.facts().tools.arguments.get(name).into_iter().flatten().map(String::as_str);
        let own_name = [name].into_iter().chain(other_names).find(|name| input.contains_key(*name))?;
        input.insert(own_name.to_owned(), value.clone());
    }
    Some(input.into())
}
