//! Commands that remove, replace or disable a hook's file.

use std::path::Path;

use crate::analysis::shell::git::GitCommand;
use crate::analysis::shell::options::{self, ValueOptions};
use crate::analysis::shell::{Command, Script, UNKNOWN, edited_in_place};
use crate::base::paths::normalise;
use crate::base::wildcard::wildcard;

/// The hooks that can refuse, and the files through which husky runs them.
#[rustfmt::skip]
const GATING_FILES: [&str; 11] = [
    "pre-commit", "commit-msg", "prepare-commit-msg", "pre-push", "pre-merge-commit", "pre-rebase", "pre-applypatch",
    "applypatch-msg", "_", "h", "husky.sh",
];
const MANAGER_CONFIGS: [&str; 5] =
    [".pre-commit-config.yaml", "lefthook.yml", "lefthook.yaml", ".lefthook.yml", ".overcommit.yml"];

pub(super) fn disarmed(script: &Script, command: &Command) -> Option<String> {
    let git = GitCommand::of(command);
    let cwd = git.as_ref().map_or(&command.cwd, |git| &git.cwd);
    let (removed, replaced) = match &git {
        Some(git) if ["rm", "mv"].contains(&git.verb.as_str()) && !git.options().has(&["n", "dry-run"]) => {
            (git.options().operands.iter().map(|path| (*path).to_owned()).collect(), Vec::new())
        }
        _ => touched(command),
    };
    let is_hook = |path: &str| is_hook_path(&normalise(cwd, path));
    let is_manager_config = |path: &str| MANAGER_CONFIGS.iter().any(|name| normalise(cwd, path) == cwd.join(name));
    // Writing a manager's first config is set-up; writing over the one that is there is not.
    let is_replaced_config = |path: &str| {
        is_manager_config(path) && cwd.join(path).exists() && command.writes.iter().any(|write| !write.append)
    };
    // Adding a step to a hook is upkeep, unless it ends the hook.
    let is_harmful = |append: bool| {
        !append
            || command.output.contains(UNKNOWN)
            || command
                .output
                .lines()
                .any(|line| ["exit", "exit 0", "true"].contains(&line.trim()) || line.contains("; exit 0"))
    };
    let written = command.writes.iter().filter(|write| is_harmful(write.append)).map(|write| &write.path);
    let hook = removed
        .iter()
        .find(|path| is_hook(path) || is_manager_config(path))
        .or_else(|| replaced.iter().chain(written).find(|path| is_hook(path) || is_replaced_config(path)));
    if let Some(path) = hook {
        return Some(format!("changing `{}` disarms a git hook", path.replace(UNKNOWN, "...")));
    }
    let is_husky_start = |path: &&String| path.ends_with(".huskyrc") || path.ends_with("husky/init.sh");
    if let Some(path) = command
        .writes
        .iter()
        .map(|write| &write.path)
        .find(is_husky_start)
        .filter(|_| command.output.contains("HUSKY=0"))
    {
        return Some(format!("`HUSKY=0` in `{path}` turns git hooks off"));
    }
    let is_git_config = |path: &&String| {
        let path = normalise(cwd, path);
        path.ends_with(".git/config") || path.ends_with(".gitconfig") || path.ends_with("git/config")
    };
    let config = replaced.iter().chain(command.writes.iter().map(|write| &write.path)).find(is_git_config)?;
    let sources = command.arguments().iter().filter_map(|path| script.written(cwd, path));
    let mut texts = command.words.iter().map(String::as_str).chain([command.output.as_str()]).chain(sources);
    texts
        .any(|text| text.to_lowercase().contains("hookspath"))
        .then(|| format!("changing `hooksPath` in `{config}` points git away from the repository's hooks"))
}

/// The paths that a command takes away, and those whose content or mode it changes.
fn touched(command: &Command) -> (Vec<String>, Vec<String>) {
    let arguments = command.arguments();
    let owned = |paths: &[&str]| paths.iter().map(|path| (*path).to_owned()).collect::<Vec<_>>();
    let operands = |short, long| owned(&options::parse(arguments, ValueOptions::new(short, long)).operands);
    match command.program() {
        "rm" | "unlink" | "rmdir" | "shred" | "trash" | "trash-put" | "rimraf" => (operands("", &[]), Vec::new()),
        "truncate" => (operands("sr", &["size", "reference"]), Vec::new()),
        program @ ("mv" | "cp" | "ln" | "install" | "rsync") => {
            let parsed = options::parse(
                arguments,
                ValueOptions::new(
                    if program == "rsync" { "e" } else { "tSmog" },
                    &["target-directory", "suffix", "mode", "exclude"],
                ),
            );
            let named = parsed.values(&["t", "target-directory"]).next().map(|folder| (folder, &parsed.operands[..]));
            let Some((target, sources)) =
                named.or(parsed.operands.split_last().map(|(target, sources)| (*target, sources)))
            else {
                return Default::default();
            };
            // A copy of the hooks folder under its own name is a backup.
            let files = sources.iter().filter(|source| !is_hooks_folder(&parts(&normalise(&command.cwd, source))));
            let inside = files.map(|source| format!("{target}/{}", source.rsplit('/').next().unwrap_or("")));
            // Copying other files into a hooks folder replaces no hook.
            let is_folder = is_hooks_folder(&parts(&normalise(&command.cwd, target)))
                && program != "ln"
                && !parsed.has(&["r", "R", "a", "T"]);
            (
                if program == "mv" { owned(sources) } else { Vec::new() },
                inside.chain((!is_folder).then(|| target.to_owned())).collect(),
            )
        }
        "dd" => (Vec::new(), arguments.iter().filter_map(|word| word.strip_prefix("of=")).map(str::to_owned).collect()),
        "sed" | "gsed" | "perl" | "ruby" => (Vec::new(), owned(&edited_in_place(command))),
        "ed" | "ex" | "sponge" | "patch" => (Vec::new(), operands("", &[])),
        "chmod"
            if arguments
                .iter()
                .find(|word| !["-R", "-v", "-f", "-c", "--"].contains(&word.as_str()))
                .is_some_and(|mode| drops_execute(mode)) =>
        {
            (Vec::new(), arguments.to_vec())
        }
        "find" if arguments.iter().any(|word| word == "-delete") => {
            (crate::analysis::shell::found_paths(arguments), Vec::new())
        }
        _ => Default::default(),
    }
}

fn drops_execute(mode: &str) -> bool {
    if let Ok(bits) = u32::from_str_radix(mode, 8) {
        return bits & 0o500 != 0o500;
    }
    mode.split(',').any(|clause| {
        let (who, change) = clause.split_at(clause.find(['+', '-', '=']).unwrap_or(0));
        let drops = change.starts_with('-') && change.contains(['x', 'X', 'r'])
            || change.starts_with('=') && !change.contains('x');
        drops && (who.is_empty() || who.contains(['u', 'a']))
    })
}

fn parts(path: &Path) -> Vec<String> {
    path.iter().map(|part| part.to_string_lossy().replace(UNKNOWN, "*")).collect()
}

/// Like the shell, a pattern matches a name that starts with a dot only if it starts with one itself.
fn names(pattern: &str, name: &str) -> bool {
    pattern.starts_with('.') == name.starts_with('.') && wildcard(pattern, name)
}

fn is_hooks_folder(parts: &[String]) -> bool {
    match parts {
        _ if parts.iter().any(|part| part == "node_modules") => false,
        // A pattern with no letters, such as `.*`, is not aimed at it.
        [.., last]
            if last.contains(char::is_alphabetic)
                && [".husky", ".githooks", ".git-hooks"].iter().any(|name| names(last, name)) =>
        {
            true
        }
        [.., parent, last] if last == "_" => parent == ".husky",
        [before @ .., parent, last] => {
            names(last, "hooks")
                && (parent.contains(char::is_alphabetic) && names(parent, ".git")
                    || before.windows(2).any(|pair| pair[0] == ".git" && pair[1] == "modules"))
        }
        _ => false,
    }
}

fn is_hook_path(path: &Path) -> bool {
    let parts = parts(path);
    let is_gating = |(last, folder): (&String, &[String])| {
        is_hooks_folder(folder) && GATING_FILES.iter().any(|name| names(last, name))
    };
    is_hooks_folder(&parts) || parts.split_last().is_some_and(is_gating)
}
