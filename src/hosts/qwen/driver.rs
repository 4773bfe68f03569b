//! Runs Qwen Code headless, against a scripted model that speaks the chat completions API.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use crate::generator::rig::chat_completions::{self, completion, function};
use crate::generator::rig::scripted_model::{self, ModelApi};
use crate::generator::rig::{
    ComponentKind, Driver, Inventory, Machine, SUBAGENT_TASK, Script, Step, Transcript, UnconnectedServer,
};

const CHAT_API: ModelApi = ModelApi {
    route: chat_completions::ROUTE,
    requester: chat_completions::requester,
    reply: |step, number| completion(step.map(tool_call), number),
};

/// Without the keys under `memory`, an agent of Qwen's own asks the model after each turn.
const SCRATCH_SETTINGS: &str = r#"{
  "general": {"enableAutoUpdate": false},
  "privacy": {"usageStatisticsEnabled": false},
  "memory": {"enableManagedAutoMemory": false, "enableManagedAutoDream": false, "enableAutoSkill": false}
}
"#;

pub(crate) struct Qwen;

impl Driver for Qwen {
    fn program(&self) -> &'static str {
        "qwen"
    }

    fn inventory(&self, machine: &Machine) -> Result<Inventory> {
        Ok(read_listing(&machine.output(machine.command("qwen").args(["extensions", "list"]))?))
    }

    fn inventory_kinds(&self) -> &'static [ComponentKind] {
        &[ComponentKind::Prompts, ComponentKind::Agents, ComponentKind::Servers]
    }

    fn prepare_home(&self, machine: &mut Machine, _home: &Path) -> Result<()> {
        machine.write_in_home(".qwen/settings.json", SCRATCH_SETTINGS)
    }

    fn run_session(&self, machine: &Machine, script: &Script) -> Result<Transcript> {
        scripted_model::serve(&CHAT_API, script, |address| {
            let mut qwen = machine.command("qwen");
            qwen.env("OPENAI_BASE_URL", format!("{address}/v1")).env("OPENAI_API_KEY", "scripted-model");
            qwen.env("OPENAI_MODEL", "scripted").env("QWEN_CODE_SUPPRESS_YOLO_WARNING", "1");
            qwen.args(["--auth-type", "openai", "--yolo", "-p", &script.prompt]);
            machine.run(&mut qwen)
        })
    }

    /// Qwen offers MCP tools only once the model has searched for them, so a session does not show them.
    fn unconnected_servers(
        &self,
        machine: &Machine,
        _session: &Transcript,
        servers: &[String],
    ) -> Result<Vec<UnconnectedServer>> {
        // Each line reads `MARK NAME: COMMAND - STATUS`.
        let listing = machine.run(machine.command("qwen").args(["mcp", "list"]))?.stdout;
        let mut unconnected = Vec::new();
        for name in servers {
            let line = listing.lines().find(|line| line.contains(&format!(" {name}: "))).unwrap_or("");
            let status = line.rsplit(" - ").next().unwrap_or("").trim();
            if status != "Connected" {
                unconnected.push(UnconnectedServer { name: name.clone(), reason: status.to_owned() });
            }
        }
        Ok(unconnected)
    }
}

/// Reads the output of `qwen extensions list`. An extension starts with `✓ NAME (VERSION)`, or with `✗` if it is
/// disabled. Its headings are indented by one space, and their items by two.
fn read_listing(listing: &str) -> Inventory {
    let mut inventory = Inventory::default();
    let mut enabled_plugin = None;
    let mut heading = "";
    for line in listing.lines() {
        if let Some(item) = line.strip_prefix("  ") {
            match (enabled_plugin, heading) {
                (Some(plugin), "Skills:") => inventory.skills.push(format!("{plugin}:{item}")),
                (Some(_), "Agents:") => inventory.agents.push(item.to_owned()),
                (Some(_), "MCP servers:") => inventory.servers.push(item.to_owned()),
                _ => {}
            }
        } else if let Some(text) = line.strip_prefix(' ') {
            heading = text;
        } else if line.contains(['✓', '✗']) {
            enabled_plugin = if line.contains('✓') { line.split(' ').nth(1) } else { None };
            inventory.plugins.extend(enabled_plugin.map(str::to_owned));
        }
    }
    inventory
}

/// A step, as Qwen's tools spell it.
fn tool_call(step: &Step) -> Value {
    match step {
        Step::Shell(command) => function("run_shell_command", &json!({"command": command})),
        Step::Write { path, content } => function("write_file", &json!({"file_path": path, "content": content})),
        Step::Spawn { agent } => {
            let input = json!({"subagent_type": agent, "description": "Check", "prompt": SUBAGENT_TASK, "run_in_background": false});
            function("agent", &input)
        }
        Step::Mcp { server, tool, input } => function(&format!("mcp__{server}__{tool}"), input),
        Step::Tool { name, input } => function(name, input),
    }
}
