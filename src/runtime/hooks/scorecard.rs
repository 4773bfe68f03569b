//! `scorecard`: counts a session's blocks, gates, edits and checks. It runs last, to see what the other hooks decided.
//!
//! A block is a refused tool call or prompt. A gate is a refused stop, which sends the model back to work. A check is a
//! run of tests, a build or a linter.

use anyhow::Result;

use super::checks;
use crate::base::time;
use crate::project::checkout;
use crate::protocol::event::{Action, Phase};
use crate::protocol::policy::Builtin;
use crate::protocol::reply::{HookDecision, Reply};
use crate::runtime::call::Call;
use crate::state::records::Scorecard;

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let mut event_counts = Scorecard::default();
    count_decisions(call, &mut event_counts);
    count_work(call, &mut event_counts);
    // A session gets its card at its start, so that one in which nothing happens is counted too.
    if event_counts.counts.is_empty() && call.event.phase != Phase::SessionStart {
        return Ok(Reply::default());
    }
    call.session_if_leading(Builtin::Scorecard, |session| {
        let card = session.card.get_or_insert_default();
        let is_new_card = card.started == 0;
        if is_new_card {
            card.started = time::now();
            card.project = checkout::name(call.project);
        }
        card.add_all(&event_counts);
    })?;
    Ok(Reply::default())
}

/// Counts the denials and questions of the hooks that ran before this one.
fn count_decisions(call: &Call<'_>, card: &mut Scorecard) {
    for (hook, decision) in call.decisions.borrow().iter() {
        let group = match decision {
            HookDecision::Deny if call.event.phase == Phase::Stop => "gates",
            HookDecision::Deny => "blocks",
            HookDecision::Ask => "asks",
            _ => continue,
        };
        card.add(group, hook.id(), 1);
    }
}

/// Counts the edits, the check or the compaction that the event reports.
fn count_work(call: &Call<'_>, card: &mut Scorecard) {
    if call.event.phase == Phase::AfterTool
        && let Some(Action::Edit(edits)) = call.action()
    {
        card.add("edits", "made", edits.len() as u64);
    }
    if let Some(outcome) = checks::shell_outcome(call)
        && outcome.is_check
    {
        card.add("checks", if outcome.has_failed { "failed" } else { "passed" }, 1);
    }
    if call.event.phase == Phase::SessionStart && call.event.cause == "compact" {
        card.add("context", "compactions", 1);
    }
}
