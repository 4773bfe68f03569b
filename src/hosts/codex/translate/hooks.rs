//! Codex's wiring: the file that says which command runs on each hook event. It has the shape of Claude Code's.

use super::views::{Event, Handler, Wiring};
use crate::generator::model::LossKind;
use crate::generator::translate::output::{LossReason, Output};
use crate::generator::translate::wiring::{
    AuthorHookLimit, BuiltinLimit, CANNOT_ASK, CANNOT_STOP_COMPACTION, HookLimits, WiredHook,
};
use crate::protocol::event::Phase;
use crate::protocol::policy::{Builtin, Tools};

const HOOKS_FILE: &str = "hooks/hooks-codex.json";

/// The longest timeout that Codex allows at a session's end.
const SESSION_END_SECONDS: u64 = 3;

const NO_READ_TOOL: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "Codex reads files through its shell, so a hook on `Read` never fires.",
    remedy: "Match `Bash` too.",
};
const NO_EXIT_STATUS: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "Codex does not report a command's exit status, so the hook also runs after one that failed.",
    remedy: "Judge by the output.",
};
const JUDGED_BY_OUTPUT: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "Codex does not report exit status, so a check is judged by its output.",
    remedy: "None: a request says so.",
};
const NOT_IN_CODE_MODE: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "Most of Codex's models call tools from a script, which must get the whole result. Only the result of a \
        direct call is shortened.",
    remedy: "None: the model sees only what its script prints.",
};
const ENDED_EARLY: LossReason =
    LossReason { kind: LossKind::Hooks, effect: "Codex ends the hook after 3 seconds.", remedy: "Keep it short." };

const LIMITS: HookLimits = HookLimits {
    built_in_hooks: &[
        CANNOT_ASK,
        BuiltinLimit { hooks: &[Builtin::McpSlim, Builtin::ShellSlim], reason: NOT_IN_CODE_MODE },
        BuiltinLimit {
            hooks: &[Builtin::LoopDetector, Builtin::QualityGate, Builtin::Scorecard],
            reason: JUDGED_BY_OUTPUT,
        },
    ],
    author_hooks: &[
        CANNOT_STOP_COMPACTION,
        AuthorHookLimit { phase: Phase::SessionEnd, tools: None, reason: ENDED_EARLY },
        AuthorHookLimit { phase: Phase::BeforeTool, tools: Some(Tools::Read), reason: NO_READ_TOOL },
        AuthorHookLimit { phase: Phase::AfterTool, tools: Some(Tools::Read), reason: NO_READ_TOOL },
        AuthorHookLimit { phase: Phase::AfterTool, tools: Some(Tools::Shell), reason: NO_EXIT_STATUS },
    ],
    start_prose_risk: None,
};

/// Writes the wiring if any hook is to run, and returns its path for the manifest.
pub(super) fn write(out: &mut Output<'_>) -> Option<String> {
    let mut events: Vec<Event> = Vec::new();
    for hook in out.wire_hooks(&LIMITS) {
        let name = hook.event;
        let handler = handler(out, hook);
        match events.iter_mut().find(|event| event.name == name) {
            Some(event) => event.handlers.push(handler),
            None => events.push(Event { name, handlers: vec![handler] }),
        }
    }
    if events.is_empty() && out.own_hooks().is_none() {
        return None;
    }
    out.write_file(HOOKS_FILE, &Wiring { events });
    Some(format!("./{HOOKS_FILE}"))
}

fn handler(out: &Output<'_>, hook: WiredHook) -> Handler {
    Handler {
        command: out.hook_command("PLUGIN_ROOT", &hook),
        windows_command: out.windows_command(&hook),
        timeout: if hook.phase == Phase::SessionEnd { SESSION_END_SECONDS } else { hook.timeout_seconds },
        sends_prose: matches!(hook.phase, Phase::SessionStart | Phase::SubagentStart),
        matcher: hook.matcher,
    }
}
