//! OpenCode: its debug commands for questions, and `opencode run` against chat completions.

use anyhow::Result;
use serde_json::{Value, json};

use crate::generator::rig::mock::{self, ModelApi};
use crate::generator::rig::{
    Driver, Inventory, Listed, Machine, SUBAGENT_TASK, Script, Step, Transcript, column, items,
};

pub(crate) struct Opencode;

impl Driver for Opencode {
    fn program(&self) -> &'static str {
        "opencode"
    }

    fn lists(&self) -> &'static [Listed] {
        &[Listed::Prompts, Listed::Agents, Listed::Servers]
    }

    fn inventory(&self, machine: &Machine) -> Result<Inventory> {
        let config = machine.json(machine.command("opencode").args(["debug", "config"]))?;
        let skills = machine.json(machine.command("opencode").args(["debug", "skill"]))?;
        let keys =
            |section: &str| config[section].as_object().into_iter().flatten().map(|(name, _)| name.clone()).collect();
        Ok(Inventory {
            plugins: items(&config["plugin"])
                .filter_map(|address| address.as_str()?.rsplit('/').next())
                .map(|script| script.trim_end_matches(".js").to_owned())
                .collect(),
            skills: column(&skills, "name"),
            commands: keys("command"),
            agents: keys("agent"),
            servers: keys("mcp"),
            ..Inventory::default()
        })
    }

    fn silent(&self, _: &Machine, session: &Transcript, servers: &[String]) -> Result<Vec<(String, String)>> {
        let offered: Vec<_> = session
            .main
            .iter()
            .flat_map(|request| items(&request["tools"]))
            .filter_map(|tool| tool["function"]["name"].as_str())
            .collect();
        Ok(servers
            .iter()
            .filter(|server| !offered.iter().any(|tool| tool.starts_with(&format!("{server}_"))))
            .map(|server| (server.clone(), "none of its tools was offered to the model".to_owned()))
            .collect())
    }

    fn models(&self, machine: &Machine) -> Result<Vec<String>> {
        Ok(machine.output(machine.command("opencode").arg("models"))?.lines().map(str::to_owned).collect())
    }

    fn session(&self, machine: &Machine, script: &Script) -> Result<Transcript> {
        mock::serve(&ModelApi { route: "/v1/chat/completions", lane: mock::chat_lane, reply }, script, |address| {
            let options = json!({"baseURL": format!("{address}/v1"), "apiKey": "scripted-model"});
            let provider = json!({"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}});
            let mut config: Value = machine
                .variable("OPENCODE_CONFIG_CONTENT")
                .and_then(|own| serde_json::from_str(own.to_str()?).ok())
                .unwrap_or_default();
            (config["model"], config["provider"]) = ("scripted/m".into(), json!({"scripted": provider}));
            let mut opencode = machine.command("opencode");
            opencode.env("OPENCODE_CONFIG_CONTENT", config.to_string()).args(["run", "--title", "check"]);
            match script.prompt.strip_prefix('/') {
                Some(command) => opencode.arg("--command").args(command.split(' ')),
                // One argument with a space in it would reach the model in quotes.
                None => opencode.arg("--").args(script.prompt.split(' ')),
            };
            machine.run(&mut opencode)
        })
    }
}

fn reply(step: Option<&Step>, number: usize) -> String {
    let call = |name: &str, input: Value| {
        let function = json!({"name": name, "arguments": input.to_string()});
        (
            json!({"role": "assistant", "tool_calls": [{"index": 0, "id": format!("call_{number}"), "type": "function", "function": function}]}),
            "tool_calls",
        )
    };
    let (delta, reason) = match step {
        Some(Step::Shell(command)) => call("bash", json!({"command": command})),
        Some(Step::Write { path, content }) => call("write", json!({"filePath": path, "content": content})),
        Some(Step::Spawn { agent }) => {
            call("task", json!({"subagent_type": agent, "description": "Check", "prompt": SUBAGENT_TASK}))
        }
        Some(Step::Mcp { server, tool, input }) => call(&format!("{server}_{tool}"), input.clone()),
        Some(Step::Tool { name, input }) => call(name, input.clone()),
        None => (json!({"role": "assistant", "content": "done"}), "stop"),
    };
    let chunk = |choice: Value| {
        let usage = json!({"prompt_tokens": 10, "completion_tokens": 1, "total_tokens": 11});
        format!(
            "data: {}\n\n",
            json!({"id": format!("r{number}"), "object": "chat.completion.chunk", "choices": [choice], "usage": usage})
        )
    };
    chunk(json!({"index": 0, "delta": delta}))
        + &chunk(json!({"index": 0, "delta": {}, "finish_reason": reason}))
        + "data: [DONE]\n\n"
}
