//! Gemini's agents. Gemini drops an agent for one unknown key or tool, so only what it knows is written. An agent's
//! file has no list of denied tools, and a policy file takes that part.

use super::PLACEHOLDERS;
use super::shared_folders::SharedFolders;
use super::text::without_template_variables;
use super::views::{AgentView, Denial, Policy};
use crate::generator::model::Agent;
use crate::generator::translate::Output;
use crate::generator::translate::agent_tools::{ToolLists, ToolVocabulary};
use crate::generator::translate::agents::{max_turns, or_description};
use crate::protocol::PLUGIN_ROOT;

const POLICY_FILE: &str = "policies/fnd-agents.toml";
const ACTIVATE_SKILL: &str = "activate_skill";

/// `Agent` is missing, because Gemini lets no subagent start another.
const TOOLS: ToolVocabulary = ToolVocabulary {
    tools: &[
        ("Bash", &["run_shell_command"]),
        ("Read", &["read_file"]),
        ("Write", &["write_file"]),
        ("Edit", &["replace"]),
        ("MultiEdit", &["replace"]),
        ("Grep", &["grep_search"]),
        ("Glob", &["glob", "list_directory"]),
        ("Skill", &[ACTIVATE_SKILL]),
        ("WebFetch", &["web_fetch"]),
        ("WebSearch", &["google_web_search"]),
        ("TodoWrite", &["write_todos"]),
        ("AskUserQuestion", &["ask_user"]),
    ],
    allow_mcp: mcp_tool_in_list,
    deny_list: Some(mcp_tool_in_list),
};

pub(super) fn write(out: &mut Output<'_>, shared: &SharedFolders) {
    let mut denials = Vec::new();
    for agent in &out.plugin.agents {
        denials.extend(write_agent(out, agent, shared));
    }
    if !denials.is_empty() {
        out.write_file(POLICY_FILE, &Policy { denials });
    }
}

/// Writes an agent, and returns the tools that the policy must deny it.
fn write_agent<'a>(out: &mut Output<'a>, agent: &'a Agent, shared: &SharedFolders) -> Option<Denial<'a>> {
    let path = out.agent_path(agent);
    let body = or_description(out.agent_prose(agent).into_body(), agent);
    let body = shared.make_readable(out, body, &agent.path, &path.parent());

    let ToolLists { mut allowed, denied } = out.tool_lists(agent, &TOOLS);
    if let Some(allowed) = &mut allowed
        && SharedFolders::is_used_by(&body)
        && !allowed.iter().any(|tool| tool == ACTIVATE_SKILL)
    {
        allowed.push(ACTIVATE_SKILL.to_owned());
    }
    let no_efforts = &[];
    let view = AgentView { basic: out.basic_agent(agent, no_efforts), tools: allowed, max_turns: max_turns(agent) };

    let body = body.replace(PLUGIN_ROOT, PLACEHOLDERS.plugin_root);
    let body = without_template_variables(out, &body, PLACEHOLDERS.plugin_root, &agent.path);
    out.write_component(path, &agent.path, &view, body);
    let translated_keys = &["maxTurns"];
    out.lose_agent_fields(agent, translated_keys);
    if denied.is_empty() { None } else { Some(Denial { agent: view.basic.name, tools: denied }) }
}

/// A list can name one tool, all of a server's, or every MCP tool.
fn mcp_tool_in_list(server: &str, tool: &str) -> Option<String> {
    let is_plain = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    match (server, tool) {
        ("*", "*") => Some("mcp_*".to_owned()),
        _ if is_plain(server) && (tool == "*" || is_plain(tool)) => Some(format!("mcp_{server}_{tool}")),
        _ => None,
    }
}
