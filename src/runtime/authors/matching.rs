//! Decides whether a handler wants an event, by its matcher and its `if`.
//!
//! A handler is one hook in the author's `hooks.json`. A view is a tool call as Claude Code would have named it.

use super::condition;
use super::view::{ToolView, claude_agent_name, views_of};
use crate::protocol::event::{Action, Phase};
use crate::protocol::matcher::Matcher;
use crate::protocol::policy::Handler;
use crate::runtime::call::Call;

/// The views that `handler` is to be run for. That is one at most, except for a patch of several files.
/// If the handler wants an event that has no tool, the result is one empty view.
pub(super) fn wanted_views(call: &Call<'_>, handler: &Handler) -> Vec<ToolView> {
    let Ok(matcher) = Matcher::parse(&handler.matcher) else { return Vec::new() };
    let Some(tool) = &call.event.tool else {
        return if matches_event(&matcher, call) { vec![ToolView::default()] } else { Vec::new() };
    };
    let mut views = views_of(call, tool, &handler.matcher);
    views.retain(|view| matches_tool(&matcher, &view.name));
    if matches!(tool.action, Action::Mcp { .. }) {
        // The views of an MCP call differ only in their guess at the server, and the handler must run only once.
        views.truncate(1);
    }
    if let Some(condition) = &handler.condition {
        views.retain(|view| condition::is_met(call, view, condition));
    }
    views
}

/// Whether the matcher accepts an event that has no tool.
fn matches_event(matcher: &Matcher<'_>, call: &Call<'_>) -> bool {
    match call.event.phase {
        Phase::SubagentStart | Phase::SubagentStop => matcher.matches(claude_agent_name(call, &call.event.agent)),
        Phase::Prompt | Phase::Stop => true,
        _ => matcher.matches(&call.event.cause),
    }
}

/// Whether the matcher accepts a tool by its own name, or by another name for the same work.
fn matches_tool(matcher: &Matcher<'_>, name: &str) -> bool {
    if matcher.matches(name) {
        return true;
    }
    match name {
        "Agent" => matcher.matches("Task"),
        "Edit" => matcher.matches("MultiEdit"),
        _ => false,
    }
}
