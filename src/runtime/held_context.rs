//! Gets context to the model on a host that drops it before a tool call: the text is held in the session, and sent with
//! the next result. Claude Code's model, too, reads such context only together with the result.

use super::call::Call;
use crate::protocol::event::Phase;
use crate::protocol::reply::Reply;

/// Takes the context out of a reply before a tool call, and puts it into the next reply after one.
pub(super) fn carry_over(call: &Call<'_>, reply: &mut Reply) {
    // The first two tests spare most calls the reading of the host's facts.
    let has_nothing_to_hold = call.event.phase == Phase::BeforeTool && reply.context.is_empty();
    if has_nothing_to_hold || call.host.is_native() || !call.host.facts().hooks.takes_context_only_after_tool {
        return;
    }
    let recipient = format!("{} {}", call.policy.plugin, call.event.agent_id);
    // If the session's state cannot be stored, the context is lost, and the verdict still holds.
    match call.event.phase {
        Phase::BeforeTool if reply.verdict.is_none() => {
            call.session(|session| session.held_context.entry(recipient).or_default().append(&mut reply.context)).ok();
        }
        Phase::AfterTool | Phase::ToolFailure => {
            if let Ok(Some(held)) = call.session(|session| session.held_context.remove(&recipient)) {
                reply.context.splice(..0, held);
            }
        }
        _ => {}
    }
}
