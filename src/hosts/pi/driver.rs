//! Runs Pi headless, against a scripted model that speaks the chat completions API.

use std::io::{Seek, Write};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use crate::generator::rig::chat_completions::{self, completion, function, offered_tools, servers_without_tools};
use crate::generator::rig::json::{column, lines, strings};
use crate::generator::rig::scripted_model::{self, ModelApi};
use crate::generator::rig::{
    ComponentKind, Driver, Inventory, Machine, SUBAGENT_TASK, Script, Step, Transcript, UnconnectedServer,
};

const CHAT_API: ModelApi = ModelApi {
    route: chat_completions::ROUTE,
    requester: chat_completions::requester,
    reply: |step, number| completion(step.map(tool_call), number),
};

const MODEL: &str = "scripted/m";

/// The end of the one command that our extension registers, `PLUGIN:about`.
const ABOUT_COMMAND: &str = ":about";

/// The longest name of a tool that models accept.
const MAX_TOOL_NAME: usize = 64;

pub(crate) struct Pi;

impl Driver for Pi {
    fn program(&self) -> &'static str {
        "pi"
    }

    /// Asking Pi for its commands starts a session, with the plugins' hooks and servers.
    fn has_inventory(&self) -> bool {
        false
    }

    fn inventory(&self, _machine: &Machine) -> Result<Inventory> {
        bail!("Pi lists its plugins only in a session")
    }

    fn inventory_kinds(&self) -> &'static [ComponentKind] {
        &[]
    }

    fn run_session(&self, machine: &Machine, script: &Script) -> Result<Transcript> {
        scripted_model::serve(&CHAT_API, script, |address| {
            let provider = json!({"baseUrl": format!("{address}/v1"), "api": "openai-completions", "apiKey": "x", "models": [{"id": "m"}]});
            machine
                .write_in_home(".pi/agent/models.json", &json!({"providers": {"scripted": provider}}).to_string())?;
            machine.run(machine.command("pi").args(["--model", MODEL, "-p", &script.prompt]))
        })
    }

    fn session_inventory(&self, machine: &Machine, session: &Transcript) -> Result<Inventory> {
        let mut inventory = Inventory::default();
        for command in commands(machine)? {
            if let Some(skill) = command.strip_prefix("skill:") {
                inventory.skills.push(skill.to_owned());
            } else if let Some(plugin) = command.strip_suffix(ABOUT_COMMAND) {
                inventory.plugins.push(plugin.to_owned());
            }
        }
        for tool in offered_tools(session) {
            inventory.agents.extend(strings(&tool["parameters"]["properties"]["subagent_type"]["enum"]));
        }
        Ok(inventory)
    }

    fn unconnected_servers(
        &self,
        _machine: &Machine,
        session: &Transcript,
        servers: &[String],
    ) -> Result<Vec<UnconnectedServer>> {
        Ok(servers_without_tools(session, servers, |server| mcp_tool(server, "")))
    }
}

/// The names of all that a person can type after `/`.
fn commands(machine: &Machine) -> Result<Vec<String>> {
    let mut request = tempfile::tempfile()?;
    writeln!(request, "{}", json!({"type": "get_commands"}))?;
    request.rewind()?;
    let mut pi = machine.command("pi");
    pi.args(["--mode", "rpc", "--no-session", "--model", MODEL]).stdin(request);
    let printed = machine.output(&mut pi)?;
    let answer =
        lines(&printed).find(|line| line["command"] == "get_commands").context("Pi did not list its commands")?;
    Ok(column(&answer["data"]["commands"], "name"))
}

fn mcp_tool(server: &str, tool: &str) -> String {
    format!("mcp__{server}__{tool}").replace('-', "_")
}

/// A step, as Pi's tools spell it.
fn tool_call(step: &Step) -> Value {
    match step {
        Step::Shell(command) => function("bash", &json!({"command": command})),
        Step::Write { path, content } => function("write", &json!({"path": path, "content": content})),
        Step::Spawn { agent } => {
            let plugin = agent.split(':').next().unwrap_or("");
            let tool: String = format!("agent_{plugin}").chars().take(MAX_TOOL_NAME).collect();
            function(&tool, &json!({"subagent_type": agent, "prompt": SUBAGENT_TASK}))
        }
        Step::Mcp { server, tool, input } => function(&mcp_tool(server, tool), input),
        Step::Tool { name, input } => function(name, input),
    }
}
