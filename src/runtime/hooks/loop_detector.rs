//! `loop-detector`: tells an agent that is going round in circles to stop.
//!
//! It knows two signs of that: the same failure several times in a row, and many edits of one file while a check fails.

use std::collections::BTreeSet;

use anyhow::Result;

use super::checks::{self, ShellOutcome};
use crate::base::hash::digest;
use crate::protocol::event::Phase;
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::{Call, WrittenText};
use crate::state::records::LoopRecord;

/// The warnings come at these counts, and only once.
const SAME_FAILURES: u32 = 3;
const EDITS_OF_ONE_FILE: u32 = 7;
const ADVICE: &str = "Stop changing things. Tell the user what is happening, and find the root cause first. \
    If the changes have made it worse, offer to undo them.";

/// An output with fewer bytes of letters than this says too little to tell one failure from another.
const MIN_TELLING_BYTES: usize = 16;
/// What follows a number of errors in a summary, as in `3 errors`.
const AFTER_ERROR_COUNT: [&str; 3] = [" error", " fail", " problem"];

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let is_about_to_edit = call.event.phase == Phase::BeforeTool && !call.is_refused() && !call.changes().is_empty();
    let reply = if is_about_to_edit {
        call.session_if_leading(Builtin::LoopDetector, |session| before_edits(&mut session.loops, call.changes()))?
    } else if let Some(outcome) = checks::shell_outcome(call) {
        let command = command_digest(call);
        call.session_if_leading(Builtin::LoopDetector, |session| after_command(&mut session.loops, &outcome, command))?
    } else {
        None
    };
    Ok(reply.unwrap_or_default())
}

/// Counts one edit for each changed file, and warns of the last file that has reached the limit.
fn before_edits(record: &mut LoopRecord, changes: &[WrittenText]) -> Reply {
    let files: BTreeSet<_> = changes.iter().map(|change| change.path.to_string_lossy()).collect();
    let mut reply = Reply::default();
    for file in files {
        let edits = count_edit(record, &file);
        if record.is_check_failing && edits == EDITS_OF_ONE_FILE {
            reply = Reply::context(format!("This is edit {edits} of {file}, and a check still fails. {ADVICE}"));
        }
    }
    reply
}

/// Adds an edit to the file's count, and returns the count. The warning comes only exactly at the limit, so the count
/// stays one below the limit for as long as no check is failing.
fn count_edit(record: &mut LoopRecord, file: &str) -> u32 {
    let edits = record.edits.entry(digest(file)).or_default();
    if record.is_check_failing || *edits + 1 < EDITS_OF_ONE_FILE {
        *edits += 1;
    }
    *edits
}

fn command_digest(call: &Call<'_>) -> String {
    let Some(tool) = &call.event.tool else { return String::new() };
    digest(tool.input["command"].as_str().unwrap_or(""))
}

/// Records how a command ended, and warns if its failure has come too often. `command` is a digest.
fn after_command(record: &mut LoopRecord, outcome: &ShellOutcome, command: String) -> Reply {
    if outcome.is_check {
        record.is_check_failing = outcome.has_failed;
        if !outcome.has_failed {
            record.edits.clear();
        }
    }
    if !outcome.has_failed {
        // Only a success of the failing command ends a loop. A successful `cat` between two tries does not.
        if command == record.command {
            record.repeats = 0;
        }
        return Reply::default();
    }

    let failure = failure_digest(&outcome.output, &command);
    record.repeats = if failure == record.failure { record.repeats + 1 } else { 1 };
    record.failure = failure;
    record.command = command;
    if record.repeats != SAME_FAILURES {
        return Reply::default();
    }
    Reply::context(format!("The same failure has now come {SAME_FAILURES} times in a row. {ADVICE}"))
}

/// A digest that is the same when the same failure comes again. If the output says too little, the digest of the
/// `command` stands in for the output.
fn failure_digest(output: &str, command: &str) -> String {
    // Only letters count, since times and line numbers differ from run to run.
    let letters: String = output.chars().filter(|c| c.is_alphabetic()).collect();
    let mut identity = if letters.len() < MIN_TELLING_BYTES { command.to_owned() } else { letters };
    // The numbers of errors count too, since fewer than before is progress.
    for word in AFTER_ERROR_COUNT {
        for (offset, _) in output.match_indices(word) {
            if let Some(count) = number_at_end(&output[..offset]) {
                identity += &format!("{count} ");
            }
        }
    }
    digest(&identity)
}

/// The last word of `text`, if that is a number.
fn number_at_end(text: &str) -> Option<u32> {
    text.rsplit(char::is_whitespace).next()?.parse().ok()
}
