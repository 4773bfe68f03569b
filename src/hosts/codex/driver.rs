//! Codex CLI: its app server for questions, and `codex exec` against the Responses API.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;
use std::sync::mpsc::{Receiver, channel};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::generator::rig::machine::Group;
use crate::generator::rig::mock::{self, Lane, ModelApi};
use crate::generator::rig::{
    Driver, Inventory, Listed, Machine, SUBAGENT_TASK, Script, Step, Transcript, column, items,
};

/// `gpt-5.5` is the one listed model that calls tools directly, and not from JavaScript.
const SCRATCH_CONFIG: &str = r#"model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false

[analytics]
enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "http://127.0.0.1:1/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"#;

pub(crate) struct Codex;

impl Driver for Codex {
    fn program(&self) -> &'static str {
        "codex"
    }

    fn prepare_home(&self, _: &mut Machine, home: &Path) -> Result<()> {
        std::fs::create_dir_all(home.join(".codex"))?;
        Ok(std::fs::write(home.join(".codex/config.toml"), SCRATCH_CONFIG)?)
    }

    /// Codex has no list of roles; a bad one arrives as a warning, and a session shows the good ones.
    fn lists(&self) -> &'static [Listed] {
        &[Listed::Prompts, Listed::Servers]
    }

    fn inventory(&self, machine: &Machine) -> Result<Inventory> {
        let folders = json!({"cwds": [machine.project]});
        let ([skills, hooks], notices) = ask(machine, [("skills/list", folders.clone()), ("hooks/list", folders)])?;
        let (skills, hooks) = (&skills["data"][0], &hooks["data"][0]);
        let notices =
            notices.iter().filter(|notice| notice["method"] == "configWarning").map(|notice| &notice["params"]);
        let warnings =
            items(&skills["errors"]).chain(items(&hooks["warnings"])).chain(items(&hooks["errors"])).chain(notices);
        let trust = |hook: &Value| Some((hook["pluginId"].as_str()?.to_owned(), hook["trustStatus"] == "trusted"));
        let plugins = machine.json(machine.command("codex").args(["plugin", "list", "--json"]))?;
        Ok(Inventory {
            plugins: items(&plugins["installed"])
                .filter(|plugin| plugin["enabled"] != false)
                .filter_map(|plugin| plugin["pluginId"].as_str().map(str::to_owned))
                .collect(),
            skills: column(&skills["skills"], "name"),
            servers: column(&machine.json(machine.command("codex").args(["mcp", "list", "--json"]))?, "name"),
            hooks: items(&hooks["hooks"]).filter_map(trust).collect(),
            // That one is about the machine's sandbox, not about any plugin.
            warnings: warnings
                .map(|warning| crate::generator::rig::strings(warning).replace('\n', " "))
                .filter(|warning| !warning.contains("bubblewrap"))
                .collect(),
            ..Inventory::default()
        })
    }

    fn silent(&self, machine: &Machine, _: &Transcript, servers: &[String]) -> Result<Vec<(String, String)>> {
        let ([status], _) = ask(machine, [("mcpServerStatus/list", json!({}))])?;
        let has_answered = |server: &Value| {
            server["toolsError"].is_null()
                && (server["serverInfo"].is_object()
                    || server["tools"].as_object().is_some_and(|tools| !tools.is_empty()))
        };
        let silent = |name: &String| {
            let server = items(&status["data"]).find(|server| server["name"] == *name).unwrap_or(&Value::Null);
            (!has_answered(server)).then(|| (name.clone(), crate::generator::rig::strings(&server["toolsError"])))
        };
        Ok(servers.iter().filter_map(silent).collect())
    }

    fn models(&self, machine: &Machine) -> Result<Vec<String>> {
        Ok(column(&machine.json(machine.command("codex").args(["debug", "models"]))?["models"], "slug"))
    }

    fn session(&self, machine: &Machine, script: &Script) -> Result<Transcript> {
        // A spawn returns at once, and `exec` would end before the subagent has begun.
        let wait = Step::Tool { name: "wait_agent", input: json!({"timeout_ms": 60_000}) };
        let main = script
            .main
            .iter()
            .flat_map(|step| [Some(step.clone()), matches!(step, Step::Spawn { .. }).then(|| wait.clone())]);
        let script = Script { main: main.flatten().collect(), ..script.clone() };
        let lane = |request: &tiny_http::Request, _: &Value| {
            if request.headers().iter().any(|header| header.field.equiv("x-openai-subagent")) {
                Lane::Subagent
            } else {
                Lane::Main
            }
        };
        trust_hooks(machine)?;
        mock::serve(&ModelApi { route: "/v1/responses", lane, reply }, &script, |address| {
            let mut codex = machine.command("codex");
            codex.args([
                "exec",
                "-c",
                &format!("model_providers.scripted.base_url=\"{address}/v1\""),
                "--enable",
                "multi_agent_v2",
            ]);
            machine.run(codex.args(["-s", "workspace-write", &script.prompt]))
        })
    }
}

/// Stands in for the user's review, so it is for scratch homes alone. The flag that bypasses trust would also
/// skip the hashing on each call, and so hide a hook that changes its plugin's files.
pub(crate) fn trust_hooks(machine: &Machine) -> Result<()> {
    let ([listed], _) = ask(machine, [("hooks/list", json!({"cwds": [machine.project]}))])?;
    let state: serde_json::Map<_, _> = items(&listed["data"][0]["hooks"])
        .filter(|hook| hook["trustStatus"] != "trusted")
        .filter_map(|hook| Some((hook["key"].as_str()?.to_owned(), json!({"trusted_hash": hook["currentHash"]}))))
        .collect();
    if !state.is_empty() {
        let edit = json!({"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": state});
        ask(machine, [("config/batchWrite", json!({"edits": [edit]}))])?;
    }
    Ok(())
}

/// The app server's answers to `questions`, and the notices that came with them.
pub(crate) fn ask<const N: usize>(
    machine: &Machine,
    questions: [(&str, Value); N],
) -> Result<([Value; N], Vec<Value>)> {
    let child = machine
        .command("codex")
        .arg("app-server")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn();
    let mut server = Group(child.context("cannot run `codex app-server`")?);
    let (mut input, output) = server.0.stdin.take().zip(server.0.stdout.take()).context("no pipe to the app server")?;
    let (sender, lines): (_, Receiver<Value>) = channel();
    std::thread::spawn(move || {
        BufReader::new(output)
            .lines()
            .map_while(Result::ok)
            .filter_map(|line| serde_json::from_str(&line).ok())
            .try_for_each(|line| sender.send(line))
    });
    let (deadline, mut notices) = (Instant::now() + machine.timeout, Vec::new());
    let mut answers = Vec::new();
    let hello = ("initialize", json!({"clientInfo": {"name": "fnd-gen", "version": "0"}}));
    for (id, (method, params)) in [hello].into_iter().chain(questions).enumerate() {
        writeln!(input, "{}", json!({"id": id, "method": method, "params": params}))?;
        let mut answer = loop {
            let line = lines.recv_timeout(deadline.saturating_duration_since(Instant::now()));
            match line.with_context(|| format!("`codex app-server` did not answer `{method}`"))? {
                line if line["id"] == id && line.get("method").is_none() => break line,
                notice => notices.push(notice),
            }
        };
        ensure!(answer.get("error").is_none(), "`codex app-server` refused `{method}`: {}", answer["error"]);
        match id {
            0 => writeln!(input, "{}", json!({"method": "initialized"}))?,
            _ => answers.push(answer["result"].take()),
        }
    }
    Ok((std::array::from_fn(|index| answers[index].take()), notices))
}

fn reply(step: Option<&Step>, number: usize) -> String {
    let call = |namespace: Option<String>, name: &str, input: Value| json!({"type": "function_call", "call_id": format!("call_{number}"), "namespace": namespace, "name": name, "arguments": input.to_string()});
    let team = || Some("collaboration".to_owned());
    let item = match step {
        Some(Step::Shell(command)) => call(None, "exec_command", json!({"cmd": command, "login": false})),
        Some(Step::Write { path, content }) => {
            let lines: String = content.lines().map(|line| format!("+{line}\n")).collect();
            let patch = format!("*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n");
            json!({"type": "custom_tool_call", "call_id": format!("call_{number}"), "name": "apply_patch", "input": patch})
        }
        Some(Step::Spawn { agent }) => call(
            team(),
            "spawn_agent",
            json!({"task_name": format!("check_{number}"), "message": SUBAGENT_TASK, "agent_type": agent, "fork_turns": "none"}),
        ),
        Some(Step::Mcp { server, tool, input }) => {
            call(Some(format!("mcp__{}", server.replace('-', "_"))), tool, input.clone())
        }
        Some(Step::Tool { name, input }) => call(name.ends_with("_agent").then(team).flatten(), name, input.clone()),
        None => json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}),
    };
    let (id, usage) = (format!("resp_{number}"), json!({"input_tokens": 10, "output_tokens": 1, "total_tokens": 11}));
    mock::named_events(&[
        json!({"type": "response.created", "response": {"id": id}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": id, "usage": usage}}),
    ])
}
