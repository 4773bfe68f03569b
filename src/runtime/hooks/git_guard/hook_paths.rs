//! Recognises the paths at which git hooks are kept. A path may have wildcards, or parts that are unknown.

use std::path::Path;

use crate::analysis::shell::UNKNOWN;
use crate::base::wildcard::wildcard;

/// The hooks that can refuse a commit or a push, and husky's own files that run them: `_`, `h` and `husky.sh`.
const GATING_FILES: [&str; 11] = [
    "pre-commit",
    "commit-msg",
    "prepare-commit-msg",
    "pre-push",
    "pre-merge-commit",
    "pre-rebase",
    "pre-applypatch",
    "applypatch-msg",
    "_",
    "h",
    "husky.sh",
];
/// The folders of hooks that are kept in the work tree.
const TRACKED_HOOKS_FOLDERS: [&str; 3] = [".husky", ".githooks", ".git-hooks"];

/// Whether `path` could be a folder of hooks, or a gating file in one.
pub(super) fn is_hook_path(path: &Path) -> bool {
    let patterns = name_patterns(path);
    let Some((file, folder)) = patterns.split_last() else { return false };
    matches_hooks_folder(&patterns)
        || (matches_hooks_folder(folder) && GATING_FILES.iter().any(|name| matches_name(file, name)))
}

/// Whether `path` could be a folder of hooks.
pub(super) fn is_hooks_folder(path: &Path) -> bool {
    matches_hooks_folder(&name_patterns(path))
}

/// The names in a path as wildcard patterns, in which unknown text matches anything. They are in lower case, since
/// `.GIT` is `.git` on a disk that ignores case.
fn name_patterns(path: &Path) -> Vec<String> {
    path.iter().map(|name| name.to_string_lossy().to_lowercase().replace(UNKNOWN, "*")).collect()
}

fn matches_hooks_folder(patterns: &[String]) -> bool {
    if patterns.iter().any(|pattern| pattern == "node_modules") {
        return false;
    }
    let Some((last, above_last)) = patterns.split_last() else { return false };
    if TRACKED_HOOKS_FOLDERS.iter().any(|name| is_aimed_at(last, name)) {
        return true;
    }
    let Some((parent, above_parent)) = above_last.split_last() else { return false };
    // Husky keeps its own scripts in `.husky/_`.
    if last == "_" {
        return parent == ".husky";
    }
    matches_name(last, "hooks") && (is_aimed_at(parent, ".git") || leads_to_submodules(above_parent))
}

/// Git keeps the repository of each submodule below `.git/modules`.
fn leads_to_submodules(patterns: &[String]) -> bool {
    patterns.windows(2).any(|pair| pair == [".git", "modules"])
}

/// Whether the pattern matches `name` on purpose. One with no letters, such as `.*`, is not aimed at any name.
fn is_aimed_at(pattern: &str, name: &str) -> bool {
    pattern.contains(char::is_alphabetic) && matches_name(pattern, name)
}

/// As in the shell, a name with a leading dot is matched only by a pattern with a leading dot: `*` misses `.husky`.
fn matches_name(pattern: &str, name: &str) -> bool {
    pattern.starts_with('.') == name.starts_with('.') && wildcard(pattern, name)
}
