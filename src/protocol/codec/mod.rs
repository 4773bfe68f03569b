//! Each host's wire format. The hosts forgive nothing: a `null` or an unknown key loses a denial,
//! so a codec writes only the keys that its host documents for the event.

mod claude;
mod codex;
mod cursor;
mod opencode;
mod patch;
#[cfg(test)]
mod tests;

use serde_json::{Map, Value};

use super::Host;
use super::event::{Event, Phase};
use super::reply::Reply;

pub(crate) trait Codec: Sync {
    /// Fails if the payload lacks what a hook needs in order to judge it.
    fn decode(&self, phase: Phase, payload: &Value) -> Result<Event, &'static str>;

    /// `None` is the empty reply.
    fn encode(&self, phase: Phase, reply: &Reply) -> Option<Value>;

    fn delivery(&self) -> Delivery;

    /// Whether a hook can replace the result of a tool that is not an MCP tool.
    fn replaces_any_result(&self) -> bool {
        true
    }

    /// Whether the host dependably puts a hook's question to the person.
    fn can_ask(&self) -> bool {
        false
    }

    fn reports_exit_status(&self) -> bool {
        true
    }

    /// Whether the host may lose the output of a hook that exits at once.
    fn loses_fast_output(&self) -> bool {
        false
    }
}

/// How a host takes what a hook has shortened.
#[derive(Clone, Copy, Default)]
pub(crate) struct Delivery {
    /// Where a new result can only be text: the most bytes of it that arrive whole.
    pub(crate) text_limit: Option<usize>,
    /// Past about this many bytes, the host itself cuts an MCP result.
    pub(crate) host_limit: Option<usize>,
    /// Whether a note is a quiet line for the person, and not a warning or a message to the model.
    pub(crate) shows_notes: bool,
    pub(crate) rewrites_prompts: bool,
}

pub(crate) fn codec(host: Host) -> &'static dyn Codec {
    match host {
        Host::Claude => &claude::Claude,
        Host::Cursor => &cursor::Cursor,
        Host::Codex => &codex::Codex,
        Host::Opencode => &opencode::Opencode,
    }
}

/// The exit status by which `fnd-hook` asks Cursor's wiring for a 2. A real 2 may be an accident, so the wiring never passes one on.
pub(crate) const BLOCK_STATUS: u8 = 42;

/// The host that sent a payload. Cursor also runs the plugins that it imports from Claude Code, through their wiring.
pub(crate) fn sender(wired: Host, payload: &Value) -> Host {
    if wired == Host::Claude && payload.get("cursor_version").is_some() { Host::Cursor } else { wired }
}

const NO_TOOL: &str = "the event names no tool";
const NO_COMMAND: &str = "the shell call has no command";

fn text(object: &Value, key: &str) -> String {
    object[key].as_str().unwrap_or("").to_owned()
}

/// The first of `keys` that holds text.
fn first_text(object: &Value, keys: &[&str]) -> String {
    keys.iter().find_map(|key| object[key].as_str().filter(|text| !text.is_empty())).unwrap_or("").to_owned()
}

/// The members that are present; `None` if none is.
fn members<const N: usize>(pairs: [(&str, Option<Value>); N]) -> Option<Value> {
    let present: Map<_, _> = pairs
        .into_iter()
        .filter_map(|(key, value)| Some((key.to_owned(), value.filter(|value| !value.is_null())?)))
        .collect();
    (!present.is_empty()).then_some(present.into())
}

/// A result as plain text.
pub(crate) fn output_text(output: &Value) -> String {
    match output {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(blocks) => blocks
            .iter()
            .map(|block| block.get("text").map_or_else(|| block.to_string(), output_text))
            .collect::<Vec<_>>()
            .join("\n\n"),
        other => match (other.get("content"), other["stdout"].as_str()) {
            (Some(content), _) => output_text(content),
            (_, Some(stdout)) => [stdout, other["stderr"].as_str().unwrap_or("")].concat(),
            _ => other.to_string(),
        },
    }
}

/// A result as MCP content blocks.
pub(crate) fn output_blocks(output: &Value) -> Value {
    if output.is_array() { output.clone() } else { serde_json::json!([{"type": "text", "text": output_text(output)}]) }
}
