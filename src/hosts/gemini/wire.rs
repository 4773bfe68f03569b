//! Gemini CLI's hook protocol, as measured at 0.72.0.
//!
//! Its payloads are close to Claude Code's, with other tools. Its replies have keys of their own: see [`Output`]. It
//! ignores Claude Code's `permissionDecision`, and runs the tool.

use serde::Serialize;
use serde_json::{Value, json};

use crate::hosts::claude::wire as claude;
use crate::protocol::codec::{Codec, items, output_text, run_in_folder, shell_action, text, without_nulls};
use crate::protocol::event::{Action, Event, Phase, ToolCall};
use crate::protocol::reply::Reply;

// Gemini puts the result of a shell command or an MCP tool between these two.
const UNTRUSTED_START: &str = "<untrusted_context>\n";
const UNTRUSTED_END: &str = "\n</untrusted_context>";

pub(super) struct Gemini;

impl Codec for Gemini {
    fn decode(&self, phase: Phase, payload: &Value) -> Result<Event, &'static str> {
        let mut event = claude::decode(phase, payload, action)?;
        if let Some(call) = &mut event.tool {
            name_mcp_tool(call, &payload["mcp_context"]);
            call.is_background = call.input["is_background"] == true;
            call.output = result(&payload["tool_response"]);
            if phase == Phase::AfterTool && has_failed(call, &payload["tool_response"]) {
                event.phase = Phase::ToolFailure;
            }
        }
        if payload["tool_name"] == "run_shell_command" {
            run_in_folder(&mut event, &payload["tool_input"]["dir_path"]);
        }
        match phase {
            Phase::Prompt => event.text = without_hook_context(&event.text).to_owned(),
            Phase::Stop => event.text = text(payload, "prompt_response"),
            Phase::SessionEnd if event.cause == "exit" => event.cause = "other".to_owned(),
            _ => {}
        }
        Ok(event)
    }

    fn encode(&self, phase: Phase, reply: &Reply) -> Option<Value> {
        without_nulls(&Output::new(phase, reply))
    }

    fn decode_authors_reply(&self, phase: Phase, reply: &Value) -> Reply {
        let can_block = matches!(phase, Phase::BeforeTool | Phase::Prompt | Phase::Stop);
        if can_block && reply["decision"] == "deny" { Reply::deny(text(reply, "reason")) } else { Reply::default() }
    }
}

/// What a call of one of Gemini's tools does. Its file tools have Claude Code's arguments.
fn action(name: &str, input: &Value) -> Result<Action, &'static str> {
    let claude_name = match name {
        "run_shell_command" => return shell_action(input),
        "invoke_agent" => return Ok(Action::Spawn { agent: text(input, "agent_name"), prompt: text(input, "prompt") }),
        "write_file" => "Write",
        "replace" => "Edit",
        "read_file" => "Read",
        "grep_search" => "Grep",
        "glob" => "Glob",
        "activate_skill" => "Skill",
        "web_fetch" => "WebFetch",
        "google_web_search" => "WebSearch",
        "write_todos" => "TodoWrite",
        "ask_user" => "AskUserQuestion",
        _ => name,
    };
    claude::action(claude_name, input)
}

/// The payload of an MCP call names the server and the tool apart.
fn name_mcp_tool(call: &mut ToolCall, mcp_context: &Value) {
    if let Some(server) = mcp_context["server_name"].as_str() {
        call.action = Action::Mcp { server: Some(server.to_owned()), tool: text(mcp_context, "tool_name") };
    }
}

/// A tool's result: text, or content blocks. It is null before the call.
fn result(response: &Value) -> Value {
    let content = &response["llmContent"];
    match content.as_str() {
        Some(text) => without_markers(text).into(),
        None if content.is_array() => items(content).iter().map(content_block).collect(),
        None => content.clone(),
    }
}

fn content_block(part: &Value) -> Value {
    match part["text"].as_str() {
        Some(text) => json!({"type": "text", "text": without_markers(text)}),
        None => part.clone(),
    }
}

fn without_markers(text: &str) -> &str {
    text.strip_prefix(UNTRUSTED_START).and_then(|rest| rest.strip_suffix(UNTRUSTED_END)).unwrap_or(text)
}

/// A shell command that fails is no error to Gemini. Its status is on one of the lines that follow its output.
fn has_failed(call: &ToolCall, response: &Value) -> bool {
    const MAX_TRAILING_LINES: usize = 4;
    let mut last_lines = call.output.as_str().unwrap_or("").lines().rev().take(MAX_TRAILING_LINES);
    let has_exit_status =
        matches!(call.action, Action::Shell { .. }) && last_lines.any(|line| line.starts_with("Exit Code: "));
    has_exit_status || !response["error"].is_null()
}

/// In a headless session, the prompt starts with the context that hooks gave at the session's start.
fn without_hook_context(prompt: &str) -> &str {
    let after_context = prompt.strip_prefix("<hook_context>").and_then(|rest| rest.split_once("</hook_context>"));
    after_context.map_or(prompt, |(_context, typed)| typed.trim_start())
}

/// The members that a reply can have.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output {
    /// It is `deny` if there is a `reason`.
    decision: Option<&'static str>,
    reason: Option<String>,
    hook_specific_output: Option<Value>,
    /// Text for the person.
    system_message: Option<String>,
}

impl Output {
    fn new(phase: Phase, reply: &Reply) -> Self {
        let reason = match phase {
            Phase::BeforeTool | Phase::Prompt | Phase::Stop => reply.refusal(),
            // Gemini has no key for a new result. A denial has that effect, as its reason replaces the result.
            Phase::AfterTool => reply.output.as_ref().map(|output| replacement(output, reply)),
            _ => None,
        };
        let hook_specific_output = match phase {
            Phase::SessionStart | Phase::Prompt | Phase::AfterTool => {
                reply.joined_context().map(|context| json!({"additionalContext": context}))
            }
            Phase::BeforeTool => {
                reply.input.as_ref().filter(|input| input.is_object()).map(|input| json!({"tool_input": input}))
            }
            _ => None,
        };
        Self {
            decision: reason.is_some().then_some("deny"),
            reason,
            hook_specific_output,
            system_message: reply.joined_notes(),
        }
    }
}

/// The text that takes a result's place. It is marked as Gemini marks the original, and has the reply's context, which
/// Gemini drops beside a denial.
fn replacement(output: &Value, reply: &Reply) -> String {
    let result = format!("{UNTRUSTED_START}{}{UNTRUSTED_END}", output_text(output));
    match reply.joined_context() {
        Some(context) => format!("{result}\n\n{context}"),
        None => result,
    }
}
