//! `context-monitor`: says when the context window is filling up, once for each further tenth.

use std::io::{Read, Seek, SeekFrom};

use anyhow::Result;
use serde_json::Value;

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
    // Claude Code states the window at a stop, and not with a prompt.
    if call.event.phase == Phase::Stop {
        return call
            .event
            .window
            .map_or(Ok(()), |window| call.session(|session| session.window = Some(window)))
            .map(|()| Reply::default());
    }
    let Some(ContextUsage { used, window: stated }) = last_usage(call.host, &call.event.transcript) else {
        return Ok(Reply::default());
    };
    let (chosen, threshold) = (call.switches.number("FND_CTX_WINDOW"), call.switches.number("FND_CTX_WARN"));
    if !call.leads(Builtin::ContextMonitor) {
        return Ok(Reply::default());
    }
    call.session(|session| {
        let guess = if used > USUAL_WINDOW { LARGE_WINDOW } else { USUAL_WINDOW };
        let window =
            [Some(chosen), stated, session.window].into_iter().flatten().find(|window| *window > 0).unwrap_or(guess);
        let percent = used.saturating_mul(100) / window;
        // After a compaction the level falls, and the warnings start again.
        let level = (percent >= threshold).then_some(percent / 10);
        if std::mem::replace(&mut session.context_level, level) >= level {
            return Reply::default();
        }
        let fill = format!("The context window is {percent}% full ({}k of {}k tokens).", used / 1000, window / 1000);
        Reply {
            context: vec![format!(
                "{fill} Keep tool output small, and suggest /compact when the current step is done."
            )],
            ..Reply::note(format!("{fill} Consider /compact."))
        }
    })
}

/// The tokens in use at the main agent's last answer, and the window if the transcript states it.
fn last_usage(host: Host, transcript: &str) -> Option<ContextUsage> {
    let length = std::fs::metadata(transcript).ok().filter(|file| file.is_file())?.len();
    let (mut file, mut tail) = (std::fs::File::open(transcript).ok()?, Vec::new());
    file.seek(SeekFrom::Start(length.saturating_sub(TAIL_BYTES)))
        .and_then(|_| file.take(TAIL_BYTES).read_to_end(&mut tail))
        .ok()?;
    let tail = String::from_utf8_lossy(&tail);
    let telling = tail.lines().rev().filter(|line| line.contains("usage\"") || line.contains("compact"));
    telling
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .find_map(|record| host.codec().context_usage(&record))
}
