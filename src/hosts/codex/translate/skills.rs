//! Codex's skills. It has no commands, so a command becomes a skill too.

use serde_json::Value;

use super::views::{Skill, SkillSettings};
use crate::generator::model::{Kind, LossKind, MANIFEST, Object, Prompt};
use crate::generator::source::yaml;
use crate::generator::translate::losses;
use crate::generator::translate::output::{LossReason, Output};
use crate::generator::translate::prose::PluginRoot;
use crate::generator::translate::view::present_members;
use crate::generator::tree::{self, RelPath};
use crate::protocol::policy::Builtin;

const DESCRIPTIONS: LossReason = LossReason {
    kind: LossKind::Description,
    effect: "By default Codex shows the model each skill's name and path, without its description.",
    remedy: "Turn on the `skill-index` hook, or set `[features] omit_skill_descriptions = false` in Codex's \
        config.toml.",
};

/// Writes the skills, and returns the folders that the manifest lists.
pub(super) fn write(out: &mut Output<'_>) -> Vec<String> {
    let prompts = &out.plugin.prompts;
    let mut folders: Vec<_> = prompts.iter().map(|prompt| write_skill(out, prompt).dotted()).collect();
    if folders.is_empty() && tree::is_folder(&out.files, &RelPath::of("skills")) {
        // An empty list means the default folder, whose files are not this plugin's skills. This folder has none.
        folders.push("./.codex-plugin".to_owned());
    }
    if !hook_lists_skills(out) && prompts.iter().any(|prompt| prompt.model_invocable) {
        out.lose(&DESCRIPTIONS, &RelPath::of(MANIFEST), "skills");
    }
    folders
}

/// Writes a skill, or a command as one, and returns its folder.
fn write_skill<'a>(out: &mut Output<'a>, prompt: &'a Prompt) -> RelPath {
    // Codex puts the plugin's name in front.
    let name = out.local_name(prompt.kind, &prompt.name);
    let old_folder = prompt.path.parent();
    let has_own_folder = prompt.kind == Kind::Skill && !old_folder.is_root();
    let folder = if has_own_folder { old_folder } else { RelPath::of("skills").join(name) };
    out.copy_skill_files(prompt, &folder);

    let skill = Skill(out.standard_skill(prompt, name));
    let body = out.static_prompt_body(prompt, PluginRoot::RelativeTo(&folder));
    out.write_component(folder.join("SKILL.md"), &prompt.path, &skill, body);
    if !prompt.model_invocable {
        keep_from_model(out, prompt, &folder);
    }
    if !prompt.user_invocable {
        out.lose(&losses::ALWAYS_USER_INVOCABLE, &prompt.path, "user-invocable");
    }
    out.lose_prompt_fields(prompt, &[]);
    folder
}

/// Writes the file by which only the user can invoke the skill in `folder`.
fn keep_from_model(out: &mut Output<'_>, prompt: &Prompt, folder: &RelPath) {
    let path = folder.join("agents/openai.yaml");
    let own_with_policy = take_own_settings(out, &path).map(with_policy);
    out.write_component(path, &prompt.path, &SkillSettings { own_with_policy }, String::new());
}

/// Takes the author's file out of those that ship as they are, if it is a YAML map.
fn take_own_settings(out: &mut Output<'_>, path: &RelPath) -> Option<Object> {
    let text = out.files.get(path)?.text().ok()?;
    let Value::Object(settings) = yaml::read_leniently(text).ok()? else { return None };
    out.files.remove(path);
    Some(settings)
}

fn with_policy(mut settings: Object) -> Object {
    let mut policy = present_members(settings.get("policy"));
    policy.insert("allow_implicit_invocation".into(), false.into());
    settings.insert("policy".into(), policy.into());
    present_members(settings)
}

/// Whether the `skill-index` hook gives the model the descriptions of the plugin's own skills.
fn hook_lists_skills(out: &Output<'_>) -> bool {
    let hooks = &out.settings().hooks;
    let has_own_command = hooks.skill_index.as_ref().is_some_and(|index| index.command.is_some());
    hooks.starts_on(out.host, Builtin::SkillIndex) && !has_own_command
}
