//! Finds the commands that remove, replace or disable a hook's file, or a file that decides whether hooks run.

use std::path::Path;

use super::hook_changes::HookChanges;
use super::hook_paths::is_hook_path;
use crate::analysis::shell::{Command, Script, UNKNOWN};
use crate::base::paths::{in_lower_case, normalise};
use crate::runtime::verdicts::Objection;
use crate::runtime::verdicts::rules::DISARM_HOOKS;

const MANAGER_CONFIGS: [&str; 5] =
    [".pre-commit-config.yaml", "lefthook.yml", "lefthook.yaml", ".lefthook.yml", ".overcommit.yml"];
/// Husky runs the scripts whose paths end like this before each hook.
const HUSKY_START_SCRIPTS: [&str; 2] = [".huskyrc", "husky/init.sh"];
/// How the paths of git's config files end.
const GIT_CONFIGS: [&str; 3] = [".git/config", ".gitconfig", "git/config"];

/// The objections to the command's changes to files that disarm a hook.
pub(super) fn find_disarming(script: &Script, command: &Command) -> Vec<Objection> {
    let cwd = &command.cwd;
    let changes = HookChanges::made_by(command);
    let mut objections = Vec::new();
    for path in removed_hooks(&changes, cwd).chain(overwritten_hooks(command, &changes, cwd)) {
        objections
            .push(DISARM_HOOKS.deny(format!("disarms a git hook by changing `{path}`")).about(normalise(cwd, path)));
    }
    if let Some(path) = written_husky_start_script(command)
        && command.output.contains("HUSKY=0")
    {
        objections.push(DISARM_HOOKS.deny(format!("turns git hooks off with `HUSKY=0` in `{path}`")));
    }
    if let Some(path) = changed_git_config(command, &changes, cwd)
        && mentions_hooks_path(script, command, cwd)
    {
        objections.push(DISARM_HOOKS.deny(format!("points git away from its hooks with `hooksPath` in `{path}`")));
    }
    objections
}

/// The hooks, and configs of hook managers, that the command takes away.
fn removed_hooks<'a>(changes: &'a HookChanges, cwd: &Path) -> impl Iterator<Item = &'a String> {
    changes.removed.iter().filter(|path| is_hook_path(&normalise(cwd, path)) || is_manager_config(path, cwd))
}

/// The hooks, and configs of hook managers, that the command overwrites, edits or makes impossible to run.
fn overwritten_hooks<'a>(
    command: &'a Command,
    changes: &'a HookChanges,
    cwd: &Path,
) -> impl Iterator<Item = &'a String> {
    // Appending a step to a hook is allowed, unless the new lines could make the hook pass, as `exit 0` does.
    let harmful_writes = command.writes.iter().filter(|write| !write.append || may_end_hook(&command.output));
    let paths = changes.modified.iter().chain(harmful_writes.map(|write| &write.path));
    paths.filter(|path| is_hook_path(&normalise(cwd, path)) || replaces_manager_config(command, path, cwd))
}

/// Whether these lines, once added to a hook, could end it with success. `UNKNOWN` marks text that the command
/// does not show, which could be anything.
fn may_end_hook(text: &str) -> bool {
    text.contains(UNKNOWN)
        || text.lines().any(|line| ["exit", "exit 0", "true"].contains(&line.trim()) || line.contains("; exit 0"))
}

/// Writing a manager's first config is set-up; writing over the one that is there is not.
fn replaces_manager_config(command: &Command, path: &str, cwd: &Path) -> bool {
    is_manager_config(path, cwd) && cwd.join(path).exists() && command.writes.iter().any(|write| !write.append)
}

fn is_manager_config(path: &str, cwd: &Path) -> bool {
    let path = in_lower_case(&normalise(cwd, path));
    MANAGER_CONFIGS.iter().any(|name| path == in_lower_case(&cwd.join(name)))
}

fn written_husky_start_script(command: &Command) -> Option<&String> {
    written_paths(command).find(|path| HUSKY_START_SCRIPTS.iter().any(|ending| path.to_lowercase().ends_with(ending)))
}

fn changed_git_config<'a>(command: &'a Command, changes: &'a HookChanges, cwd: &Path) -> Option<&'a String> {
    changes.modified.iter().chain(written_paths(command)).find(|path| is_git_config(&normalise(cwd, path)))
}

fn is_git_config(path: &Path) -> bool {
    GIT_CONFIGS.iter().any(|ending| in_lower_case(path).ends_with(ending))
}

/// Whether `hooksPath` is in the command's words, in its output, or in a file that it names and the script wrote.
fn mentions_hooks_path(script: &Script, command: &Command, cwd: &Path) -> bool {
    let words = command.words.iter().map(String::as_str);
    let named_files = command.arguments().iter().filter_map(|path| script.written(cwd, path));
    let mut texts = words.chain([command.output.as_str()]).chain(named_files);
    texts.any(|text| text.to_lowercase().contains("hookspath"))
}

/// The files that the command's output goes to.
fn written_paths(command: &Command) -> impl Iterator<Item = &String> {
    command.writes.iter().map(|write| &write.path)
}
