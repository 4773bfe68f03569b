//! `mcp-slim`: replaces a large MCP result by a shorter form and a handle, which names the original's file.
//!
//! A result is a list of content `blocks`. `shorten` chooses their new texts and saves the originals, and `replacement`
//! puts the new result together. `overflow` recovers a result that the host has already put in a file.
//!
//! A `PassReason` says why a result is passed on unchanged. A `Saving` is the log's entry for one result.

mod blocks;
mod overflow;
mod replacement;
mod shorten;

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use self::blocks::{text_bytes, text_of};
pub(in crate::runtime) use self::overflow::overflow_file;
use self::overflow::read_overflow;
use self::replacement::{Replacement, is_replacement, summary};
use self::shorten::Shortener;
use crate::analysis::slim::SMALL_BYTES;
use crate::base::bounded_json;
use crate::protocol::codec::output_blocks;
use crate::protocol::event::{Action, ToolCall};
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;
use crate::state::savings::{self, Decision, PassReason, Saving};

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    // A script that called the tool needs all of the result, and the model sees only what that script prints.
    let Some(ToolCall { action: Action::Mcp { tool, .. }, output, is_from_script: false, .. }) = &call.event.tool
    else {
        return Ok(Reply::default());
    };
    // A list that was too long to parse may be one of blocks, with images among them.
    if bounded_json::unparsed_text(output).is_some_and(|json| json.starts_with('[')) {
        return Ok(Reply::default());
    }
    let overflow = output.as_str().and_then(overflow_file);
    let bytes = text_bytes(output);
    let is_small = overflow.is_none() && bytes <= SMALL_BYTES;
    let has_nothing_to_do = is_small && !savings::logs_small_results(call.switches);
    if has_nothing_to_do || !call.leads(Builtin::McpSlim) {
        return Ok(Reply::default());
    }

    let mut saving =
        Saving { host: Some(call.host), before: bytes, ..Saving::new(Decision::Passed, tool, call.project) };
    let outcome = if is_small {
        Err(PassReason::Small)
    } else if let Some(file) = overflow {
        replace_overflow(call, file, &mut saving)
    } else {
        replace(call, output, &mut saving)
    };
    let host_limit = call.host.facts().delivery.host_limit;
    saving.over_host_limit = overflow.is_some() || host_limit.is_some_and(|limit| saving.before > limit);
    let reply = match outcome {
        Ok(replacement) => reply_with(call, replacement),
        Err(reason) => {
            saving.after = saving.before;
            saving.reason = Some(reason);
            Reply::default()
        }
    };
    saving.log(call.switches);
    Ok(reply)
}

/// Makes the replacement for a result that the host has put in `file`.
fn replace_overflow(call: &Call<'_>, file: &Path, saving: &mut Saving) -> Result<Replacement, PassReason> {
    if let Some(name) = file.file_name() {
        // `spills` names the files that hold an original. If a replacement is made, its files take this one's place.
        saving.spills.push(name.to_string_lossy().into_owned());
    }
    let text = read_overflow(file, &call.event.transcript).ok_or(PassReason::HostOverflow)?;
    replace(call, &Value::String(text), saving)
}

/// Makes the replacement for a result, and records in `saving` what was done.
fn replace(call: &Call<'_>, output: &Value, saving: &mut Saving) -> Result<Replacement, PassReason> {
    let result = output_blocks(output);
    saving.before = text_bytes(&result);
    let blocks: &[Value] = result.as_array().map_or(&[], Vec::as_slice);
    let delivery = call.host.facts().delivery;
    if blocks.iter().filter_map(text_of).any(is_replacement) {
        return Err(PassReason::AlreadySlim);
    }
    let takes_only_text = delivery.text_limit.is_some();
    if takes_only_text && blocks.iter().any(|block| text_of(block).is_none()) {
        return Err(PassReason::Binary);
    }

    let shortened = Shortener::new(call.switches, delivery, saving.before).shorten(blocks, &mut saving.stages)?;
    let replacement = Replacement::new(&shortened, saving.before, delivery)?;
    saving.after = replacement.bytes;
    saving.spills = shortened.file_names();
    saving.decision = shortened.decision;
    Ok(replacement)
}

fn reply_with(call: &Call<'_>, replacement: Replacement) -> Reply {
    let mut reply = Reply { output: Some(replacement.blocks), ..Reply::default() };
    // The note is for the person, who does not see a subagent's notes.
    if call.host.facts().delivery.shows_notes && call.event.agent.is_empty() {
        reply.notes.push(summary(&replacement.saving));
        reply.saving = Some(replacement.saving);
    }
    reply
}
