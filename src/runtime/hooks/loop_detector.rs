//! `loop-detector`: tells an agent that is going round in circles to stop.

use anyhow::Result;

use super::checks::{self, Ran};
use crate::base::hash::digest;
use crate::protocol::event::Phase;
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;
use crate::state::records::Loops;

const SAME_FAILURES: u32 = 3;
const EDITS_OF_ONE_FILE: u32 = 7;
const STOP: &str = "Stop changing things. Tell the user what is happening, and find the root cause first. If the changes have made it worse, offer to undo them.";

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let (ran, changes) = (
        checks::ran(call),
        if call.event.phase == Phase::BeforeTool && !call.is_refused() { call.changes() } else { &[] },
    );
    if ran.is_none() && changes.is_empty() {
        return Ok(Reply::default());
    }
    let command =
        call.event.tool.as_ref().map(|tool| digest(tool.input["command"].as_str().unwrap_or(""))).unwrap_or_default();
    let said = call.session_if_leading(Builtin::LoopDetector, |session| match &ran {
        Some(ran) => session
            .loops
            .after_command(ran, command)
            .then(|| format!("The same failure has now come {SAME_FAILURES} times in a row. {STOP}")),
        None => {
            let files: std::collections::BTreeSet<_> =
                changes.iter().map(|change| change.path.to_string_lossy()).collect();
            let file = files.into_iter().filter(|file| session.loops.before_edit(file)).last()?;
            Some(format!("This is edit {EDITS_OF_ONE_FILE} of {file}, and a check still fails. {STOP}"))
        }
    })?;
    Ok(said.flatten().map(Reply::context).unwrap_or_default())
}

impl Loops {
    fn after_command(&mut self, ran: &Ran, command: String) -> bool {
        if ran.is_check {
            self.is_check_failing = ran.has_failed;
            self.edits.retain(|_, _| ran.has_failed);
        }
        if !ran.has_failed {
            // Looking around between two tries does not end a loop.
            self.repeats *= u32::from(command != self.command);
            return false;
        }
        // Times and line numbers differ from run to run. A failure with nothing to say is told by its command.
        let words: String = ran.output.chars().filter(|c| c.is_alphabetic()).collect();
        // Fewer errors than before is progress.
        let counts = [" error", " fail", " problem"].into_iter().flat_map(|word| ran.output.match_indices(word));
        let counts: String = counts
            .filter_map(|(at, _)| ran.output[..at].rsplit(char::is_whitespace).next()?.parse::<u32>().ok())
            .map(|count| format!("{count} "))
            .collect();
        let failure = digest(&[if words.len() < 16 { &command } else { &words }, &counts].map(String::as_str).concat());
        self.repeats = if failure == self.failure { self.repeats + 1 } else { 1 };
        (self.failure, self.command) = (failure, command);
        self.repeats == SAME_FAILURES
    }

    fn before_edit(&mut self, file: &str) -> bool {
        let count = self.edits.entry(digest(file)).or_default();
        // The count waits just below the mark for a check to fail.
        *count += u32::from(self.is_check_failing || *count + 1 < EDITS_OF_ONE_FILE);
        self.is_check_failing && *count == EDITS_OF_ONE_FILE
    }
}
