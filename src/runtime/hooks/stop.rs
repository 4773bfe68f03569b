//! What the hooks that send the model back to work have in common. Three things each keep that from going on for ever:
//! the host's own flag, a baseline that leaves out what was there before, and never asking the same thing twice.

use anyhow::Result;

use crate::project::git::{Changed, Git};
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

/// Heads the one request that all of the hooks' items make.
pub(in crate::runtime) const OPENING: &str = "Before you finish:";
const NAMED: usize = 5;

/// A resumed or compacted session keeps the one it has.
pub(super) fn take_baseline(call: &Call<'_>) -> Result<()> {
    let Some(git) = Git::at(call.project, Git::HOOK_TIME) else { return Ok(()) };
    if call.session(|session| session.baseline.is_none())? {
        let baseline = git.baseline()?;
        call.session(|session| _ = session.baseline.get_or_insert(baseline))?;
    }
    Ok(())
}

/// The files that this session has changed, if the model may be sent back for them.
pub(super) fn new_work(call: &Call<'_>) -> Result<Vec<Changed>> {
    let Some(git) = Git::at(call.project, Git::HOOK_TIME / 2).filter(|_| !call.event.continued) else {
        return Ok(Vec::new());
    };
    match call.session(|session| session.baseline.clone())? {
        Some(baseline) => git.changed_since(&baseline),
        // The hook was turned on part-way through.
        None => take_baseline(call).map(|()| Vec::new()),
    }
}

/// Asks for those of the `items` that have not been asked for in this `round`.
pub(super) fn request(call: &Call<'_>, hook: Builtin, round: u64, mut items: Vec<String>) -> Result<Reply> {
    if !items.is_empty() {
        call.session(|session| items.retain(|item| session.once(&format!("{} {round} {item}", hook.id()))))?;
    }
    Ok(if items.is_empty() { Reply::default() } else { Reply::deny(format!("{OPENING}\n- {}", items.join("\n- "))) })
}

pub(super) fn some_of<'a>(paths: impl IntoIterator<Item = &'a str>) -> String {
    crate::base::words::first_of(NAMED, &Vec::from_iter(paths))
}
