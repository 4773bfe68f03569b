//! Copilot's wiring: the file that says which command runs on each hook event.
//!
//! Copilot refuses every tool while a hook before a tool fails. So the command never fails, and a refusal is JSON.

use super::views::Wiring;
use crate::generator::model::LossKind;
use crate::generator::translate::output::{LossReason, Output};
use crate::generator::translate::wiring::{
    AuthorHookLimit, BuiltinLimit, CANNOT_ASK, CANNOT_STOP_COMPACTION, HookLimits, NO_TRANSCRIPT,
};
use crate::protocol::event::Phase;
use crate::protocol::policy::{Builtin, Tools};

const HOOKS_FILE: &str = "hooks/hooks-copilot.json";

const LARGE_RESULT: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "Copilot moves a large result to a file before a hook runs, so the hook sees only its start.",
    remedy: "Raise `COPILOT_LARGE_OUTPUT_THRESHOLD_BYTES` where Copilot starts.",
};

const LAST_PLUGIN_WINS: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "If several plugins add context to one prompt, Copilot keeps only the last one's.",
    remedy: "Give text that must arrive at the session's start.",
};

const LIMITS: HookLimits = HookLimits {
    built_in_hooks: &[CANNOT_ASK, BuiltinLimit { hooks: &[Builtin::McpSlim], reason: LARGE_RESULT }],
    author_hooks: &[
        CANNOT_STOP_COMPACTION,
        NO_TRANSCRIPT,
        AuthorHookLimit { phase: Phase::Prompt, tools: None, reason: LAST_PLUGIN_WINS },
        AuthorHookLimit { phase: Phase::AfterTool, tools: Some(Tools::Mcp), reason: LARGE_RESULT },
    ],
    start_prose_risk: None,
};

/// Writes the wiring if any hook is to run, and returns its path for the manifest.
pub(super) fn write(out: &mut Output<'_>) -> Option<String> {
    let wired_hooks = out.wire_hooks(&LIMITS);
    if wired_hooks.is_empty() && out.own_hooks().is_none() {
        return None;
    }
    let events = out.wired_events("COPILOT_PLUGIN_ROOT", wired_hooks);
    out.write_file(HOOKS_FILE, &Wiring { events });
    Some(format!("./{HOOKS_FILE}"))
}
