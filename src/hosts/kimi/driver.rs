//! Runs Kimi Code headless, against a scripted model that speaks the chat completions API. Kimi has no command that
//! lists plugins, so its web server is asked for them.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use crate::generator::rig::chat_completions::{self, completion, function, offered_tool, servers_without_tools};
use crate::generator::rig::json::items;
use crate::generator::rig::scripted_model::{self, ModelApi};
use crate::generator::rig::{
    ComponentKind, Driver, Inventory, Machine, ProcessGroup, SUBAGENT_TASK, Script, Step, Transcript, UnconnectedServer,
};

const CHAT_API: ModelApi = ModelApi {
    route: chat_completions::ROUTE,
    requester: chat_completions::requester,
    reply: |step, number| completion(step.map(tool_call), number),
};

/// Kimi posts to its own service even with telemetry off. Nothing listens at this address.
const NO_SERVICE: &str = "http://127.0.0.1:1";
const POLL_INTERVAL: Duration = Duration::from_millis(200);

pub(crate) struct Kimi;

impl Driver for Kimi {
    fn program(&self) -> &'static str {
        "kimi"
    }

    /// The web server writes to Kimi's home, so it is started only in a scratch home.
    fn has_inventory(&self) -> bool {
        false
    }

    fn inventory(&self, _machine: &Machine) -> Result<Inventory> {
        bail!("Kimi lists its plugins only in a session")
    }

    fn inventory_kinds(&self) -> &'static [ComponentKind] {
        &[]
    }

    fn prepare_home(&self, machine: &mut Machine, _home: &Path) -> Result<()> {
        machine.set_variable("KIMI_CODE_BASE_URL", NO_SERVICE);
        Ok(())
    }

    fn run_session(&self, machine: &Machine, script: &Script) -> Result<Transcript> {
        scripted_model::serve(&CHAT_API, script, |address| {
            let mut kimi = machine.command("kimi");
            kimi.env("KIMI_MODEL_PROVIDER_TYPE", "openai").env("KIMI_MODEL_BASE_URL", format!("{address}/v1"));
            kimi.env("KIMI_MODEL_NAME", "scripted").env("KIMI_MODEL_API_KEY", "scripted-model");
            machine.run(kimi.args(["-p", &script.prompt]))
        })
    }

    fn session_inventory(&self, machine: &Machine, session: &Transcript) -> Result<Inventory> {
        let mut inventory = Inventory {
            skills: listed_names(&session.opening_text()),
            agents: listed_names(offered_tool(session, "Agent")["description"].as_str().unwrap_or("")),
            ..Inventory::default()
        };
        for plugin in items(&plugins(machine)?).filter(|plugin| plugin["enabled"] == true) {
            let id = plugin["id"].as_str().unwrap_or("");
            inventory.plugins.push(id.to_owned());
            if plugin["hasErrors"] == true {
                inventory.warnings.push(format!("{id}: the plugin has errors"));
            }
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

/// The names in the lines `- NAME: DESCRIPTION`, by which Kimi tells the model of skills and agents.
fn listed_names(text: &str) -> Vec<String> {
    let entries = text.lines().filter_map(|line| line.strip_prefix("- ")?.split_once(": "));
    entries.map(|(name, _description)| name.to_owned()).collect()
}

/// Starts Kimi's web server, and asks it for the list of plugins.
fn plugins(machine: &Machine) -> Result<Value> {
    let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
    let mut kimi = machine.command("kimi");
    kimi.args(["web", "--no-open", "--port", &address.port().to_string()]).stdout(Stdio::null()).stderr(Stdio::null());
    let mut server = ProcessGroup { leader: kimi.spawn().context("cannot run `kimi web`")? };
    let token_file = machine.home()?.join(".kimi-code/server.token");
    let deadline = Instant::now() + machine.timeout;
    loop {
        match ask_for_plugins(address, &token_file) {
            Ok(list) => return Ok(list),
            Err(error) if Instant::now() > deadline || server.leader.try_wait()?.is_some() => {
                return Err(error.context("`kimi web` did not list the plugins"));
            }
            Err(_) => std::thread::sleep(POLL_INTERVAL),
        }
    }
}

fn ask_for_plugins(address: SocketAddr, token_file: &Path) -> Result<Value> {
    let token = std::fs::read_to_string(token_file)?;
    let mut connection = TcpStream::connect(address)?;
    connection.set_read_timeout(Some(Duration::from_secs(30)))?;
    let headers = format!("Host: {address}\r\nAuthorization: Bearer {}", token.trim());
    write!(connection, "GET /api/v1/plugins HTTP/1.0\r\n{headers}\r\n\r\n")?;
    let mut response = String::new();
    connection.read_to_string(&mut response)?;
    let (_headers, body) = response.split_once("\r\n\r\n").context("the answer has no body")?;
    let answer: Value = serde_json::from_str(body)?;
    answer["data"].get("plugins").cloned().with_context(|| format!("the answer is {answer}"))
}

fn mcp_tool(server: &str, tool: &str) -> String {
    format!("mcp__{}__{tool}", server.replace(':', "_"))
}

/// A step, as Kimi's tools spell it.
fn tool_call(step: &Step) -> Value {
    match step {
        Step::Shell(command) => function("Bash", &json!({"command": command})),
        Step::Write { path, content } => function("Write", &json!({"path": path, "content": content})),
        Step::Spawn { agent } => {
            function("Agent", &json!({"subagent_type": agent, "description": "Check", "prompt": SUBAGENT_TASK}))
        }
        Step::Mcp { server, tool, input } => function(&mcp_tool(server, tool), input),
        Step::Tool { name, input } => function(name, input),
    }
}
