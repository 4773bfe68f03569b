//! The protocol between `plugin.js` and `fnd-hook`. OpenCode has none of its own: the adapter sends
//! a hook's two arguments as `input` and `output`, with what it knows of the session.

use serde_json::Value;

use crate::protocol::codec::{Codec, NO_COMMAND, NO_TOOL, members, output_blocks, patch, text};
use crate::protocol::event::{Action, Event, FileEdit, Phase, ToolCall};
use crate::protocol::policy::same_server;
use crate::protocol::reply::Reply;

const CLAUDE_NAMES: [(&str, &str); 7] = [
    ("grep", "Grep"),
    ("glob", "Glob"),
    ("webfetch", "WebFetch"),
    ("websearch", "WebSearch"),
    ("todowrite", "TodoWrite"),
    ("skill", "Skill"),
    ("question", "AskUserQuestion"),
];

pub(super) struct Opencode;

impl Codec for Opencode {
    fn decode(&self, phase: Phase, payload: &Value) -> Result<Event, &'static str> {
        let (input, output) = (&payload["input"], &payload["output"]);
        let arguments = input.get("args").unwrap_or(&output["args"]);
        let failed = phase == Phase::AfterTool && output["metadata"]["exit"].as_i64().is_some_and(|code| code != 0);
        let project = std::path::PathBuf::from(text(payload, "directory"));
        let tool = || -> Result<ToolCall, &'static str> {
            let action = action(input["tool"].as_str().ok_or(NO_TOOL)?, arguments, &payload["servers"])?;
            let result = output.get("content").unwrap_or(&output["output"]).clone();
            Ok(ToolCall { id: text(input, "callID"), action, input: arguments.clone(), output: result })
        };
        let typed = output["parts"].as_array().into_iter().flatten().filter(|part| part["synthetic"] != true);
        let parent = payload["parent"].as_str();
        Ok(Event {
            phase: if failed { Phase::ToolFailure } else { phase },
            session: parent.map_or_else(|| text(input, "sessionID"), str::to_owned),
            cwd: arguments["workdir"].as_str().map_or(project.clone(), |folder| project.join(folder)),
            project: Some(project),
            agent: text(payload, "agent"),
            agent_id: parent.map(|_| text(input, "sessionID")).unwrap_or_default(),
            cause: text(payload, "cause"),
            text: typed.filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n"),
            continued: payload["continued"] == true,
            tool: phase.has_tool().then(tool).transpose()?,
            ..Event::default()
        })
    }

    fn encode(&self, phase: Phase, reply: &Reply) -> Option<Value> {
        let can_refuse = matches!(phase, Phase::BeforeTool | Phase::Prompt | Phase::Stop);
        members([
            ("deny", reply.refusal().filter(|_| can_refuse).map(Value::from)),
            ("context", reply.joined_context().map(Value::from)),
            ("note", reply.joined_notes().map(Value::from)),
            ("prompt", reply.prompt.clone().filter(|_| phase == Phase::Prompt).map(Value::from)),
            ("args", reply.input.clone().filter(|_| phase == Phase::BeforeTool)),
            ("content", reply.output.as_ref().filter(|_| phase == Phase::AfterTool).map(output_blocks)),
        ])
    }
}

fn action(name: &str, input: &Value, servers: &Value) -> Result<Action, &'static str> {
    let path = text(input, "filePath");
    Ok(match name {
        "bash" => Action::Shell { command: input["command"].as_str().ok_or(NO_COMMAND)?.to_owned() },
        "write" => Action::Edit(vec![FileEdit { path, old: None, new: text(input, "content") }]),
        "edit" => {
            Action::Edit(vec![FileEdit { path, old: Some(text(input, "oldString")), new: text(input, "newString") }])
        }
        "apply_patch" => Action::Edit(patch::edits(&text(input, "patchText"))),
        "read" => Action::Read { path },
        "task" => Action::Spawn { agent: text(input, "subagent_type"), prompt: text(input, "prompt") },
        _ => mcp(name, servers).unwrap_or_else(|| {
            let claude = CLAUDE_NAMES.iter().find(|(own, _)| *own == name);
            Action::Other { name: claude.map_or(name, |(_, claude)| claude).to_owned() }
        }),
    })
}

/// Splits `server_tool`. Both halves may hold `_`, so the longest configured server wins.
fn mcp(name: &str, servers: &Value) -> Option<Action> {
    let servers = servers.as_array()?.iter().filter_map(Value::as_str);
    let split = servers.filter_map(|server| {
        let (head, tail) = name.split_at_checked(server.len())?;
        same_server(head, server).then_some((server, tail.strip_prefix('_')?))
    });
    split
        .max_by_key(|(server, _)| server.len())
        .map(|(server, tool)| Action::Mcp { server: Some(server.to_owned()), tool: tool.to_owned() })
}
