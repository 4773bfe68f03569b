//! Claude Code, headless, against the Messages API.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use crate::generator::rig::mock::{self, ModelApi};
use crate::generator::rig::{Driver, Inventory, Listed, Machine, SUBAGENT_TASK, Script, Step, Transcript, items};

pub(crate) struct Claude;

impl Driver for Claude {
    fn program(&self) -> &'static str {
        "claude"
    }

    fn prepare_home(&self, machine: &mut Machine, home: &Path) -> Result<()> {
        machine.set_variable("CLAUDE_CODE_TMPDIR", home.join("tmp"));
        Ok(())
    }

    fn failed_hook(&self, session: &Transcript) -> Option<String> {
        let mut events = session.output.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        // Status 2 is a refusal, and no failure.
        let failure = events.find(|event| {
            event["subtype"] == "hook_response" && event["outcome"] == "error" && event["exit_code"] != 2
        })?;
        failure["hook_event"].as_str().map(str::to_owned)
    }

    /// Without a session, Claude Code names only the plugins.
    fn lists(&self) -> &'static [Listed] {
        &[]
    }

    fn inventory(&self, machine: &Machine) -> Result<Inventory> {
        let listed = machine.json(machine.command("claude").args(["plugin", "list", "--json"]))?;
        let mut inventory = Inventory::default();
        for plugin in items(&listed) {
            let id = plugin["id"].as_str().unwrap_or("");
            inventory.plugins.extend((plugin["enabled"] == true).then(|| id.to_owned()));
            inventory.warnings.extend(
                items(&plugin["errors"]).map(|error| format!("{id}: {}", crate::generator::rig::strings(error).trim())),
            );
        }
        Ok(inventory)
    }

    fn session(&self, machine: &Machine, script: &Script) -> Result<Transcript> {
        let allowed: Vec<_> =
            script.main.iter().chain(&script.subagent).map(|step| call(step).0).chain(["Read".to_owned()]).collect();
        mock::serve(&ModelApi { route: "/v1/messages", lane: mock::chat_lane, reply }, script, |address| {
            let mut claude = machine.command("claude");
            claude.args(["-p", &script.prompt, "--permission-mode", "manual", "--allowedTools", &allowed.join(",")]);
            claude.args(["--output-format", "stream-json", "--verbose", "--include-hook-events"]);
            machine.run(claude.env("ANTHROPIC_BASE_URL", address).env("ANTHROPIC_API_KEY", "scripted-model"))
        })
    }

    fn silent(&self, machine: &Machine, session: &Transcript, servers: &[String]) -> Result<Vec<(String, String)>> {
        let init = init_event(session);
        let was_connected = |name: &&String| {
            items(&init["mcp_servers"]).any(|server| server["name"] == **name && server["status"] == "connected")
        };
        // A short session may end before a slow server connects. This command waits for each.
        let listed = if servers.iter().all(|name| was_connected(&name)) {
            String::new()
        } else {
            trust_project(machine)?;
            machine.run(machine.command("claude").args(["mcp", "list"]))?.stdout
        };
        let line = |name: &String| listed.lines().find_map(|line| line.strip_prefix(&format!("{name}: ")));
        let said =
            servers.iter().filter(|name| !was_connected(name)).map(|name| (name, line(name).unwrap_or("").trim()));
        Ok(said
            .filter(|(_, line)| !line.ends_with(" Connected"))
            .map(|(name, line)| (name.clone(), line.rsplit(" - ").next().unwrap_or(line).into()))
            .collect())
    }

    fn loaded(&self, _: &Machine, session: &Transcript) -> Result<Inventory> {
        let init = init_event(session);
        let names = |key: &str| items(&init[key]).filter_map(|name| name.as_str().map(str::to_owned)).collect();
        Ok(Inventory {
            plugins: crate::generator::rig::column(&init["plugins"], "name"),
            skills: names("skills"),
            commands: names("slash_commands"),
            agents: names("agents"),
            servers: crate::generator::rig::column(&init["mcp_servers"], "name"),
            warnings: items(&init["plugin_errors"])
                .map(|error| crate::generator::rig::strings(error).replace('\n', " "))
                .collect(),
            ..Inventory::default()
        })
    }
}

/// Otherwise `claude mcp list` starts no server. For scratch homes alone.
fn trust_project(machine: &Machine) -> Result<()> {
    let path = machine.project.with_file_name(".claude.json");
    let mut state: Value = serde_json::from_slice(&std::fs::read(&path)?)?;
    state["projects"][&*machine.project.to_string_lossy()]["hasTrustDialogAccepted"] = true.into();
    Ok(std::fs::write(path, state.to_string())?)
}

fn init_event(session: &Transcript) -> Value {
    let mut events = session.output.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    events.find(|event| event["subtype"] == "init").unwrap_or_default()
}

fn call(step: &Step) -> (String, Value) {
    let (name, input) = match step {
        Step::Shell(command) => ("Bash", json!({"command": command})),
        Step::Write { path, content } => ("Write", json!({"file_path": path, "content": content})),
        Step::Spawn { agent } => (
            "Agent",
            json!({"subagent_type": agent, "description": "Check", "prompt": SUBAGENT_TASK, "run_in_background": false}),
        ),
        Step::Mcp { server, tool, input } => {
            return (format!("mcp__{}__{tool}", server.replace([':', '.'], "_")), input.clone());
        }
        Step::Tool { name, input } => (*name, input.clone()),
    };
    (name.to_owned(), input)
}

fn reply(step: Option<&Step>, number: usize) -> String {
    let (block, delta, reason) = match step.map(call) {
        Some((name, input)) => (
            json!({"type": "tool_use", "id": format!("toolu_{number:04}"), "name": name, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": input.to_string()}),
            "tool_use",
        ),
        None => (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": "done"}), "end_turn"),
    };
    let usage = json!({"input_tokens": 100, "output_tokens": 5});
    let message = json!({"id": format!("msg_{number:04}"), "type": "message", "role": "assistant", "model": "scripted", "content": [], "usage": usage});
    mock::named_events(&[
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}),
        json!({"type": "message_stop"}),
    ])
}
