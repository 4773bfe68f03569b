//! `checkpoint`: saves the work tree before a session's first change, and again as the work goes on.

use anyhow::Result;

use crate::analysis::shell::only_reads;
use crate::base::time;
use crate::project::git::Git;
use crate::protocol::event::Action;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;
use crate::state::checkpoint::Checkpoints;

const INTERVAL_SECONDS: u64 = 30 * 60;

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    if may_change_files(call) && !call.is_refused() && is_due(call)? {
        return save(call);
    }
    Ok(Reply::default())
}

/// Whether the call is an edit, or a shell command that is not known to only read.
fn may_change_files(call: &Call<'_>) -> bool {
    if let Some(Ok(script)) = call.script() {
        return script.commands.iter().any(|command| !command.writes.is_empty() || !only_reads(command));
    }
    matches!(call.action(), Some(Action::Edit(_) | Action::Shell { .. }))
}

/// Whether the session has no checkpoint yet, or only an old one.
fn is_due(call: &Call<'_>) -> Result<bool> {
    call.session(|session| session.checkpoint.is_none_or(|last| time::now().abs_diff(last) >= INTERVAL_SECONDS))
}

/// Takes a checkpoint, unless the project is no checkout or a parallel call has just taken one.
fn save(call: &Call<'_>) -> Result<Reply> {
    // `open` takes a lock. A parallel tool call waits for it, and so changes no file before the snapshot is taken.
    let Some(checkpoints) = Checkpoints::open(call.project, Git::HOOK_TIME)? else { return Ok(Reply::default()) };
    if !is_due(call)? {
        return Ok(Reply::default());
    }
    let outcome = checkpoints.save("before an agent's change");
    // The time is noted even if saving failed. Otherwise every later tool call would wait for another try.
    call.session(|session| session.checkpoint = Some(time::now()))?;
    Ok(outcome?.left_out_note().map(Reply::note).unwrap_or_default())
}
