//! Cursor's wiring. Guards sit on `preToolUse` alone: there, `allow` is not known to approve anything.

use super::views::{Handler, Wiring};
use crate::generator::model::LossKind;
use crate::generator::translate::output::{LossReason, Output};
use crate::generator::translate::wiring::{HookLimits, NO_ASK, NO_TRANSCRIPT, NO_VETO, WiredHook};
use crate::protocol::codec::BLOCK_STATUS;
use crate::protocol::event::Phase;
use crate::protocol::policy::{Builtin, Tools};

const FILE: &str = "hooks/hooks-cursor.json";

const NO_CONTEXT: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "The hook runs, but Cursor has no field for context on this event.",
    remedy: "Print the context at session start.",
};
const NO_SERVER: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "Cursor does not say which server a tool belongs to, so the hook also runs for other servers' tools.",
    remedy: "Name the tools in the matcher, not only the server.",
};
const NO_NOTES: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "Cursor has no dependable way to give the model a note at session start, with a prompt or before a tool \
        call. Refusals do arrive.",
    remedy: "Put what must arrive in a rule.",
};
const START_CONTEXT_AT_RISK: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "Cursor's CLI takes a hook's context at session start; some editor versions are reported to drop it.",
    remedy: "Move fixed text to `hooks/*.md`, with `inject: session`.",
};
const START_PROSE_AT_RISK: LossReason = LossReason {
    kind: LossKind::SessionProse,
    effect: START_CONTEXT_AT_RISK.effect,
    remedy: "Prose with no switch or profile becomes a rule, which always arrives.",
};

/// The built-in hooks that give the model notes.
const HOOKS_WITH_NOTES: &[Builtin] = &[
    Builtin::SecretGuard,
    Builtin::MigrationGuard,
    Builtin::Rules,
    Builtin::LoopDetector,
    Builtin::Memory,
    Builtin::SkillIndex,
];

const LIMITS: HookLimits = HookLimits {
    weaker: &[NO_ASK, (HOOKS_WITH_NOTES, NO_NOTES)],
    limits: &[
        (Phase::Compaction, None, NO_VETO),
        (Phase::Stop, None, NO_TRANSCRIPT),
        (Phase::SessionStart, None, START_CONTEXT_AT_RISK),
        (Phase::Prompt, None, NO_CONTEXT),
        (Phase::SubagentStart, None, NO_CONTEXT),
        (Phase::BeforeTool, Some(Tools::Mcp), NO_SERVER),
        (Phase::AfterTool, Some(Tools::Mcp), NO_SERVER),
    ],
    start_risk: Some(START_PROSE_AT_RISK),
};

/// Writes the wiring if any hook is to run, and returns its path for the manifest.
pub(super) fn write(out: &mut Output<'_>) -> Option<String> {
    let wires = out.wire(&LIMITS);
    if wires.is_empty() {
        return None;
    }
    let handlers = wires.into_iter().map(|wire| handler(out, wire)).collect();
    out.write_file(FILE, &Wiring { handlers });
    Some(format!("./{FILE}"))
}

/// Status 2 blocks on Cursor, so only our own blocking status becomes that. Any other failure prints the fallback
/// reply and waits a moment, since Cursor may lose the output of a hook that exits at once.
fn handler(out: &Output<'_>, wire: WiredHook) -> Handler {
    let launch = out.launch("${CURSOR_PLUGIN_ROOT}", &wire);
    let fallback = out.fallback(&wire);
    let command =
        format!("{launch}; case $? in 0) ;; {BLOCK_STATUS}) exit 2 ;; *) {fallback}; sleep 0.06 || : ;; esac");
    Handler { event: wire.event, command, matcher: wire.matcher, timeout: wire.seconds }
}
