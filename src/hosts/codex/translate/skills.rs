//! Codex's skills. A `Prompt` is a skill or a command of the source. Codex has no commands, so both become skills.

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
    let skill_folders: Vec<_> = prompts.iter().map(|prompt| write_skill(out, prompt)).collect();
    out.restore_named_skills();
    let mut folders: Vec<_> = skill_folders.iter().map(RelPath::dotted).collect();
    // Codex tells the model the full path of each listed folder, which costs about 50 tokens in every session.
    if skill_folders.len() > 1 && are_all_of_skills_folder(out, &skill_folders) {
        folders = vec!["./skills".to_owned()];
    }
    if folders.is_empty() && tree::is_folder(&out.files, &RelPath::of("skills")) {
        // With an empty list Codex would search `skills/`, whose files are not this plugin's skills. So the list names
        // the manifest's folder, in which Codex finds no skill.
        folders.push("./.codex-plugin".to_owned());
    }
    if !hook_lists_skills(out) && prompts.iter().any(|prompt| prompt.model_invocable) {
        out.lose(&DESCRIPTIONS, &RelPath::of(MANIFEST), "skills");
    }
    folders
}

/// Whether `skills/` holds these `folders` and nothing else, so that a search of it finds the same skills.
fn are_all_of_skills_folder(out: &Output<'_>, folders: &[RelPath]) -> bool {
    // Codex's search passes over hidden folders.
    if folders.iter().any(|folder| folder.parent().as_str() != "skills" || folder.name().starts_with('.')) {
        return false;
    }
    let paths = out.files.keys().chain(out.documents.iter().map(|document| &document.path));
    let mut paths_in_skills = paths.filter(|path| path.is_within("skills"));
    paths_in_skills.all(|path| folders.iter().any(|folder| path.is_within(folder.as_str())))
}

/// Writes a skill, or a command as one, and returns its folder.
fn write_skill<'a>(out: &mut Output<'a>, prompt: &'a Prompt) -> RelPath {
    // The name is written without the plugin's name, because Codex adds that prefix itself.
    let name = out.local_name(prompt.kind, &prompt.name);
    let old_folder = prompt.path.parent();
    let has_own_folder = prompt.kind == Kind::Skill && !old_folder.is_root();
    let folder = if has_own_folder { old_folder } else { RelPath::of("skills").join(name) };
    out.copy_skill_files(prompt, &folder);

    let skill = Skill(out.standard_skill(prompt, name));
    let body = out.static_prompt_body(prompt, &folder, PluginRoot::RelativeTo(&folder));
    out.write_component(folder.join("SKILL.md"), &prompt.path, &skill, body);
    if !prompt.model_invocable {
        keep_from_model(out, prompt, &folder);
    }
    if !prompt.user_invocable {
        out.lose(&losses::ALWAYS_USER_INVOCABLE, &prompt.path, "user-invocable");
    }
    let no_translated_keys = &[];
    out.lose_prompt_fields(prompt, no_translated_keys);
    folder
}

/// Writes the file by which only the user can invoke the skill in `folder`.
fn keep_from_model(out: &mut Output<'_>, prompt: &Prompt, folder: &RelPath) {
    let path = folder.join("agents/openai.yaml");
    let own_with_policy = take_authors_settings(out, &path).map(without_implicit_invocation);
    let no_body = String::new();
    out.write_component(path, &prompt.path, &SkillSettings { own_with_policy }, no_body);
}

/// If the author has a YAML map at `path`, returns it and removes the file from those that ship unchanged.
fn take_authors_settings(out: &mut Output<'_>, path: &RelPath) -> Option<Object> {
    let text = out.files.get(path)?.text().ok()?;
    let Value::Object(settings) = yaml::read_leniently(text).ok()? else { return None };
    out.files.remove(path);
    Some(settings)
}

fn without_implicit_invocation(mut settings: Object) -> Object {
    let mut policy = present_members(settings.get("policy"));
    policy.insert("allow_implicit_invocation".into(), false.into());
    settings.insert("policy".into(), policy.into());
    present_members(settings)
}

/// Whether the `skill-index` hook gives the model the descriptions of the plugin's skills. It does not if the author
/// has set a `command` for it.
fn hook_lists_skills(out: &Output<'_>) -> bool {
    let hooks = &out.settings().hooks;
    let has_authors_command = hooks.skill_index.as_ref().is_some_and(|index| index.command.is_some());
    hooks.starts_enabled(out.host, Builtin::SkillIndex) && !has_authors_command
}
