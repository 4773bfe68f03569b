//! Kimi's wiring: the manifest's list of the commands that run on each hook event.

use super::views::Hook;
use crate::generator::model::LossKind;
use crate::generator::translate::output::{LossReason, Output};
use crate::generator::translate::wiring::{
    AuthorHookLimit, BuiltinLimit, CANNOT_ASK, CANNOT_STOP_COMPACTION, HookLimits, NO_CONTEXT_BEFORE_TOOL,
    NO_NOTES_BEFORE_TOOL, NO_TRANSCRIPT,
};
use crate::protocol::event::Phase;
use crate::protocol::policy::Builtin;

pub(in crate::hosts::kimi) const ROOT_VARIABLE: &str = "KIMI_PLUGIN_ROOT";

/// Kimi drops a hook with a longer timeout.
const MAX_TIMEOUT_SECONDS: u64 = 600;

const AT_FIRST_PROMPT: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "The hook runs at the first prompt that is no skill or command, and the user sees all the text that it \
        gives the model.",
    remedy: "Move fixed text to `hooks/*.md`, with `inject: session` and no switch or profile.",
};
const REPLY_NOT_READ: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "The hook runs, but Kimi does not read its answer.",
    remedy: "None is needed for a hook that only records or changes files.",
};
const ALSO_FOR_SUBAGENTS: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "The hook also runs when a subagent stops, and can send an agent back to work only once in a turn.",
    remedy: "Word its request so that a subagent can act on it too.",
};
const NOT_WHEN_HEADLESS: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "Kimi does not run the hook at the end of a headless session.",
    remedy: "Use a `Stop` hook for what must happen there.",
};

const LIMITS: HookLimits = HookLimits {
    built_in_hooks: &[
        CANNOT_ASK,
        NO_NOTES_BEFORE_TOOL,
        BuiltinLimit {
            hooks: &[Builtin::Memory, Builtin::SkillIndex, Builtin::TeamSkills, Builtin::Resume, Builtin::Notes],
            reason: AT_FIRST_PROMPT,
        },
        BuiltinLimit { hooks: &Builtin::ASKING_AT_STOP, reason: ALSO_FOR_SUBAGENTS },
    ],
    author_hooks: &[
        CANNOT_STOP_COMPACTION,
        NO_CONTEXT_BEFORE_TOOL,
        NO_TRANSCRIPT,
        AuthorHookLimit { phase: Phase::SessionStart, tools: None, reason: AT_FIRST_PROMPT },
        AuthorHookLimit { phase: Phase::AfterTool, tools: None, reason: REPLY_NOT_READ },
        AuthorHookLimit { phase: Phase::ToolFailure, tools: None, reason: REPLY_NOT_READ },
        AuthorHookLimit { phase: Phase::SubagentStart, tools: None, reason: REPLY_NOT_READ },
        AuthorHookLimit { phase: Phase::SubagentStop, tools: None, reason: REPLY_NOT_READ },
        AuthorHookLimit { phase: Phase::Stop, tools: None, reason: ALSO_FOR_SUBAGENTS },
        AuthorHookLimit { phase: Phase::SessionEnd, tools: None, reason: NOT_WHEN_HEADLESS },
    ],
    start_prose_risk: Some(LossReason { kind: LossKind::SessionProse, ..AT_FIRST_PROMPT }),
};

pub(super) fn wire(out: &mut Output<'_>) -> Vec<Hook> {
    let mut hooks = Vec::new();
    for hook in out.wire_hooks(&LIMITS) {
        hooks.push(Hook {
            event: hook.event,
            command: out.hook_command(ROOT_VARIABLE, &hook),
            matcher: hook.matcher,
            timeout_seconds: hook.timeout_seconds.min(MAX_TIMEOUT_SECONDS),
        });
    }
    hooks
}
