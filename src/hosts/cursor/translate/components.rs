//! Cursor's skills, commands, agents and rules.
//!
//! A `Prompt` is a skill or a command of the source. The rules are made from session prose, which is the text that a
//! plugin gives the model for a whole session.

use std::borrow::Cow;

use memchr::memmem;
use serde_json::Value;

use super::views::{AgentView, Command, Rule, Skill};
use crate::generator::model::{Agent, Kind, LossKind, Prompt, slug};
use crate::generator::translate::carry::overridden;
use crate::generator::translate::losses;
use crate::generator::translate::output::{LossReason, Output, WHOLE_FILE};
use crate::generator::translate::prose::{PluginRoot, TranslatedProse};
use crate::generator::translate::renaming::{Edit, apply_edits};
use crate::generator::translate::view::present_members;
use crate::generator::tree::RelPath;
use crate::hosts::cursor::settings::CursorAgent;
use crate::protocol::PLUGIN_ROOT;

const READ_ONLY: LossReason = LossReason {
    kind: LossKind::AgentTools,
    effect: "Cursor has no tool lists. The agent is `readonly`, which also stops shell commands that change state; \
        its other limits are not enforced.",
    remedy: "Set `readonly` under `[plugins.NAME.agents.AGENT.cursor]` if that is too strict.",
};
const UNRESTRICTED: LossReason = LossReason {
    kind: LossKind::AgentTools,
    effect: "Cursor has no tool lists, and an agent that edits cannot be `readonly`: it gets every tool.",
    remedy: "State the limits in the agent's text.",
};
const MODEL_IGNORED: LossReason = LossReason {
    kind: LossKind::Model,
    effect: "The model is written, but Cursor's plugin loader drops it, so expect the session's model.",
    remedy: "Copy the agent to `.cursor/agents/` if its model matters.",
};
const BACKGROUND_IGNORED: LossReason = LossReason {
    kind: LossKind::Field,
    effect: "`is_background` is written, but Cursor's plugin loader drops it, so expect the agent in the foreground.",
    remedy: "Copy the agent to `.cursor/agents/` if that matters.",
};
const PLUGIN_ROOT_NOT_FILLED: LossReason = LossReason {
    kind: LossKind::PluginRoot,
    effect: "Cursor does not fill in the plugin's folder in an agent or rule.",
    remedy: "`fnd-gen install` writes the path in; from a marketplace, have the calling skill pass it.",
};

/// The paths of the components, for the manifest. A skill's is that of its folder.
#[derive(Default)]
pub(super) struct ComponentPaths {
    pub(super) skills: Vec<RelPath>,
    pub(super) commands: Vec<RelPath>,
    pub(super) agents: Vec<RelPath>,
    pub(super) rules: Vec<RelPath>,
}

pub(super) fn write(out: &mut Output<'_>) -> ComponentPaths {
    let mut paths = ComponentPaths::default();
    for prompt in &out.plugin.prompts {
        // A command becomes a skill in two cases. Cursor can hide only a skill from the user. And only a skill knows
        // its own folder, from which a relative path can replace `${CLAUDE_PLUGIN_ROOT}`.
        let must_be_skill = prompt.kind == Kind::Skill || !prompt.user_invocable || prompt.body.contains(PLUGIN_ROOT);
        if must_be_skill {
            paths.skills.push(write_skill(out, prompt));
        } else {
            paths.commands.push(write_command(out, prompt));
        }
    }
    for agent in &out.plugin.agents {
        paths.agents.push(write_agent(out, agent));
    }
    paths.rules = write_rules(out);
    out.restore_named_skills();
    paths
}

/// Writes a skill and returns its folder. Cursor wants the folder named like the skill, whose name here includes the
/// plugin's, so `skills/review` moves to `skills/PLUGIN-review`.
fn write_skill<'a>(out: &mut Output<'a>, prompt: &'a Prompt) -> RelPath {
    let name = out.name(prompt.kind, &prompt.name);
    let old_folder = prompt.path.parent();
    let has_own_folder = prompt.kind == Kind::Skill && !old_folder.is_root();
    let parent = if has_own_folder { old_folder.parent() } else { RelPath::of("skills") };
    let folder = parent.join(name);
    out.copy_skill_files(prompt, &folder);

    let skill = Skill {
        standard: out.standard_skill(prompt, name),
        paths: prompt.fields.get("paths"),
        model_invocable: prompt.model_invocable,
        user_invocable: prompt.user_invocable,
    };
    let body = out.static_prompt_body(prompt, &folder, PluginRoot::RelativeTo(&folder));
    let body = follow_moved_skills(out, body);
    out.write_component(folder.join("SKILL.md"), &prompt.path, &skill, body);
    let translated_keys = &["paths"];
    out.lose_prompt_fields(prompt, translated_keys);
    folder
}

/// Points `../other/SKILL.md` and `../../skills/other/SKILL.md` to where that skill is now.
fn follow_moved_skills(out: &Output<'_>, body: String) -> String {
    let mut edits = Vec::new();
    for folder_end in memmem::find_iter(body.as_bytes(), b"/SKILL.md") {
        let Some((before, folder)) = body[..folder_end].rsplit_once('/') else { continue };
        let Some(skill) = out.names.get(Kind::Skill, &out.plugin.name, folder) else { continue };
        if before.ends_with("..") || before.ends_with("../skills") {
            edits.push(Edit { range: folder_end - folder.len()..folder_end, replacement: skill.full.clone() });
        }
    }
    if edits.is_empty() { body } else { apply_edits(&body, edits).into_owned() }
}

fn write_command(out: &mut Output<'_>, prompt: &Prompt) -> RelPath {
    let name = out.name(prompt.kind, &prompt.name);
    let path = RelPath::of(&format!("commands/{name}.md"));
    let command = Command { name, description: out.with_host_names(&prompt.description) };
    let body = out.static_prompt_body(prompt, &path.parent(), PluginRoot::Placeholder);
    out.write_component(path.clone(), &prompt.path, &command, body);
    let no_translated_keys = &[];
    out.lose_prompt_fields(prompt, no_translated_keys);
    if prompt.model_invocable {
        out.lose(&losses::USER_ONLY, &prompt.path, WHOLE_FILE);
    }
    path
}

fn write_agent<'a>(out: &mut Output<'a>, agent: &'a Agent) -> RelPath {
    let mut settings: CursorAgent = out.agent_settings(&agent.name);
    let only_reads = !agent.tool_policy.may_edit_files();
    let is_readonly = settings.readonly.unwrap_or(only_reads);
    lose_missing_keys(out, agent, is_readonly);

    let in_background = agent.fields.get("background").and_then(Value::as_bool);
    if settings.is_background.or(in_background) == Some(true) {
        out.lose(&BACKGROUND_IGNORED, &agent.path, "background");
    }
    let mapped_model = if settings.model.is_some() { None } else { model_with_effort(out, agent) };
    if settings.model.as_ref().or(mapped_model.as_ref()).is_some_and(|model| model != "inherit") {
        out.lose(&MODEL_IGNORED, &agent.path, "model");
    }
    // Each setting that is used here is taken out of `settings`. The rest become `added_settings`, which must come
    // last.
    let view = AgentView {
        name: out.name(Kind::Agent, &agent.name),
        description: settings.description.take().map_or_else(|| out.with_host_names(&agent.description), Cow::Owned),
        model: mapped_model,
        readonly: overridden(only_reads.then_some(true), &mut settings.readonly),
        is_background: overridden(in_background, &mut settings.is_background),
        permission_mode: is_readonly.then_some("readonly"),
        added_settings: present_members(settings),
    };
    let path = RelPath::of(&format!("agents/{}.md", view.name));
    let prose = out.agent_prose(agent);
    let body = body_of_agent_or_rule(out, prose, &agent.path);
    out.write_component(path.clone(), &agent.path, &view, body);
    path
}

/// Cursor takes an effort only as a parameter of a model: `MODEL[effort=high]`. So the effort is left out if the agent
/// has no model, or if the model's id in `fnd-gen.toml` already has parameters in brackets.
fn model_with_effort<'a>(out: &mut Output<'a>, agent: &'a Agent) -> Option<String> {
    let choice = out.agent_model(agent);
    if let (Some(model), Some(effort)) = (choice.model, choice.effort)
        && !model.contains('[')
    {
        return Some(format!("{model}[effort={effort}]"));
    }
    if agent.effort.is_some() {
        out.lose(&losses::EFFORT, &agent.path, "effort");
    }
    choice.model.map(str::to_owned)
}

/// Records a loss for each of the agent's frontmatter keys that Cursor cannot express.
fn lose_missing_keys(out: &mut Output<'_>, agent: &Agent, is_readonly: bool) {
    if !agent.tool_policy.is_open() {
        let reason = if is_readonly { &READ_ONLY } else { &UNRESTRICTED };
        out.lose(reason, &agent.path, agent.tool_policy_key());
    }
    if agent.color.is_some() {
        out.lose(&losses::COLOR, &agent.path, "color");
    }
    let translated_keys = &["background"];
    out.lose_agent_fields(agent, translated_keys);
}

/// Writes the session prose as rules. Returns the paths of the source's own rules, followed by those of the new rules.
fn write_rules(out: &mut Output<'_>) -> Vec<RelPath> {
    let mut paths = out.plugin.rules.clone();
    for session_text in out.session_prose_for_files() {
        let name = slug(&format!("{}-{}", out.plugin.name, session_text.name));
        let path = RelPath::of(&format!("rules/{name}.mdc"));
        let prose = out.translate_prose(&session_text.body, &session_text.path, PluginRoot::Placeholder);
        let body = body_of_agent_or_rule(out, prose, &session_text.path);
        out.write_component(path.clone(), &session_text.path, &Rule { name }, body);
        // A source rule at the same path has just been replaced, and must not be listed twice.
        paths.retain(|listed| *listed != path);
        paths.push(path);
    }
    paths
}

/// Returns the body. Cursor does not fill in `${CLAUDE_PLUGIN_ROOT}` in an agent or a rule, so a use of it is recorded
/// as a loss.
fn body_of_agent_or_rule(out: &mut Output<'_>, prose: TranslatedProse, file: &RelPath) -> String {
    if prose.uses_plugin_root {
        out.lose(&PLUGIN_ROOT_NOT_FILLED, file, WHOLE_FILE);
    }
    prose.into_body()
}
