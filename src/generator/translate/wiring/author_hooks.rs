//! Translates an author's own Claude Code hooks into handlers that `fnd-hook` runs, and records what they lose.

use memchr::memmem;
use serde_json::Value;

use super::events::events_reporting;
use super::limits::HookLimits;
use crate::generator::model::{DeclaredHandler, LossKind, Plugin};
use crate::generator::translate::output::{LossReason, Output};
use crate::protocol::Host;
use crate::protocol::event::Phase;
use crate::protocol::matcher::Matcher;
use crate::protocol::policy::{Handler, Tools};
use crate::protocol::tools::EDIT_TOOLS;

/// A longer timeout is cut to this, which is one day.
const MAX_TIMEOUT_SECONDS: f64 = 86_400.0;

const CANNOT_RUN: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "The host has no such event, or cannot run this kind of handler or matcher, so the hook does not run.",
    remedy: "Use a `command` handler on a tool, prompt, stop or session event, with a matcher that does not look \
        around.",
};
const NO_HOOKS: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "The host has no such component as a hook, so this one does not run.",
    remedy: "Say in the skills what the hook would enforce.",
};
const NEVER_MATCHES: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "The host has nothing that this matcher names, so the hook never fires.",
    remedy: "Widen the matcher, if the hook matters here.",
};
const ANSWER_IS_DROPPED: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "The hook runs in the background, and its answer does not reach the model.",
    remedy: "Remove `async` if the answer matters.",
};
const ENV_FILE: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "Variables written to `CLAUDE_ENV_FILE` do not reach the model's shell.",
    remedy: "Print them as context instead.",
};
const MESSAGE_IS_DROPPED: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "On this event the host shows a hook's `systemMessage` only together with a block.",
    remedy: "Say it at the next prompt, if the user must see it.",
};
const COMMAND_IS_HIDDEN: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "When the user runs a slash command, the hook's `prompt` is the command's text, and not its name.",
    remedy: "None is needed unless the hook matches a command's name. Match a phrase of its text too.",
};

/// An author's hook that the host can run.
pub(super) struct AuthorHook {
    /// Its entry in the policy, the file that tells `fnd-hook` what to run.
    pub(super) handler: Handler,
    /// The classes of tools that its matcher can match.
    pub(super) tools: Vec<Tools>,
}

/// Translates one hook and records its losses. A hook that the host cannot run is left out.
pub(super) fn translate(out: &mut Output<'_>, declared: &DeclaredHandler, limits: &HookLimits) -> Option<AuthorHook> {
    let (Some(phase), Ok(matcher)) = (runnable_phase(out.host, declared), Matcher::parse(&declared.matcher)) else {
        let host_has_hooks = !out.host.facts().hooks.events.is_empty();
        lose(out, if host_has_hooks { &CANNOT_RUN } else { &NO_HOOKS }, declared);
        return None;
    };
    let handler = policy_handler(declared, phase)?;
    let tools = if phase.has_tool() { matched_tools(&matcher, &declared.matcher) } else { vec![Tools::All] };

    if !can_ever_match(out.host, phase, &matcher) {
        lose(out, &NEVER_MATCHES, declared);
    }
    for limit in limits.author_hooks {
        if limit.applies_to(phase, &tools) {
            lose(out, &limit.reason, declared);
        }
    }
    if handler.background {
        lose(out, &ANSWER_IS_DROPPED, declared);
    }
    if phase == Phase::SessionStart && mentions(out.plugin, &handler, "CLAUDE_ENV_FILE") {
        lose(out, &ENV_FILE, declared);
    }
    let facts = &out.host.facts().hooks;
    if facts.drops_notes_at.contains(&phase) && mentions(out.plugin, &handler, "systemMessage") {
        lose(out, &MESSAGE_IS_DROPPED, declared);
    }
    if phase == Phase::Prompt
        && facts.hides_typed_commands
        && out.plugin.prompts.iter().any(|prompt| prompt.user_invocable)
    {
        lose(out, &COMMAND_IS_HIDDEN, declared);
    }
    Some(AuthorHook { handler, tools })
}

fn lose(out: &mut Output<'_>, reason: &LossReason, declared: &DeclaredHandler) {
    out.lose(reason, &declared.declared_in, &declared.label());
}

/// The hook's phase, if the host reports that phase and `fnd-hook` can run this kind of handler.
fn runnable_phase(host: Host, declared: &DeclaredHandler) -> Option<Phase> {
    let phase = Phase::from_claude_name(&declared.event)?;
    let is_reported = !events_reporting(host, phase).is_empty();
    let is_command = text_field(declared, "type") == Some("command");
    let needs_powershell = text_field(declared, "shell") == Some("powershell");
    (is_reported && is_command && !needs_powershell).then_some(phase)
}

/// The hook's entry in the policy, or `None` if the hook has no command.
fn policy_handler(declared: &DeclaredHandler, phase: Phase) -> Option<Handler> {
    let timeout = declared.fields.get("timeout").and_then(Value::as_f64);
    Some(Handler {
        phase,
        matcher: declared.matcher.clone(),
        command: text_field(declared, "command")?.to_owned(),
        args: declared.fields.get("args").and_then(|args| serde_json::from_value(args.clone()).ok()),
        condition: text_field(declared, "if").map(str::to_owned),
        seconds: timeout.unwrap_or(default_timeout_seconds(phase)).min(MAX_TIMEOUT_SECONDS),
        in_bash: text_field(declared, "shell") == Some("bash"),
        background: is_true(declared, "async") || is_true(declared, "asyncRewake"),
        blocks_on_failure: text_field(declared, "onFailure") == Some("block"),
    })
}

/// How long Claude Code waits for a hook that names no timeout.
fn default_timeout_seconds(phase: Phase) -> f64 {
    match phase {
        Phase::Prompt => 30.0,
        Phase::SessionEnd => 1.5,
        _ => 600.0,
    }
}

/// The classes of tools that a matcher can match. When in doubt the answer is `Tools::All`, which is safe because
/// `fnd-hook` applies the matcher again to each call.
fn matched_tools(matcher: &Matcher<'_>, spelling: &str) -> Vec<Tools> {
    if let Matcher::Names(names) = matcher {
        return names.iter().map(|name| tool_class(name).unwrap_or(Tools::All)).collect();
    }
    let names_only_mcp_tools = spelling.split('|').all(|choice| choice.trim_start_matches('^').starts_with("mcp__"));
    if names_only_mcp_tools { vec![Tools::Mcp] } else { vec![Tools::All] }
}

/// The class of a Claude Code tool, if it is a shell, file or MCP tool.
fn tool_class(name: &str) -> Option<Tools> {
    match name {
        "Bash" | "Monitor" => Some(Tools::Shell),
        "Read" => Some(Tools::Read),
        name if EDIT_TOOLS.contains(&name) => Some(Tools::Edit),
        name if name.starts_with("mcp__") => Some(Tools::Mcp),
        _ => None,
    }
}

/// Whether the host has any tool, or any cause of a session's start, that the matcher could match.
fn can_ever_match(host: Host, phase: Phase, matcher: &Matcher<'_>) -> bool {
    if phase == Phase::SessionStart {
        return host.facts().hooks.start_causes.iter().any(|cause| matcher.matches(cause));
    }
    match matcher {
        Matcher::Names(names) if phase.has_tool() => names.iter().any(|name| may_have_tool(host, name)),
        _ => true,
    }
}

/// Every host is taken to have the shell, file and MCP tools. Its `host.toml` lists any further tools.
fn may_have_tool(host: Host, name: &str) -> bool {
    tool_class(name).is_some() || host.facts().tools.others.iter().any(|other| other == name)
}

/// Whether `word` appears in the hook's command, or in a file of the plugin that the command names.
fn mentions(plugin: &Plugin, handler: &Handler, word: &str) -> bool {
    let command = format!("{} {}", handler.command, handler.args.as_deref().unwrap_or_default().join(" "));
    let mut scripts = plugin.files.iter().filter(|(path, _)| command.contains(path.as_str()));
    command.contains(word) || scripts.any(|(_, script)| memmem::find(&script.bytes, word.as_bytes()).is_some())
}

fn text_field<'a>(declared: &'a DeclaredHandler, key: &str) -> Option<&'a str> {
    declared.fields.get(key)?.as_str()
}

fn is_true(declared: &DeclaredHandler, key: &str) -> bool {
    declared.fields.get(key).is_some_and(|value| *value == true)
}
