//! Qwen's wiring, which stands in the manifest. Only there can a hook's `env` be given the plugin's folder.

use crate::generator::model::LossKind;
use crate::generator::translate::output::{LossReason, Output};
use crate::generator::translate::wiring::{
    AuthorHookLimit, CANNOT_ASK, CANNOT_STOP_COMPACTION, HookLimits, WiredEvent,
};
use crate::hosts::gemini::translate::ROOT_VARIABLE;
use crate::protocol::event::Phase;
use crate::protocol::policy::Audience;

const ONLY_OWN_AGENTS: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "A hook's context reaches only the subagents that fnd-gen has built, and not Qwen's own.",
    remedy: "Put the text in session prose that has no switch or profile, which reaches every agent.",
};
const PROSE_ONLY_TO_OWN_AGENTS: LossReason = LossReason { kind: LossKind::SessionProse, ..ONLY_OWN_AGENTS };
const NOT_WHEN_HEADLESS: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "Qwen does not run the hook at the end of a headless session.",
    remedy: "Use a `Stop` hook for what must happen there.",
};

const LIMITS: HookLimits = HookLimits {
    built_in_hooks: &[CANNOT_ASK],
    author_hooks: &[
        CANNOT_STOP_COMPACTION,
        AuthorHookLimit { phase: Phase::SubagentStart, tools: None, reason: ONLY_OWN_AGENTS },
        AuthorHookLimit { phase: Phase::SessionEnd, tools: None, reason: NOT_WHEN_HEADLESS },
    ],
    start_prose_risk: None,
};

pub(super) fn wire(out: &mut Output<'_>) -> Vec<WiredEvent> {
    let in_files = out.session_prose_for_files();
    for piece in &out.plugin.session_prose {
        let is_for_subagents =
            piece.hosts.contains(&out.host) && piece.audience.iter().any(|to| *to != Audience::Session);
        if is_for_subagents && !in_files.iter().any(|in_file| in_file.path == piece.path) {
            out.lose(&PROSE_ONLY_TO_OWN_AGENTS, &piece.path, "inject");
        }
    }
    let wired_hooks = out.wire_hooks(&LIMITS);
    out.wired_events(ROOT_VARIABLE, wired_hooks)
}
