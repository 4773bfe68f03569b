//! `shell-slim`: replaces the long output of tests, builds, linters, installs and listings by a shorter form and a
//! handle, which names the original's file. It never changes the command.
//!
//! `command` decides whether an output may be shortened, and `analysis::slim::shell` shortens it.

mod command;

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::transcript;
use crate::analysis::slim::MAX_VALUES_IN_HOOK;
use crate::analysis::slim::SMALL_BYTES;
use crate::analysis::slim::shell::slim_output;
use crate::protocol::codec::output_text;
use crate::protocol::event::{Phase, ToolCall};
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;
use crate::state::savings::{Decision, Saving, figure};
use crate::state::spill::{Spills, handle};

/// How the summary starts.
const SIGNATURE: &str = "fnd-shell-slim:";
/// A host that takes only text presents any replacement as a failure of the tool. On such a host, this comes first.
const HAS_RUN: &str = "The command RAN: do not repeat it. This is its output, shortened by a hook.";
/// About what the summary and the handle add.
const FOOTER_BYTES: usize = 250;
/// A replacement must leave at most this share of the output, or it is not worth the model's doubt.
const MAX_PERCENT_LEFT: usize = 85;
/// A longer replacement is not made, since a host would cut it, perhaps in the middle of a failure.
const MAX_REPLACEMENT_BYTES: usize = 29_000;
const SAVED_OUTPUT_KEY: &str = "persistedOutputPath";
const SAVED_SIZE_KEY: &str = "persistedOutputSize";
const MAX_SAVED_BYTES: u64 = 64 << 20;

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let Some(tool) = call.event.tool.as_ref().filter(|tool| may_be_replaced(call, tool)) else {
        return Ok(Reply::default());
    };
    let Some(original) = whole_output(&tool.output) else { return Ok(Reply::default()) };
    if original.lines().nth(MAX_VALUES_IN_HOOK).is_some() {
        return Ok(Reply::default());
    }
    let Some(shortened) = shorten(call, &original) else { return Ok(Reply::default()) };
    let exit_status = tool.exit_status.or_else(|| transcript::exit_status(call, tool));
    // The replacement takes the place of the host's own line with the status.
    let would_hide_status = exit_status.is_none() && !call.host.facts().hooks.reports_exit_status;
    if would_hide_status || !call.leads(Builtin::ShellSlim) {
        return Ok(Reply::default());
    }
    let file = Spills::private(call.switches)?.save(&original)?;

    let mut lines = Vec::new();
    if call.host.facts().delivery.text_limit.is_some() {
        lines.push(HAS_RUN.to_owned());
    }
    lines.push(shortened.trim_end().to_owned());
    lines.extend(exit_status.map(|status| format!("Exit status: {status}")));
    lines.push(format!("{SIGNATURE} {}\n{}", figure(original.len(), shortened.len()), handle(&file)));
    let text = lines.join("\n");

    let mut saving = Saving::new(Decision::Compressed, "shell", call.project);
    saving.host = Some(call.host);
    saving.before = original.len();
    saving.after = text.len();
    saving.spills.extend(file.file_name().map(|name| name.to_string_lossy().into_owned()));
    saving.log(call.switches);
    call.shortened_characters.set(Some(text.chars().count()));
    Ok(Reply { output: Some(in_shape_of(&tool.output, text)), ..Reply::default() })
}

/// A script that called the tool would get the replacement, and could not parse it.
fn may_be_replaced(call: &Call<'_>, tool: &ToolCall) -> bool {
    let host_takes_it = call.event.phase != Phase::ToolFailure || call.host.facts().hooks.replaces_failed_result;
    host_takes_it && !tool.is_background && !tool.is_from_script
}

/// Past 30,000 characters, Claude Code hands over only the output's start, and names the file that has all of it.
/// The result is `None` if that file cannot be read.
fn whole_output(output: &Value) -> Option<String> {
    let Some(file) = output[SAVED_OUTPUT_KEY].as_str().map(Path::new) else { return Some(output_text(output)) };
    if file.metadata().ok()?.len() > MAX_SAVED_BYTES {
        return None;
    }
    Some(String::from_utf8_lossy(&fs::read(file).ok()?).into_owned())
}

/// The shorter form of the output, if the command allows one and it is worth having.
fn shorten(call: &Call<'_>, output: &str) -> Option<String> {
    if output.len() <= SMALL_BYTES || output.contains(&format!("\n{SIGNATURE} ")) {
        return None;
    }
    let kind = command::output_kind(call.script()?.ok()?, &call.settings().checks)?;
    let shortened = slim_output(output, kind, &call.event.cwd.to_string_lossy());
    let bytes = shortened.len() + FOOTER_BYTES;
    let limit = call.host.facts().delivery.text_limit.unwrap_or(MAX_REPLACEMENT_BYTES);
    (bytes <= limit && bytes * 100 <= output.len() * MAX_PERCENT_LEFT).then_some(shortened)
}

/// A host that gives a command's two streams in an object takes only such an object back.
fn in_shape_of(original: &Value, text: String) -> Value {
    let Some(members) = original.as_object().filter(|members| members.contains_key("stdout")) else {
        return text.into();
    };
    let mut streams = members.clone();
    streams.insert("stdout".to_owned(), text.into());
    streams.insert("stderr".to_owned(), "".into());
    // With these, the host would show only a preview of the new text.
    streams.remove(SAVED_OUTPUT_KEY);
    streams.remove(SAVED_SIZE_KEY);
    streams.into()
}
