//! Copilot CLI's hook protocol, as measured at 1.0.102.
//!
//! Its payloads have Claude Code's shape, with its own arguments for the tools. A reply is one flat object: see
//! [`Output`]. A note for the person is another object, on a line before the reply.

use std::env;

use serde::Serialize;
use serde_json::{Value, json};

use crate::hosts::claude::wire as claude;
use crate::protocol::codec::{Codec, output_text, patch, shell_action, text, without_nulls};
use crate::protocol::event::{Action, Event, FileEdit, Phase};
use crate::protocol::policy::Policy;
use crate::protocol::reply::Reply;

pub(super) struct Copilot;

impl Codec for Copilot {
    fn decode(&self, phase: Phase, payload: &Value) -> Result<Event, &'static str> {
        let mut event = claude::decode(phase, payload, action)?;
        if phase == Phase::AfterTool {
            read_result(&mut event, &text(&payload["tool_result"], "text_result_for_llm"));
        }
        if phase == Phase::SessionStart && event.cause != "resume" {
            event.cause = "startup".to_owned();
        } else if phase == Phase::SessionEnd {
            event.cause = "other".to_owned();
        }
        // Copilot gives a subagent a session of its own, with a prompt and a stop. To our hooks, it is an agent within
        // its parent's session.
        if let Some(parent) = payload["parent_agent_id"].as_str() {
            event.session = parent.to_owned();
            event.is_surplus = matches!(phase, Phase::Prompt | Phase::Stop);
        }
        Ok(event)
    }

    fn encode(&self, phase: Phase, reply: &Reply) -> Option<Value> {
        without_nulls(&Output::new(phase, reply))
    }

    fn print(&self, phase: Phase, reply: &Reply) -> Option<String> {
        let note = reply.joined_notes().map(|notes| json!({"type": "progress", "message": notes}));
        let lines: Vec<String> =
            note.into_iter().chain(self.encode(phase, reply)).map(|line| line.to_string()).collect();
        if lines.is_empty() { None } else { Some(lines.join("\n")) }
    }

    /// A server's name and a tool's may both hold a hyphen. Of the plugin's servers that fit, the longest wins.
    fn apply_plugin_names(&self, event: &mut Event, policy: &Policy) {
        let Some(call) = &mut event.tool else { return };
        let Action::Mcp { server: Some(server), tool } = &call.action else { return };
        let name = format!("{server}-{tool}");
        let readings =
            policy.servers.keys().filter_map(|known| Some((known, name.strip_prefix(known)?.strip_prefix('-')?)));
        if let Some((server, tool)) = readings.max_by_key(|(server, _)| server.len()) {
            call.action = Action::Mcp { server: Some(server.clone()), tool: tool.to_owned() };
        }
    }

    fn decode_authors_reply(&self, phase: Phase, reply: &Value) -> Reply {
        let reason = text(reply, "permissionDecisionReason");
        let mut decoded = match phase {
            Phase::BeforeTool if reply["permissionDecision"] == "deny" => Reply::deny(reason),
            Phase::BeforeTool if reply["permissionDecision"] == "ask" => Reply::ask(reason),
            _ => Reply::default(),
        };
        decoded.context.extend(reply["additionalContext"].as_str().map(str::to_owned));
        decoded
    }

    /// Copilot also loads Claude Code's plugins. It gives their hooks the plugin's folder in a variable of its own too.
    fn sent_through_import(&self, wired_host_id: &str, _payload: &Value) -> bool {
        wired_host_id == crate::hosts::claude::HOST.id
            && env::var_os("COPILOT_PLUGIN_ROOT").is_some_and(|root| env::var_os("CLAUDE_PLUGIN_ROOT") == Some(root))
    }
}

/// What a call of one of Copilot's tools does.
fn action(name: &str, input: &Value) -> Result<Action, &'static str> {
    let path = text(input, "path");
    let action = match name {
        "Bash" | "powershell" => shell_action(input)?,
        "Write" => Action::Edit(vec![FileEdit { path, old: None, new: text(input, "file_text") }]),
        // For some models, the tool takes a patch as its whole input.
        "Edit" => match input.as_str() {
            Some(patch) => Action::Edit(patch::edits(patch)),
            None => {
                Action::Edit(vec![FileEdit { path, old: Some(text(input, "old_str")), new: text(input, "new_str") }])
            }
        },
        "lsp" if input["operation"] == "rename" => Action::Edit(vec![FileEdit {
            path: text(input, "file"),
            old: Some(String::new()),
            new: text(input, "newName"),
        }]),
        "Read" => Action::Read { path },
        "Agent" => Action::Spawn { agent: text(input, "agent_type"), prompt: text(input, "prompt") },
        _ => match name.rsplit_once('-') {
            Some((server, tool)) => Action::Mcp { server: Some(server.to_owned()), tool: tool.to_owned() },
            None => Action::Other { name: claude_name(name).to_owned() },
        },
    };
    Ok(action)
}

/// Claude Code's name for a tool that has no `Action` of its own. Any name not listed here stays as it is.
fn claude_name(name: &str) -> &str {
    match name {
        "skill" => "Skill",
        "web_fetch" => "WebFetch",
        "web_search" => "WebSearch",
        "update_todo" => "TodoWrite",
        "ask_user" => "AskUserQuestion",
        _ => name,
    }
}

/// Gives the event its tool's result. A shell command that fails counts as a success to Copilot, and only the result's
/// last line has its status.
fn read_result(event: &mut Event, result: &str) {
    let Some(call) = &mut event.tool else { return };
    call.output = result.into();
    if !matches!(call.action, Action::Shell { .. }) {
        return;
    }
    match split_exit_status(result) {
        Some((output, status)) => {
            call.output = output.into();
            call.exit_status = status.parse().ok();
            if status != "0" {
                event.phase = Phase::ToolFailure;
            }
        }
        None => call.is_background = true,
    }
}

/// Splits a result that ends in `<shellId: 1 completed with exit code 3>` into the command's output and its status.
fn split_exit_status(result: &str) -> Option<(&str, &str)> {
    let (output, last_line) = result.trim_end().rsplit_once("<shellId: ")?;
    let (_, status) = last_line.strip_suffix('>')?.split_once(" completed with exit code ")?;
    Some((output, status))
}

/// The members that a reply can have. It never has the decision `allow`, which would skip the user's approval.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    permission_decision: Option<&'static str>,
    permission_decision_reason: Option<String>,
    /// It is `block` if there is a `reason`.
    decision: Option<&'static str>,
    reason: Option<String>,
    modified_args: Option<&'a Value>,
    modified_prompt: Option<&'a str>,
    modified_result: Option<Value>,
    additional_context: Option<String>,
}

impl<'a> Output<'a> {
    fn new(phase: Phase, reply: &'a Reply) -> Self {
        let with_context = Self { additional_context: reply.joined_context(), ..Self::default() };
        match (phase, reply.refusal()) {
            (Phase::BeforeTool, Some(reason)) => {
                Self { permission_decision: Some("deny"), permission_decision_reason: Some(reason), ..Self::default() }
            }
            (Phase::Prompt | Phase::Stop | Phase::SubagentStop, Some(reason)) => {
                Self { decision: Some("block"), reason: Some(reason), ..Self::default() }
            }
            (Phase::BeforeTool, None) => Self { modified_args: reply.input.as_ref(), ..with_context },
            (Phase::Prompt, None) => Self { modified_prompt: reply.prompt.as_deref(), ..with_context },
            (Phase::AfterTool, _) => {
                Self { modified_result: reply.output.as_ref().map(successful_result), ..with_context }
            }
            (Phase::SessionStart | Phase::SubagentStart | Phase::ToolFailure, _) => with_context,
            _ => Self::default(),
        }
    }
}

fn successful_result(output: &Value) -> Value {
    json!({"resultType": "success", "textResultForLlm": output_text(output)})
}
