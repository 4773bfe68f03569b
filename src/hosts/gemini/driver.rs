//! Runs Gemini CLI headless, against a scripted model that speaks the Gemini API.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tiny_http::Request;

use crate::generator::rig::json::{all_text, column, items, keys};
use crate::generator::rig::scripted_model::{self, ModelApi, Requester};
use crate::generator::rig::{
    ComponentKind, Driver, Inventory, Machine, SUBAGENT_TASK, Script, Step, Transcript, UnconnectedServer,
};

const GEMINI_API: ModelApi = ModelApi { route: ":streamGenerateContent", requester, reply };

/// The tool by which a subagent ends. Only a subagent is offered it.
const COMPLETE_TASK: &str = "complete_task";

const SCRATCH_SETTINGS: &str = r#"{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false}
}
"#;

pub(crate) struct Gemini;

impl Driver for Gemini {
    fn program(&self) -> &'static str {
        "gemini"
    }

    fn inventory(&self, machine: &Machine) -> Result<Inventory> {
        let output = machine.run(machine.command("gemini").args(["extensions", "list", "-o", "json"]))?;
        // The list goes to stderr, after any warnings.
        let printed = format!("\n{}{}", output.stderr, output.stdout);
        let start =
            printed.find("\n[\n").or(printed.find("\n[]")).context("`gemini extensions list` printed no list")?;
        let (warnings, list) = printed.split_at(start);
        let extensions =
            serde_json::Deserializer::from_str(list).into_iter::<Value>().next().transpose()?.unwrap_or_default();

        let mut inventory = Inventory::default();
        for extension in items(&extensions).filter(|extension| extension["isActive"] == true) {
            inventory.plugins.extend(extension["name"].as_str().map(str::to_owned));
            inventory.skills.extend(column(&extension["skills"], "name"));
            inventory.agents.extend(column(&extension["agents"], "name"));
            inventory.servers.extend(keys(&extension["mcpServers"]));
        }
        inventory.warnings = warnings.lines().filter(|line| line.contains("[Extension")).map(str::to_owned).collect();
        Ok(inventory)
    }

    fn inventory_kinds(&self) -> &'static [ComponentKind] {
        &[ComponentKind::Prompts, ComponentKind::Agents, ComponentKind::Servers]
    }

    fn prepare_home(&self, machine: &mut Machine, _home: &Path) -> Result<()> {
        machine.set_variable("GEMINI_CLI_TRUST_WORKSPACE", "true");
        machine.write_in_home(".gemini/settings.json", SCRATCH_SETTINGS)
    }

    fn run_session(&self, machine: &Machine, script: &Script) -> Result<Transcript> {
        let mut script = script.clone();
        script.subagent.push(Step::Tool { name: COMPLETE_TASK, input: json!({"result": "done"}) });
        scripted_model::serve(&GEMINI_API, &script, |address| {
            let mut gemini = machine.command("gemini");
            gemini.env("GOOGLE_GEMINI_BASE_URL", address).env("GEMINI_API_KEY", "scripted-model");
            // With a model named, Gemini asks no other model to pick one.
            gemini.args(["-m", "gemini-2.5-flash", "--yolo", "-p", &script.prompt]);
            machine.run(&mut gemini)
        })
    }

    /// A server has connected if the model was offered one of its tools, which are named `mcp_SERVER_TOOL`.
    fn unconnected_servers(
        &self,
        _machine: &Machine,
        session: &Transcript,
        servers: &[String],
    ) -> Result<Vec<UnconnectedServer>> {
        let offered: Vec<String> = session.main.iter().flat_map(offered_tools).collect();
        Ok(UnconnectedServer::without_tools(&offered, servers, |server| format!("mcp_{server}_")))
    }
}

fn offered_tools(request: &Value) -> Vec<String> {
    items(&request["tools"]).flat_map(|tools| column(&tools["functionDeclarations"], "name")).collect()
}

fn requester(_request: &Request, body: &Value) -> Requester {
    let tools = offered_tools(body);
    if tools.iter().any(|tool| tool == COMPLETE_TASK) && all_text(body).contains(SUBAGENT_TASK) {
        Requester::Subagent
    } else if tools.is_empty() {
        Requester::Housekeeping
    } else {
        Requester::MainAgent
    }
}

/// The scripted model's answer: the step's tool call, or the text "done" when no step is left.
fn reply(step: Option<&Step>, _request_number: usize) -> String {
    let part = match step {
        Some(step) => json!({"functionCall": tool_call(step)}),
        None => json!({"text": "done"}),
    };
    let answer = json!({"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]});
    format!("data: {answer}\n\n")
}

/// A step, as Gemini's tools spell it.
fn tool_call(step: &Step) -> Value {
    match step {
        Step::Shell(command) => json!({"name": "run_shell_command", "args": {"command": command}}),
        Step::Write { path, content } => json!({"name": "write_file", "args": {"file_path": path, "content": content}}),
        Step::Spawn { agent } => {
            json!({"name": "invoke_agent", "args": {"agent_name": agent, "prompt": SUBAGENT_TASK}})
        }
        Step::Mcp { server, tool, input } => json!({"name": format!("mcp_{server}_{tool}"), "args": input}),
        Step::Tool { name, input } => json!({"name": name, "args": input}),
    }
}
