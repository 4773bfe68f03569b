//! Drives the real hosts: asks them what they loaded, and runs them against a scripted model.

pub(crate) mod machine;
pub(crate) mod mock;

use anyhow::Result;
use serde_json::Value;

pub(crate) use machine::{Machine, Ran};

/// Stands in a subagent's task, so that its requests can be told from the main agent's.
pub(crate) const SUBAGENT_TASK: &str = "FND-SUBAGENT-TASK";

pub(crate) trait Driver: Sync {
    fn program(&self) -> &'static str;

    /// Readies a scratch home for the host, before it first runs there.
    fn prepare_home(&self, _machine: &mut Machine, _home: &std::path::Path) -> Result<()> {
        Ok(())
    }

    /// The event on which a hook failed, on a host that runs an author's hooks itself and reports that.
    fn failed_hook(&self, _session: &Transcript) -> Option<String> {
        None
    }

    /// What the host says that it has loaded. No model is asked, and no server is started.
    fn inventory(&self, machine: &Machine) -> Result<Inventory>;

    fn session(&self, machine: &Machine, script: &Script) -> Result<Transcript>;

    /// What the host loaded for a session.
    fn loaded(&self, machine: &Machine, _: &Transcript) -> Result<Inventory> {
        self.inventory(machine)
    }

    /// Those of `servers` that did not answer the host's handshake, each with what the host says of it.
    /// No tool is called, since any may have effects.
    fn silent(&self, machine: &Machine, session: &Transcript, servers: &[String]) -> Result<Vec<(String, String)>>;

    /// The components that `inventory` names.
    fn lists(&self) -> &'static [Listed];

    /// The ids that an agent's `model` may have.
    fn models(&self, _: &Machine) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

#[derive(PartialEq, Eq)]
pub(crate) enum Listed {
    Prompts,
    Agents,
    Servers,
}

/// All names are the host's own.
#[derive(Debug, Default)]
pub(crate) struct Inventory {
    pub(crate) plugins: Vec<String>,
    pub(crate) skills: Vec<String>,
    pub(crate) commands: Vec<String>,
    pub(crate) agents: Vec<String>,
    pub(crate) servers: Vec<String>,
    /// Each hook's plugin, and whether the user trusts the hook.
    pub(crate) hooks: Vec<(String, bool)>,
    pub(crate) warnings: Vec<String>,
}

/// What the model asks for, in order. After the last step it says that it is done.
#[derive(Clone, Debug, Default)]
pub(crate) struct Script {
    pub(crate) prompt: String,
    pub(crate) main: Vec<Step>,
    pub(crate) subagent: Vec<Step>,
}

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Shell(String),
    Write {
        path: String,
        content: String,
    },
    Spawn {
        agent: String,
    },
    #[allow(dead_code, reason = "only the real-host suite knows a tool that is safe to call")]
    Mcp {
        server: String,
        tool: String,
        input: Value,
    },
    /// A tool of one host, by its own name.
    Tool {
        name: &'static str,
        input: Value,
    },
}

#[derive(Debug, Default)]
pub(crate) struct Transcript {
    /// The requests that the main agent sent to the model.
    pub(crate) main: Vec<Value>,
    pub(crate) subagent: Vec<Value>,
    /// The host's own output.
    pub(crate) output: String,
}

impl Transcript {
    /// Every string in the main agent's last request, which holds the whole conversation.
    pub(crate) fn told(&self) -> String {
        self.main.last().map(strings).unwrap_or_default()
    }

    /// Every string in the first request: what the model reads before it has done anything.
    pub(crate) fn first_told(&self) -> String {
        self.main.first().map(strings).unwrap_or_default()
    }

    /// The longest line that the model's first call brought back.
    pub(crate) fn first_result(&self) -> String {
        let (before, after) = (self.first_told(), self.main.get(1).map(strings).unwrap_or_default());
        after.lines().filter(|line| !before.contains(line)).max_by_key(|line| line.len()).unwrap_or("").to_owned()
    }

    pub(crate) fn subagent_told(&self) -> String {
        self.subagent.last().map(strings).unwrap_or_default()
    }
}

pub(crate) fn strings(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(items) => items.iter().map(strings).collect(),
        Value::Object(members) => members.values().map(strings).collect(),
        _ => String::new(),
    }
}

pub(crate) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The `key` of each object in a list.
pub(crate) fn column(list: &Value, key: &str) -> Vec<String> {
    items(list).filter_map(|item| item[key].as_str().map(str::to_owned)).collect()
}
