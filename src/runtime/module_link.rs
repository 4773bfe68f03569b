//! Passes what the hooks did to a plugin's hook module, which is TypeScript that runs inside Claude Code.
//!
//! While a module keeps calling `fnd-hook module`, the hooks show the person no notes about what they did. They queue
//! events in the session's state instead, and the module fetches and shows those events.

use std::env;

use super::call::Call;
use crate::base::time;
use crate::protocol::event::{Action, Phase};
use crate::protocol::policy::Builtin;
use crate::protocol::reply::{REFUSAL_OPENING, Reply, Verdict};
use crate::state::records::{ModuleEvent, ModuleLink};

/// A module calls every 30 seconds, so one that has been silent for longer than this is gone.
const ALIVE_SECONDS: u64 = 60;
const MAX_EVENTS: usize = 50;
const MAX_EVENT_CHARACTERS: usize = 200;

/// If the module is alive, queues an event for a hook's reply, and removes the reply's notes that the module replaces.
pub(super) fn report_to_module(call: &Call<'_>, hook: Builtin, reply: &mut Reply) {
    if !call.policy.has_module {
        return;
    }
    let event = event_for(call, hook, reply);
    let is_in_status_band = hook == Builtin::ContextMonitor && !reply.notes.is_empty() && has_status_band();
    if event.is_none() && !is_in_status_band {
        return;
    }
    let is_alive = call.session(|session| queue_if_alive(&mut session.module, event));
    if is_alive.unwrap_or(false) {
        reply.notes.clear();
    }
}

/// The event for a refused tool call or a saving. Other replies have none.
fn event_for(call: &Call<'_>, hook: Builtin, reply: &Reply) -> Option<ModuleEvent> {
    let subject = match call.action() {
        Some(Action::Mcp { tool, .. }) => tool,
        _ => hook.id(),
    };
    if call.event.phase == Phase::BeforeTool
        && let Some(Verdict::Deny(reason)) = &reply.verdict
    {
        let first_sentence = reason.trim_start_matches(REFUSAL_OPENING).split(". ").next().unwrap_or("");
        return Some(new_event("guard", &format!("{subject}: {first_sentence}")));
    }
    let saving = reply.saving.as_ref()?;
    match hook {
        Builtin::McpSlim => Some(new_event("slim", &format!("{subject}: {saving}"))),
        Builtin::PromptJson => Some(new_event("prompt", saving)),
        _ => None,
    }
}

/// Makes an event whose text is short, and safe to draw on a terminal.
fn new_event(kind: &str, text: &str) -> ModuleEvent {
    let text = text.chars().filter(|c| !c.is_control()).take(MAX_EVENT_CHARACTERS).collect();
    ModuleEvent { kind: kind.to_owned(), text }
}

/// Whether the module draws its status band, which shows how full the context window is.
fn has_status_band() -> bool {
    env::var_os("CLAUDE_PLUGIN_OPTION_STATUSBAND").is_none_or(|option| option != "false")
}

/// Returns whether the module is alive. If it is, this queues the event, unless the queue is full.
fn queue_if_alive(link: &mut ModuleLink, event: Option<ModuleEvent>) -> bool {
    let is_alive = time::now().abs_diff(link.seen) <= ALIVE_SECONDS;
    if is_alive && link.events.len() < MAX_EVENTS {
        link.events.extend(event);
    }
    is_alive
}
