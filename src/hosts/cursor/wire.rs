//! Cursor's hook protocol, from its documentation. The arguments of its file tools are not
//! documented, so each is looked for under every name that it is known by.

use serde_json::{Value, json};

use crate::protocol::codec::{Codec, ContextUsage, NO_COMMAND, NO_TOOL, first_text, members, output_blocks, text};
use crate::protocol::event::{Action, Event, FileEdit, Phase, ToolCall};
use crate::protocol::reply::Reply;

pub(super) struct Cursor;

impl Codec for Cursor {
    fn decode(&self, phase: Phase, payload: &Value) -> Result<Event, &'static str> {
        let project = payload["workspace_roots"][0].as_str();
        let (input, result) = (unwrap_json(&payload["tool_input"]), unwrap_json(&payload["tool_output"]));
        let failed = phase == Phase::AfterTool
            && (result["exitCode"].as_i64().is_some_and(|code| code != 0) || result["isError"] == true);
        let cwd = [&input["working_directory"], &input["cwd"], &payload["cwd"]]
            .into_iter()
            .find_map(|cwd| cwd.as_str().filter(|cwd| cwd.starts_with('/')));
        let tool = || -> Result<ToolCall, &'static str> {
            let action = action(payload["tool_name"].as_str().ok_or(NO_TOOL)?, &input)?;
            let output = ["content", "stdout", "output"].iter().find_map(|key| result.get(key));
            let output = payload.get("error_message").or(output).unwrap_or(&result).clone();
            Ok(ToolCall { id: text(payload, "tool_use_id"), action, input: input.clone(), output })
        };
        Ok(Event {
            phase: if failed { Phase::ToolFailure } else { phase },
            session: first_text(payload, &["conversation_id", "session_id"]),
            cwd: cwd.or(project).unwrap_or("").into(),
            project: project.map(Into::into),
            transcript: text(payload, "transcript_path"),
            agent: text(payload, "subagent_type"),
            agent_id: text(payload, "subagent_id"),
            cause: match phase {
                Phase::SessionStart => "startup".to_owned(),
                Phase::SessionEnd => "other".to_owned(),
                _ => text(payload, "trigger"),
            },
            text: first_text(payload, &["prompt", "summary"]),
            continued: payload["loop_count"].as_u64().is_some_and(|count| count > 0),
            interrupted: phase.is_stop() && payload["status"].as_str().is_some_and(|status| status != "completed"),
            tool: phase.has_tool().then(tool).transpose()?,
            ..Event::default()
        })
    }

    /// Only the copy that is imported from Claude Code asks, and Cursor does not document its transcript.
    fn context_usage(&self, record: &Value) -> Option<ContextUsage> {
        crate::hosts::claude::wire::context_usage(record)
    }

    fn sent_through_import(&self, payload: &Value) -> bool {
        payload.get("cursor_version").is_some()
    }

    fn has_own_copy(&self, plugin: &str) -> bool {
        let plugins = std::env::home_dir().unwrap_or_default().join(".cursor/plugins");
        if plugins.join("local").join(plugin).is_dir() {
            return true;
        }
        let Ok(marketplaces) = plugins.join("cache").read_dir() else { return false };
        marketplaces.flatten().any(|marketplace| marketplace.path().join(plugin).is_dir())
    }

    fn encode(&self, phase: Phase, reply: &Reply) -> Option<Value> {
        let refusal = reply.refusal();
        let to_user = refusal.clone().or(reply.joined_notes()).map(Value::from);
        let permission = Some(if refusal.is_some() { "deny" } else { "allow" }.into());
        // These events have no field for the person, so the model is asked to pass a note on.
        let context = || {
            let note = reply.joined_notes().map(|notes| format!("Tell the user: {notes}"));
            Some(reply.joined_context().into_iter().chain(note).collect::<Vec<_>>().join("\n\n"))
                .filter(|text| !text.is_empty())
                .map(Value::from)
        };
        let fields = match phase {
            // A permission hook that prints no verdict may block.
            Phase::BeforeTool => members([
                ("permission", permission),
                ("user_message", to_user),
                ("agent_message", refusal.clone().or(reply.joined_context()).map(Value::from)),
                ("updated_input", reply.input.clone().filter(|_| refusal.is_none())),
            ]),
            Phase::SubagentStart => {
                members([("permission", Some("allow".into())), ("user_message", reply.joined_notes().map(Value::from))])
            }
            Phase::Prompt => members([("continue", Some(refusal.is_none().into())), ("user_message", to_user)]),
            Phase::SessionStart | Phase::ToolFailure => members([("additional_context", context())]),
            Phase::AfterTool => members([
                ("additional_context", context()),
                (
                    "updated_mcp_tool_output",
                    reply.output.as_ref().map(|output| json!({"content": output_blocks(output)})),
                ),
            ]),
            Phase::Stop | Phase::SubagentStop => members([("followup_message", refusal.map(Value::from))]),
            Phase::Compaction => members([("user_message", reply.joined_notes().map(Value::from))]),
            Phase::SessionEnd => None,
        };
        Some(fields.unwrap_or_else(|| json!({})))
    }
}

/// Cursor sends some objects as JSON text.
fn unwrap_json(value: &Value) -> Value {
    value
        .as_str()
        .and_then(|text| serde_json::from_str(text).ok())
        .filter(Value::is_object)
        .unwrap_or_else(|| value.clone())
}

fn action(name: &str, input: &Value) -> Result<Action, &'static str> {
    let path = first_text(input, &["file_path", "path", "target_file"]);
    Ok(match name {
        "Shell" => Action::Shell { command: input["command"].as_str().ok_or(NO_COMMAND)?.to_owned() },
        "Write" => {
            let new = first_text(input, &["content", "contents", "new_string"]);
            Action::Edit(vec![FileEdit { path, old: input["old_string"].as_str().map(str::to_owned), new }])
        }
        "Delete" => Action::Edit(vec![FileEdit { path, old: Some(String::new()), new: String::new() }]),
        "Read" => Action::Read { path },
        "Task" => Action::Spawn { agent: text(input, "subagent_type"), prompt: text(input, "prompt") },
        _ => match name.strip_prefix("MCP:") {
            Some(tool) => Action::Mcp { server: None, tool: tool.to_owned() },
            None => Action::Other { name: name.to_owned() },
        },
    })
}
