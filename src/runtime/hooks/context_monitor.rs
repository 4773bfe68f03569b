//! `context-monitor`: says when the context window is filling up, once for each further tenth.
//!
//! How many tokens are in use is read from the end of the host's transcript. Each host's codec gets to read a
//! record, since a host that imports another's plugins may also write its transcript in that format.

use anyhow::Result;

use super::transcript;
use crate::protocol::Host;
use crate::protocol::codec::ContextUsage;
use crate::protocol::event::Phase;
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

/// A transcript can have hundreds of megabytes, and the last answer is near its end.
const TAIL_BYTES: u64 = 512 << 10;
const USUAL_WINDOW: u64 = 200_000;
const LARGE_WINDOW: u64 = 1_000_000;

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    // The warning comes with a prompt, but Claude Code states the window's size only at a stop. So it is remembered.
    if call.event.phase == Phase::Stop {
        if let Some(window) = call.event.window {
            call.session(|session| session.window = Some(window))?;
        }
        return Ok(Reply::default());
    }
    let Some(usage) = last_usage(&call.event.transcript) else { return Ok(Reply::default()) };
    let chosen_window = call.switches.number("FND_CTX_WINDOW");
    let threshold_percent = call.switches.number("FND_CTX_WARN");
    if !call.leads(Builtin::ContextMonitor) {
        return Ok(Reply::default());
    }
    call.session(|session| {
        let window = window_size(chosen_window, &usage, session.window);
        let percent = usage.used.saturating_mul(100) / window;
        // The level is the tenth that has been reached, such as 7 for 75%, and `None` below the threshold. After a
        // compaction the level falls, and the warnings start again.
        let level = (percent >= threshold_percent).then_some(percent / 10);
        let has_risen = level > session.context_level;
        session.context_level = level;
        if has_risen { warning(percent, usage.used, window) } else { Reply::default() }
    })
}

/// The window in tokens: the user's choice, else the transcript's, else the one from the last stop, else a guess.
/// A size of 0 means that it is not set.
fn window_size(chosen: u64, usage: &ContextUsage, remembered: Option<u64>) -> u64 {
    let known_sizes = [chosen, usage.window.unwrap_or(0), remembered.unwrap_or(0)];
    let guess = if usage.used > USUAL_WINDOW { LARGE_WINDOW } else { USUAL_WINDOW };
    known_sizes.into_iter().find(|size| *size > 0).unwrap_or(guess)
}

/// Warns both the model and the person.
fn warning(percent: u64, used: u64, window: u64) -> Reply {
    let state = format!("The context window is {percent}% full ({}k of {}k tokens).", used / 1000, window / 1000);
    Reply {
        context: vec![format!("{state} Keep tool output small, and suggest /compact when the current step is done.")],
        notes: vec![format!("{state} Consider /compact.")],
        ..Reply::default()
    }
}

/// The tokens in use at the main agent's last answer, and the window if the transcript states it.
fn last_usage(path: &str) -> Option<ContextUsage> {
    let tail = transcript::read_tail(path, TAIL_BYTES)?;
    let mut records = transcript::records_with(&tail, &["usage\"", "compact"]);
    records.find_map(|record| Host::all().find_map(|host| host.codec().context_usage(&record)))
}
