//! Finds the flags, settings, variables and programs that get a commit or a push past its hooks.

use super::hook_files;
use crate::analysis::shell::git::{GitCommand, alias_as_shell_command};
use crate::analysis::shell::options::{self, Parsed, ParsedOption, ValueOptions};
use crate::analysis::shell::{self, Command, Script, Surroundings};
use crate::base::dotenv::as_flag;
use crate::protocol::fault::BYPASS_REASON;
use crate::runtime::verdicts::Objection;
use crate::runtime::verdicts::rules::{DISARM_HOOKS, SKIP_HOOKS};

/// The verbs that run a hook which can refuse.
const GATED_VERBS: [&str; 8] = ["commit", "push", "merge", "am", "rebase", "pull", "cherry-pick", "revert"];
/// The verbs that make or send commits without running any hook.
const PLUMBING_VERBS: [&str; 4] = ["commit-tree", "fast-import", "send-pack", "http-push"];
/// The verbs for which `-n` means `--no-verify`.
const VERBS_WITH_SHORT_NO_VERIFY: [&str; 2] = ["commit", "am"];
/// The fewest characters that count as an abbreviation of `no-verify` or `verify`.
const SHORTEST_ABBREVIATION: usize = 4;
/// The variables that give git another config file.
const CONFIG_FILE_VARIABLES: [&str; 3] = ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG"];

/// The options of `git config` that take a value.
const CONFIG_OPTIONS: ValueOptions =
    ValueOptions::short_and_long("f", &["file", "blob", "type", "default", "comment", "value"]);
/// Programs that do not excuse an export which turns hooks off: git would obey it, and the others have no use for it.
const NO_REASON_FOR_AN_EXPORT: [&str; 4] = ["export", "echo", "git", "cd"];
/// An option that starts with one of these, such as `--unset-all`, makes `git config` do something other than set.
const CONFIG_ACTION_OPTIONS: [&str; 4] = ["get", "unset", "remove", "rename"];

const HOOK_MANAGERS: [&str; 7] = ["husky", "lefthook", "pre-commit", "pre_commit", "prek", "overcommit", "hk"];
/// The programs that make commits through git.
const COMMIT_TOOLS: [&str; 6] = ["cz", "git-cz", "gt", "standard-version", "commit-and-tag-version", "release-it"];
/// The programs whose `version` command makes a commit.
const PACKAGE_MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "lerna"];
/// The flags with which the `COMMIT_TOOLS` and the `PACKAGE_MANAGERS` skip the hooks.
const TOOL_SKIP_FLAGS: [&str; 3] = ["--no-verify", "--no-commit-hooks", "--commit-hooks=false"];

/// The objections to each of the script's commands that skips or disarms a hook.
pub(super) fn find(script: &Script, machine: &dyn Surroundings) -> Vec<Objection> {
    let mut objections = Vec::new();
    for (index, command) in script.commands.iter().enumerate() {
        let later_commands = &script.commands[index + 1..];
        let bypass = match GitCommand::of(command) {
            Some(git) if git.verb == "config" => config_bypass(&git, command, machine),
            Some(git) => git_bypass(&git, command),
            None => manager_uninstall(command)
                .or_else(|| commit_tool_bypass(command))
                .or_else(|| lasting_export(command, later_commands)),
        };
        let found = bypass.into_iter().chain(hook_files::find_disarming(script, command));
        objections.extend(found.map(|objection| objection.in_command(Some(index))));
    }
    objections
}

/// The objection to a command that skips the hooks by `means`, such as a flag or a variable.
fn skips_hooks(means: &str) -> Option<Objection> {
    Some(SKIP_HOOKS.deny(format!("{BYPASS_REASON} with `{means}`")))
}

fn git_bypass(git: &GitCommand, command: &Command) -> Option<Objection> {
    let verb = git.verb.as_str();
    if PLUMBING_VERBS.contains(&verb) {
        return skips_hooks(&format!("git {verb}"));
    }
    if !GATED_VERBS.contains(&verb) && !git.may_be_alias() {
        return None;
    }
    if let Some(flag) = skip_flag(git) {
        return skips_hooks(flag);
    }
    if let Some((key, _)) = git.config.iter().find(|(key, _)| key.starts_with("include") || key == "core.hookspath") {
        return skips_hooks(key);
    }
    let (variable, _) = command.env.iter().find(|(name, value)| turns_hooks_off_for_git(name, value))?;
    skips_hooks(variable)
}

/// The flag that skips the hooks, unless a later `--verify` takes it back.
fn skip_flag(git: &GitCommand) -> Option<&'static str> {
    let has_short_form = VERBS_WITH_SHORT_NO_VERIFY.contains(&git.verb.as_str());
    let mut flag = None;
    for option in git.options().options {
        if is_long_option(&option, "no-verify") {
            flag = Some("--no-verify");
        } else if has_short_form && !option.is_long && option.name == "n" {
            flag = Some("-n");
        } else if is_long_option(&option, "verify") {
            flag = None;
        }
    }
    flag
}

/// Whether `option` is `full_name` or a start of it, since git takes any unambiguous start of a long option.
fn is_long_option(option: &ParsedOption<'_>, full_name: &str) -> bool {
    option.is_long && option.name.len() >= SHORTEST_ABBREVIATION && full_name.starts_with(option.name)
}

/// Whether the variable turns hooks off when it is set for git itself.
fn turns_hooks_off_for_git(name: &str, value: &str) -> bool {
    // The `pre-commit` tool reads `SKIP`. The name is so common that it counts only on a git command.
    let skips_some_hooks = name == "SKIP" && !value.is_empty();
    skips_some_hooks || CONFIG_FILE_VARIABLES.contains(&name) || turns_manager_off(name, value)
}

/// Whether the variable tells a hook manager to skip some or all of its hooks.
fn turns_manager_off(name: &str, value: &str) -> bool {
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

/// Finds a `git config` that moves the hooks, or that defines an alias for a bypass.
fn config_bypass(git: &GitCommand, command: &Command, machine: &dyn Surroundings) -> Option<Objection> {
    let parsed = options::parse(&git.arguments, CONFIG_OPTIONS);
    let (action, operands) = split_config_action(&parsed);
    let written_key = operands.first()?;
    let key = written_key.to_lowercase();
    let new_value = if action == "set" { operands.get(1) } else { None };

    let changes_key = new_value.is_some() || action.starts_with("unset");
    let changes_hooks_path = changes_key && (key == "core.hookspath" || key == "include.path");
    let changes_core_section = key == "core" && action.ends_with("-section");
    if changes_hooks_path || changes_core_section {
        return Some(DISARM_HOOKS.deny(format!("changes `{written_key}`, which can point git away from its hooks")));
    }
    if key.starts_with("alias.") {
        return alias_bypass(new_value?, command, machine);
    }
    None
}

/// The action of a `git config`, and the operands that it acts on. The action is a subcommand, as in
/// `git config unset KEY`, or an option, as in `git config --unset KEY`. With neither, it is `set`.
fn split_config_action<'a>(parsed: &'a Parsed<'a>) -> (&'a str, &'a [&'a str]) {
    if let Some((first, rest)) = parsed.operands.split_first() {
        let is_key_or_section = first.contains('.') || *first == "core";
        if !is_key_or_section {
            return (first, rest);
        }
    }
    let mut names = parsed.options.iter().map(|option| option.name);
    let action = names.find(|name| CONFIG_ACTION_OPTIONS.iter().any(|start| name.starts_with(start)));
    (action.unwrap_or("set"), &parsed.operands)
}

fn alias_bypass(definition: &str, command: &Command, machine: &dyn Surroundings) -> Option<Objection> {
    let script = shell::analyse(&alias_as_shell_command(definition), &command.cwd, machine).ok()?;
    let hidden = find(&script, machine).into_iter().next()?;
    Some(DISARM_HOOKS.deny(format!("defines an alias that {}", hidden.effect)))
}

fn manager_uninstall(command: &Command) -> Option<Objection> {
    let is_manager = HOOK_MANAGERS.contains(&command.program_without_version());
    if is_manager && command.has_argument(&["uninstall", "--uninstall"]) && !command.has_argument(&["--help"]) {
        return Some(DISARM_HOOKS.deny(format!("removes the git hooks of `{}`", command.program())));
    }
    None
}

/// Finds a flag or a variable that skips the hooks of a commit which another program than git makes.
fn commit_tool_bypass(command: &Command) -> Option<Objection> {
    let program = command.program();
    let commits_new_version = PACKAGE_MANAGERS.contains(&program) && command.has_argument(&["version"]);
    if !commits_new_version && !COMMIT_TOOLS.contains(&program) {
        return None;
    }
    if let Some(flag) = TOOL_SKIP_FLAGS.into_iter().find(|flag| command.has_argument(&[flag])) {
        return skips_hooks(flag);
    }
    let (variable, _) = command.env.iter().find(|(name, value)| turns_manager_off(name, value))?;
    skips_hooks(variable)
}

/// Finds an `export` that turns hooks off. Some hosts keep one shell for the whole session, so the variable would reach
/// a later commit. If the script goes on to run another program, as in `export HUSKY=0; npm ci`, the export is taken to
/// be meant for that program, and passes.
fn lasting_export(command: &Command, later_commands: &[Command]) -> Option<Objection> {
    if command.program() != "export" {
        return None;
    }
    let serves_another_program = later_commands.iter().any(|later| !NO_REASON_FOR_AN_EXPORT.contains(&later.program()));
    if serves_another_program {
        return None;
    }
    let mut exported = command.arguments().iter().filter_map(|assignment| assignment.split_once('='));
    let (variable, _) =
        exported.find(|(name, value)| turns_manager_off(name, value) || sets_hooks_path(name, value))?;
    Some(DISARM_HOOKS.deny(format!("exports `{variable}`, which turns git hooks off")))
}

fn sets_hooks_path(variable: &str, value: &str) -> bool {
    variable.starts_with("GIT_CONFIG_") && value.to_lowercase().contains("core.hookspath")
}
