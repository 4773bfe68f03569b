//! Puts another host's tool calls and subagents into Claude Code's terms.
//!
//! Claude Code's name for an MCP tool includes the server: `mcp__jira__search`. Another host may spell the server's
//! name differently, or may not report the server at all. So an MCP call can have several possible names.

use serde_json::{Value, json};

use crate::base::paths::normalise;
use crate::protocol::codec::first_text;
use crate::protocol::event::{Action, FileEdit, ToolCall};
use crate::protocol::policy::same_server;
use crate::runtime::call::Call;

/// Stands in for a server that the host did not report, so that a matcher such as `mcp__.*` still has a name to match.
const UNREPORTED_SERVER: &str = "unknown";

/// A tool call as Claude Code would have named it. For an event with no tool, `name` is empty and `input` is null.
#[derive(Default, PartialEq)]
pub(super) struct ToolView {
    pub(super) name: String,
    pub(super) input: Value,
}

impl ToolView {
    fn new(name: &str, input: Value) -> Self {
        Self { name: name.to_owned(), input }
    }
}

/// The views of a tool call. A patch has a view for each file, and an MCP call has a view for each possible server.
/// `matcher` is the hook's pattern for tool names; the servers that it names are among the possible ones.
pub(super) fn views_of(call: &Call<'_>, tool: &ToolCall, matcher: &str) -> Vec<ToolView> {
    match &tool.action {
        Action::Shell { command } => vec![ToolView::new("Bash", json!({"command": command}))],
        Action::Read { path } => vec![ToolView::new("Read", json!({"file_path": absolute(call, path)}))],
        Action::Spawn { agent, prompt } => {
            vec![ToolView::new("Agent", json!({"subagent_type": claude_agent_name(call, agent), "prompt": prompt}))]
        }
        Action::Edit(edits) => edits.iter().map(|edit| view_of_edit(call, edit)).collect(),
        Action::Other { name } if name == "Skill" => {
            vec![ToolView::new(name, json!({"skill": first_text(&tool.input, &["skill", "name"])}))]
        }
        Action::Other { name } => vec![ToolView::new(name, tool.input.clone())],
        Action::Mcp { server, tool: name } => {
            let servers = possible_servers(call, server.as_deref(), matcher);
            servers.iter().map(|server| ToolView::new(&format!("mcp__{server}__{name}"), tool.input.clone())).collect()
        }
    }
}

fn view_of_edit(call: &Call<'_>, edit: &FileEdit) -> ToolView {
    let path = absolute(call, &edit.path);
    match &edit.old {
        None => ToolView::new("Write", json!({"file_path": path, "content": edit.new})),
        Some(old) => ToolView::new("Edit", json!({"file_path": path, "old_string": old, "new_string": edit.new})),
    }
}

fn absolute(call: &Call<'_>, path: &str) -> String {
    normalise(&call.event.cwd, path).display().to_string()
}

/// Claude Code's name for each server that an MCP call may be for. `reported` is the host's name for the server, if
/// the host gave one. The candidates are the plugin's own servers, and then the servers that `matcher` names.
fn possible_servers<'a>(call: &'a Call<'_>, reported: Option<&'a str>, matcher: &'a str) -> Vec<&'a str> {
    let mut servers = Vec::new();
    for (name_on_host, server) in &call.policy.servers {
        if may_be_server(reported, name_on_host) {
            servers.push(server.name.as_str());
        }
    }
    servers.extend(servers_named_in(matcher).filter(|name| may_be_server(reported, name)));
    match reported {
        // The first name that the matcher accepts is used, so a matcher for all servers is not given a guessed name.
        None => servers.insert(0, UNREPORTED_SERVER),
        Some(name) if servers.is_empty() => servers.push(name),
        Some(_) => {}
    }
    servers
}

fn may_be_server(reported: Option<&str>, name: &str) -> bool {
    reported.is_none_or(|reported| same_server(reported, name))
}

/// The servers that a matcher names, such as `jira` and `figma` in `mcp__(jira|figma)__.*`.
fn servers_named_in(matcher: &str) -> impl Iterator<Item = &str> {
    let after_prefixes = matcher.split("mcp__").skip(1);
    let server_patterns = after_prefixes.filter_map(|rest| rest.split_once("__")).map(|(server, _tool)| server);
    server_patterns.flat_map(|pattern| pattern.split(ends_server_name)).filter(|name| !name.is_empty())
}

fn ends_server_name(c: char) -> bool {
    !c.is_ascii_alphanumeric() && c != '-' && c != '_'
}

/// Claude Code's name for a subagent, whether it is one of the plugin's or comes with a host.
pub(super) fn claude_agent_name<'a>(call: &'a Call<'_>, name_on_host: &'a str) -> &'a str {
    if let Some(name) =
        call.host.with_default_targets().find_map(|host| host.facts().agents.claude_names.get(name_on_host))
    {
        return name;
    }
    call.policy.agents.get(name_on_host).map_or(name_on_host, |agent| &agent.name)
}
