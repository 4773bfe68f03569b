//! Copilot's skills, agents and rules. A `Prompt` is a skill or a command of the source, and both become skills. The
//! rules are made from session prose, which is the text that a plugin gives the model for a whole session.

use super::views::{AgentView, Rule, Skill};
use crate::generator::model::{Agent, Kind, LossKind, Prompt, slug};
use crate::generator::translate::agent_tools::ToolVocabulary;
use crate::generator::translate::output::{LossReason, Output, WHOLE_FILE};
use crate::generator::translate::prose::PluginRoot;
use crate::generator::translate::skills::SkillPlace;
use crate::generator::tree::RelPath;

pub(in crate::hosts::copilot) const PROSE_FOLDER: &str = "rules";

const EFFORTS: [&str; 4] = ["low", "medium", "high", "xhigh"];

/// Copilot takes Claude Code's names for the main tools, and picks its own tools for them by the model.
const TOOLS: ToolVocabulary = ToolVocabulary {
    tools: &[
        ("Bash", &["Bash"]),
        ("Read", &["Read"]),
        ("Write", &["Write"]),
        ("Edit", &["Edit"]),
        ("MultiEdit", &["Edit"]),
        ("Grep", &["Grep"]),
        ("Glob", &["Glob"]),
        ("Agent", &["agent"]),
        ("Task", &["agent"]),
        ("Skill", &["skill"]),
        ("WebFetch", &["web_fetch"]),
        ("WebSearch", &["web_search"]),
        ("TodoWrite", &["todo"]),
        ("AskUserQuestion", &["ask_user"]),
    ],
    allow_mcp: mcp_tool_in_list,
    deny_list: None,
};

const SOME_RULES: LossReason = LossReason {
    kind: LossKind::Component,
    effect: "Copilot loads a rule only if it has a `description`, `alwaysApply: true` and no `globs`.",
    remedy: "Move text that every host needs to `hooks/*.md`, with `inject: session`.",
};

/// Writes a skill, or a command as one, and returns its folder.
pub(super) fn write_skill<'a>(out: &mut Output<'a>, prompt: &'a Prompt) -> RelPath {
    let folder = out.place_skill(prompt, SkillPlace::Listed);
    // The name is written without the plugin's name, because Copilot adds that prefix itself.
    let mut skill = out.skill_with_invocation(prompt, out.local_name(prompt.kind, &prompt.name));
    out.enforce_standard_limits(&mut skill.standard, &prompt.path);
    let body = out.static_prompt_body(prompt, &folder, PluginRoot::RelativeTo(&folder));
    out.write_component(folder.join("SKILL.md"), &prompt.path, &Skill(skill), with_note_on_skills(out, body));
    let no_translated_keys = &[];
    out.lose_prompt_fields(prompt, no_translated_keys);
    folder
}

/// Writes an agent, and returns its path. Copilot knows it by the plugin's name and the file's.
pub(super) fn write_agent<'a>(out: &mut Output<'a>, agent: &'a Agent) -> RelPath {
    let mut basic = out.basic_agent(agent, &EFFORTS);
    basic.name = out.local_name(Kind::Agent, &agent.name);
    let view = AgentView { basic, tools: out.tool_lists(agent, &TOOLS).allowed };
    let prose = out.agent_prose(agent);
    let body = out.body_for_install_to_fill(prose, &agent.path);
    let path = out.agent_path(agent);
    out.write_component(path.clone(), &agent.path, &view, with_note_on_skills(out, body));
    let no_translated_keys = &[];
    out.lose_agent_fields(agent, no_translated_keys);
    path
}

/// Writes the session prose as rules, which Copilot finds by their folder.
pub(super) fn write_rules(out: &mut Output<'_>) {
    for rule in &out.plugin.rules {
        out.lose(&SOME_RULES, rule, WHOLE_FILE);
    }
    for piece in out.session_prose_for_files() {
        let name = slug(&format!("{}-{}", out.plugin.name, piece.name));
        let prose = out.translate_prose(&piece.body, &piece.path, PluginRoot::Placeholder);
        let body = out.body_for_install_to_fill(prose, &piece.path);
        let path = RelPath::of(&format!("{PROSE_FOLDER}/{name}.mdc"));
        out.write_component(path, &piece.path, &Rule { name }, body);
    }
}

/// A person types a skill as `PLUGIN:NAME`, and the model's tool finds that name only if two plugins have such a skill.
/// So a text that names one of the plugin's skills gets a note.
fn with_note_on_skills(out: &Output<'_>, body: String) -> String {
    let names_a_skill = out.plugin.prompts.iter().any(|prompt| body.contains(out.name(prompt.kind, &prompt.name)));
    if !names_a_skill {
        return body;
    }
    let prefix = slug(&out.plugin.name);
    let note = format!("Give the `skill` tool a name without `{prefix}:`, unless it lists the skill with that.");
    format!("> {note}\n\n{}", body.trim_start_matches('\n'))
}

/// A list can name one tool of a server, or all of them. It has no word for every server.
fn mcp_tool_in_list(server: &str, tool: &str) -> Option<String> {
    let is_pattern = server.contains('*') || (tool != "*" && tool.contains('*'));
    if is_pattern { None } else { Some(format!("{server}/{tool}")) }
}
