//! Kimi's skills, agents and system prompt. A `Prompt` is a skill or a command of the source. Both become skills, since
//! the model cannot use Kimi's commands.

use super::mcp;
use super::views::{AgentView, ProsePiece, Skill, SystemPrompt};
use crate::generator::model::{Agent, Kind, LossKind, Prompt};
use crate::generator::source::host_settings::BasicAgentSettings;
use crate::generator::translate::agent_tools::ToolVocabulary;
use crate::generator::translate::agents::or_description;
use crate::generator::translate::losses;
use crate::generator::translate::output::{LossReason, Output, WHOLE_FILE};
use crate::generator::translate::prompt_syntax::takes_positional_arguments;
use crate::generator::translate::prose::PluginRoot;
use crate::generator::translate::skills::SkillPlace;
use crate::generator::tree::RelPath;

pub(in crate::hosts::kimi) const PROSE_FOLDER: &str = "system-prompt";

/// Kimi drops a plugin's whole system prompt if it is longer than 32,768 bytes. The rest is room for filled-in paths.
const MAX_PROSE_BYTES: usize = 30_000;
const MAX_SHOWN_DESCRIPTION: usize = 250;

/// Kimi fills these in, in an agent's text.
#[rustfmt::skip]
const AGENT_VARIABLES: [&str; 10] = [
    "${cwd}", "${os}", "${shell}", "${skills}", "${skills_section}", "${agents_md}", "${cwd_listing}",
    "${product_name}", "${base_prompt}", "${plugin_sections}",
];

const TOOLS: ToolVocabulary = ToolVocabulary {
    tools: &[
        ("Bash", &["Bash"]),
        ("Read", &["Read", "ReadMediaFile"]),
        ("Write", &["Write"]),
        ("Edit", &["Edit"]),
        ("MultiEdit", &["Edit"]),
        ("Grep", &["Grep"]),
        ("Glob", &["Glob"]),
        ("Agent", &["Agent", "AgentSwarm"]),
        ("Task", &["Agent", "AgentSwarm"]),
        ("Skill", &["Skill"]),
        ("WebFetch", &["FetchURL"]),
        ("WebSearch", &["WebSearch"]),
        ("TodoWrite", &["TodoList"]),
        ("AskUserQuestion", &["AskUserQuestion"]),
    ],
    allow_mcp: mcp::tools_in_list,
    deny_list: Some(mcp::tools_in_list),
};

const DESCRIPTION_CUT: LossReason = LossReason {
    kind: LossKind::Description,
    effect: "Kimi shows the model only the first 250 characters of a skill's description.",
    remedy: "Put the triggers first.",
};
const NUMBERS_REMOVED: LossReason = LossReason {
    kind: LossKind::Placeholder,
    effect: "Kimi takes each dollar sign before a number for an argument, and removes both if there is none. A note \
        tells the model where to read the exact text.",
    remedy: "Write `${1}` in shell code, and prices without a dollar sign.",
};
const VARIABLE_FILLED: LossReason = LossReason {
    kind: LossKind::Placeholder,
    effect: "Kimi fills in a value of its own here.",
    remedy: "Use another name in the text.",
};
const NO_MODEL: LossReason = LossReason {
    kind: LossKind::Model,
    effect: "Kimi runs every agent on the session's model.",
    remedy: "Choose the model for the whole session in Kimi.",
};
const PROSE_TOO_LONG: LossReason = LossReason {
    kind: LossKind::SessionProse,
    effect: "Kimi takes about 30 KB of session prose from a plugin, and this piece is left out to keep within that.",
    remedy: "Shorten the prose, or move some into a skill.",
};

/// Writes a skill, or a command as one, and returns its folder. Kimi fills in arguments as Claude Code does.
pub(super) fn write_skill<'a>(out: &mut Output<'a>, prompt: &'a Prompt) -> RelPath {
    let folder = out.place_skill(prompt, SkillPlace::Listed);
    let with_invocation = out.skill_with_invocation(prompt, out.name(prompt.kind, &prompt.name));
    let skill = Skill { with_invocation, arguments: &prompt.arguments };
    let mut prose = out.prompt_prose_with_arguments(prompt, &folder, PluginRoot::RelativeTo(&folder));
    if has_numbers_that_are_no_arguments(prompt) {
        let note = "Each dollar sign before a number was removed from this text, with its number. The exact text is in \
            `${KIMI_SKILL_DIR}/SKILL.md`.";
        prose.notes.push(note.to_owned());
        out.lose(&NUMBERS_REMOVED, &prompt.path, WHOLE_FILE);
    }
    out.write_component(folder.join("SKILL.md"), &prompt.path, &skill, prose.into_body());

    if prompt.model_invocable && prompt.description.chars().count() > MAX_SHOWN_DESCRIPTION {
        out.lose(&DESCRIPTION_CUT, &prompt.path, "description");
    }
    if !prompt.user_invocable {
        out.lose(&losses::ALWAYS_USER_INVOCABLE, &prompt.path, "user-invocable");
    }
    let no_translated_keys = &[];
    out.lose_prompt_fields(prompt, no_translated_keys);
    folder
}

/// Whether the text has a price, a shell's `$1` or an escaped `\$1`. In a prompt that takes arguments by position, a
/// single digit is taken for one.
fn has_numbers_that_are_no_arguments(prompt: &Prompt) -> bool {
    let has_positions = takes_positional_arguments(prompt);
    prompt.body.match_indices('$').any(|(dollar, _)| {
        let digits = prompt.body[dollar + 1..].bytes().take_while(u8::is_ascii_digit).count();
        let is_argument = has_positions && digits == 1 && !prompt.body[..dollar].ends_with('\\');
        digits > 0 && !is_argument
    })
}

pub(super) fn write_agent<'a>(out: &mut Output<'a>, agent: &'a Agent) {
    let settings: BasicAgentSettings<String> = out.agent_settings(&agent.name);
    let view = AgentView {
        name: out.name(Kind::Agent, &agent.name),
        description: settings.description.unwrap_or_else(|| out.with_host_names(&agent.description).into_owned()),
        tools: out.tool_lists(agent, &TOOLS),
        may_use_skills: agent.tool_policy.has("Skill") || !agent.skills.is_empty(),
    };
    let prose = out.agent_prose(agent);
    let body = or_description(out.body_for_install_to_fill(prose, &agent.path), agent);
    out.write_component(out.agent_path(agent), &agent.path, &view, body);
    lose_missing_keys(out, agent);
}

fn lose_missing_keys(out: &mut Output<'_>, agent: &Agent) {
    if let Some(model) = &agent.model {
        out.lose(&NO_MODEL, &agent.path, &format!("model: {model}"));
    }
    if agent.effort.is_some() {
        out.lose(&losses::NO_EFFORT, &agent.path, "effort");
    }
    if agent.color.is_some() {
        out.lose(&losses::COLOR, &agent.path, "color");
    }
    for variable in AGENT_VARIABLES.into_iter().filter(|variable| agent.body.contains(variable)) {
        out.lose(&VARIABLE_FILLED, &agent.path, variable);
    }
    let no_translated_keys = &[];
    out.lose_agent_fields(agent, no_translated_keys);
}

/// Writes all session prose that needs no hook to one file, and returns its path for the manifest.
pub(super) fn write_system_prompt(out: &mut Output<'_>) -> Option<String> {
    let mut pieces = Vec::new();
    let mut bytes = 0;
    for piece in out.session_prose_for_files() {
        let prose = out.translate_prose(&piece.body, &piece.path, PluginRoot::Placeholder);
        let text = out.body_for_install_to_fill(prose, &piece.path).trim().to_owned();
        if bytes + text.len() > MAX_PROSE_BYTES {
            out.lose(&PROSE_TOO_LONG, &piece.path, "inject");
        } else {
            bytes += text.len();
            pieces.push(ProsePiece { name: &piece.name, text });
        }
    }
    if pieces.is_empty() {
        return None;
    }
    let path = format!("{PROSE_FOLDER}/SYSTEM.md");
    out.write_file(&path, &SystemPrompt { pieces });
    Some(format!("./{path}"))
}
