//! Codex's wiring, which has the shape of Claude Code's.

use super::views::{Event, Handler, Wiring};
use crate::generator::model::LossKind;
use crate::generator::translate::output::{LossReason, Output};
use crate::generator::translate::wiring::{HookLimits, NO_ASK, NO_VETO, WiredHook};
use crate::hosts::claude::translate::hooks::command;
use crate::protocol::event::Phase;
use crate::protocol::policy::{Builtin, Tools};

const FILE: &str = "hooks/hooks-codex.json";

/// The longest timeout that Codex allows at a session's end.
const SESSION_END_SECONDS: u64 = 3;

const NO_READ_TOOL: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "Codex reads files through its shell, so a hook on `Read` never fires.",
    remedy: "Match `Bash` too.",
};
const NO_STATUS: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "Codex does not report a command's exit status, so the hook also runs after one that failed.",
    remedy: "Judge by the output.",
};
const JUDGED_BY_OUTPUT: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "Codex does not report exit status, so a check is judged by its output.",
    remedy: "None: a request says so.",
};
const ENDED_EARLY: LossReason =
    LossReason { kind: LossKind::Hooks, effect: "Codex ends the hook after 3 seconds.", remedy: "Keep it short." };

const LIMITS: HookLimits = HookLimits {
    weaker: &[NO_ASK, (&[Builtin::LoopDetector, Builtin::QualityGate, Builtin::Scorecard], JUDGED_BY_OUTPUT)],
    limits: &[
        (Phase::Compaction, None, NO_VETO),
        (Phase::SessionEnd, None, ENDED_EARLY),
        (Phase::BeforeTool, Some(Tools::Read), NO_READ_TOOL),
        (Phase::AfterTool, Some(Tools::Read), NO_READ_TOOL),
        (Phase::AfterTool, Some(Tools::Shell), NO_STATUS),
    ],
    start_risk: None,
};

/// Writes the wiring if any hook is to run, and returns its path for the manifest.
pub(super) fn write(out: &mut Output<'_>) -> Option<String> {
    let mut events: Vec<Event> = Vec::new();
    for wire in out.wire(&LIMITS) {
        let name = wire.event;
        let handler = handler(out, wire);
        match events.iter_mut().find(|event| event.name == name) {
            Some(event) => event.handlers.push(handler),
            None => events.push(Event { name, handlers: vec![handler] }),
        }
    }
    if events.is_empty() {
        return None;
    }
    out.write_file(FILE, &Wiring { events });
    Some(format!("./{FILE}"))
}

fn handler(out: &Output<'_>, wire: WiredHook) -> Handler {
    Handler {
        command: command(out, "$PLUGIN_ROOT", &wire),
        timeout: if wire.phase == Phase::SessionEnd { SESSION_END_SECONDS } else { wire.seconds },
        sends_prose: matches!(wire.phase, Phase::SessionStart | Phase::SubagentStart),
        matcher: wire.matcher,
    }
}
