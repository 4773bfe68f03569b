//! Codex's wiring.

use serde_json::json;

use crate::generator::model::{LossKind, Object};
use crate::generator::translate::output::{LossReason, Output};
use crate::generator::translate::wiring::{HookLimits, NO_ASK, NO_VETO};
use crate::hosts::claude::translate::hooks::{add_group, handler};
use crate::protocol::event::Phase;
use crate::protocol::policy::{Builtin, Tools};

pub(super) const FILE: &str = "hooks/hooks-codex.json";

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

const LIMITS: HookLimits = HookLimits {
    weaker: &[
        NO_ASK,
        (
            &[Builtin::LoopDetector, Builtin::QualityGate, Builtin::Scorecard],
            LossReason {
                kind: LossKind::Hooks,
                effect: "Codex does not report exit status, so a check is judged by its output.",
                remedy: "None: a request says so.",
            },
        ),
    ],
    limits: &[
        (Phase::Compaction, None, NO_VETO),
        (
            Phase::SessionEnd,
            None,
            LossReason {
                kind: LossKind::Hooks,
                effect: "Codex ends the hook after 3 seconds.",
                remedy: "Keep it short.",
            },
        ),
        (Phase::BeforeTool, Some(Tools::Read), NO_READ_TOOL),
        (Phase::AfterTool, Some(Tools::Read), NO_READ_TOOL),
        (Phase::AfterTool, Some(Tools::Shell), NO_STATUS),
    ],
    start_risk: None,
};

/// Writes the wiring, and returns its path for the manifest.
pub(super) fn write(out: &mut Output<'_>) -> Option<String> {
    let mut events = Object::new();
    for wire in out.wire(&LIMITS) {
        let mut handler = handler(out, "$PLUGIN_ROOT", &wire);
        match wire.phase {
            // Otherwise context past 10,000 bytes is cut in the middle.
            Phase::SessionStart | Phase::SubagentStart => handler["additionalContextLimit"] = 0.into(),
            // Codex allows no more.
            Phase::SessionEnd => handler["timeout"] = 3.into(),
            _ => {}
        }
        add_group(&mut events, &wire, handler);
    }
    (!events.is_empty()).then(|| {
        out.write_data(FILE, "codex/hooks.json", json!({"hooks": events}));
        format!("./{FILE}")
    })
}
