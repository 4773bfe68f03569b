//! Runs OpenCode headless. `opencode debug` tells what OpenCode has loaded, and `opencode run` runs a session against a
//! scripted model that speaks the chat completions API.

use anyhow::Result;
use serde_json::{Value, json};

use crate::generator::rig::chat_completions::{self, completion, function, servers_without_tools};
use crate::generator::rig::json::{column, items, keys};
use crate::generator::rig::scripted_model::{self, ModelApi, chat_requester};
use crate::generator::rig::{
    ComponentKind, Driver, Inventory, Machine, SUBAGENT_TASK, Script, Step, Transcript, UnconnectedServer,
};

const CHAT_API: ModelApi = ModelApi {
    route: chat_completions::ROUTE,
    requester: chat_requester,
    reply: |step, number| completion(step.map(tool_call), number),
};

pub(crate) const OPENCODE: Opencode = Opencode {
    program: "opencode",
    config_variable: "OPENCODE_CONFIG_CONTENT",
    run_flags: &[],
    lists_models_offline: true,
};

/// OpenCode, or a fork of it.
pub(crate) struct Opencode {
    pub(crate) program: &'static str,
    /// The variable that holds a config as JSON, which wins over the config files.
    pub(crate) config_variable: &'static str,
    /// The flags that let a headless session use every tool.
    pub(crate) run_flags: &'static [&'static str],
    /// Whether its `models` command stays offline. If not, it is never run.
    pub(crate) lists_models_offline: bool,
}

impl Driver for Opencode {
    fn program(&self) -> &'static str {
        self.program
    }

    fn inventory(&self, machine: &Machine) -> Result<Inventory> {
        let config = machine.json(machine.command(self.program).args(["debug", "config"]))?;
        let skills = machine.json(machine.command(self.program).args(["debug", "skill"]))?;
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
        if !self.lists_models_offline {
            return Ok(Vec::new());
        }
        let listing = machine.output(machine.command(self.program).arg("models"))?;
        Ok(listing.lines().map(str::to_owned).collect())
    }

    fn run_session(&self, machine: &Machine, script: &Script) -> Result<Transcript> {
        scripted_model::serve(&CHAT_API, script, |address| {
            let mut opencode = machine.command(self.program);
            opencode.env(self.config_variable, self.session_config(machine, address).to_string());
            opencode.args(["run", "--title", "check"]).args(self.run_flags);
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
        Ok(servers_without_tools(session, servers, |server| format!("{server}_")))
    }
}

/// The config lists a plugin by the URL of its script, and the script is named after the plugin: `…/NAME.js`.
fn plugin_name(url: &Value) -> Option<String> {
    let script = url.as_str()?.strip_prefix("file://")?.rsplit('/').next()?;
    Some(script.trim_end_matches(".js").to_owned())
}

impl Opencode {
    /// The config that is already in the variable, if any, with the scripted model at `address` as the only provider.
    fn session_config(&self, machine: &Machine, address: &str) -> Value {
        let text = machine.variable(self.config_variable).and_then(|text| text.to_str()).unwrap_or("");
        let mut config: Value = serde_json::from_str(text).unwrap_or_default();
        let provider = json!({
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": format!("{address}/v1"), "apiKey": "scripted-model"},
            "models": {"m": {}},
        });
        config["model"] = "scripted/m".into();
        config["provider"] = json!({"scripted": provider});
        config["enabled_providers"] = json!(["scripted"]);
        config
    }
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
