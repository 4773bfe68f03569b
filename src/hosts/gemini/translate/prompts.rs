//! Gemini's skills, which the model activates, and its commands, which the user types. A `Prompt` is a skill or a
//! command of the source.

use super::PLACEHOLDERS;
use super::shared_folders::SharedFolders;
use super::views::{Command, Skill};
use crate::generator::model::{Kind, LossKind, Prompt};
use crate::generator::translate::losses;
use crate::generator::translate::output::{LossReason, Output, WHOLE_FILE};
use crate::generator::translate::prompt_syntax::takes_positional_arguments;
use crate::generator::translate::prose::PluginRoot;
use crate::generator::translate::skills::SkillPlace;
use crate::generator::tree::RelPath;
use crate::protocol::PLUGIN_ROOT;

/// Gemini's placeholder for all of a command's arguments.
const ARGUMENTS: &str = "{{args}}";

/// What Gemini acts on in a command's text, and a spelling that it leaves alone.
const COMMAND_SYNTAX: [(&str, &str); 3] = [("!{", "! {"), ("@{", "@ {"), (ARGUMENTS, "{{ args }}")];

const SKILL_AS_COMMAND: LossReason = LossReason {
    kind: LossKind::Invocation,
    effect: "Gemini cannot hide a skill from the model, so this one is a command, and is not listed as a skill.",
    remedy: "None is needed: the user types it as before.",
};
const SYNTAX_RESPELLED: LossReason = LossReason {
    kind: LossKind::Placeholder,
    effect: "Gemini would run a command, read a file or fill in the arguments here, so a space is put in.",
    remedy: "None is needed unless the exact spelling matters.",
};

/// Gemini offers the model every skill, and lets the model run no command.
pub(in crate::hosts::gemini) fn becomes_command(prompt: &Prompt) -> bool {
    !prompt.model_invocable || (prompt.kind == Kind::Command && prompt.user_invocable)
}

pub(super) fn write<'a>(out: &mut Output<'a>, prompt: &'a Prompt, shared: &SharedFolders) {
    if becomes_command(prompt) {
        write_command(out, prompt, shared);
    } else {
        write_skill(out, prompt, shared);
    }
    if !prompt.user_invocable {
        out.lose(&losses::ALWAYS_USER_INVOCABLE, &prompt.path, "user-invocable");
    }
    let no_translated_keys = &[];
    out.lose_prompt_fields(prompt, no_translated_keys);
}

fn write_skill<'a>(out: &mut Output<'a>, prompt: &'a Prompt, shared: &SharedFolders) {
    let folder = out.place_skill(prompt, SkillPlace::InSkillsFolder);
    let skill = Skill(out.standard_skill(prompt, out.name(prompt.kind, &prompt.name)));
    let mut body = out.static_prompt_body(prompt, &folder, PluginRoot::Placeholder);
    // The model may read the skill's files only in the folder that the skill now has.
    if prompt.kind == Kind::Skill && prompt.path.parent() != folder && !prompt.path.parent().is_root() {
        body = body.replace(&format!("{PLUGIN_ROOT}/{}/", prompt.path.parent()), &format!("{PLUGIN_ROOT}/{folder}/"));
    }
    let body = shared.make_readable(out, body, &prompt.path, &folder).replace(PLUGIN_ROOT, PLACEHOLDERS.plugin_root);
    out.write_component(folder.join("SKILL.md"), &prompt.path, &skill, body);
}

fn write_command(out: &mut Output<'_>, prompt: &Prompt, shared: &SharedFolders) {
    let mut description = out.with_host_names(&prompt.description).into_owned();
    if let Some(hint) = &prompt.argument_hint {
        description.extend([" ", hint]);
    }
    let command = Command { description, prompt: command_text(out, prompt, shared) };
    let path = RelPath::of(&format!("commands/{}.toml", out.name(prompt.kind, &prompt.name)));
    let no_body = String::new();
    out.write_component(path, &prompt.path, &command, no_body);
    if prompt.kind == Kind::Skill {
        out.lose(&SKILL_AS_COMMAND, &prompt.path, "disable-model-invocation");
    } else if prompt.model_invocable {
        out.lose(&losses::USER_ONLY, &prompt.path, WHOLE_FILE);
    }
}

/// Gemini fills in all arguments at once, or else adds the typed line at the end. A note then explains the placeholders.
fn command_text(out: &mut Output<'_>, prompt: &Prompt, shared: &SharedFolders) -> String {
    let folder = prompt.path.parent();
    let host_fills_arguments =
        prompt.arguments.is_empty() && !takes_positional_arguments(prompt) && !prompt.body.contains("\\$");
    let mut text = if host_fills_arguments {
        out.prompt_prose_with_arguments(prompt, &folder, PluginRoot::Placeholder).into_body()
    } else {
        out.static_prompt_body(prompt, &folder, PluginRoot::Placeholder)
    };
    if prompt.kind == Kind::Skill {
        text = format!("> Relative paths lead from `{PLUGIN_ROOT}/{folder}`.\n\n{}", text.trim_start_matches('\n'));
    }
    text = shared.make_readable(out, text, &prompt.path, &folder);
    if text.contains(PLUGIN_ROOT) {
        out.lose(&losses::ROOT_FILLED_BY_INSTALL, &prompt.path, WHOLE_FILE);
    }
    for (syntax, harmless) in COMMAND_SYNTAX {
        if text.contains(syntax) {
            text = text.replace(syntax, harmless);
            out.lose(&SYNTAX_RESPELLED, &prompt.path, syntax);
        }
    }
    if host_fills_arguments { text.replace("$ARGUMENTS", ARGUMENTS) } else { text }
}
