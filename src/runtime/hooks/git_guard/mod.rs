//! `git-guard`: refuses whatever skips or disarms a git hook that gates a commit or push.

mod hook_files;

use crate::analysis::shell::git::{GitCommand, alias_as_shell_command};
use crate::analysis::shell::options::{self, ValueOptions};
use crate::analysis::shell::{self, Command, Script};
use crate::base::dotenv::as_flag;
use crate::protocol::reply::Reply;
use crate::runtime::surroundings::ThisMachine;
use crate::state::switches::{Scope, entry, scope};

const INSTEAD: &str = "Run the command with the hooks on, and fix what they report. If a hook itself is broken, say so and let the user decide.";
/// The verbs that run a hook which can refuse.
const GATED_VERBS: [&str; 8] = ["commit", "push", "merge", "am", "rebase", "pull", "cherry-pick", "revert"];
/// They make or send commits without running any hook.
const PLUMBING: [&str; 4] = ["commit-tree", "fast-import", "send-pack", "http-push"];
/// Programs that make commits through git.
const COMMITTERS: [&str; 6] = ["cz", "git-cz", "gt", "standard-version", "commit-and-tag-version", "release-it"];
const HOOK_MANAGERS: [&str; 7] = ["husky", "lefthook", "pre-commit", "pre_commit", "prek", "overcommit", "hk"];

pub(super) fn judge(script: &Script) -> Option<Reply> {
    let denial = bypass(script).map(|how| Reply::deny(format!("This is refused: {how}. {INSTEAD}")));
    denial.or_else(|| script.commands.iter().find_map(turns_a_guard_off))
}

fn bypass(script: &Script) -> Option<String> {
    script.commands.iter().find_map(|command| match GitCommand::of(command) {
        Some(git) => git_bypass(&git, command).or_else(|| hook_files::disarmed(script, command)),
        None => manager_bypass(command)
            .or_else(|| lasting_export(script, command))
            .or_else(|| hook_files::disarmed(script, command)),
    })
}

fn git_bypass(git: &GitCommand, command: &Command) -> Option<String> {
    let verb = git.verb.as_str();
    if PLUMBING.contains(&verb) {
        return Some(format!("`git {verb}` goes around the repository's hooks"));
    }
    if verb == "config" {
        return config_bypass(git, command);
    }
    if !GATED_VERBS.contains(&verb) && !git.may_be_alias() {
        return None;
    }
    let mut flag = None;
    for option in git.options().options {
        // Git takes any unambiguous start of a long option, and the last word on the matter counts.
        let is =
            |long: &str, least: usize| option.is_long && option.name.len() >= least && long.starts_with(option.name);
        if is("no-verify", 4) || !option.is_long && option.name == "n" && ["commit", "am"].contains(&verb) {
            flag = Some(if option.is_long { "--no-verify" } else { "-n" });
        } else if is("verify", 4) {
            flag = None;
        }
    }
    let redirect =
        git.config.iter().map(|(key, _)| key).find(|key| key.starts_with("include") || *key == "core.hookspath");
    let replaces_config = |name: &str| ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG"].contains(&name);
    let variable = command
        .env
        .iter()
        .find(|(name, value)| skips_hooks(name, value) || replaces_config(name) || name == "SKIP" && !value.is_empty());
    flag.map(|flag| format!("`{flag}` skips the repository's git hooks"))
        .or_else(|| redirect.map(|key| format!("setting `{key}` points git away from the repository's hooks")))
        .or_else(|| variable.map(|(name, _)| format!("`{name}` turns git hooks off")))
}

fn skips_hooks(name: &str, value: &str) -> bool {
    match name {
        "HUSKY" | "LEFTHOOK" | "HK" => as_flag(value) == Some(false),
        "HUSKY_SKIP_HOOKS"
        | "LEFTHOOK_EXCLUDE"
        | "PREK_SKIP"
        | "OVERCOMMIT_DISABLE"
        | "SKIP_SIMPLE_GIT_HOOKS"
        | "HK_SKIP_STEPS" => !value.is_empty() && as_flag(value) != Some(false),
        _ => false,
    }
}

fn config_bypass(git: &GitCommand, command: &Command) -> Option<String> {
    let parsed = options::parse(
        &git.arguments,
        ValueOptions::new("f", &["file", "blob", "type", "default", "comment", "value"]),
    );
    let (action, operands) = match &parsed.operands[..] {
        [action, rest @ ..] if !action.contains('.') && *action != "core" => (*action, rest),
        operands => (
            parsed
                .options
                .iter()
                .map(|option| option.name)
                .find(|name| ["get", "unset", "remove", "rename"].iter().any(|verb| name.starts_with(verb)))
                .unwrap_or("set"),
            operands,
        ),
    };
    let key = operands.first()?.to_lowercase();
    let changes = action.starts_with("unset") || action == "set" && operands.len() > 1;
    if changes && (key == "core.hookspath" || key == "include.path") || key == "core" && action.ends_with("-section") {
        return Some(format!("changing `{}` can point git away from the repository's hooks", operands[0]));
    }
    let definition = operands.get(1).filter(|_| action == "set" && key.starts_with("alias."))?;
    let text = alias_as_shell_command(definition);
    bypass(&shell::analyse(&text, &command.cwd, &ThisMachine).ok()?)
        .map(|how| format!("the alias hides a bypass: {how}"))
}

fn manager_bypass(command: &Command) -> Option<String> {
    let (program, arguments) = (command.program(), command.arguments());
    let has = |word: &str| arguments.iter().any(|argument| argument == word);
    if HOOK_MANAGERS.contains(&program.split('@').next().unwrap_or(program))
        && (has("uninstall") || has("--uninstall"))
        && !has("--help")
    {
        return Some(format!("`{program} uninstall` removes the repository's git hooks"));
    }
    let releases = ["npm", "pnpm", "yarn", "lerna"].contains(&program) && has("version");
    if !releases && !COMMITTERS.contains(&program) {
        return None;
    }
    let flag = ["--no-verify", "--no-commit-hooks", "--commit-hooks=false"].into_iter().find(|flag| has(flag));
    let variable = command.env.iter().find(|(name, value)| skips_hooks(name, value)).map(|(name, _)| name.as_str());
    flag.or(variable).map(|how| format!("`{how}` skips the repository's git hooks"))
}

/// Some hosts keep one shell for the whole session, so an export with nothing after it is meant for a later commit.
fn lasting_export(script: &Script, command: &Command) -> Option<String> {
    let (program, arguments) = (command.program(), command.arguments());
    let later = script.commands.iter().skip_while(|earlier| !std::ptr::eq(*earlier, command)).skip(1);
    if program != "export" || later.into_iter().any(|later| !["export", "echo", "git", "cd"].contains(&later.program()))
    {
        return None;
    }
    let exported = arguments.iter().filter_map(|pair| pair.split_once('='));
    let is_redirect =
        |name: &str, value: &str| name.starts_with("GIT_CONFIG_") && value.to_lowercase().contains("core.hookspath");
    exported
        .into_iter()
        .find(|(name, value)| skips_hooks(name, value) || is_redirect(name, value))
        .map(|(name, _)| format!("exporting `{name}` turns git hooks off"))
}

/// The user may well ask the agent to do this, but the agent must not decide it alone.
fn turns_a_guard_off(command: &Command) -> Option<Reply> {
    let called = command
        .words
        .windows(3)
        .position(|words| words[0].ends_with("fnd-hook") && words[1] == "env" && words[2] == "set");
    let edits_file =
        command.writes.iter().any(|write| write.path.ends_with("fnd/env") || write.path.ends_with("domaine/env"));
    let lines =
        called.map(|at| command.words[at + 3..].join("=")).or_else(|| edits_file.then(|| command.output.clone()))?;
    let is_guard = |name: &str| {
        scope(name) == Scope::User && ["_GUARD", "_FENCE", "_CHANGES", "_GATE"].iter().any(|end| name.ends_with(end))
    };
    let (name, _) =
        lines.lines().filter_map(entry).find(|(name, value)| is_guard(name) && as_flag(value) != Some(true))?;
    Some(Reply::ask(format!("This turns `{name}` off for every project.")))
}
