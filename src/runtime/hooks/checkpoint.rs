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
    let may_change = match (call.action(), call.script()) {
        (_, Some(Ok(script))) => {
            script.commands.iter().any(|command| !command.writes.is_empty() || !only_reads(command))
        }
        (action, _) => matches!(action, Some(Action::Edit(_) | Action::Shell { .. })),
    };
    let is_due =
        || call.session(|session| session.checkpoint.is_none_or(|last| time::now().abs_diff(last) >= INTERVAL_SECONDS));
    if !may_change || call.is_refused() || !is_due()? {
        return Ok(Reply::default());
    }
    // A parallel call waits here, so that its change does not get ahead of the snapshot.
    let Some(checkpoints) = Checkpoints::open(call.project, Git::HOOK_TIME)? else { return Ok(Reply::default()) };
    if !is_due()? {
        return Ok(Reply::default());
    }
    let saved = checkpoints.save("before an agent's change");
    // Also after a failure, which would otherwise hold up every call.
    call.session(|session| session.checkpoint = Some(time::now()))?;
    saved.map(|_| Reply::default())
}
