//! The trait by which `fnd-hook` reads a host's payloads and writes its replies, and what the codecs share.
//!
//! A host may discard a whole reply, even a denial, that has a `null` or an unknown key. So a codec writes only the
//! keys that its host documents for the event.

pub(crate) mod adapter;
pub(crate) mod patch;

use serde::Serialize;
use serde_json::{Value, json};

use super::event::{Action, Event, Phase};
use super::policy::Policy;
use super::reply::Reply;
use crate::base::bounded_json;

/// A host's wire format. Each host's `wire.rs` implements it.
pub(crate) trait Codec: Sync {
    /// Reads the host's payload. It fails if something essential is missing, such as the command of a shell call.
    fn decode(&self, phase: Phase, payload: &Value) -> Result<Event, &'static str>;

    /// Writes a reply as the host takes it. With `None`, the hook prints nothing.
    fn encode(&self, phase: Phase, reply: &Reply) -> Option<Value>;

    /// All that the hook prints for a reply. That is the encoded reply, unless the host reads more than one object.
    fn print(&self, phase: Phase, reply: &Reply) -> Option<String> {
        Some(self.encode(phase, reply)?.to_string())
    }

    /// Corrects a decoded event with the names of the plugin's own servers and agents. A host may join such a name to
    /// another word, so that the payload alone does not show where the name ends.
    fn apply_plugin_names(&self, _event: &mut Event, _policy: &Policy) {}

    /// Reads the reply of an author's hook that knows which host it runs on, and answers in that host's own format.
    fn decode_authors_reply(&self, _phase: Phase, _reply: &Value) -> Reply {
        Reply::default()
    }

    /// What one record of the host's transcript says about the context window, if anything.
    fn context_usage(&self, _record: &Value) -> Option<ContextUsage> {
        None
    }

    /// The exit status of the shell call `call_id`, if this record of the host's transcript states it.
    fn exit_status(&self, _record: &Value, _call_id: &str) -> Option<i64> {
        None
    }

    /// A host that imports another host's plugins runs their hooks too. This tells whether a hook that was built for
    /// `wired_host` was in fact called by this codec's host.
    fn sent_through_import(&self, _wired_host_id: &str, _payload: &Value) -> bool {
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

/// On a host that may lose a hook's output, `fnd-hook` also refuses by this exit status, and the command in the host's
/// hook file turns it into 2, which hosts read as "block". A program can exit with 2 by accident, so that command never
/// passes on a 2 from `fnd-hook`.
pub(crate) const BLOCK_STATUS: u8 = 42;

/// A command that turns [`BLOCK_STATUS`] into 2 sets this variable. The host then shows stdout as it is, so `fnd-hook`
/// prints a refusal's reason there in place of the JSON reply.
pub(crate) const PLAIN_REFUSAL_VARIABLE: &str = "FND_PLAIN_REFUSAL";

/// The name of the tool in a payload, from the member that should hold it.
pub(crate) fn tool_name(member: &Value) -> Result<&str, &'static str> {
    member.as_str().ok_or("the event names no tool")
}

/// The action of a shell tool, from its arguments. Every host calls the command `command`.
pub(crate) fn shell_action(arguments: &Value) -> Result<Action, &'static str> {
    let command = arguments["command"].as_str().ok_or("the shell call has no command")?;
    Ok(Action::Shell { command: command.to_owned() })
}

/// The text under `key`. It is empty if the member is missing or is no text.
pub(crate) fn text(object: &Value, key: &str) -> String {
    object[key].as_str().unwrap_or("").to_owned()
}

/// The first text under `keys` that is not empty. The result is empty if there is no such text.
pub(crate) fn first_text(object: &Value, keys: &[&str]) -> String {
    let mut texts = keys.iter().filter_map(|key| object[key].as_str());
    texts.find(|text| !text.is_empty()).unwrap_or("").to_owned()
}

/// Moves a shell call's event to the `folder` that the call itself names, if it names one.
pub(crate) fn run_in_folder(event: &mut Event, folder: &Value) {
    if let Some(folder) = folder.as_str() {
        event.project = Some(event.cwd.clone());
        event.cwd.push(folder);
    }
}

/// The items of a list. Any other value has none.
pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// A reply struct as a JSON object without its null members, or `None` if no member is left.
pub(crate) fn without_nulls(reply: &impl Serialize) -> Option<Value> {
    let Ok(Value::Object(mut members)) = serde_json::to_value(reply) else { return None };
    members.retain(|_, value| !value.is_null());
    if members.is_empty() { None } else { Some(Value::Object(members)) }
}

/// A tool's result as plain text, whether it came as text, as content blocks or as a shell's two streams.
pub(crate) fn output_text(output: &Value) -> String {
    match output {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(blocks) => blocks.iter().map(block_text).collect::<Vec<_>>().join("\n\n"),
        other => structured_output_text(other),
    }
}

/// The text of a content block, or the whole block as JSON if it has no text.
fn block_text(block: &Value) -> String {
    match block.get("text") {
        Some(text) => output_text(text),
        None => block.to_string(),
    }
}

fn structured_output_text(output: &Value) -> String {
    if let Some(content) = output.get("content") {
        output_text(content)
    } else if let Some(stdout) = output["stdout"].as_str() {
        let stderr = output["stderr"].as_str().unwrap_or("");
        let needs_line_break = !stdout.is_empty() && !stdout.ends_with('\n') && !stderr.is_empty();
        [stdout, stderr].join(if needs_line_break { "\n" } else { "" })
    } else {
        bounded_json::to_text(output)
    }
}

/// A tool's result as MCP content blocks.
pub(crate) fn output_blocks(output: &Value) -> Value {
    if output.is_array() { output.clone() } else { json!([{"type": "text", "text": output_text(output)}]) }
}
