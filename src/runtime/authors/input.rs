//! An event as Claude Code would have told it, and whether a handler wants it.

use serde_json::{Value, json};

use crate::base::paths::normalise;
use crate::base::wildcard::wildcard;
use crate::protocol::codec::output_text;
use crate::protocol::event::{Action, Phase, ToolCall};
use crate::protocol::matcher::Matcher;
use crate::protocol::policy::{Handler, same_server};
use crate::protocol::tools::ToolRule;
use crate::runtime::call::Call;

/// Names that a matcher may use for the same work.
const OTHER_NAMES: [(&str, &str); 2] = [("Agent", "Task"), ("Edit", "MultiEdit")];

/// A tool call by Claude Code's name and arguments. For an event with no tool, both are empty.
#[derive(Default, PartialEq)]
pub(super) struct View {
    name: String,
    pub(super) input: Value,
}

/// The calls that `handler` is to be run for: one for each file of a patch.
pub(super) fn views(call: &Call<'_>, handler: &Handler) -> Vec<View> {
    let Ok(matcher) = Matcher::parse(&handler.matcher) else { return Vec::new() };
    let Some(tool) = &call.event.tool else {
        let subject = match call.event.phase {
            Phase::SubagentStart | Phase::SubagentStop => Some(agent_name(call, &call.event.agent)),
            Phase::Prompt | Phase::Stop => None,
            _ => Some(call.event.cause.as_str()),
        };
        return subject.is_none_or(|subject| matcher.matches(subject)).then(View::default).into_iter().collect();
    };
    let wants = |view: &View| {
        matcher.matches(&view.name)
            || OTHER_NAMES.iter().any(|(name, other)| view.name == *name && matcher.matches(other))
    };
    let mut views: Vec<_> = tool_views(call, tool, &handler.matcher).into_iter().filter(wants).collect();
    if matches!(tool.action, Action::Mcp { .. }) {
        views.truncate(1);
    }
    views.retain(|view| handler.condition.as_ref().is_none_or(|rule| meets(call, view, rule)));
    views
}

fn tool_views(call: &Call<'_>, tool: &ToolCall, matcher: &str) -> Vec<View> {
    let view = |name: &str, input| View { name: name.to_owned(), input };
    let absolute = |path: &str| normalise(&call.event.cwd, path).display().to_string();
    match &tool.action {
        Action::Shell { command } => vec![view("Bash", json!({"command": command}))],
        Action::Read { path } => vec![view("Read", json!({"file_path": absolute(path)}))],
        Action::Spawn { agent, prompt } => {
            vec![view("Agent", json!({"subagent_type": agent_name(call, agent), "prompt": prompt}))]
        }
        Action::Edit(edits) => edits
            .iter()
            .map(|edit| match &edit.old {
                None => view("Write", json!({"file_path": absolute(&edit.path), "content": edit.new})),
                Some(old) => {
                    view("Edit", json!({"file_path": absolute(&edit.path), "old_string": old, "new_string": edit.new}))
                }
            })
            .collect(),
        Action::Other { name } if name == "Skill" => vec![view(name, json!({"skill": tool.input["name"]}))],
        Action::Other { name } => vec![view(name, tool.input.clone())],
        // The host may have respelled the server, or not named it at all, so each server that it could be is offered.
        Action::Mcp { server, tool: name } => {
            let bundled = call.policy.servers.iter().map(|(on_host, own)| (on_host.as_str(), own.name.as_str()));
            let segments = matcher.split("mcp__").skip(1).filter_map(|rest| rest.split_once("__"));
            let words =
                segments.flat_map(|(named, _)| named.split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c)));
            let in_matcher = words.filter(|named| !named.is_empty()).map(|named| (named, named));
            let possible = bundled
                .chain(in_matcher)
                .filter(|(on_host, _)| server.as_ref().is_none_or(|server| same_server(server, on_host)));
            let mut servers: Vec<_> = possible.map(|(_, named)| named).collect();
            match server {
                Some(server) => servers.extend(servers.is_empty().then_some(server.as_str())),
                None => servers.insert(0, "unknown"),
            }
            servers.iter().map(|server| view(&format!("mcp__{server}__{name}"), tool.input.clone())).collect()
        }
    }
}

/// A handler's `if`. Where the answer is not known, the hook runs.
fn meets(call: &Call<'_>, view: &View, condition: &str) -> bool {
    ToolRule::parse_list(condition).iter().any(|rule| {
        let patterns = rule.patterns();
        let matches = |text: &str| patterns.iter().any(|pattern| wildcard(pattern, text));
        let same_tool = rule.tool == view.name
            || rule.tool == "Edit" && view.name == "Write"
            || view.name.starts_with(&format!("{}__", rule.tool));
        same_tool
            && match (call.script(), view.input["file_path"].as_str()) {
                (Some(Ok(script)), _) => script.commands.iter().any(|command| matches(&command.words.join(" "))),
                (_, Some(path)) => patterns.iter().any(|pattern| {
                    // As in `.gitignore`, a pattern with a folder in it starts at the project.
                    let start = if pattern.contains('/') { call.project.to_string_lossy() } else { "*".into() };
                    wildcard(
                        &format!(
                            "{start}/{}",
                            pattern.trim_start_matches("./").trim_start_matches('/').replace("**/", "*")
                        ),
                        path,
                    ) || wildcard(pattern.trim_start_matches('/'), path.trim_start_matches('/'))
                }),
                _ => match (view.input["url"].as_str(), view.input["subagent_type"].as_str()) {
                    (Some(url), _) => {
                        rule.scope.is_none() || matches(&format!("domain:{}", url.split('/').nth(2).unwrap_or("")))
                    }
                    (_, agent) => agent.is_none_or(matches),
                },
            }
    })
}

pub(super) fn payload(call: &Call<'_>, view: &View) -> Value {
    let event = call.event;
    let mut payload = json!({
        "session_id": event.session,
        "transcript_path": event.transcript,
        "cwd": event.cwd.to_string_lossy(),
        "permission_mode": "default",
        "hook_event_name": event.phase.claude_name(),
    });
    let mut set = |key: &str, value: Value| payload[key] = value;
    if !event.agent.is_empty() {
        set("agent_id", event.agent_id.as_str().into());
        set("agent_type", agent_name(call, &event.agent).into());
    }
    if let Some(tool) = &event.tool {
        set("tool_name", view.name.as_str().into());
        set("tool_input", view.input.clone());
        set("tool_use_id", tool.id.as_str().into());
        match (event.phase, &tool.action) {
            (Phase::BeforeTool, _) => {}
            (Phase::ToolFailure, _) => set("error", output_text(&tool.output).into()),
            (_, Action::Shell { .. }) => {
                set("tool_response", json!({"stdout": output_text(&tool.output), "stderr": "", "interrupted": false}))
            }
            (_, Action::Edit(_)) => set("tool_response", json!({"filePath": view.input["file_path"], "success": true})),
            _ => set("tool_response", tool.output.clone()),
        }
    }
    match event.phase {
        Phase::SessionStart => set("source", event.cause.as_str().into()),
        Phase::SessionEnd => set("reason", event.cause.as_str().into()),
        Phase::Compaction => set("trigger", event.cause.as_str().into()),
        Phase::Prompt => set("prompt", event.text.as_str().into()),
        Phase::Stop | Phase::SubagentStop => {
            set("stop_hook_active", event.continued.into());
            set("last_assistant_message", event.text.as_str().into());
        }
        _ => {}
    }
    payload
}

/// Claude Code's name for a subagent, whether it is the host's own or one of the plugin's.
fn agent_name<'a>(call: &'a Call<'_>, on_host: &'a str) -> &'a str {
    if let Some(name) = call.host.facts().agents.claude_names.get(on_host) {
        return name;
    }
    call.policy.agents.get(on_host).map_or(on_host, |agent| &agent.name)
}
