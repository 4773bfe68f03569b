//! The scripted model's side of the chat completions API, which most hosts can speak.

use serde_json::{Value, json};
use tiny_http::Request;

use super::driver::UnconnectedServer;
use super::json::{all_text, items};
use super::script::SUBAGENT_TASK;
use super::scripted_model::Requester;
use super::transcript::Transcript;

pub(crate) const ROUTE: &str = "/v1/chat/completions";

/// Tells who sent a request. A host may put messages of its own before a subagent's task.
pub(crate) fn requester(_request: &Request, body: &Value) -> Requester {
    let mut prompts = items(&body["messages"]).filter(|message| message["role"] == "user");
    if prompts.any(|prompt| all_text(prompt).contains(SUBAGENT_TASK)) {
        Requester::Subagent
    } else if items(&body["tools"]).next().is_some() {
        Requester::MainAgent
    } else {
        Requester::Housekeeping
    }
}

/// A call of the tool `name`, for [`completion`]. An `input` that is a text makes it a call of a free-form tool.
pub(crate) fn function(name: &str, input: &Value) -> Value {
    if input.is_string() {
        return json!({"type": "custom", "custom": {"name": name, "input": input}});
    }
    json!({"type": "function", "function": {"name": name, "arguments": input.to_string()}})
}

/// The events of a completion that calls `function`, or says "done" if there is none. `number` makes the ids unique.
pub(crate) fn completion(function: Option<Value>, number: usize) -> String {
    let Some(mut call) = function else {
        return stream(number, &json!({"role": "assistant", "content": "done"}), "stop");
    };
    call["index"] = 0.into();
    call["id"] = format!("call_{number}").into();
    stream(number, &json!({"role": "assistant", "tool_calls": [call]}), "tool_calls")
}

/// The events of a completion whose whole content is in one delta.
fn stream(number: usize, delta: &Value, finish_reason: &str) -> String {
    let content = chunk(number, &json!({"index": 0, "delta": delta}));
    let end = chunk(number, &json!({"index": 0, "delta": {}, "finish_reason": finish_reason}));
    format!("data: {content}\n\ndata: {end}\n\ndata: [DONE]\n\n")
}

fn chunk(number: usize, choice: &Value) -> Value {
    json!({
        "id": format!("r{number}"),
        "object": "chat.completion.chunk",
        "choices": [choice],
        "usage": {"prompt_tokens": 10, "completion_tokens": 1, "total_tokens": 11},
    })
}

/// The definition of each tool that the main agent was offered, with its `name`, `description` and `parameters`.
pub(crate) fn offered_tools(session: &Transcript) -> impl Iterator<Item = &Value> {
    session.main.iter().flat_map(|request| items(&request["tools"])).map(|tool| &tool["function"])
}

/// The definition of the offered tool of this name, or null.
pub(crate) fn offered_tool<'a>(session: &'a Transcript, name: &str) -> &'a Value {
    offered_tools(session).find(|tool| tool["name"] == name).unwrap_or(&Value::Null)
}

/// Those of `servers` of which the model was offered no tool. `tool_prefix` gives the start of a server's tools' names.
pub(crate) fn servers_without_tools(
    session: &Transcript,
    servers: &[String],
    tool_prefix: fn(&str) -> String,
) -> Vec<UnconnectedServer> {
    let offered: Vec<String> =
        offered_tools(session).filter_map(|tool| tool["name"].as_str()).map(str::to_owned).collect();
    UnconnectedServer::without_tools(&offered, servers, tool_prefix)
}
