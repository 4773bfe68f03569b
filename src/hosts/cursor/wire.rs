//! Cursor's hook protocol, from its documentation. The arguments of its file tools are not documented, so each is
//! looked for under every name that it is known by.
//!
//! A payload is one flat object, and so is a reply: see [`Output`].
//!
//! ```json
//! {"conversation_id": "…", "workspace_roots": ["/project"], "tool_name": "Shell", "tool_input": {"command": "ls"}}
//! ```

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use crate::base::bounded_json;
use crate::protocol::codec::{Codec, first_text, output_blocks, shell_action, text, tool_name, without_nulls};
use crate::protocol::event::{Action, Event, FileEdit, Phase, ToolCall};
use crate::protocol::reply::Reply;

pub(super) struct Cursor;

impl Codec for Cursor {
    fn decode(&self, phase: Phase, payload: &Value) -> Result<Event, &'static str> {
        let project = payload["workspace_roots"][0].as_str();
        let input = parse_if_json_text(&payload["tool_input"]);
        let result = parse_if_json_text(&payload["tool_output"]);
        let has_failed = phase == Phase::AfterTool && is_failure(&result);
        let tool = if phase.has_tool() { Some(tool_call(payload, &input, &result)?) } else { None };
        Ok(Event {
            phase: if has_failed { Phase::ToolFailure } else { phase },
            session: first_text(payload, &["conversation_id", "session_id"]),
            cwd: working_folder(payload, &input).or(project).unwrap_or("").into(),
            project: project.map(Into::into),
            transcript: text(payload, "transcript_path"),
            agent: text(payload, "subagent_type"),
            agent_id: text(payload, "subagent_id"),
            cause: cause(phase, payload),
            text: first_text(payload, &["prompt", "summary"]),
            continued: payload["loop_count"].as_u64().is_some_and(|count| count > 0),
            is_surplus: phase.is_stop() && payload["status"].as_str().is_some_and(|status| status != "completed"),
            tool,
            ..Event::default()
        })
    }

    fn encode(&self, phase: Phase, reply: &Reply) -> Option<Value> {
        // An empty reply is still printed, as `{}`.
        Some(without_nulls(&Output::new(phase, reply)).unwrap_or_else(|| json!({})))
    }

    fn decode_authors_reply(&self, phase: Phase, reply: &Value) -> Reply {
        let reason = first_text(reply, &["agent_message", "user_message"]);
        let mut decoded = match phase {
            Phase::BeforeTool if reply["permission"] == "deny" => Reply::deny(reason),
            Phase::BeforeTool if reply["permission"] == "ask" => Reply::ask(reason),
            Phase::Stop | Phase::SubagentStop => {
                reply["followup_message"].as_str().map(Reply::deny).unwrap_or_default()
            }
            _ => Reply::default(),
        };
        decoded.context.extend(reply["additional_context"].as_str().map(str::to_owned));
        decoded.input = reply.get("updated_input").filter(|input| input.is_object()).cloned();
        decoded
    }

    /// Cursor also runs the hooks of Claude Code's plugins. `cursor_version` shows that such a payload came from
    /// Cursor.
    fn sent_through_import(&self, wired_host_id: &str, payload: &Value) -> bool {
        wired_host_id == crate::hosts::claude::HOST.id && payload.get("cursor_version").is_some()
    }

    /// Whether the plugin's Cursor build is installed too, either locally or from a marketplace.
    fn has_own_copy(&self, plugin: &str) -> bool {
        let plugins = std::env::home_dir().unwrap_or_default().join(".cursor/plugins");
        if plugins.join("local").join(plugin).is_dir() {
            return true;
        }
        let Ok(marketplaces) = plugins.join("cache").read_dir() else { return false };
        marketplaces.flatten().any(|marketplace| marketplace.path().join(plugin).is_dir())
    }
}

/// Cursor sends some objects as JSON text. This parses those, and copies any other value.
fn parse_if_json_text(value: &Value) -> Value {
    if let Some(text) = value.as_str()
        && let Ok(object @ Value::Object(_)) = bounded_json::parse(text)
    {
        return object;
    }
    value.clone()
}

/// Whether a result is that of a shell command or an MCP tool that failed.
fn is_failure(result: &Value) -> bool {
    result["exitCode"].as_i64().is_some_and(|code| code != 0) || result["isError"] == true
}

/// The folder in which a command runs, if the payload has it as an absolute path.
fn working_folder<'a>(payload: &'a Value, input: &'a Value) -> Option<&'a str> {
    let candidates = [&input["working_directory"], &input["cwd"], &payload["cwd"]];
    candidates.into_iter().filter_map(Value::as_str).find(|folder| Path::new(folder).has_root())
}

/// Why the event came, in Claude Code's words.
fn cause(phase: Phase, payload: &Value) -> String {
    match phase {
        Phase::SessionStart => "startup".to_owned(),
        Phase::SessionEnd => "other".to_owned(),
        _ => text(payload, "trigger"),
    }
}

fn tool_call(payload: &Value, input: &Value, result: &Value) -> Result<ToolCall, &'static str> {
    let action = action(tool_name(&payload["tool_name"])?, input)?;
    let content = ["content", "stdout", "output"].iter().find_map(|key| result.get(key));
    let output = payload.get("error_message").or(content).unwrap_or(result);
    let call = ToolCall::new(text(payload, "tool_use_id"), action, input.clone(), output.clone());
    Ok(ToolCall { is_background: input["run_in_background"] == true, ..call })
}

/// What a call of one of Cursor's tools does.
fn action(name: &str, input: &Value) -> Result<Action, &'static str> {
    let path = first_text(input, &["file_path", "path", "target_file"]);
    let action = match name {
        "Shell" => shell_action(input)?,
        "Write" => {
            let old = input["old_string"].as_str().map(str::to_owned);
            let new = first_text(input, &["content", "contents", "new_string"]);
            Action::Edit(vec![FileEdit { path, old, new }])
        }
        // Hooks see a deletion as an edit of the path that adds no text.
        "Delete" => Action::Edit(vec![FileEdit { path, old: Some(String::new()), new: String::new() }]),
        "Read" => Action::Read { path },
        "Task" => Action::Spawn { agent: text(input, "subagent_type"), prompt: text(input, "prompt") },
        _ => match name.strip_prefix("MCP:") {
            Some(tool) => Action::Mcp { server: None, tool: tool.to_owned() },
            None => Action::Other { name: name.to_owned() },
        },
    };
    Ok(action)
}

/// The members that a reply can have. Each event takes only a few of them.
#[derive(Default, Serialize)]
struct Output<'a> {
    /// Either `allow` or `deny`. The reply to `preToolUse` and `subagentStart` must always have it, or Cursor may
    /// block.
    permission: Option<&'static str>,
    /// Whether the prompt goes on to the model.
    #[serde(rename = "continue")]
    is_prompt_sent: Option<bool>,
    user_message: Option<String>,
    agent_message: Option<String>,
    updated_input: Option<&'a Value>,
    additional_context: Option<String>,
    updated_mcp_tool_output: Option<Value>,
    /// A message that sends the model back to work.
    followup_message: Option<String>,
}

impl<'a> Output<'a> {
    fn new(phase: Phase, reply: &'a Reply) -> Self {
        let empty = Self::default();
        match phase {
            Phase::BeforeTool => Self::before_tool(reply),
            Phase::SubagentStart => Self { permission: Some("allow"), user_message: reply.joined_notes(), ..empty },
            Phase::Prompt => Self {
                is_prompt_sent: Some(reply.verdict.is_none()),
                user_message: reply.refusal_with_notes().or_else(|| reply.joined_notes()),
                ..empty
            },
            Phase::SessionStart | Phase::ToolFailure => {
                Self { additional_context: reply.context_with_notes(), ..empty }
            }
            Phase::AfterTool => Self {
                additional_context: reply.context_with_notes(),
                updated_mcp_tool_output: reply.output.as_ref().map(|output| json!({"content": output_blocks(output)})),
                ..empty
            },
            // The follow-up is the only text that Cursor shows at a stop.
            Phase::Stop | Phase::SubagentStop => Self { followup_message: reply.refusal_with_notes(), ..empty },
            Phase::Compaction => Self { user_message: reply.joined_notes(), ..empty },
            Phase::SessionEnd => empty,
        }
    }

    fn before_tool(reply: &'a Reply) -> Self {
        match reply.refusal() {
            Some(reason) => Self {
                permission: Some("deny"),
                user_message: reply.refusal_with_notes(),
                agent_message: Some(reason),
                ..Self::default()
            },
            None => Self {
                permission: Some("allow"),
                user_message: reply.joined_notes(),
                agent_message: reply.joined_context(),
                updated_input: reply.input.as_ref(),
                ..Self::default()
            },
        }
    }
}
