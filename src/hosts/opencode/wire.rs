//! The protocol between `fnd-hook` and the adapter, the generated script that `plugin.js` loads for hooks. OpenCode's
//! hooks are JavaScript functions, so it has no protocol of its own.
//!
//! OpenCode calls such a function with two arguments. The adapter sends them as `input` and `output`, with what it
//! knows of the session, and gets an [`AdapterReply`] back.
//!
//! ```json
//! {"input": {"tool": "bash", "sessionID": "…"}, "output": {"args": {"command": "ls"}}, "directory": "/project"}
//! ```

use std::path::PathBuf;

use serde_json::Value;

use crate::protocol::codec::adapter::AdapterReply;
use crate::protocol::codec::{Codec, items, patch, shell_action, text, tool_name, without_nulls};
use crate::protocol::event::{Action, Event, FileEdit, Phase, ToolCall};
use crate::protocol::policy::same_server;
use crate::protocol::reply::Reply;

pub(in crate::hosts) struct Opencode;

impl Codec for Opencode {
    fn decode(&self, phase: Phase, payload: &Value) -> Result<Event, &'static str> {
        let project = PathBuf::from(text(payload, "directory"));
        let cwd = match tool_arguments(payload)["workdir"].as_str() {
            Some(folder) => project.join(folder),
            None => project.clone(),
        };
        let tool = if phase.has_tool() { Some(tool_call(payload)?) } else { None };
        let exit_status = tool.as_ref().and_then(|call| call.exit_status);
        let has_failed = phase == Phase::AfterTool && exit_status.is_some_and(|status| status != 0);
        let mut event = Event {
            phase: if has_failed { Phase::ToolFailure } else { phase },
            session: text(&payload["input"], "sessionID"),
            cwd,
            project: Some(project),
            agent: text(payload, "agent"),
            cause: text(payload, "cause"),
            text: typed_prompt(&payload["output"]["parts"]),
            typed_command: payload["typed_command"].as_str().map(str::to_owned),
            continued: payload["continued"] == true,
            tool,
            ..Event::default()
        };
        // OpenCode gives a subagent a session of its own. To our hooks, it is an agent within its parent's session.
        if let Some(parent) = payload["parent"].as_str() {
            event.agent_id = event.session;
            event.session = parent.to_owned();
        }
        Ok(event)
    }

    fn encode(&self, phase: Phase, reply: &Reply) -> Option<Value> {
        without_nulls(&AdapterReply::new(phase, reply))
    }
}

/// The text of a message, without the parts that OpenCode or a plugin has added.
fn typed_prompt(parts: &Value) -> String {
    let typed = items(parts).iter().filter(|part| part["synthetic"] != true);
    typed.filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n")
}

/// A tool's arguments, which are in `input` after the call and in `output` before it.
fn tool_arguments(payload: &Value) -> &Value {
    payload["input"].get("args").unwrap_or(&payload["output"]["args"])
}

fn tool_call(payload: &Value) -> Result<ToolCall, &'static str> {
    let input = &payload["input"];
    let output = &payload["output"];
    let arguments = tool_arguments(payload);
    let action = action(tool_name(&input["tool"])?, arguments, &payload["servers"])?;
    let result = output.get("content").unwrap_or(&output["output"]);
    let call = ToolCall::new(text(input, "callID"), action, arguments.clone(), result.clone());
    Ok(ToolCall { exit_status: output["metadata"]["exit"].as_i64(), ..call })
}

/// What a call of one of OpenCode's tools does. `servers` lists the names of the configured MCP servers.
fn action(name: &str, arguments: &Value, servers: &Value) -> Result<Action, &'static str> {
    let path = text(arguments, "filePath");
    let action = match name {
        "bash" => shell_action(arguments)?,
        "write" => Action::Edit(vec![FileEdit { path, old: None, new: text(arguments, "content") }]),
        "edit" => {
            let old = Some(text(arguments, "oldString"));
            Action::Edit(vec![FileEdit { path, old, new: text(arguments, "newString") }])
        }
        "apply_patch" => Action::Edit(patch::edits(&text(arguments, "patchText"))),
        "read" => Action::Read { path },
        "task" => Action::Spawn { agent: text(arguments, "subagent_type"), prompt: text(arguments, "prompt") },
        _ => mcp_action(name, servers).unwrap_or_else(|| Action::Other { name: claude_name(name).to_owned() }),
    };
    Ok(action)
}

/// Reads a name of the form `server_tool`. Both halves may hold `_`, so several configured servers may match, and the
/// one with the longest name wins.
fn mcp_action(name: &str, servers: &Value) -> Option<Action> {
    let servers = items(servers).iter().filter_map(Value::as_str);
    let readings = servers.filter_map(|server| Some((server, tool_of_server(name, server)?)));
    let (server, tool) = readings.max_by_key(|(server, _)| server.len())?;
    Some(Action::Mcp { server: Some(server.to_owned()), tool: tool.to_owned() })
}

/// What follows `server_` in `name`, if the name starts so.
fn tool_of_server<'a>(name: &'a str, server: &str) -> Option<&'a str> {
    let (start, rest) = name.split_at_checked(server.len())?;
    if same_server(start, server) { rest.strip_prefix('_') } else { None }
}

/// Claude Code's name for an OpenCode tool that has no `Action` of its own. Any name not listed here stays as it is.
fn claude_name(name: &str) -> &str {
    match name {
        "grep" => "Grep",
        "glob" => "Glob",
        "webfetch" => "WebFetch",
        "websearch" => "WebSearch",
        "todowrite" => "TodoWrite",
        "skill" => "Skill",
        "question" => "AskUserQuestion",
        _ => name,
    }
}
