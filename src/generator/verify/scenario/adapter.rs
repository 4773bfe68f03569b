//! What the stand-ins share whose host runs hooks through an adapter: a generated script that starts `fnd-hook` and
//! carries out its reply. No JavaScript is run here.

use serde_json::Value;

use super::stand_in::{HookCommand, Launch, Reading, launcher_words, texts_except};
use crate::protocol::PLUGIN_ROOT;

/// The command that an adapter runs for one event. `entry` has the event's `matcher` and `timeout`.
pub(crate) fn hook_command(host_id: &str, event: &str, entry: &Value) -> HookCommand {
    let mut words = launcher_words(PLUGIN_ROOT);
    words.extend(["run", host_id, event].map(str::to_owned));
    HookCommand {
        event: event.to_owned(),
        matcher: entry["matcher"].as_str().unwrap_or("").to_owned(),
        condition: None,
        launch: Launch::Program(words),
        timeout_seconds: entry["timeout"].as_f64(),
    }
}

/// The commands for a table of `hooks` that lists its `events`.
pub(crate) fn hook_commands(host_id: &str, hooks: &Value) -> Vec<HookCommand> {
    let entries = hooks["events"].as_array().into_iter().flatten();
    entries.map(|entry| hook_command(host_id, entry["name"].as_str().unwrap_or(""), entry)).collect()
}

/// What an adapter makes of a reply.
pub(crate) fn read_reply(reply: &Value) -> Reading {
    let no_skipped_keys = &[];
    Reading {
        refuses: reply["deny"].is_string(),
        asks: reply["ask"].is_string(),
        texts: texts_except(reply, no_skipped_keys),
        fault: None,
    }
}
