//! Runs Codex CLI headless. `codex app-server` tells what Codex has loaded, and `codex exec` runs a session against a
//! scripted model that speaks the Responses API.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Stdio};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};
use tiny_http::Request;

use crate::generator::rig::json::{all_text, column, items, members, one_line};
use crate::generator::rig::scripted_model::{self, ModelApi, Requester, event_stream};
use crate::generator::rig::{
    ComponentKind, Driver, Inventory, LoadedHook, Machine, ProcessGroup, SUBAGENT_TASK, Script, Step, Transcript,
    UnconnectedServer,
};

pub(crate) const RESPONSES_API: ModelApi = ModelApi { route: "/v1/responses", requester, reply };

/// The namespace of the tools for subagents, whose names end in `_agent`.
const SUBAGENT_NAMESPACE: &str = "collaboration";

/// The config of a scratch home. Of the models that Codex lists, only `gpt-5.5` calls tools directly, and not from
/// JavaScript. `base_url` is a dummy, which `run_session` overrides with the scripted model's address.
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

    fn inventory(&self, machine: &Machine) -> Result<Inventory> {
        let mut app_server = AppServer::start(machine)?;
        let skills = app_server.list_for_project("skills/list", &machine.project)?;
        let hooks = app_server.list_for_project("hooks/list", &machine.project)?;
        let notices = app_server.stop();

        let plugins = machine.json(machine.command("codex").args(["plugin", "list", "--json"]))?;
        let servers = machine.json(machine.command("codex").args(["mcp", "list", "--json"]))?;
        Ok(Inventory {
            plugins: enabled_plugins(&plugins),
            skills: column(&skills["skills"], "name"),
            servers: column(&servers, "name"),
            hooks: items(&hooks["hooks"]).filter_map(plugin_hook).collect(),
            warnings: warnings(&skills, &hooks, &notices),
            ..Inventory::default()
        })
    }

    /// Codex cannot list its agents. It warns of an invalid agent, and only a session shows the valid ones.
    fn inventory_kinds(&self) -> &'static [ComponentKind] {
        &[ComponentKind::Prompts, ComponentKind::Servers]
    }

    fn models(&self, machine: &Machine) -> Result<Vec<String>> {
        let listing = machine.json(machine.command("codex").args(["debug", "models"]))?;
        Ok(column(&listing["models"], "slug"))
    }

    fn prepare_home(&self, _machine: &mut Machine, home: &Path) -> Result<()> {
        std::fs::create_dir_all(home.join(".codex"))?;
        Ok(std::fs::write(home.join(".codex/config.toml"), SCRATCH_CONFIG)?)
    }

    fn run_session(&self, machine: &Machine, script: &Script) -> Result<Transcript> {
        let script = with_waits_for_subagents(script);
        trust_hooks(machine)?;
        scripted_model::serve(&RESPONSES_API, &script, |address| {
            let base_url = format!("model_providers.scripted.base_url=\"{address}/v1\"");
            let mut codex = machine.command("codex");
            codex.args(["exec", "-c", &base_url, "--enable", "multi_agent_v2"]);
            codex.args(["-s", "workspace-write", &script.prompt]);
            machine.run(&mut codex)
        })
    }

    fn unconnected_servers(
        &self,
        machine: &Machine,
        _session: &Transcript,
        servers: &[String],
    ) -> Result<Vec<UnconnectedServer>> {
        let statuses = AppServer::start(machine)?.ask("mcpServerStatus/list", json!({}))?;
        let mut unconnected = Vec::new();
        for name in servers {
            let status = items(&statuses["data"]).find(|status| status["name"] == *name).unwrap_or(&Value::Null);
            if !is_connected(status) {
                unconnected.push(UnconnectedServer { name: name.clone(), reason: all_text(&status["toolsError"]) });
            }
        }
        Ok(unconnected)
    }
}

fn enabled_plugins(listing: &Value) -> Vec<String> {
    let enabled = items(&listing["installed"]).filter(|plugin| plugin["enabled"] != false);
    enabled.filter_map(|plugin| plugin["pluginId"].as_str()).map(str::to_owned).collect()
}

/// Reads an entry of `hooks/list`, unless the hook belongs to no plugin.
fn plugin_hook(hook: &Value) -> Option<LoadedHook> {
    let plugin = hook["pluginId"].as_str()?.to_owned();
    Some(LoadedHook { plugin, is_trusted: hook["trustStatus"] == "trusted" })
}

/// Gathers what Codex has to complain of, from its lists of skills and hooks and from its notices.
fn warnings(skills: &Value, hooks: &Value, notices: &[Value]) -> Vec<String> {
    let mut warnings = Vec::new();
    for list in [&skills["errors"], &hooks["warnings"], &hooks["errors"]] {
        warnings.extend(items(list).map(one_line));
    }
    for notice in notices {
        if notice["method"] == "configWarning" {
            warnings.push(one_line(&notice["params"]));
        }
    }
    // A warning that names bubblewrap is about the machine's sandbox, not about any plugin.
    warnings.retain(|warning| !warning.contains("bubblewrap"));
    warnings
}

/// Whether an entry of `mcpServerStatus/list` shows that the server answered.
fn is_connected(status: &Value) -> bool {
    let has_tools = members(&status["tools"]).next().is_some();
    let has_answered = status["serverInfo"].is_object() || has_tools;
    has_answered && status["toolsError"].is_null()
}

/// Adds a wait after each spawn. A spawn returns at once, and `exec` would end before the subagent has begun.
pub(crate) fn with_waits_for_subagents(script: &Script) -> Script {
    let mut main_agent_steps = Vec::new();
    for step in &script.main {
        main_agent_steps.push(step.clone());
        if matches!(step, Step::Spawn { .. }) {
            main_agent_steps.push(Step::Tool { name: "wait_agent", input: json!({"timeout_ms": 60_000}) });
        }
    }
    Script { main: main_agent_steps, ..script.clone() }
}

/// Marks every hook as trusted, which is normally the user's decision. Call this only in a scratch home.
///
/// Codex hashes a plugin's files on each hook call. Its flag that bypasses trust is not used, because the flag skips
/// that hashing too, and would hide a hook that changes its plugin's files.
pub(crate) fn trust_hooks(machine: &Machine) -> Result<()> {
    let hooks = AppServer::start(machine)?.list_for_project("hooks/list", &machine.project)?;
    let mut newly_trusted = Map::new();
    for hook in items(&hooks["hooks"]) {
        if hook["trustStatus"] != "trusted"
            && let Some(key) = hook["key"].as_str()
        {
            newly_trusted.insert(key.to_owned(), json!({"trusted_hash": hook["currentHash"]}));
        }
    }
    if !newly_trusted.is_empty() {
        let edit = json!({"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": newly_trusted});
        AppServer::start(machine)?.ask("config/batchWrite", json!({"edits": [edit]}))?;
    }
    Ok(())
}

/// A running `codex app-server`, which speaks JSON-RPC with one message a line. It is ended when this is dropped.
struct AppServer {
    input: ChildStdin,
    messages: Receiver<Value>,
    /// The messages that did not answer the pending request, such as config warnings.
    notices: Vec<Value>,
    next_id: usize,
    /// The time by which all questions must have been answered.
    deadline: Instant,
    _process: ProcessGroup,
}

impl AppServer {
    /// Starts the server, and goes through its handshake.
    fn start(machine: &Machine) -> Result<Self> {
        let mut command = machine.command("codex");
        command.arg("app-server").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = ProcessGroup { leader: command.spawn().context("cannot run `codex app-server`")? };
        let input = process.leader.stdin.take().context("no pipe to the app server")?;
        let output = process.leader.stdout.take().context("no pipe to the app server")?;

        // A pipe cannot be read with a timeout, and a channel can.
        let (sender, messages) = channel();
        std::thread::spawn(move || forward_messages(output, &sender));

        let deadline = Instant::now() + machine.timeout;
        let mut server = Self { input, messages, notices: Vec::new(), next_id: 0, deadline, _process: process };
        server.ask("initialize", json!({"clientInfo": {"name": "fnd-gen", "version": "0"}}))?;
        writeln!(server.input, "{}", json!({"method": "initialized"}))?;
        Ok(server)
    }

    /// Calls a method that takes a list of folders with only `project` in the list, and returns the result for
    /// `project`.
    fn list_for_project(&mut self, method: &str, project: &Path) -> Result<Value> {
        let result = self.ask(method, json!({"cwds": [project]}))?;
        Ok(result["data"][0].clone())
    }

    /// Calls a method, and returns its result.
    fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        let id = self.next_id;
        self.next_id += 1;
        writeln!(self.input, "{}", json!({"id": id, "method": method, "params": params}))?;
        let mut answer =
            self.wait_for_answer(id).with_context(|| format!("`codex app-server` did not answer `{method}`"))?;
        ensure!(answer.get("error").is_none(), "`codex app-server` refused `{method}`: {}", answer["error"]);
        Ok(answer["result"].take())
    }

    fn wait_for_answer(&mut self, id: usize) -> Result<Value> {
        loop {
            let time_left = self.deadline.saturating_duration_since(Instant::now());
            let message = self.messages.recv_timeout(time_left)?;
            // The server's own requests have ids too, but they name a method.
            if message["id"] == id && message.get("method").is_none() {
                return Ok(message);
            }
            self.notices.push(message);
        }
    }

    /// Ends the server by dropping it, and returns the notices that it has sent.
    fn stop(self) -> Vec<Value> {
        self.notices
    }
}

/// Sends each line of JSON that the server prints to the channel, until the pipe or the channel is closed.
fn forward_messages(output: ChildStdout, sender: &Sender<Value>) {
    for line in BufReader::new(output).lines().map_while(Result::ok) {
        let Ok(message) = serde_json::from_str(&line) else { continue };
        if sender.send(message).is_err() {
            return;
        }
    }
}

/// Codex marks a subagent's requests with a header.
fn requester(request: &Request, _body: &Value) -> Requester {
    let is_marked = request.headers().iter().any(|header| header.field.equiv("x-openai-subagent"));
    if is_marked { Requester::Subagent } else { Requester::MainAgent }
}

/// The scripted model's response: the step's tool call, or the text "done" when no step is left. `response_number`
/// makes the ids unique.
fn reply(step: Option<&Step>, response_number: usize) -> String {
    let item = match step {
        Some(step) => tool_call(step, response_number),
        None => json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}),
    };
    let id = format!("resp_{response_number}");
    let usage = json!({"input_tokens": 10, "output_tokens": 1, "total_tokens": 11});
    event_stream(&[
        json!({"type": "response.created", "response": {"id": id}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": id, "usage": usage}}),
    ])
}

/// A step, as Codex's tools spell it.
fn tool_call(step: &Step, response_number: usize) -> Value {
    let id = format!("call_{response_number}");
    match step {
        Step::Shell(command) => {
            let no_namespace = None;
            function_call(&id, no_namespace, "exec_command", &json!({"cmd": command, "login": false}))
        }
        Step::Write { path, content } => {
            let added_lines: String = content.lines().map(|line| format!("+{line}\n")).collect();
            let patch = format!("*** Begin Patch\n*** Add File: {path}\n{added_lines}*** End Patch\n");
            json!({"type": "custom_tool_call", "call_id": id, "name": "apply_patch", "input": patch})
        }
        Step::Spawn { agent } => {
            let input = json!({
                "task_name": format!("check_{response_number}"),
                "message": SUBAGENT_TASK,
                "agent_type": agent,
                "fork_turns": "none",
            });
            function_call(&id, Some(SUBAGENT_NAMESPACE), "spawn_agent", &input)
        }
        Step::Mcp { server, tool, input } => {
            let namespace = format!("mcp__{}", server.replace('-', "_"));
            function_call(&id, Some(&namespace), tool, input)
        }
        Step::Tool { name, input } => {
            let namespace = name.ends_with("_agent").then_some(SUBAGENT_NAMESPACE);
            function_call(&id, namespace, name, input)
        }
    }
}

fn function_call(id: &str, namespace: Option<&str>, name: &str, input: &Value) -> Value {
    json!({
        "type": "function_call",
        "call_id": id,
        "namespace": namespace,
        "name": name,
        "arguments": input.to_string(),
    })
}
