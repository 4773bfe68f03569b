//! Cursor's wiring. Guards sit on `preToolUse` alone: there, `allow` is not known to approve anything.

use serde_json::{Value, json};

use crate::generator::model::{LossKind, Object};
use crate::generator::translate::output::{LossReason, Output, object};
use crate::generator::translate::wiring::{HookLimits, NO_ASK, NO_TRANSCRIPT, NO_VETO};
use crate::protocol::codec::BLOCK_STATUS;
use crate::protocol::event::Phase;
use crate::protocol::policy::{Builtin, Tools};

pub(super) const FILE: &str = "hooks/hooks-cursor.json";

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
const START_CONTEXT: &str =
    "Cursor's CLI takes a hook's context at session start; some editor versions are reported to drop it.";

const LIMITS: HookLimits = HookLimits {
    weaker: &[
        NO_ASK,
        (
            &[
                Builtin::SecretGuard,
                Builtin::MigrationGuard,
                Builtin::Rules,
                Builtin::LoopDetector,
                Builtin::Memory,
                Builtin::SkillIndex,
            ],
            LossReason {
                kind: LossKind::Hooks,
                effect: "Cursor has no dependable way to give the model a note at session start, with a prompt or before a tool call. Refusals do arrive.",
                remedy: "Put what must arrive in a rule.",
            },
        ),
    ],
    limits: &[
        (Phase::Compaction, None, NO_VETO),
        (Phase::Stop, None, NO_TRANSCRIPT),
        (
            Phase::SessionStart,
            None,
            LossReason {
                kind: LossKind::Hooks,
                effect: START_CONTEXT,
                remedy: "Move fixed text to `hooks/*.md`, with `inject: session`.",
            },
        ),
        (Phase::Prompt, None, NO_CONTEXT),
        (Phase::SubagentStart, None, NO_CONTEXT),
        (Phase::BeforeTool, Some(Tools::Mcp), NO_SERVER),
        (Phase::AfterTool, Some(Tools::Mcp), NO_SERVER),
    ],
    start_risk: Some(LossReason {
        kind: LossKind::SessionProse,
        effect: START_CONTEXT,
        remedy: "Prose with no switch or profile becomes a rule, which always arrives.",
    }),
};

/// Writes the wiring, and returns its path for the manifest.
pub(super) fn write(out: &mut Output<'_>) -> Option<String> {
    let mut events = Object::new();
    for wire in out.wire(&LIMITS) {
        let (launch, fallback) = (out.launch("${CURSOR_PLUGIN_ROOT}", &wire), out.fallback(&wire));
        let command =
            format!("{launch}; case $? in 0) ;; {BLOCK_STATUS}) exit 2 ;; *) {fallback}; sleep 0.06 || : ;; esac");
        let handler = object(json!({"command": command, "matcher": wire.matcher, "timeout": wire.seconds}));
        events.insert(wire.event.to_owned(), Value::Array(vec![handler.into()]));
    }
    (!events.is_empty()).then(|| {
        out.write_data(FILE, "cursor/hooks.json", json!({"version": 1, "hooks": events}));
        format!("./{FILE}")
    })
}
