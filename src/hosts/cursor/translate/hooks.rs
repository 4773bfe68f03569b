//! Cursor's wiring: the file that says which command runs on each hook event.
//!
//! A guard must answer `allow` to let a call pass. Guards therefore use only the `preToolUse` event, on which `allow`
//! is not known to approve a call in the user's place.

use super::views::{Handler, Wiring};
use crate::generator::model::LossKind;
use crate::generator::translate::output::{LossReason, Output};
use crate::generator::translate::wiring::{
    AuthorHookLimit, BuiltinLimit, CANNOT_ASK, CANNOT_STOP_COMPACTION, HookLimits, NO_TRANSCRIPT, PRINT_FALLBACK,
    RUN_LAUNCHER, WiredHook,
};
use crate::protocol::codec::{BLOCK_STATUS, PLAIN_REFUSAL_VARIABLE};
use crate::protocol::event::Phase;
use crate::protocol::policy::{Builtin, Tools};

const HOOKS_FILE: &str = "hooks/hooks-cursor.json";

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
    Builtin::TeamSkills,
    Builtin::Notes,
    Builtin::CodeMap,
    Builtin::Presence,
];

const LIMITS: HookLimits = HookLimits {
    built_in_hooks: &[CANNOT_ASK, BuiltinLimit { hooks: HOOKS_WITH_NOTES, reason: NO_NOTES }],
    author_hooks: &[
        CANNOT_STOP_COMPACTION,
        NO_TRANSCRIPT,
        AuthorHookLimit { phase: Phase::SessionStart, tools: None, reason: START_CONTEXT_AT_RISK },
        AuthorHookLimit { phase: Phase::Prompt, tools: None, reason: NO_CONTEXT },
        AuthorHookLimit { phase: Phase::SubagentStart, tools: None, reason: NO_CONTEXT },
        AuthorHookLimit { phase: Phase::BeforeTool, tools: Some(Tools::Mcp), reason: NO_SERVER },
        AuthorHookLimit { phase: Phase::AfterTool, tools: Some(Tools::Mcp), reason: NO_SERVER },
    ],
    start_prose_risk: Some(START_PROSE_AT_RISK),
};

/// Writes the wiring if any hook is to run, and returns its path for the manifest.
pub(super) fn write(out: &mut Output<'_>) -> Option<String> {
    let wired_hooks = out.wire_hooks(&LIMITS);
    if wired_hooks.is_empty() && out.own_hooks().is_none() {
        return None;
    }
    let handlers = wired_hooks.into_iter().map(|hook| handler(out, hook)).collect();
    out.write_file(HOOKS_FILE, &Wiring { handlers });
    Some(format!("./{HOOKS_FILE}"))
}

/// Cursor blocks on exit status 2, which a broken program may also give by accident. So `fnd-hook` refuses with
/// `BLOCK_STATUS`, and the command turns only that status into 2. After any other failure it prints a neutral reply,
/// and waits a moment, since Cursor may lose the output of a hook that exits at once.
fn handler(out: &Output<'_>, hook: WiredHook) -> Handler {
    let script = format!(
        "export {PLAIN_REFUSAL_VARIABLE}=1; {RUN_LAUNCHER}; \
         case $? in 0) ;; {BLOCK_STATUS}) exit 2 ;; *) {PRINT_FALLBACK}; sleep 0.06 || : ;; esac"
    );
    let command = out.hook_command_with_script(&script, "CURSOR_PLUGIN_ROOT", &hook);
    Handler { event: hook.event, command, matcher: hook.matcher, timeout: hook.timeout_seconds }
}
