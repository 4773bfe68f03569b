//! Pi's skills, and the agents that our extension runs. A `Prompt` is a skill or a command of the source. Both become
//! skills, since Pi's own commands count arguments differently and drop any other `$1` or `$100`.

use super::views::{AgentEntry, Skill};
use crate::generator::model::{Agent, Prompt};
use crate::generator::translate::agent_tools::ToolVocabulary;
use crate::generator::translate::instructions::PlainText;
use crate::generator::translate::prose::PluginRoot;
use crate::generator::translate::skills::SkillPlace;
use crate::generator::translate::{Output, losses};
use crate::generator::tree::RelPath;

const EFFORTS: [&str; 5] = ["minimal", "low", "medium", "high", "xhigh"];

/// Pi has no tool for skills: the model reads a skill's file.
const TOOLS: ToolVocabulary = ToolVocabulary {
    tools: &[
        ("Bash", &["bash"]),
        ("Read", &["read"]),
        ("Write", &["write"]),
        ("Edit", &["edit"]),
        ("MultiEdit", &["edit"]),
        ("Grep", &["grep"]),
        ("Glob", &["find", "ls"]),
    ],
    allow_mcp: mcp_tools_in_list,
    deny_list: Some(mcp_tools_in_list),
};

/// Writes a skill, or a command as one, and returns its file.
pub(super) fn write_skill<'a>(out: &mut Output<'a>, prompt: &'a Prompt) -> RelPath {
    let folder = out.place_skill(prompt, SkillPlace::Listed);
    let skill = Skill(out.skill_with_invocation(prompt, out.name(prompt.kind, &prompt.name)));
    let body = out.static_prompt_body(prompt, &folder, PluginRoot::RelativeTo(&folder));
    let path = folder.join("SKILL.md");
    out.write_component(path.clone(), &prompt.path, &skill, body);
    if !prompt.user_invocable {
        out.lose(&losses::ALWAYS_USER_INVOCABLE, &prompt.path, "user-invocable");
    }
    let no_translated_keys = &[];
    out.lose_prompt_fields(prompt, no_translated_keys);
    path
}

/// Writes the agent's instructions, and returns its entry for the registry.
pub(super) fn write_agent<'a>(out: &mut Output<'a>, agent: &'a Agent) -> AgentEntry<'a> {
    let file = out.agent_path(agent);
    let body = out.agent_prose(agent).into_body();
    out.write_component(file.clone(), &agent.path, &PlainText {}, body);
    let no_translated_keys = &[];
    out.lose_agent_fields(agent, no_translated_keys);
    AgentEntry { basic: out.basic_agent(agent, &EFFORTS), file, tools: out.tool_lists(agent, &TOOLS) }
}

pub(super) fn mcp_tool_name(server: &str, tool: &str) -> String {
    format!("mcp__{server}__{tool}").replace(['-', '.'], "_")
}

/// Pi takes `*` anywhere in a name.
fn mcp_tools_in_list(server: &str, tool: &str) -> Option<String> {
    Some(mcp_tool_name(server, tool))
}
