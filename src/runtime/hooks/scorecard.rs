//! `scorecard`: counts a session's blocks, gates, edits and checks. It runs last, to see what the others decided.

use anyhow::Result;

use super::checks;
use crate::base::time;
use crate::project::checkout;
use crate::protocol::event::{Action, Phase};
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let mut counts = Vec::new();
    for (hook, decision) in call.decisions.borrow().iter() {
        match (*decision, call.event.phase) {
            ("deny", Phase::Stop) => counts.push(("gates", hook.id(), 1)),
            ("deny", _) => counts.push(("blocks", hook.id(), 1)),
            ("ask", _) => counts.push(("asks", hook.id(), 1)),
            _ => {}
        }
    }
    if let (Some(Action::Edit(edits)), Phase::AfterTool) = (call.action(), call.event.phase) {
        counts.push(("edits", "made", edits.len() as u64));
    }
    counts.extend(
        checks::ran(call)
            .filter(|ran| ran.is_check)
            .map(|ran| ("checks", if ran.has_failed { "failed" } else { "passed" }, 1)),
    );
    counts.extend((call.event.phase == Phase::SessionStart && call.event.cause == "compact").then_some((
        "context",
        "compactions",
        1,
    )));
    if !counts.is_empty() || call.event.phase == Phase::SessionStart {
        call.session_if_leading(Builtin::Scorecard, |session| {
            let card = session.card.get_or_insert_default();
            if card.started == 0 {
                (card.started, card.project) = (time::now(), checkout::name(call.project));
            }
            counts.into_iter().for_each(|(group, name, count)| card.add(group, name, count));
        })?;
    }
    Ok(Reply::default())
}
