//! The trait by which `fnd-hook` reads a host's payloads and writes its replies, and what the codecs share.
//!
//! The hosts forgive nothing: a `null` or an unknown key loses a denial. So a codec writes only the keys that its
//! host documents for the event.

pub(crate) mod patch;

use serde_json::{Map, Value};

use super::event::{Event, Phase};
use super::reply::Reply;

/// A host's wire format. Each host's `wire.rs` implements it.
pub(crate) trait Codec: Sync {
    /// Fails if the payload lacks what a hook needs in order to judge it.
    fn decode(&self, phase: Phase, payload: &Value) -> Result<Event, &'static str>;

    /// `None` is the empty reply.
    fn encode(&self, phase: Phase, reply: &Reply) -> Option<Value>;

    /// What one record of the host's transcript says about the context window, if anything.
    fn context_usage(&self, _record: &Value) -> Option<ContextUsage> {
        None
    }

    /// Whether this host sent a payload that came through Claude Code's wiring. A host that imports Claude Code's
    /// plugins runs their hooks too.
    fn sent_through_import(&self, _payload: &Value) -> bool {
        false
    }

    /// For a host that imports Claude Code's plugins: whether it also has a copy of `plugin` that was built for it.
    fn has_own_copy(&self, _plugin: &str) -> bool {
        false
    }
}

/// How full the context window is, in tokens.
#[derive(Clone, Copy, Default)]
pub(crate) struct ContextUsage {
    pub(crate) used: u64,
    /// The window's size, if the transcript states it.
    pub(crate) window: Option<u64>,
}

/// The exit status by which `fnd-hook` asks the wiring for a 2, on a host that may lose a hook's output. A real 2 may
/// be an accident, so the wiring never passes one on.
pub(crate) const BLOCK_STATUS: u8 = 42;

pub(crate) const NO_TOOL: &str = "the event names no tool";
pub(crate) const NO_COMMAND: &str = "the shell call has no command";

pub(crate) fn text(object: &Value, key: &str) -> String {
    object[key].as_str().unwrap_or("").to_owned()
}

/// The first of `keys` that holds text.
pub(crate) fn first_text(object: &Value, keys: &[&str]) -> String {
    keys.iter().find_map(|key| object[key].as_str().filter(|text| !text.is_empty())).unwrap_or("").to_owned()
}

/// The members that are present; `None` if none is.
pub(crate) fn members<const N: usize>(pairs: [(&str, Option<Value>); N]) -> Option<Value> {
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
