//! Reads an author's own hooks from Claude Code's syntax.

use super::bundled;
use super::json::Node;
use super::lints::COMMON_TOOLS;
use super::plugin::Loader;
use crate::generator::diagnostic::{Diagnostic, suggestion};
use crate::generator::model::{Handler, MANIFEST};
use crate::generator::tree::RelPath;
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
const SHAPE: &str =
    r#"write {"hooks": {"EVENT": [{"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}]}}"#;

/// A file wraps its events in `hooks`; the manifest gives them bare.
pub(super) fn read(loader: &mut Loader<'_>, root: &Node<'_>, file: &RelPath) {
    let has_modules = root.get("modules").is_some();
    if has_modules {
        loader.plugin.hooks.modules.push(file.clone());
        let named = root.value["modules"].as_array().into_iter().flatten();
        loader.plugin.hooks.entries.extend(named.filter_map(|path| file.parent().resolve(path.as_str()?)));
    }
    let events = match root.get("hooks") {
        Some(events) if events.value.is_object() => events,
        None if file.as_str() == MANIFEST => root.clone(),
        None if has_modules => return,
        _ => return loader.diagnostics.push(root.error("hooks", "the file has no `hooks` object").fix(SHAPE)),
    };
    if loader.source.entry.as_ref().is_some_and(|entry| std::ptr::eq(&entry.value["hooks"], root.value)) {
        give_way_to_entry(loader, &events);
    }
    for (event, groups) in events.members() {
        if !EVENTS.contains(&event) {
            let fix = suggestion(event, EVENTS, "remove it");
            loader
                .diagnostics
                .push(groups.warning("unknown-key", format!("Claude Code has no event `{event}`")).fix(fix));
        }
        for group in groups.one_or_many() {
            group.misspelt_keys(&["matcher", "hooks"], loader.diagnostics);
            let Some(handlers) = group.get("hooks").filter(|list| list.value.is_array() && groups.value.is_array())
            else {
                loader
                    .diagnostics
                    .push(group.error("hooks", "an event takes a list of groups, each with a `hooks` list").fix(SHAPE));
                continue;
            };
            loader.diagnostics.extend(group.get("matcher").and_then(|matcher| check_matcher(&matcher)));
            for handler in handlers.one_or_many() {
                check_handler(loader, &handler);
                loader.plugin.hooks.handlers.push(Handler {
                    declared_in: file.clone(),
                    event: event.to_owned(),
                    matcher: group.text("matcher").unwrap_or("").to_owned(),
                    fields: handler.value.as_object().cloned().unwrap_or_default(),
                });
            }
        }
    }
}

/// A catalog entry's hooks replace the plugin's for the same events; with no manifest, for all.
fn give_way_to_entry(loader: &mut Loader<'_>, events: &Node<'_>) {
    let hooks = &mut loader.plugin.hooks;
    hooks.entry_events.extend(events.members().into_iter().map(|(event, _)| event.to_owned()));
    let replaces_all = loader.source.manifest.is_none() && !hooks.entry_events.is_empty();
    let replaced = hooks.handlers.extract_if(.., |own| replaces_all || hooks.entry_events.contains(&own.event));
    for own in replaced {
        let warning = events.warning("hooks", format!("these replace the plugin's own `{}` hooks", own.event));
        loader.diagnostics.push(warning.fix("to run both, move them to hooks/hooks.json"));
    }
}

fn check_matcher(node: &Node<'_>) -> Option<Diagnostic> {
    let fix = "write tool names joined by `|`, or a regular expression such as `mcp__.*`";
    let Some(matcher) = node.value.as_str() else {
        return Some(node.error("matcher", "a matcher must be a string").fix(fix));
    };
    for name in matcher.split(['|', ',']).map(str::trim) {
        let is_server = name.strip_prefix("mcp__").is_some_and(|server| {
            server.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) && !server.contains("__")
        });
        let meant =
            match name.split_once('(').filter(|(tool, scope)| COMMON_TOOLS.contains(tool) && scope.ends_with("*)")) {
                Some((tool, _)) => Some(tool.to_owned()),
                None if is_server && matches!(Matcher::parse(matcher), Ok(Matcher::Names(_))) => {
                    Some(format!("{name}__.*"))
                }
                None => COMMON_TOOLS
                    .iter()
                    .find(|tool| **tool != name && tool.eq_ignore_ascii_case(name))
                    .map(|tool| (*tool).to_owned()),
            };
        if let Some(meant) = meant {
            return Some(
                node.warning("matcher", format!("`{name}` matches no tool")).fix(format!("did you mean `{meant}`?")),
            );
        }
    }
    // Claude Code's expressions are JavaScript's, which can look around.
    let portable =
        ["(?<!", "(?<=", "(?!", "(?="].iter().fold(matcher.to_owned(), |text, look| text.replace(look, "(?:"));
    let cause = Matcher::parse(&portable).err()?;
    Some(node.error("matcher", format!("the hook would never fire: {cause}")).fix(fix))
}

fn check_handler(loader: &mut Loader<'_>, handler: &Node<'_>) {
    handler.misspelt_keys(&HANDLER_KEYS, loader.diagnostics);
    if let Some(timeout) =
        handler.get("timeout").filter(|timeout| !timeout.value.as_f64().is_some_and(|seconds| seconds > 0.0))
    {
        loader.diagnostics.push(
            timeout.error("hooks", "`timeout` must be a positive number").fix("give the seconds, without quotes"),
        );
    }
    let command =
        handler.get("command").filter(|command| command.value.as_str().is_some_and(|text| !text.trim().is_empty()));
    match (handler.text("type"), command, handler.get("args")) {
        (Some("command"), Some(command), None) => {
            loader.diagnostics.extend(bundled::check_shell(&command, loader.files))
        }
        (Some("command"), Some(command), Some(args)) => {
            let nodes: Vec<_> = [command].into_iter().chain(args.one_or_many()).collect();
            match nodes
                .iter()
                .map(|node| node.value.as_str())
                .collect::<Option<Vec<_>>>()
                .filter(|_| args.value.is_array())
            {
                Some(words) => loader.diagnostics.extend(
                    nodes
                        .iter()
                        .enumerate()
                        .filter_map(|(at, node)| bundled::check_argument(node, &words, at, loader.files)),
                ),
                None => loader
                    .diagnostics
                    .push(args.error("hooks", "`args` must be a list of strings").fix(r#"write ["first", "second"]"#)),
            }
        }
        (Some("prompt" | "agent" | "http" | "mcp_tool"), ..) => {}
        _ => loader
            .diagnostics
            .push(handler.error("hooks", "the handler needs a known `type` and its `command`").fix(SHAPE)),
    }
}
