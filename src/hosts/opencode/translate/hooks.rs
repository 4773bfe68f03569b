//! OpenCode's wiring: a table in the registry, which the adapter reads.

use serde_json::{Value, json};

use crate::generator::model::{LossKind, Object};
use crate::generator::translate::output::{LossReason, Output, object};
use crate::generator::translate::wiring::{HookLimits, NO_ASK, NO_TRANSCRIPT, NO_VETO};
use crate::protocol::event::Phase;
use crate::protocol::policy::Builtin;

const EXITS_FIRST: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "Under `opencode run` the host exits before a hook can send the model back to work.",
    remedy: "Use `opencode serve` for unattended work.",
};

const LIMITS: HookLimits = HookLimits {
    weaker: &[NO_ASK, (&[Builtin::QualityGate, Builtin::Memory], EXITS_FIRST)],
    limits: &[
        (Phase::Compaction, None, NO_VETO),
        (Phase::Stop, None, NO_TRANSCRIPT),
        (
            Phase::ToolFailure,
            None,
            LossReason {
                kind: LossKind::Hooks,
                effect: "OpenCode reports only a shell command's failure to hooks.",
                remedy: "None is needed for a hook on `Bash`.",
            },
        ),
        (Phase::Stop, None, EXITS_FIRST),
        (
            Phase::SubagentStop,
            None,
            LossReason {
                kind: LossKind::Hooks,
                effect: "The hook runs, but cannot send a subagent back to work.",
                remedy: "Check the result in a hook after the `Agent` tool.",
            },
        ),
    ],
    start_risk: None,
};

/// Writes the adapter, and returns the registry's table for it.
pub(super) fn write(out: &mut Output<'_>) -> Option<Value> {
    let wires = out.wire(&LIMITS);
    let events: Object = wires
        .iter()
        .map(|wire| (wire.event.to_owned(), object(json!({"matcher": wire.matcher, "timeout": wire.seconds})).into()))
        .collect();
    let hooks = &out.settings().hooks;
    let backstop =
        hooks.git_guard.as_ref().is_some_and(|guard| guard.backstop) && hooks.starts_on(out.host, Builtin::GitGuard);
    (!events.is_empty()).then(|| {
        out.write_data("libexec/fnd-opencode.js", "opencode/hooks.js", ());
        json!({"events": events, "fallback": out.fallback_note(), "backstop": backstop})
    })
}
