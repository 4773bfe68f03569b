//! Runs Copilot CLI headless and offline, against a scripted model that speaks the chat completions API.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use crate::generator::rig::chat_completions::{self, completion, function, offered_tool, servers_without_tools};
use crate::generator::rig::json::{items, keys, strings};
use crate::generator::rig::scripted_model::{self, ModelApi};
use crate::generator::rig::{
    ComponentKind, Driver, Inventory, Machine, SUBAGENT_TASK, Script, Step, Transcript, UnconnectedServer,
};

const CHAT_API: ModelApi = ModelApi {
    route: chat_completions::ROUTE,
    requester: chat_completions::requester,
    reply: |step, number| completion(step.map(tool_call), number),
};

pub(crate) struct Copilot;

impl Driver for Copilot {
    fn program(&self) -> &'static str {
        "copilot"
    }

    fn inventory(&self, machine: &Machine) -> Result<Inventory> {
        let list = |kind: &str| machine.json(machine.command("copilot").args([kind, "list", "--json"]));
        let plugins = list("plugin")?;
        let enabled = items(&plugins).filter(|plugin| plugin["enabled"] == true);
        Ok(Inventory {
            plugins: enabled.filter_map(|plugin| plugin["name"].as_str()).map(str::to_owned).collect(),
            skills: items(&list("skill")?).filter_map(full_name).collect(),
            servers: keys(&list("mcp")?["mcpServers"]),
            ..Inventory::default()
        })
    }

    fn inventory_kinds(&self) -> &'static [ComponentKind] {
        &[ComponentKind::Prompts, ComponentKind::Servers]
    }

    /// The model's name picks the tools that Copilot offers, so a caller may set `COPILOT_MODEL` to another.
    fn prepare_home(&self, machine: &mut Machine, _home: &Path) -> Result<()> {
        machine.set_variable("COPILOT_MODEL", "scripted");
        Ok(())
    }

    fn run_session(&self, machine: &Machine, script: &Script) -> Result<Transcript> {
        scripted_model::serve(&CHAT_API, script, |address| {
            let mut copilot = machine.command("copilot");
            copilot.env("COPILOT_PROVIDER_BASE_URL", format!("{address}/v1"));
            copilot.args(["--allow-all-tools", "--disable-client-telemetry", "-p", &script.prompt]);
            machine.run(&mut copilot)
        })
    }

    /// Only the tool that starts an agent names the agents.
    fn session_inventory(&self, machine: &Machine, session: &Transcript) -> Result<Inventory> {
        let agents = strings(&offered_tool(session, "task")["parameters"]["properties"]["agent_type"]["enum"]);
        Ok(Inventory { agents, ..self.inventory(machine)? })
    }

    fn unconnected_servers(
        &self,
        _machine: &Machine,
        session: &Transcript,
        servers: &[String],
    ) -> Result<Vec<UnconnectedServer>> {
        Ok(servers_without_tools(session, servers, |server| format!("{server}-")))
    }
}

/// A plugin's skill as `PLUGIN:NAME`. Copilot lists that form only if two plugins have a skill of this name, so the
/// plugin's name is read from the manifest above the skill's folder.
fn full_name(skill: &Value) -> Option<String> {
    let name = skill["name"].as_str()?.rsplit(':').next()?;
    let mut folders = Path::new(skill["path"].as_str()?).ancestors();
    let manifest = folders.find_map(|folder| std::fs::read(folder.join(".plugin/plugin.json")).ok())?;
    let manifest: Value = serde_json::from_slice(&manifest).ok()?;
    Some(format!("{}:{name}", manifest["name"].as_str()?))
}

/// A step, as Copilot's tools spell it.
fn tool_call(step: &Step) -> Value {
    match step {
        Step::Shell(command) => function("bash", &json!({"command": command, "description": "Check"})),
        Step::Write { path, content } => function("create", &json!({"path": path, "file_text": content})),
        Step::Spawn { agent } => {
            let input = json!({"agent_type": agent, "name": "check", "description": "Check", "prompt": SUBAGENT_TASK, "mode": "sync"});
            function("task", &input)
        }
        Step::Mcp { server, tool, input } => function(&format!("{server}-{tool}"), input),
        Step::Tool { name, input } => function(name, input),
    }
}
