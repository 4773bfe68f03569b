//! Runs Claude Code headless, against a scripted Messages API. A session prints one JSON event a line.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use crate::generator::rig::json::{all_text, column, items, lines, one_line, strings};
use crate::generator::rig::scripted_model::{self, ModelApi, chat_requester, event_stream};
use crate::generator::rig::{
    ComponentKind, Driver, Inventory, Machine, SUBAGENT_TASK, Script, Step, Transcript, UnconnectedServer,
};

pub(crate) const MESSAGES_API: ModelApi = ModelApi { route: "/v1/messages", requester: chat_requester, reply };

/// A hook that exits with this status has refused, and has not failed.
const REFUSAL_STATUS: i32 = 2;

pub(crate) struct Claude;

impl Driver for Claude {
    fn program(&self) -> &'static str {
        "claude"
    }

    fn inventory(&self, machine: &Machine) -> Result<Inventory> {
        let plugins = machine.json(machine.command("claude").args(["plugin", "list", "--json"]))?;
        let mut inventory = Inventory::default();
        for plugin in items(&plugins) {
            let id = plugin["id"].as_str().unwrap_or("");
            if plugin["enabled"] == true {
                inventory.plugins.push(id.to_owned());
            }
            for error in items(&plugin["errors"]) {
                inventory.warnings.push(format!("{id}: {}", all_text(error).trim()));
            }
        }
        Ok(inventory)
    }

    /// Without a session, Claude Code names only the plugins.
    fn inventory_kinds(&self) -> &'static [ComponentKind] {
        &[]
    }

    fn prepare_home(&self, machine: &mut Machine, home: &Path) -> Result<()> {
        machine.set_variable("CLAUDE_CODE_TMPDIR", home.join("tmp"));
        Ok(())
    }

    fn run_session(&self, machine: &Machine, script: &Script) -> Result<Transcript> {
        scripted_model::serve(&MESSAGES_API, script, |address| {
            let mut claude = machine.command("claude");
            claude.args(["-p", &script.prompt]);
            claude.args(["--permission-mode", "manual", "--allowedTools", &allowed_tools(script)]);
            claude.args(["--output-format", "stream-json", "--verbose", "--include-hook-events"]);
            claude.env("ANTHROPIC_BASE_URL", address).env("ANTHROPIC_API_KEY", "scripted-model");
            machine.run(&mut claude)
        })
    }

    fn session_inventory(&self, _machine: &Machine, session: &Transcript) -> Result<Inventory> {
        let init = init_event(session);
        Ok(Inventory {
            plugins: column(&init["plugins"], "name"),
            skills: strings(&init["skills"]),
            commands: strings(&init["slash_commands"]),
            agents: strings(&init["agents"]),
            servers: column(&init["mcp_servers"], "name"),
            warnings: items(&init["plugin_errors"]).map(one_line).collect(),
            ..Inventory::default()
        })
    }

    fn unconnected_servers(
        &self,
        machine: &Machine,
        session: &Transcript,
        servers: &[String],
    ) -> Result<Vec<UnconnectedServer>> {
        let init = init_event(session);
        let unconfirmed: Vec<_> = servers.iter().filter(|name| !was_connected(&init, name)).collect();
        if unconfirmed.is_empty() {
            return Ok(Vec::new());
        }
        // A short session may end before a slow server connects. `claude mcp list` waits for every server.
        trust_project(machine)?;
        let listing = machine.run(machine.command("claude").args(["mcp", "list"]))?.stdout;
        Ok(unconfirmed.into_iter().filter_map(|name| unconnected_in_listing(&listing, name)).collect())
    }

    fn failed_hook_event(&self, session: &Transcript) -> Option<String> {
        let failure = events(session).find(is_hook_failure)?;
        failure["hook_event"].as_str().map(str::to_owned)
    }
}

/// The tools that the script calls, and `Read`, as the value of `--allowedTools`.
fn allowed_tools(script: &Script) -> String {
    let steps = script.main.iter().chain(&script.subagent);
    let mut tools: Vec<_> = steps.map(|step| ToolCall::from_step(step).name).collect();
    tools.push("Read".to_owned());
    tools.join(",")
}

fn events(session: &Transcript) -> impl Iterator<Item = Value> {
    lines(&session.output)
}

/// The event in which a session lists what it has loaded.
fn init_event(session: &Transcript) -> Value {
    events(session).find(|event| event["subtype"] == "init").unwrap_or_default()
}

fn is_hook_failure(event: &Value) -> bool {
    event["subtype"] == "hook_response" && event["outcome"] == "error" && event["exit_code"] != REFUSAL_STATUS
}

fn was_connected(init: &Value, name: &str) -> bool {
    items(&init["mcp_servers"]).any(|server| server["name"] == name && server["status"] == "connected")
}

/// Looks a server up in the output of `claude mcp list`, whose lines read `NAME: COMMAND - STATUS`. `None` if the
/// server is connected.
fn unconnected_in_listing(listing: &str, name: &str) -> Option<UnconnectedServer> {
    let prefix = format!("{name}: ");
    let description = listing.lines().find_map(|line| line.strip_prefix(&prefix)).unwrap_or("").trim();
    if description.ends_with(" Connected") {
        return None;
    }
    let status = description.rsplit(" - ").next().unwrap_or(description);
    Some(UnconnectedServer { name: name.to_owned(), reason: status.to_owned() })
}

/// Marks the project as trusted, or `claude mcp list` would start no server. Call this only in a scratch home.
fn trust_project(machine: &Machine) -> Result<()> {
    // A scratch project is a folder directly in the home folder, so this is `~/.claude.json`.
    let path = machine.project.with_file_name(".claude.json");
    let project = machine.project.to_string_lossy();
    let mut state: Value = serde_json::from_slice(&std::fs::read(&path)?)?;
    state["projects"][&*project]["hasTrustDialogAccepted"] = true.into();
    Ok(std::fs::write(path, state.to_string())?)
}

/// A step, as Claude Code's tools spell it.
struct ToolCall {
    name: String,
    input: Value,
}

impl ToolCall {
    fn from_step(step: &Step) -> Self {
        match step {
            Step::Shell(command) => Self::new("Bash", json!({"command": command})),
            Step::Write { path, content } => Self::new("Write", json!({"file_path": path, "content": content})),
            Step::Spawn { agent } => {
                let input = json!({
                    "subagent_type": agent,
                    "description": "Check",
                    "prompt": SUBAGENT_TASK,
                    "run_in_background": false,
                });
                Self::new("Agent", input)
            }
            Step::Mcp { server, tool, input } => {
                let server = server.replace([':', '.'], "_");
                Self::new(&format!("mcp__{server}__{tool}"), input.clone())
            }
            Step::Tool { name, input } => Self::new(name, input.clone()),
        }
    }

    fn new(name: &str, input: Value) -> Self {
        Self { name: name.to_owned(), input }
    }
}

/// The scripted model's message: the step's tool call, or the text "done" when no step is left. `message_number` makes
/// the ids unique.
fn reply(step: Option<&Step>, message_number: usize) -> String {
    let Some(step) = step else {
        let block = json!({"type": "text", "text": ""});
        let delta = json!({"type": "text_delta", "text": "done"});
        return message_stream(message_number, &block, &delta, "end_turn");
    };
    let call = ToolCall::from_step(step);
    let block = json!({"type": "tool_use", "id": format!("toolu_{message_number:04}"), "name": call.name, "input": {}});
    let delta = json!({"type": "input_json_delta", "partial_json": call.input.to_string()});
    message_stream(message_number, &block, &delta, "tool_use")
}

/// The events of a message with one block, which starts empty and is filled by one delta.
fn message_stream(message_number: usize, block: &Value, delta: &Value, stop_reason: &str) -> String {
    let usage = json!({"input_tokens": 100, "output_tokens": 5});
    let message = json!({
        "id": format!("msg_{message_number:04}"),
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [],
        "usage": usage,
    });
    event_stream(&[
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}),
        json!({"type": "message_stop"}),
    ])
}
