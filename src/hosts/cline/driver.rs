//! Runs Cline CLI headless, against a scripted model that speaks the chat completions API.
//!
//! Only `cline config --json` lists an Agent Plugin's skills and servers, and it leaves a daemon running. So those are
//! read from a session.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use crate::generator::rig::chat_completions::{self, completion, function, offered_tool, servers_without_tools};
use crate::generator::rig::json::column;
use crate::generator::rig::scripted_model::{self, ModelApi};
use crate::generator::rig::{
    ComponentKind, Driver, Inventory, Machine, SUBAGENT_TASK, Script, Step, Transcript, UnconnectedServer,
};

const CHAT_API: ModelApi = ModelApi {
    route: chat_completions::ROUTE,
    requester: chat_completions::requester,
    reply: |step, number| completion(step.map(tool_call), number),
};

/// The end of the path at which an install puts a plugin's script. The plugin's name stands before it.
const INSTALLED_SCRIPT: &str = ".cline/libexec/fnd-cline.js";

/// The model's name picks the tools that Cline offers, so a caller may set this variable to another name.
const MODEL_VARIABLE: &str = "FND_SCRIPTED_MODEL";

/// Cline keeps this much of an MCP tool's name, and adds a hash.
const KEPT_OF_TOOL_NAME: usize = 55;

pub(crate) struct Cline;

impl Driver for Cline {
    fn program(&self) -> &'static str {
        "cline"
    }

    fn inventory(&self, machine: &Machine) -> Result<Inventory> {
        let scripts = column(&list(machine, "plugins")?, "path");
        Ok(Inventory {
            plugins: scripts.iter().filter_map(|script| plugin_name(script)).collect(),
            agents: column(&list(machine, "agents")?, "name"),
            ..Inventory::default()
        })
    }

    fn inventory_kinds(&self) -> &'static [ComponentKind] {
        &[ComponentKind::Agents]
    }

    fn run_session(&self, machine: &Machine, script: &Script) -> Result<Transcript> {
        let model = machine.variable(MODEL_VARIABLE).and_then(|name| name.to_str()).unwrap_or("scripted");
        scripted_model::serve(&CHAT_API, script, |address| {
            machine.write_in_home(".cline/data/settings/providers.json", &providers(address, model).to_string())?;
            // Without `--act`, a headless session has no subagents, and goes on until the model calls a tool to end it.
            // Cline takes a prompt of one word for a command of its own, so a space follows.
            machine.run(machine.command("cline").args(["--act", &format!("{} ", script.prompt)]))
        })
    }

    fn session_inventory(&self, machine: &Machine, session: &Transcript) -> Result<Inventory> {
        let description = offered_tool(session, "skills")["description"].as_str().unwrap_or("");
        let skills = description.rsplit_once("Available skills: ").map_or("", |(_, list)| list.trim_end_matches('.'));
        Ok(Inventory {
            skills: skills.split(", ").map(str::to_owned).collect(),
            commands: column(&list(machine, "workflows")?, "name"),
            ..self.inventory(machine)?
        })
    }

    fn unconnected_servers(
        &self,
        _machine: &Machine,
        session: &Transcript,
        servers: &[String],
    ) -> Result<Vec<UnconnectedServer>> {
        Ok(servers_without_tools(session, servers, |server| start_of_mcp_tool(server, "")))
    }
}

fn list(machine: &Machine, kind: &str) -> Result<Value> {
    machine.json(machine.command("cline").args(["config", kind, "--json"]))
}

fn plugin_name(script: &str) -> Option<String> {
    let name = Path::new(script.strip_suffix(INSTALLED_SCRIPT)?).file_name()?;
    Some(name.to_string_lossy().into_owned())
}

/// Cline's settings for the scripted model at `address`.
fn providers(address: &str, model: &str) -> Value {
    let settings = json!({"provider": "openai-compatible", "apiKey": "scripted-model", "model": model, "baseUrl": format!("{address}/v1")});
    let provider = json!({"settings": settings, "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"});
    json!({"version": 1, "lastUsedProvider": "openai-compatible", "providers": {"openai-compatible": provider}})
}

/// The name of an Agent Plugin's MCP tool, up to its hash.
fn start_of_mcp_tool(server: &str, tool: &str) -> String {
    format!("{server}__{tool}").replace('.', "_").chars().take(KEPT_OF_TOOL_NAME).collect()
}

/// A step, as Cline's tools spell it. For an MCP tool, the step must give the hash after the tool's own name.
fn tool_call(step: &Step) -> Value {
    match step {
        Step::Shell(command) => function("run_commands", &json!({"commands": [command]})),
        Step::Write { path, content } => function("editor", &json!({"path": path, "new_text": content})),
        Step::Spawn { agent } => {
            function(&format!("subagent_{}", agent.replace('-', "_")), &json!({"prompt": SUBAGENT_TASK}))
        }
        Step::Mcp { server, tool, input } => function(&start_of_mcp_tool(server, tool), input),
        Step::Tool { name, input } => function(name, input),
    }
}
