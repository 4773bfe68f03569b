//! Reads an author's own hooks from Claude Code's syntax.
//!
//! A declaration maps each event to a list of groups. A group has a matcher and a list of handlers.

use serde_json::Value;

use super::bundled;
use super::json::Node;
use super::loader::Loader;
use super::spelling::COMMON_TOOLS;
use crate::generator::diagnostic::{Cost, Diagnostic, did_you_mean, suggestion};
use crate::generator::model::{DeclaredHandler, HookSet, MANIFEST};
use crate::generator::tree::{RelPath, Tree};
use crate::protocol::matcher::Matcher;

#[rustfmt::skip]
const EVENTS: [&str; 35] = [
    "SessionStart", "SessionEnd", "UserPromptSubmit", "UserPromptExpansion", "PreToolUse", "PermissionRequest",
    "PermissionDenied", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "SubagentStart", "SubagentStop", "Stop",
    "StopFailure", "PreCompact", "PostCompact", "Notification", "Interrupt", "PreModelSwitch", "PostModelSwitch",
    "Setup", "TeammateIdle", "TaskCreated", "TaskCompleted", "Elicitation", "ElicitationResult", "ConfigChange",
    "InstructionsLoaded", "WorktreeCreate", "WorktreeRemove", "CwdChanged", "FileChanged", "DirectoryAdded",
    "MessageDisplay", "PreSkillShellCommand",
];
#[rustfmt::skip]
const HANDLER_KEYS: [&str; 15] = [
    "type", "command", "args", "timeout", "async", "asyncRewake", "rewakeMessage", "rewakeSummary", "if", "shell",
    "onFailure", "statusMessage", "once", "prompt", "url",
];
/// Claude Code does not load a plugin without the hooks that may refuse a tool call. So a malformed hook on one of these
/// events costs the whole plugin.
const GUARD_EVENTS: [&str; 2] = ["PreToolUse", "PermissionRequest"];
/// How a look-behind or a look-ahead opens in a regular expression.
const LOOKAROUNDS: [&str; 4] = ["(?<!", "(?<=", "(?!", "(?="];

const WRITE_THIS_SHAPE: &str =
    r#"write {"hooks": {"EVENT": [{"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}]}}"#;
const WRITE_A_MATCHER: &str = "write tool names joined by `|`, or a regular expression such as `mcp__.*`";

/// Adds the hooks of one declaration in `file` to the plugin. The declaration is a whole JSON file, or the inline
/// `hooks` value of the manifest or the catalog entry. For an inline value, `file` is the manifest's path.
pub(super) fn read(loader: &mut Loader<'_>, declaration: &Node<'_>, file: &RelPath) {
    let modules = declaration.get("modules");
    if let Some(modules) = &modules {
        add_modules(&mut loader.plugin.hooks, modules.value, file);
    }
    // A hooks file has its events inside `{"hooks": ...}`. An inline value is the map of events itself.
    let events = match declaration.get("hooks") {
        Some(events) if events.value.is_object() => events,
        None if file.as_str() == MANIFEST => declaration.clone(),
        None if modules.is_some() => return,
        _ => {
            let error = declaration.error("hooks", "the file has no `hooks` object");
            loader.diagnostics.push(error.costs(cost_of_wrong_shape(declaration, file)).fix(WRITE_THIS_SHAPE));
            return;
        }
    };
    if is_in_catalog_entry(loader, declaration) {
        remove_replaced_handlers(loader, &events);
    }
    for (event, groups) in events.members() {
        read_event(loader, event, &groups, file);
    }
}

/// Claude Code loads the rest of a plugin only if its hooks file does not seem to hold a guard.
fn cost_of_wrong_shape(declaration: &Node<'_>, file: &RelPath) -> Cost {
    let may_hold_guard =
        declaration.get("hooks").is_some() || GUARD_EVENTS.iter().any(|event| declaration.get(event).is_some());
    if may_hold_guard && file.as_str() != MANIFEST { Cost::Plugin } else { Cost::Part }
}

/// Makes the error for a group or a handler of `event` that has the wrong shape, and so is left out.
fn malformed(event: &str, error: Diagnostic) -> Diagnostic {
    error.costs(if GUARD_EVENTS.contains(&event) { Cost::Plugin } else { Cost::Part })
}

/// Records the function-hook modules (scripts that only Claude Code loads) that `file` declares. Their paths are
/// relative to the folder of `file`.
fn add_modules(hooks: &mut HookSet, modules: &Value, file: &RelPath) {
    hooks.module_declarations.push(file.clone());
    let Some(paths) = modules.as_array() else { return };
    for written in paths.iter().filter_map(Value::as_str) {
        hooks.module_entry_points.extend(file.parent().resolve(written));
    }
}

/// Whether the declaration is the catalog entry's `hooks` value. Addresses are compared, because the manifest may hold
/// an equal value.
fn is_in_catalog_entry(loader: &Loader<'_>, declaration: &Node<'_>) -> bool {
    let Some(entry) = &loader.source.entry else { return false };
    std::ptr::eq(&entry.value["hooks"], declaration.value)
}

/// Removes the plugin's handlers for the `events` that its catalog entry declares, and warns of each. If the plugin has
/// no manifest, the entry replaces the plugin's handlers for all events.
fn remove_replaced_handlers(loader: &mut Loader<'_>, events: &Node<'_>) {
    let hooks = &mut loader.plugin.hooks;
    for (event, _groups) in events.members() {
        hooks.entry_events.insert(event.to_owned());
    }
    let replaces_all = loader.source.manifest.is_none() && !hooks.entry_events.is_empty();
    let replaced = hooks.handlers.extract_if(.., |handler| replaces_all || hooks.entry_events.contains(&handler.event));
    for handler in replaced {
        let warning = events.warning("hooks", format!("these replace the plugin's own `{}` hooks", handler.event));
        loader.diagnostics.push(warning.fix("to run both, move them to hooks/hooks.json"));
    }
}

fn read_event(loader: &mut Loader<'_>, event: &str, groups: &Node<'_>, file: &RelPath) {
    if !EVENTS.contains(&event) {
        let warning = groups.warning("unknown-key", format!("Claude Code has no event `{event}`"));
        loader.diagnostics.push(warning.fix(suggestion(event, EVENTS, "remove it")));
    }
    for group in groups.one_or_many() {
        group.warn_of_misspelt_keys(&["matcher", "hooks"], loader.diagnostics);
        if groups.value.is_array() && group.value["hooks"].is_array() {
            read_group(loader, event, &group, file);
        } else {
            let error = group.error("hooks", "an event takes a list of groups, each with a `hooks` list");
            loader.diagnostics.push(malformed(event, error).fix(WRITE_THIS_SHAPE));
        }
    }
}

fn read_group(loader: &mut Loader<'_>, event: &str, group: &Node<'_>, file: &RelPath) {
    if let Some(matcher) = group.get("matcher") {
        let Some(text) = matcher.value.as_str() else {
            let error = matcher.error("matcher", "a matcher must be a string");
            loader.diagnostics.push(malformed(event, error).fix(WRITE_A_MATCHER));
            return;
        };
        loader.diagnostics.extend(check_matcher(&matcher, text));
    }
    for handler in group.values_under("hooks") {
        handler.warn_of_misspelt_keys(&HANDLER_KEYS, loader.diagnostics);
        if let Err(error) = check_shape(&handler) {
            loader.diagnostics.push(malformed(event, error));
            continue;
        }
        check_command(&handler, loader.files, loader.diagnostics);
        loader.plugin.hooks.handlers.push(DeclaredHandler {
            declared_in: file.clone(),
            event: event.to_owned(),
            matcher: group.text("matcher").unwrap_or("").to_owned(),
            fields: handler.value.as_object().cloned().unwrap_or_default(),
        });
    }
}

/// Finds the first reason why a matcher would miss the tools that it is meant for.
fn check_matcher(node: &Node<'_>, matcher: &str) -> Option<Diagnostic> {
    for name in matcher.split(['|', ',']).map(str::trim) {
        if let Some(meant) = corrected_tool_name(name, matcher) {
            return Some(node.warning("matcher", format!("`{name}` matches no tool")).fix(did_you_mean(&meant)));
        }
    }
    let cause = Matcher::parse(&without_lookarounds(matcher)).err()?;
    Some(node.error("matcher", format!("the hook would never fire: {cause}")).fix(WRITE_A_MATCHER))
}

/// What the author probably meant, if this `name` in `matcher` is one of the common slips.
fn corrected_tool_name(name: &str, matcher: &str) -> Option<String> {
    // A permission rule, such as `Bash(git *)`.
    if let Some((tool, scope)) = name.split_once('(')
        && COMMON_TOOLS.contains(&tool)
        && scope.ends_with("*)")
    {
        return Some(tool.to_owned());
    }
    // `mcp__github` names no tool. It would match as a regular expression, but a plain list needs exact names.
    if names_whole_server(name) && matches!(Matcher::parse(matcher), Ok(Matcher::Names(_))) {
        return Some(format!("{name}__.*"));
    }
    // A tool in the wrong case.
    let tool = COMMON_TOOLS.into_iter().find(|tool| *tool != name && tool.eq_ignore_ascii_case(name))?;
    Some(tool.to_owned())
}

/// Whether the name is `mcp__SERVER`, with no `__TOOL` after it.
fn names_whole_server(name: &str) -> bool {
    let Some(server) = name.strip_prefix("mcp__") else { return false };
    !server.contains("__") && server.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}

/// Turns each lookaround into a plain group, so that the rest of the matcher can be checked. Claude Code's regular
/// expressions are JavaScript's and allow lookarounds, but our regex library does not.
fn without_lookarounds(matcher: &str) -> String {
    let mut plain = matcher.to_owned();
    for opening in LOOKAROUNDS {
        plain = plain.replace(opening, "(?:");
    }
    plain
}

/// Finds the first reason why Claude Code would not take a handler.
fn check_shape(handler: &Node<'_>) -> Result<(), Diagnostic> {
    if let Some(timeout) = handler.get("timeout")
        && !timeout.value.as_f64().is_some_and(|seconds| seconds > 0.0)
    {
        return Err(timeout
            .error("hooks", "`timeout` must be a positive number")
            .fix("give the seconds, without quotes"));
    }
    match (handler.text("type"), handler.text("command")) {
        (Some("command"), Some(_)) => {}
        (Some("prompt" | "agent" | "http" | "mcp_tool"), _) => return Ok(()),
        _ => {
            let error = handler.error("hooks", "the handler needs a known `type` and its `command`");
            return Err(error.fix(WRITE_THIS_SHAPE));
        }
    }
    if let Some(args) = handler.get("args")
        && !args.value.as_array().is_some_and(|items| items.iter().all(Value::is_string))
    {
        return Err(args.error("hooks", "`args` must be a list of strings").fix(r#"write ["first", "second"]"#));
    }
    Ok(())
}

/// Checks a handler's command, if it has one. With `args` it names a program, and without them it is a line for a shell.
fn check_command(handler: &Node<'_>, files: &Tree, diagnostics: &mut Vec<Diagnostic>) {
    let (Some("command"), Some(command)) = (handler.text("type"), handler.get("command")) else { return };
    if command.value.as_str().is_some_and(|text| text.trim().is_empty()) {
        let error = handler.error("hooks", "the handler's `command` is empty");
        diagnostics.push(error.costs(Cost::Nothing).fix(WRITE_THIS_SHAPE));
    } else if let Some(args) = handler.get("args") {
        let mut words = vec![command];
        words.extend(args.one_or_many());
        bundled::check_argument_list(&words, files, diagnostics);
    } else {
        bundled::check_shell_command(&command, files, diagnostics);
    }
}
