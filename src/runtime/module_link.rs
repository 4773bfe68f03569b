//! While a Claude Code hook module keeps calling, the command hooks leave it word of what they did, in place of
//! telling the person themselves.

use super::call::Call;
use crate::base::time;
use crate::protocol::event::{Action, Phase};
use crate::protocol::policy::Builtin;
use crate::protocol::reply::{Reply, Verdict};
use crate::state::records::Happening;

/// A module calls every 30 seconds.
const ALIVE_SECONDS: u64 = 60;

const MAX_EVENTS: usize = 50;

/// If a module is alive, it gets word of a refusal, and takes over the notes that it shows in its own way.
pub(super) fn hand_over(call: &Call<'_>, hook: Builtin, reply: &mut Reply) {
    let tool = match call.action() {
        Some(Action::Mcp { tool, .. }) => tool,
        _ => hook.id(),
    };
    let figure = || reply.notes.first().and_then(|note| note.split_once(": ")).map(|(_, figure)| figure);
    let happening = match (hook, &reply.verdict) {
        (_, Some(Verdict::Deny(reason))) if call.event.phase == Phase::BeforeTool => Some((
            "guard",
            format!("{tool}: {}", reason.trim_start_matches("This is refused: ").split(". ").next().unwrap_or("")),
        )),
        (Builtin::McpSlim, _) => figure().map(|figure| ("slim", format!("{tool}: {figure}"))),
        (Builtin::PromptJson, _) => figure().map(|figure| ("prompt", figure.to_owned())),
        _ => None,
    };
    let has_band = || std::env::var_os("CLAUDE_PLUGIN_OPTION_STATUSBAND").is_none_or(|option| option != "false");
    let is_shown = hook == Builtin::ContextMonitor && !reply.notes.is_empty() && has_band();
    if !call.policy.has_module || happening.is_none() && !is_shown {
        return;
    }
    let is_alive = call.session(|session| {
        let (link, now) = (&mut session.module, time::now());
        let is_alive = now.abs_diff(link.seen) <= ALIVE_SECONDS;
        let happening = happening.filter(|_| is_alive && link.events.len() < MAX_EVENTS);
        link.events.extend(happening.map(|(kind, text)| Happening {
            kind: kind.to_owned(),
            text: text.chars().filter(|c| !c.is_control()).take(200).collect(),
        }));
        is_alive
    });
    if is_alive.unwrap_or(false) {
        reply.notes.clear();
    }
}
