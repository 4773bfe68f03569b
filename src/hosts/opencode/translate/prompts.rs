//! OpenCode's skills and commands.

use serde_json::{Value, json};

use crate::base::wildcard::wildcard;
use crate::generator::model::{Kind, LossKind, Object, Prompt};
use crate::generator::translate::losses;
use crate::generator::translate::output::{LossReason, Output, object};
use crate::generator::translate::prose::{Root, inline_shell, takes_positions};
use crate::generator::tree::RelPath;
use crate::protocol::tools::ToolRule;

const SHELL_UNCHECKED: LossReason = LossReason {
    kind: LossKind::InlineShell,
    effect: "`allowed-tools` covers the inline shell, and OpenCode runs it without checking the user's own rules or the arguments.",
    remedy: "Keep arguments out of inline shell.",
};

/// Writes the files, and returns the registry's skills and commands.
pub(super) fn register(out: &mut Output<'_>) -> (Object, Object) {
    let (mut skills, mut commands) = (Object::new(), Object::new());
    for prompt in &out.plugin.prompts {
        let name = out.name(prompt.kind, &prompt.name);
        // A command that is meant for the model alone works only as a skill.
        let is_skill = prompt.kind == Kind::Skill || !prompt.user_invocable;
        let is_command = prompt.user_invocable && (!is_skill || !prompt.model_invocable);
        if is_skill {
            skills.insert(
                name.to_owned(),
                json!({"folder": skill(out, prompt, name), "hidden": !prompt.model_invocable}),
            );
        }
        let hint = prompt.argument_hint.as_ref().map(|hint| format!(" {hint}")).unwrap_or_default();
        let mut config = object(json!({"description": format!("{}{hint}", out.rename(&prompt.description))}));
        if is_command {
            config.extend(settings(out, prompt));
            commands.insert(name.to_owned(), command(out, prompt, config));
        } else if prompt.user_invocable {
            // The shim puts the skill in the `/` list, and keeps its text from being run as a command template.
            commands.insert(name.to_owned(), json!({"config": config}));
        } else {
            out.lose(&losses::ALWAYS_USER_INVOCABLE, &prompt.path, "user-invocable");
        }
        if !is_skill && prompt.model_invocable {
            out.lose(&losses::USER_ONLY, &prompt.path, "");
        }
        out.lose_prompt_fields(prompt, if is_command { &["model", "context", "agent"] } else { &[] });
    }
    (skills, commands)
}

fn skill(out: &mut Output<'_>, prompt: &Prompt, name: &str) -> RelPath {
    let own_folder = || RelPath::of("skills").join(out.local_name(prompt.kind, &prompt.name));
    let folder = if prompt.kind == Kind::Skill { prompt.path.parent() } else { own_folder() };
    let body = out.static_prompt(prompt, Root::Filled);
    out.write(folder.join("SKILL.md"), "opencode/skill.md", &prompt.path, out.skill_fields(prompt, name), body);
    folder
}

fn settings(out: &mut Output<'_>, prompt: &Prompt) -> Object {
    let text = |key: &str| prompt.fields.get(key).and_then(Value::as_str);
    let forks = text("context") == Some("fork");
    let agent = text("agent").filter(|_| forks).map(|agent| super::agents::name(out, agent));
    object(json!({
        "model": out.model(text("model"), &prompt.path).map(|(model, _)| model),
        "subtask": forks.then_some(true),
        "agent": agent,
    }))
}

fn command(out: &mut Output<'_>, prompt: &Prompt, config: Object) -> Value {
    // Claude Code runs inline shell unasked only under a grant, and so nothing else is run unasked here.
    let grants =
        prompt.grants.iter().filter(|rule| rule.tool == "Bash").flat_map(ToolRule::patterns).collect::<Vec<_>>();
    let is_simple = |command: &str| !command.contains([';', '&', '|', '\n', '>']) && !command.contains("$(");
    let is_granted = |command: &str| {
        grants.iter().any(|grant| grant == "*" || grant == command || is_simple(command) && wildcard(grant, command))
    };
    let has_shell = inline_shell(&prompt.body).next().is_some();
    let runs_shell = has_shell && inline_shell(&prompt.body).all(is_granted);
    let mut prose = out.prose(&prompt.body, &prompt.path, Root::Filled);
    if runs_shell {
        out.lose(&SHELL_UNCHECKED, &prompt.path, "");
    } else if has_shell {
        out.ask_to_run_shell(&mut prose, &prompt.path);
    }
    if prompt.kind == Kind::Skill {
        prose.notes.push(format!("Relative paths lead from `${{CLAUDE_PLUGIN_ROOT}}/{}`.", prompt.path.parent()));
    }
    let path = RelPath::of(&format!("commands/{}.md", out.local_name(prompt.kind, &prompt.name)));
    out.write(path.clone(), "opencode/prompt.md", &prompt.path, (), prose.into_body());
    // Other numbers are filled in after the host has had its turn, which is too late only for these.
    let positional = takes_positions(prompt)
        && (runs_shell || prompt.argument_hint.is_some() || prompt.body.contains("$ARGUMENTS["))
        || !prompt.arguments.is_empty();
    object(json!({"file": path, "arguments": positional.then_some(&prompt.arguments), "shell": runs_shell.then_some(true), "config": config})).into()
}
