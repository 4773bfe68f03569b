//! OpenCode's skills, which the model loads, and its commands, which the user types. A `Prompt` is a skill or a command
//! of the source, and may become both here. Each gets an entry in the registry, the list of components in `plugin.js`.

use super::permission::agent_name;
use super::views::{CommandEntry, PromptFile, Skill, SkillEntry};
use crate::base::wildcard::wildcard;
use crate::generator::model::{Kind, LossKind, Prompt};
use crate::generator::translate::losses;
use crate::generator::translate::output::{LossReason, Output, WHOLE_FILE};
use crate::generator::translate::prompt_syntax::{inline_shell_commands, takes_positional_arguments};
use crate::generator::translate::prose::PluginRoot;
use crate::generator::tree::RelPath;
use crate::protocol::tools::ToolRule;

const SHELL_UNCHECKED: LossReason = LossReason {
    kind: LossKind::InlineShell,
    effect: "`allowed-tools` covers the inline shell, and the host runs it without checking the user's own rules or \
        the arguments.",
    remedy: "Keep arguments out of inline shell.",
};

/// The registry's entries for a plugin's prompts.
#[derive(Default)]
pub(super) struct Entries<'a> {
    pub(super) skills: Vec<SkillEntry<'a>>,
    pub(super) commands: Vec<CommandEntry<'a>>,
}

/// What becomes of a command's inline shell, such as ``!`git status` ``, whose output goes into the command's text.
#[derive(Clone, Copy, PartialEq, Eq)]
enum InlineShell {
    Absent,
    /// `allowed-tools` grants every inline command, so Claude Code would run them without asking. OpenCode does too.
    Granted,
    /// Some inline command is not granted, so the model is asked to run them all, under the user's own rules.
    LeftToModel,
}

pub(super) fn write<'a>(out: &mut Output<'a>) -> Entries<'a> {
    let mut entries = Entries::default();
    for prompt in &out.plugin.prompts {
        // A command that is meant for the model alone works only as a skill.
        let is_skill = prompt.kind == Kind::Skill || !prompt.user_invocable;
        if is_skill {
            entries.skills.push(write_skill(out, prompt));
        } else if prompt.model_invocable {
            out.lose(&losses::USER_ONLY, &prompt.path, WHOLE_FILE);
        }

        let mut translated_keys: &[&str] = &[];
        if !prompt.user_invocable {
            out.lose(&losses::ALWAYS_USER_INVOCABLE, &prompt.path, "user-invocable");
        } else if is_skill && prompt.model_invocable {
            // A command that only tells the model to load the skill puts the skill in the `/` list. The skill's text is
            // then never run as a command template.
            entries.commands.push(command_without_file(out, prompt));
        } else {
            entries.commands.push(write_command(out, prompt));
            translated_keys = &["model", "context", "agent"];
        }
        out.lose_prompt_fields(prompt, translated_keys);
    }
    entries
}

fn write_skill<'a>(out: &mut Output<'a>, prompt: &'a Prompt) -> SkillEntry<'a> {
    let name = out.name(prompt.kind, &prompt.name);
    let folder = if prompt.kind == Kind::Skill {
        prompt.path.parent()
    } else {
        RelPath::of("skills").join(out.local_name(prompt.kind, &prompt.name))
    };
    let skill = Skill(out.standard_skill(prompt, name));
    let body = out.static_prompt_body(prompt, &folder, PluginRoot::Placeholder);
    out.write_component(folder.join("SKILL.md"), &prompt.path, &skill, body);
    SkillEntry { name, folder, is_hidden: !prompt.model_invocable }
}

/// An entry with only a name and a description. OpenCode has no key for an argument hint, so the hint is appended to
/// the description.
fn command_without_file<'a>(out: &Output<'a>, prompt: &Prompt) -> CommandEntry<'a> {
    let mut description = out.with_host_names(&prompt.description).into_owned();
    if let Some(hint) = &prompt.argument_hint {
        description.extend([" ", hint]);
    }
    CommandEntry { name: out.name(prompt.kind, &prompt.name), description, ..CommandEntry::default() }
}

fn write_command<'a>(out: &mut Output<'a>, prompt: &'a Prompt) -> CommandEntry<'a> {
    let shell = judge_inline_shell(prompt);
    let file = RelPath::of(&format!("commands/{}.md", out.local_name(prompt.kind, &prompt.name)));
    let body = command_body(out, prompt, shell);
    out.write_component(file.clone(), &prompt.path, &PromptFile {}, body);

    let is_subtask = frontmatter_text(prompt, "context") == Some("fork");
    let agent = if is_subtask { frontmatter_text(prompt, "agent") } else { None };
    CommandEntry {
        file: Some(file),
        arguments: host_fills_positions(prompt, shell).then_some(prompt.arguments.as_slice()),
        runs_shell: shell == InlineShell::Granted,
        model: out.mapped_model(frontmatter_text(prompt, "model"), &prompt.path).model,
        is_subtask,
        agent: agent.map(|agent| agent_name(out, agent)),
        ..command_without_file(out, prompt)
    }
}

fn command_body(out: &mut Output<'_>, prompt: &Prompt, shell: InlineShell) -> String {
    // A skill's paths stay as they are, and a note below says where they start.
    let folder = if prompt.kind == Kind::Skill { prompt.path.parent() } else { RelPath::of("commands") };
    let mut prose = out.translate_moved_prose(&prompt.body, &prompt.path, &folder, PluginRoot::Placeholder);
    match shell {
        InlineShell::Absent => {}
        InlineShell::Granted => out.lose(&SHELL_UNCHECKED, &prompt.path, WHOLE_FILE),
        InlineShell::LeftToModel => out.ask_model_to_run_shell(&mut prose, &prompt.path),
    }
    if prompt.kind == Kind::Skill {
        prose.notes.push(format!("Relative paths lead from `${{CLAUDE_PLUGIN_ROOT}}/{}`.", prompt.path.parent()));
    }
    prose.into_body()
}

fn judge_inline_shell(prompt: &Prompt) -> InlineShell {
    let mut commands = inline_shell_commands(&prompt.body).peekable();
    if commands.peek().is_none() {
        return InlineShell::Absent;
    }
    let grants: Vec<_> = prompt.grants.iter().filter(|rule| rule.tool == "Bash").flat_map(ToolRule::patterns).collect();
    if commands.all(|command| is_granted(command, &grants)) { InlineShell::Granted } else { InlineShell::LeftToModel }
}

/// A grant such as `git *` covers only a simple command, since `git status; …` could go on to run anything. The bare
/// grant `*` covers every command.
fn is_granted(command: &str, grants: &[String]) -> bool {
    let is_simple = !command.contains([';', '&', '|', '\n', '>']) && !command.contains("$(");
    grants.iter().any(|grant| grant == "*" || grant == command || (is_simple && wildcard(grant, command)))
}

/// Whether OpenCode itself must fill in the positional arguments, such as `$1`. By default `plugin.js` fills them in,
/// but only after OpenCode has expanded the command and run its inline shell, and only if they are written as numbers.
fn host_fills_positions(prompt: &Prompt, shell: InlineShell) -> bool {
    let has_named_arguments = !prompt.arguments.is_empty();
    let needs_host_for_positions =
        shell == InlineShell::Granted || prompt.argument_hint.is_some() || prompt.body.contains("$ARGUMENTS[");
    has_named_arguments || (needs_host_for_positions && takes_positional_arguments(prompt))
}

fn frontmatter_text<'a>(prompt: &'a Prompt, key: &str) -> Option<&'a str> {
    prompt.fields.get(key)?.as_str()
}
