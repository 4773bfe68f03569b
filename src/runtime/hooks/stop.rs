//! What the hooks that send the model back to work at a stop have in common.
//!
//! Three things keep the model from being sent back for ever. Nothing is asked once the host says that a hook has
//! already sent it back in this turn. Only changes since the baseline count, which is the work tree as the session
//! found it. And the same request is not made twice.

use std::fmt::Display;
use std::mem;

use anyhow::Result;

use crate::base::words::list_at_most;
use crate::project::git::{ChangedFile, Git};
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

const MAX_NAMED_FILES: usize = 5;
pub(super) const OPENING: &str = "Before you finish:";
/// Some hosts show only the last message, in which the result would otherwise be buried.
const CLOSING: &str = "Then give your whole answer again, since the user may read only your last message.";

/// Makes those of the `requests` that `hook` has not yet made in this `round`. A hook raises its `round` to be
/// allowed to make a request again.
pub(super) fn request(call: &Call<'_>, hook: Builtin, round: u64, mut requests: Vec<String>) -> Result<Reply> {
    if !requests.is_empty() {
        call.session(|session| {
            requests.retain(|request| session.is_first_time(&format!("{} {round} {request}", hook.id())));
        })?;
    }
    Ok(Reply { stop_requests: requests, ..Reply::default() })
}

/// Turns the requests of all the hooks into one denial that lists them, if there are any.
pub(in crate::runtime) fn deny_for_requests(reply: &mut Reply) {
    let requests = mem::take(&mut reply.stop_requests);
    if !requests.is_empty() {
        reply.merge(Reply::deny(format!("{OPENING}\n- {}\n{CLOSING}", requests.join("\n- "))));
    }
}

/// Notes how the work tree is now. A resumed or compacted session keeps the baseline that it has.
pub(super) fn take_baseline(call: &Call<'_>) -> Result<()> {
    let Some(git) = Git::at(call.project, Git::HOOK_TIME) else { return Ok(()) };
    let has_baseline = call.session(|session| session.baseline.is_some())?;
    if has_baseline {
        return Ok(());
    }
    let baseline = git.baseline()?;
    call.session(|session| {
        // Another plugin may have stored one while git ran.
        if session.baseline.is_none() {
            session.baseline = Some(baseline);
        }
    })
}

/// The files that this session has changed. There are none once a hook has sent the model back in this turn.
pub(super) fn new_work(call: &Call<'_>) -> Result<Vec<ChangedFile>> {
    if call.event.continued {
        return Ok(Vec::new());
    }
    if let Some(changed) = call.new_work.get() {
        return Ok(changed.clone());
    }
    let Some(git) = Git::at(call.project, Git::HOOK_TIME) else { return Ok(Vec::new()) };
    let Some(baseline) = call.session(|session| session.baseline.clone())? else {
        // The hook was turned on part-way through the session.
        take_baseline(call)?;
        return Ok(Vec::new());
    };
    let changed = git.changed_since(&baseline)?;
    Ok(call.new_work.get_or_init(|| changed).clone())
}

/// Names the first few files for a request, and counts the rest.
pub(super) fn name_a_few(files: &[impl Display]) -> String {
    list_at_most(MAX_NAMED_FILES, files)
}
