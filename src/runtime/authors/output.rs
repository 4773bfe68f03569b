//! Reads a hook's exit status and output as Claude Code does.

use serde_json::Value;

use super::view::ToolView;
use crate::base::process::{Finished, ProcessError};
use crate::base::words::error_line;
use crate::protocol::Host;
use crate::protocol::codec::first_text;
use crate::protocol::event::{Action, Phase, ToolCall};
use crate::protocol::fault::{FAILED, HookFault, failed_hook_opening};
use crate::protocol::policy::Handler;
use crate::protocol::reply::{HookDecision, Reply};
use crate::runtime::call::Call;

/// The exit status by which a Claude Code hook says "block", with its reason on stderr.
const CLAUDE_BLOCK_STATUS: i32 = 2;
/// The arguments of Claude Code's own tools that a hook can change.
const ARGUMENT_NAMES: [&str; 6] = ["command", "file_path", "content", "old_string", "new_string", "prompt"];

/// Turns the outcome of a handler's command into a reply.
pub(super) fn read(
    call: &Call<'_>,
    handler: &Handler,
    view: &ToolView,
    outcome: Result<Finished, ProcessError>,
) -> Reply {
    let Finished { status, stdout, stderr } = match outcome {
        Ok(finished) => finished,
        Err(error) => return failure(call, handler, &error.to_string()),
    };
    let mut reply = read_stdout(call, view, status, stdout);
    if status == CLAUDE_BLOCK_STATUS {
        if reply.decision() != HookDecision::Deny {
            reply.merge(block(call.event.phase, &stderr));
        }
    } else if status != 0 && reply.verdict.is_none() {
        let cause = format!("{} {status}. {}", HookFault::ExitStatus.mark(), error_line(&stderr));
        reply.merge(failure(call, handler, &cause));
    }
    reply
}

/// Whether a hook ended with "success" or "block". Any other exit status means that the hook failed.
pub(super) fn is_answer(finished: &Finished) -> bool {
    finished.status == 0 || finished.status == CLAUDE_BLOCK_STATUS
}

/// The reply for a hook that failed: a note, unless the handler asks that a failure block.
fn failure(call: &Call<'_>, handler: &Handler, cause: &str) -> Reply {
    let phase = call.event.phase;
    let message = format!("{}{} {FAILED}{cause}", failed_hook_opening(phase), call.policy.plugin);
    if handler.blocks_on_failure && matches!(phase, Phase::BeforeTool | Phase::Prompt) {
        Reply::deny(message)
    } else {
        Reply::note(message)
    }
}

/// The reply for a hook that says "block", whose meaning depends on the event.
fn block(phase: Phase, reason: &str) -> Reply {
    match phase {
        Phase::BeforeTool | Phase::Prompt | Phase::Stop | Phase::SubagentStop => Reply::deny(reason),
        Phase::AfterTool | Phase::ToolFailure => Reply::context(reason),
        _ => Reply::note(reason),
    }
}

/// Reads a JSON object as a reply. Plain text is context for the model at a session's start and at a prompt, and is
/// ignored at all other events.
fn read_stdout(call: &Call<'_>, view: &ToolView, status: i32, stdout: String) -> Reply {
    if let Ok(json) = serde_json::from_str::<Value>(&stdout)
        && json.is_object()
    {
        return read_json(call, view, &json);
    }
    let takes_plain_text = matches!(call.event.phase, Phase::SessionStart | Phase::Prompt);
    if takes_plain_text && status == 0 && !stdout.is_empty() { Reply::context(stdout) } else { Reply::default() }
}

fn read_json(call: &Call<'_>, view: &ToolView, json: &Value) -> Reply {
    let phase = call.event.phase;
    let specific = &json["hookSpecificOutput"];
    let mut reply = read_decision(phase, json);
    reply.context.extend(specific["additionalContext"].as_str().map(str::to_owned));
    reply.notes.extend(json["systemMessage"].as_str().map(str::to_owned));
    // At a prompt, `read_decision` has already made `stopReason` the reason for a denial.
    if json["continue"] == false && phase != Phase::Prompt {
        reply.notes.extend(json["stopReason"].as_str().map(str::to_owned));
    }
    match (phase, &call.event.tool) {
        (Phase::BeforeTool, Some(tool)) => reply.merge(read_new_input(tool, view, specific)),
        (Phase::AfterTool, Some(tool)) => reply.merge(read_new_output(call, tool, specific)),
        _ => {}
    }
    fill_gaps(&mut reply, call.host.codec().decode_authors_reply(phase, json));
    reply
}

/// Adds what the hook said only in the host's own format. A hook may say the same thing in both formats.
fn fill_gaps(reply: &mut Reply, in_hosts_format: Reply) {
    if reply.verdict.is_none() {
        reply.verdict = in_hosts_format.verdict;
    }
    if reply.context.is_empty() {
        reply.context = in_hosts_format.context;
    }
    if reply.input.is_none() {
        reply.input = in_hosts_format.input;
    }
}

/// Reads the keys by which a hook denies, asks or blocks. An `allow` is dropped, since no hook approves.
fn read_decision(phase: Phase, json: &Value) -> Reply {
    if phase == Phase::BeforeTool {
        let specific = &json["hookSpecificOutput"];
        let reason = specific["permissionDecisionReason"].as_str().unwrap_or("");
        match specific["permissionDecision"].as_str() {
            Some("deny") => return Reply::deny(reason),
            Some("ask") => return Reply::ask(reason),
            _ => {}
        }
    }
    let ends_turn = json["continue"] == false;
    if ends_turn && phase == Phase::Prompt {
        return Reply::deny(first_text(json, &["stopReason", "user_message"]));
    }
    // At a stop, `"decision": "block"` keeps the model working. If the hook also says `"continue": false`, that wins.
    let is_overruled = ends_turn && phase.is_stop();
    if json["decision"] == "block" && !is_overruled {
        return block(phase, json["reason"].as_str().unwrap_or(""));
    }
    Reply::default()
}

/// Reads the new arguments that a hook gives a tool, if they differ from the old ones.
fn read_new_input(tool: &ToolCall, view: &ToolView, specific: &Value) -> Reply {
    let updated = &specific["updatedInput"];
    if !updated.is_object() || *updated == view.input {
        return Reply::default();
    }
    match input_for_host(tool, updated) {
        Some(input) => Reply { input: Some(input), ..Reply::default() },
        None => Reply::deny_in_favour_of(updated),
    }
}

/// Writes the `updated` arguments, which have Claude Code's names, into the input of the host's tool. Returns `None`
/// if that tool lacks one of the arguments, as a patch tool lacks `file_path`.
fn input_for_host(tool: &ToolCall, updated: &Value) -> Option<Value> {
    if matches!(tool.action, Action::Mcp { .. } | Action::Other { .. }) {
        return Some(updated.clone());
    }
    let mut input = tool.input.as_object()?.clone();
    for name in ARGUMENT_NAMES {
        let Some(value) = updated.get(name) else { continue };
        let name_on_host = if input.contains_key(name) {
            name
        } else {
            // Not every host documents its tools' arguments, so the names of every host are tried.
            let mut other_names = Host::all().filter_map(|host| host.facts().tools.arguments.get(name)).flatten();
            other_names.find(|other| input.contains_key(other.as_str()))?.as_str()
        };
        input.insert(name_on_host.to_owned(), value.clone());
    }
    Some(input.into())
}

/// Reads the result that a hook puts in place of a tool's. If the host cannot take it, a note says so.
fn read_new_output(call: &Call<'_>, tool: &ToolCall, specific: &Value) -> Reply {
    let updated = specific.get("updatedMCPToolOutput").unwrap_or(&specific["updatedToolOutput"]);
    if updated.is_null() {
        return Reply::default();
    }
    if matches!(tool.action, Action::Mcp { .. }) || call.host.facts().hooks.replaces_any_result {
        return Reply { output: Some(updated.clone()), ..Reply::default() };
    }
    Reply::note(format!(
        "A hook of {} replaced this result, which {} allows only for MCP tools.",
        call.policy.plugin,
        call.host.title()
    ))
}
