//! OpenCode's hooks. A generated script, the adapter, passes OpenCode's events to `fnd-hook`. The events to pass are
//! listed in the registry, the JSON object in `plugin.js`.

use super::views::{HookAdapter, Hooks};
use crate::generator::model::LossKind;
use crate::generator::translate::output::{LossReason, Output};
use crate::generator::translate::wiring::{
    AuthorHookLimit, BuiltinLimit, CANNOT_ASK, CANNOT_STOP_COMPACTION, HookLimits, NO_TRANSCRIPT,
};
use crate::protocol::event::Phase;
use crate::protocol::policy::Builtin;

const EXITS_FIRST: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "Under its `run` command, the host exits before a hook can send the model back to work.",
    remedy: "Use the host's `serve` command for unattended work.",
};
const ONLY_SHELL_FAILURES: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "The host reports only a shell command's failure to hooks.",
    remedy: "None is needed for a hook on `Bash`.",
};
const SUBAGENT_STAYS_STOPPED: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "The hook runs, but cannot send a subagent back to work.",
    remedy: "Check the result in a hook after the `Agent` tool.",
};

const LIMITS: HookLimits = HookLimits {
    built_in_hooks: &[CANNOT_ASK, BuiltinLimit { hooks: &Builtin::ASKING_AT_STOP, reason: EXITS_FIRST }],
    author_hooks: &[
        CANNOT_STOP_COMPACTION,
        NO_TRANSCRIPT,
        AuthorHookLimit { phase: Phase::ToolFailure, tools: None, reason: ONLY_SHELL_FAILURES },
        AuthorHookLimit { phase: Phase::Stop, tools: None, reason: EXITS_FIRST },
        AuthorHookLimit { phase: Phase::SubagentStop, tools: None, reason: SUBAGENT_STAYS_STOPPED },
    ],
    start_prose_risk: None,
};

/// Writes the adapter if any hook is to run, and returns the registry's table for it.
pub(super) fn write(out: &mut Output<'_>) -> Option<Hooks> {
    let wired_hooks = out.wire_hooks(&LIMITS);
    let adapter = out.adapter_hooks(wired_hooks)?;
    out.write_file("libexec/fnd-opencode.js", &HookAdapter {});
    Some(Hooks { adapter, has_backstop: has_backstop(out) })
}

/// Whether the author asks for the backstop: while `fnd-hook` cannot run, OpenCode's own permission rules deny the
/// plainest of the commands that `git-guard` would refuse.
fn has_backstop(out: &Output<'_>) -> bool {
    let hooks = &out.settings().hooks;
    let is_asked_for = hooks.git_guard.as_ref().is_some_and(|guard| guard.backstop);
    is_asked_for && hooks.starts_enabled(out.host, Builtin::GitGuard)
}
