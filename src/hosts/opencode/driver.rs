//! Runs OpenCode headless. `opencode debug` tells what OpenCode has loaded, and `opencode run` runs a session against a
//! scripted model that speaks the chat completions API.

use anyhow::Result;
use serde_json::{Value, json};

use crate::generator::rig::json::{column, items, members};
use crate::generator::rig::scripted_model::{self, ModelApi, chat_requester};
use crate::generator::rig::{
    ComponentKind, Driver, Inventory, Machine, SUBAGENT_TASK, Script, Step, Transcript, UnconnectedServer,
};

const CHAT_API: ModelApi = ModelApi { route: "/v1/chat/completions", requester: chat_requester, reply };

/// Holds a config as JSON, which wins over the config files.
const CONFIG_VARIABLE: &str = "OPENCODE_CONFIG_CONTENT";

pub(crate) struct Opencode;

impl Driver for Opencode {
    fn program(&self) -> &'static str {
        "opencode"
    }

    fn inventory(&self, machine: &Machine) -> Result<Inventory> {
        let config = machine.json(machine.command("opencode").args(["debug", "config"]))?;
        let skills = machine.json(machine.command("opencode").args(["debug", "skill"]))?;
        Ok(Inventory {
            plugins: items(&config["plugin"]).filter_map(plugin_name).collect(),
            skills: column(&skills, "name"),
            commands: keys(&config["command"]),
            agents: keys(&config["agent"]),
            servers: keys(&config["mcp"]),
            ..Inventory::default()
        })
    }

    fn inventory_kinds(&self) -> &'static [ComponentKind] {
        &[ComponentKind::Prompts, ComponentKind::Agents, ComponentKind::Servers]
    }

    fn models(&self, machine: &Machine) -> Result<Vec<String>> {
        let listing = machine.output(machine.command("opencode").arg("models"))?;
        Ok(listing.lines().map(str::to_owned).collect())
    }

    fn run_session(&self, machine: &Machine, script: &Script) -> Result<Transcript> {
        scripted_model::serve(&CHAT_API, script, |address| {
            let mut opencode = machine.command("opencode");
            opencode.env(CONFIG_VARIABLE, session_config(machine, address).to_string());
            opencode.args(["run", "--title", "check"]);
            // The prompt goes word by word: one argument with a space in it would reach the model in quotes.
            match script.prompt.strip_prefix('/') {
                Some(command) => opencode.arg("--command").args(command.split(' ')),
                None => opencode.arg("--").args(script.prompt.split(' ')),
            };
            machine.run(&mut opencode)
        })
    }

    /// A server has connected if the model was offered one of its tools, which are named `SERVER_TOOL`.
    fn unconnected_servers(
        &self,
        _machine: &Machine,
        session: &Transcript,
        servers: &[String],
    ) -> Result<Vec<UnconnectedServer>> {
        let offered = offered_tools(session);
        let mut unconnected = Vec::new();
        for name in servers {
            let prefix = format!("{name}_");
            if !offered.iter().any(|tool| tool.starts_with(&prefix)) {
                let reason = "none of its tools was offered to the model".to_owned();
                unconnected.push(UnconnectedServer { name: name.clone(), reason });
            }
        }
        Ok(unconnected)
    }
}

/// The config lists a plugin by the URL of its script, and the script is named after the plugin: `…/NAME.js`.
fn plugin_name(url: &Value) -> Option<String> {
    let script = url.as_str()?.rsplit('/').next()?;
    Some(script.trim_end_matches(".js").to_owned())
}

fn keys(object: &Value) -> Vec<String> {
    members(object).map(|(key, _)| key.clone()).collect()
}

fn offered_tools(session: &Transcript) -> Vec<&str> {
    let tools = session.main.iter().flat_map(|request| items(&request["tools"]));
    tools.filter_map(|tool| tool["function"]["name"].as_str()).collect()
}

/// The config that is already in `CONFIG_VARIABLE`, if any, with the scripted model at `address` as the only provider.
fn session_config(machine: &Machine, address: &str) -> Value {
    let text = machine.variable(CONFIG_VARIABLE).and_then(|text| text.to_str()).unwrap_or("");
    let mut config: Value = serde_json::from_str(text).unwrap_or_default();
    let provider = json!({
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": format!("{address}/v1"), "apiKey": "scripted-model"},
        "models": {"m": {}},
    });
    config["model"] = "scripted/m".into();
    config["provider"] = json!({"scripted": provider});
    config
}

/// The scripted model's completion: the step's tool call, or the text "done" when no step is left. `completion_number`
/// makes the ids unique.
fn reply(step: Option<&Step>, completion_number: usize) -> String {
    let Some(step) = step else {
        return completion_stream(completion_number, &json!({"role": "assistant", "content": "done"}), "stop");
    };
    let call =
        json!({"index": 0, "id": format!("call_{completion_number}"), "type": "function", "function": tool_call(step)});
    completion_stream(completion_number, &json!({"role": "assistant", "tool_calls": [call]}), "tool_calls")
}

/// A step, as OpenCode's tools spell it.
fn tool_call(step: &Step) -> Value {
    match step {
        Step::Shell(command) => function("bash", &json!({"command": command})),
        Step::Write { path, content } => function("write", &json!({"filePath": path, "content": content})),
        Step::Spawn { agent } => {
            function("task", &json!({"subagent_type": agent, "description": "Check", "prompt": SUBAGENT_TASK}))
        }
        Step::Mcp { server, tool, input } => function(&format!("{server}_{tool}"), input),
        Step::Tool { name, input } => function(name, input),
    }
}

fn function(name: &str, input: &Value) -> Value {
    json!({"name": name, "arguments": input.to_string()})
}

/// The events of a completion whose whole content is in one delta.
fn completion_stream(completion_number: usize, delta: &Value, finish_reason: &str) -> String {
    let content = chunk(completion_number, &json!({"index": 0, "delta": delta}));
    let end = chunk(completion_number, &json!({"index": 0, "delta": {}, "finish_reason": finish_reason}));
    format!("data: {content}\n\ndata: {end}\n\ndata: [DONE]\n\n")
}

fn chunk(completion_number: usize, choice: &Value) -> Value {
    json!({
        "id": format!("r{completion_number}"),
        "object": "chat.completion.chunk",
        "choices": [choice],
        "usage": {"prompt_tokens": 10, "completion_tokens": 1, "total_tokens": 11},
    })
}
