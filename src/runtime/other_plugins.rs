//! Keeps a built-in hook from firing twice where two installed plugins have it.
//!
//! Each plugin still judges every call by itself, so neither relies on the other being there. Only a reply that the
//! other has just given is left out.

use anyhow::Result;

use super::call::{Call, PROBE_PART};
use crate::protocol::event::Phase;
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;

/// Returns `reply`, or a neutral one if another plugin has just answered this event with the same.
pub(super) fn unless_just_given(call: &Call<'_>, hook: Builtin, reply: Reply) -> Reply {
    let has_words = reply.verdict.is_some() || !reply.context.is_empty() || !reply.stop_requests.is_empty();
    // A host may treat an imported copy's reply in another way, so that copy neither gives way nor is given way to.
    // A probe must leave no session behind.
    if !has_words || call.imported || call.part == PROBE_PART {
        return reply;
    }
    let tool = call.event.tool.as_ref().map(|tool| (&tool.id, &tool.action));
    let what = format!("{} {} {} {tool:?} {reply:?}", hook.id(), call.event.phase.id(), call.event.agent_id);
    let is_first = call.session(|session| session.claim_reply(&what, &call.policy.plugin));
    if is_first.unwrap_or(true) { reply } else { Reply::default() }
}

/// Makes this plugin the one that runs the hooks which it has at a stop, so that the model gets one request.
pub(super) fn lead_at_stops(call: &Call<'_>) -> Result<()> {
    let hooks = Builtin::ASKING_AT_STOP.into_iter().filter(|hook| call.is_on(*hook));
    let leader = (call.policy.plugin.clone(), hooks.map(|hook| hook.id().to_owned()).collect());
    call.session(|session| session.stop_leader = Some(leader))
}

/// Whether another plugin has said that it runs `hook` at this session's stops.
pub(super) fn leave_stop_to_leader(call: &Call<'_>, hook: Builtin) -> bool {
    if call.event.phase != Phase::Stop || !Builtin::ASKING_AT_STOP.contains(&hook) {
        return false;
    }
    let leader = call.session(|session| session.stop_leader.clone()).ok().flatten();
    leader.is_some_and(|(plugin, hooks)| plugin != call.policy.plugin && hooks.iter().any(|id| id == hook.id()))
}
