//! A stand-in imitates one host for a scenario. It reads the wiring, which is the hook configuration that was generated
//! for the host. It also composes the payloads that the host would send, and reads a hook's reply by the host's rules.
//!
//! `fnd-hook` reads payloads and writes replies with the host's codec. A stand-in is written from captured payloads and
//! never calls that codec, so that it can catch the codec's mistakes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::file::ScenarioEvent;
use crate::base::system;
use crate::generator::model::as_text;
use crate::generator::per_host::PerHost;
use crate::protocol::event::Phase;
use crate::protocol::policy::LAUNCHER;
use crate::protocol::{Host, PLUGIN_ROOT};

pub(crate) static STAND_INS: PerHost<&dyn StandIn> = PerHost::new();

pub(crate) fn stand_in(host: Host) -> &'static dyn StandIn {
    STAND_INS.get(host)
}

/// Imitates one host. Each host's `standin.rs` implements this trait.
pub(crate) trait StandIn: Sync {
    /// What the host would load from the plugin's folder at `plugin_root`.
    fn read_wiring(&self, plugin_root: &Path) -> Result<Wiring>;

    /// The environment variables that the host sets for a plugin's hooks.
    fn variables(&self, plugin_root: &Path, project: &Path) -> Vec<(&'static str, PathBuf)>;

    /// The payload that the host would send. `None` if it does not report this event to hooks.
    fn compose(&self, event: &ScenarioEvent, project: &Path) -> Option<Payload>;

    /// The JSON object in what a hook printed, or null.
    fn parse_output(&self, stdout: &str) -> Value {
        serde_json::from_str::<Value>(stdout).ok().filter(Value::is_object).unwrap_or_default()
    }

    /// What the host would make of the JSON object that a hook printed. `reply` is null if it printed none.
    fn read_reply(&self, phase: Phase, reply: &Value) -> Reading;

    /// Each way in which the host may start a hook's shell `command` and hand it the `payload`. `users_shell` is the
    /// user's `$SHELL`.
    fn ways_to_start(&self, command: &str, payload: &str, _users_shell: &str) -> Vec<Start> {
        vec![Start::in_shell("/bin/sh", command, payload)]
    }

    /// Whether a refusal has any effect in this phase.
    fn can_block(&self, phase: Phase) -> bool {
        matches!(phase, Phase::BeforeTool | Phase::Prompt) || phase.is_stop()
    }

    /// Whether the host takes exit status 2 for a refusal.
    fn blocks_on_status_2(&self) -> bool {
        true
    }
}

/// What a host has loaded from a plugin.
#[derive(Default)]
pub(crate) struct Wiring {
    /// The hooks whose replies the host waits for.
    pub(crate) hooks: Vec<HookCommand>,
    /// The prose that reaches the main agent from files, with no hook.
    pub(crate) session_prose: Vec<String>,
    /// The prose that reaches a subagent from files, with no hook.
    pub(crate) subagent_prose: Vec<String>,
}

/// One hook in a host's wiring.
pub(crate) struct HookCommand {
    /// The host's name for the event.
    pub(crate) event: String,
    /// The pattern that a payload's `subject` must match, such as `Edit|Write`. It is empty if the hook is for every
    /// call.
    pub(crate) matcher: String,
    /// The `if` key of a Claude Code hook, such as `Bash(git *)`.
    pub(crate) condition: Option<String>,
    pub(crate) launch: Launch,
    pub(crate) timeout_seconds: Option<f64>,
}

/// How a host starts a hook.
pub(crate) enum Launch {
    /// A command for a shell.
    Shell(String),
    /// A program and its arguments, in which Claude Code's placeholders for the plugin and the project are filled in.
    Program(Vec<String>),
}

/// One run of a hook: its command line and its standard input.
pub(crate) struct Start {
    /// The program and its arguments.
    pub(crate) words: Vec<String>,
    pub(crate) stdin: String,
    /// What sets this run apart, for a message: `under /bin/zsh`.
    pub(crate) description: String,
}

impl Start {
    pub(crate) fn in_shell(shell: &str, command: &str, stdin: &str) -> Self {
        let words = [shell, "-c", command].map(str::to_owned).into();
        Self { words, stdin: stdin.to_owned(), description: format!("under {shell}") }
    }
}

/// The program and the arguments that start the launcher of the plugin at `plugin_root`, on this system.
pub(crate) fn launcher_words(plugin_root: &str) -> Vec<String> {
    let launcher = format!("{plugin_root}/{LAUNCHER}");
    if system::IS_WINDOWS { vec![launcher + ".cmd"] } else { vec!["/bin/sh".to_owned(), launcher] }
}

/// An event as a host sends it.
pub(crate) struct Payload {
    /// The event's name in the wiring.
    pub(crate) event: &'static str,
    /// What a matcher is tried on, such as the tool's name. If it is empty, every matcher applies.
    pub(crate) subject: String,
    pub(crate) body: Value,
}

/// A hook's reply as a host understands it.
#[derive(Default)]
pub(crate) struct Reading {
    pub(crate) refuses: bool,
    /// The host would put the question to the person.
    pub(crate) asks: bool,
    /// Every text for the model or the person.
    pub(crate) texts: Vec<String>,
    /// Why the host would discard or misread the reply.
    pub(crate) fault: Option<&'static str>,
}

/// A host's names for the tools that a scenario can call.
pub(crate) struct ToolSpelling {
    pub(crate) shell: &'static str,
    pub(crate) write: &'static str,
    pub(crate) read: &'static str,
    /// The argument that holds a file's path.
    pub(crate) path_argument: &'static str,
    /// Makes the host's name for an MCP tool from the server's name and the tool's name, in that order.
    pub(crate) mcp: fn(&str, &str) -> String,
}

/// A tool call in a host's spelling. It is empty for an event that has no tool.
#[derive(Default)]
pub(crate) struct SpelledCall {
    pub(crate) name: String,
    pub(crate) input: Value,
}

impl ToolSpelling {
    pub(crate) fn spell(&self, event: &ScenarioEvent, project: &Path) -> SpelledCall {
        if let Some(command) = &event.shell {
            SpelledCall { name: self.shell.to_owned(), input: json!({"command": command}) }
        } else if let Some(file) = &event.write {
            let input = json!({self.path_argument: project.join(&file.path), "content": file.content});
            SpelledCall { name: self.write.to_owned(), input }
        } else if let Some(path) = &event.read {
            SpelledCall { name: self.read.to_owned(), input: json!({self.path_argument: project.join(path)}) }
        } else if let Some(call) = &event.mcp {
            SpelledCall { name: (self.mcp)(&call.server, &call.tool), input: call.input.clone().into() }
        } else {
            SpelledCall::default()
        }
    }
}

/// The event's output as the content blocks of an MCP result.
pub(crate) fn content_blocks(event: &ScenarioEvent) -> Value {
    json!([{"type": "text", "text": event.output}])
}

/// The values of a reply's members as text. It leaves out the `steering_keys`, whose values only instruct the host and
/// are shown to nobody.
pub(crate) fn texts_except(reply: &Value, steering_keys: &[&str]) -> Vec<String> {
    let members = reply.as_object().into_iter().flatten();
    members.filter(|(key, _)| !steering_keys.contains(&key.as_str())).map(|(_, value)| as_text(value)).collect()
}

/// Returns a fault if `object`, which is a reply or a part of one, has a member that is null.
pub(crate) fn null_fault(object: &Value) -> Option<&'static str> {
    let has_null = object.as_object()?.values().any(Value::is_null);
    has_null.then_some("the host discards a reply that holds a null")
}

/// A JSON file of the plugin at `plugin_root`.
pub(crate) fn read_plugin_json(plugin_root: &Path, path: &str) -> Result<Value> {
    let text = std::fs::read_to_string(plugin_root.join(path)).with_context(|| format!("cannot read {path}"))?;
    serde_json::from_str(text.trim_start_matches('\u{feff}')).ok().with_context(|| format!("cannot parse {path}"))
}

/// The texts of the plugin's files at these `paths`, with the plugin's folder filled in as an install would.
pub(crate) fn read_prose_files<'a>(plugin_root: &Path, paths: impl Iterator<Item = &'a Value>) -> Vec<String> {
    let texts = paths.filter_map(|path| std::fs::read_to_string(plugin_root.join(path.as_str()?)).ok());
    texts.map(|text| text.replace(PLUGIN_ROOT, &plugin_root.to_string_lossy())).collect()
}
