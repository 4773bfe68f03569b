//! Qwen's skills, agents and context files. A `Prompt` is a skill or a command of the source. Both become skills, since
//! Qwen's commands lack the plugin's name and a folder.

use super::views::{AgentView, ContextFile, Skill};
use crate::generator::model::{Agent, Prompt, slug};
use crate::generator::translate::Output;
use crate::generator::translate::agent_tools::ToolVocabulary;
use crate::generator::translate::agents::or_description;
use crate::generator::translate::prose::PluginRoot;
use crate::generator::translate::skills::SkillPlace;
use crate::generator::tree::RelPath;
use crate::hosts::gemini::translate::CONTEXT_FOLDER;
use crate::hosts::gemini::translate::text::{without_imports, without_template_variables};
use crate::protocol::PLUGIN_ROOT;

/// How an agent's text names the plugin's folder until an install fills it in. Qwen would refuse the usual spelling.
pub(in crate::hosts::qwen) const ROOT_IN_AGENTS: &str = "${CLAUDE_PLUGIN_ROOT:-}";

/// Qwen gives an agent with an empty list every tool. A list with only this unknown name gives it none.
const NO_TOOL: &str = "none";

/// Qwen cuts a longer name of an MCP tool, and ends it with a hash.
const MAX_TOOL_NAME: usize = 63;

const TOOLS: ToolVocabulary = ToolVocabulary {
    tools: &[
        ("Bash", &["run_shell_command", "monitor"]),
        ("Read", &["read_file"]),
        ("Write", &["write_file"]),
        ("Edit", &["edit", "notebook_edit"]),
        ("MultiEdit", &["edit"]),
        ("NotebookEdit", &["notebook_edit"]),
        ("Grep", &["grep_search"]),
        ("Glob", &["glob"]),
        ("Agent", &["agent"]),
        ("Task", &["agent"]),
        ("Skill", &["skill"]),
        ("WebFetch", &["web_fetch"]),
        ("TodoWrite", &["todo_write"]),
        ("AskUserQuestion", &["ask_user_question"]),
    ],
    allow_mcp: one_mcp_tool,
    deny_list: Some(denied_mcp_tools),
};

pub(super) fn write_skill<'a>(out: &mut Output<'a>, prompt: &'a Prompt) {
    let folder = out.place_skill(prompt, SkillPlace::InSkillsFolder);
    // The name is written without the plugin's name, because Qwen adds that prefix itself.
    let skill = Skill(out.skill_with_invocation(prompt, out.local_name(prompt.kind, &prompt.name)));
    let body = out.static_prompt_body(prompt, &folder, PluginRoot::RelativeTo(&folder));
    out.write_component(folder.join("SKILL.md"), &prompt.path, &skill, body);
    let no_translated_keys = &[];
    out.lose_prompt_fields(prompt, no_translated_keys);
}

pub(super) fn write_agent<'a>(out: &mut Output<'a>, agent: &'a Agent) {
    let mut tools = out.tool_lists(agent, &TOOLS);
    if let Some(allowed) = &mut tools.allowed
        && allowed.is_empty()
    {
        allowed.push(NO_TOOL.to_owned());
    }
    let no_efforts = &[];
    let view = AgentView { basic: out.basic_agent(agent, no_efforts), tools };

    let prose = out.agent_prose(agent);
    let body = or_description(out.body_for_install_to_fill(prose, &agent.path), agent);
    let body = without_template_variables(out, &body, PLUGIN_ROOT, &agent.path).replace(PLUGIN_ROOT, ROOT_IN_AGENTS);
    out.write_component(out.agent_path(agent), &agent.path, &view, body);
    let no_translated_keys = &[];
    out.lose_agent_fields(agent, no_translated_keys);
}

/// Writes the session prose as context files, and returns their paths for the manifest.
pub(super) fn write_context(out: &mut Output<'_>) -> Vec<RelPath> {
    let mut paths = Vec::new();
    for piece in out.session_prose_for_files() {
        let path = RelPath::of(&format!("{CONTEXT_FOLDER}/{}.md", slug(&piece.name)));
        let prose = out.translate_prose(&piece.body, &piece.path, PluginRoot::Placeholder);
        let body = out.body_for_install_to_fill(prose, &piece.path);
        out.write_component(path.clone(), &piece.path, &ContextFile {}, without_imports(&body));
        paths.push(path);
    }
    paths
}

/// `tools` takes an MCP tool only by its whole name.
fn one_mcp_tool(server: &str, tool: &str) -> Option<String> {
    let name = format!("mcp__{server}__{tool}");
    if name.contains('*') || name.len() > MAX_TOOL_NAME { None } else { Some(name) }
}

/// `disallowedTools` also takes a whole server.
fn denied_mcp_tools(server: &str, tool: &str) -> Option<String> {
    if tool == "*" && !server.contains('*') { Some(format!("mcp__{server}")) } else { one_mcp_tool(server, tool) }
}
