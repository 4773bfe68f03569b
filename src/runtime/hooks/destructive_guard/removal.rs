//! Judges the removal of one path, by where the path is and what it is likely to hold.
//!
//! In a path, the character `UNKNOWN` stands for text that the command does not show, such as a variable's value.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::expendable::{self, LITTER, REGENERABLE};
use crate::analysis::shell::UNKNOWN;
use crate::base::paths::{in_lower_case, normalise};
use crate::base::wildcard::matches_any;
use crate::project::checkout;
use crate::runtime::verdicts::{Objection, Rule, rules};

const SYSTEM_FOLDERS: &str = "/ /bin /boot /dev /etc /home /lib /lib32 /lib64 /media /mnt /opt /private /proc /root \
    /sbin /srv /sys /usr /var /usr/bin /usr/lib /usr/lib64 /usr/local /usr/sbin /usr/share /var/lib /var/log \
    /Applications /Library /System /Users /Volumes";
/// The same on any drive of Windows, in lower case.
const WINDOWS_FOLDERS: [&str; 8] = [
    "",
    "users",
    "windows",
    "windows/system32",
    "windows/syswow64",
    "program files",
    "program files (x86)",
    "programdata",
];
const PARENTS_OF_HOMES: [&str; 2] = ["/home", "/Users"];
const HISTORY_FOLDERS: [&str; 3] = [".git", ".git/objects", ".git/refs"];
/// The files in `.git` that hold none of the repository.
const GIT_LITTER: &str = "*.lock *.sample";
/// Single files that git usually cannot bring back.
const USUALLY_UNTRACKED: &str =
    ".env .env.local .env.production *.db *.sqlite *.sqlite3 *.tfstate *.pem *.key *.p12 *.jks";
const GLOBS_FOR_EVERYTHING: [&str; 6] = ["*", "**", ".*", ".[!.]*", ".[^.]*", ".??*"];
/// How the analysis of `find` ends a path that stands for some of a folder's files.
const SOME_FILES: &str = "/?*";

/// Judges the removal of the path `written`, by a command that runs in `cwd`.
pub(super) fn judge(written: &str, depth: Depth, cwd: &Path, project: &Path) -> Option<Objection> {
    if written.is_empty() {
        return None;
    }
    let home = expendable::home_folder();
    let checkout_root = checkout::root_of(project);
    let ignores_case = checkout::disk_ignores_case(checkout_root);
    let mut path = without_final_globs(normalise(cwd, written));
    if ignores_case {
        path = with_known_spelling(path, &[checkout_root, &home]);
    }
    Removal { written, path, depth, home, checkout_root, ignores_case }.objection()
}

/// Whether a path such as `C:\Windows` is a drive, a folder of the system, or a home folder.
fn is_windows_system_folder(path: &str) -> bool {
    let path = path.replace('\\', "/").to_lowercase();
    let Some((start, on_drive)) = path.split_once(':') else { return false };
    let has_drive = start.rsplit('/').next().is_some_and(|letter| letter.len() == 1);
    let on_drive = on_drive.trim_matches('/');
    let is_home = on_drive.strip_prefix("users/").is_some_and(|name| !name.contains('/'));
    has_drive && (is_home || WINDOWS_FOLDERS.contains(&on_drive))
}

/// Spells the start of `path` as the `known` folders do, so that `/users/ME` is recognised as the home folder.
fn with_known_spelling(path: PathBuf, known: &[&Path]) -> PathBuf {
    let lower_case_path = in_lower_case(&path);
    let starts = known.iter().flat_map(|folder| folder.ancestors());
    let shared_starts = starts.filter(|start| lower_case_path.starts_with(in_lower_case(start)));
    match shared_starts.max_by_key(|start| start.iter().count()) {
        Some(start) => start.iter().chain(path.iter().skip(start.iter().count())).collect(),
        None => path,
    }
}

/// Whether a removal also takes folders, with all that is in them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Depth {
    FilesOnly,
    Recursive,
}

/// Removing everything in a folder loses as much as removing the folder, so this turns `src/*` into `src`.
fn without_final_globs(mut path: PathBuf) -> PathBuf {
    while path.file_name().is_some_and(|name| GLOBS_FOR_EVERYTHING.iter().any(|glob| name == *glob)) {
        path.pop();
    }
    path
}

/// One path that a command removes, and the folders by which it is judged.
struct Removal<'a> {
    /// The path as the command spells it.
    written: &'a str,
    /// The absolute path.
    path: PathBuf,
    depth: Depth,
    home: PathBuf,
    checkout_root: &'a Path,
    /// Whether the disk takes `BUILD` and `build` for the same name.
    ignores_case: bool,
}

impl Removal<'_> {
    fn objection(&self) -> Option<Objection> {
        let shown = self.written.replace(SOME_FILES, "/…");
        let objection = match self.whole_loss() {
            Some((rule, loss)) if self.depth == Depth::Recursive => rule.deny(format!("removes {loss}")),
            Some((rule, _)) => rule.ask(format!("removes `{shown}`")),
            None if self.is_harmless() => return None,
            None if self.is_partly_unknown() => {
                rules::REMOVE_UNKNOWN.ask(format!("removes `{shown}`, and the command does not show what that is"))
            }
            None if self.path.starts_with(self.checkout_root) => {
                rules::REMOVE_SOURCE.ask(format!("removes `{shown}`, which is not known as build output"))
            }
            None => rules::REMOVE_OUTSIDE.ask(format!("removes `{shown}`, which is outside the project")),
        };
        Some(objection.about(self.path.clone()))
    }

    /// If the path is a folder that must never be removed, the rule that says so, and what the folder is.
    fn whole_loss(&self) -> Option<(Rule, &'static str)> {
        if self.is_home_or_system_folder() {
            Some((rules::REMOVE_SYSTEM, "a home or system folder"))
        } else if self.checkout_root.starts_with(&self.path) {
            Some((rules::REMOVE_PROJECT, "the whole project"))
        } else if self.is_history_folder() {
            Some((rules::REMOVE_HISTORY, "the repository's history"))
        } else {
            None
        }
    }

    fn is_history_folder(&self) -> bool {
        let Ok(relative_path) = self.path.strip_prefix(self.checkout_root) else { return false };
        HISTORY_FOLDERS.iter().any(|folder| in_lower_case(relative_path) == Path::new(folder))
    }

    fn is_home_or_system_folder(&self) -> bool {
        let holds_own_home = self.home.starts_with(&self.path);
        let is_any_home = PARENTS_OF_HOMES.iter().any(|parent| self.path.parent() == Some(Path::new(parent)));
        let path = self.path.to_string_lossy();
        holds_own_home
            || is_any_home
            || is_windows_system_folder(&path)
            || SYSTEM_FOLDERS.split_whitespace().any(|folder| folder.eq_ignore_ascii_case(&path))
    }

    /// Whether what the path holds can be made again, or is not worth a question.
    fn is_harmless(&self) -> bool {
        let name = self.name();
        // A variable at the start may hold any folder, and only the path's end says what it is.
        if self.written.starts_with(UNKNOWN) {
            return matches_any(REGENERABLE, &name);
        }
        let Ok(relative_path) = self.path.strip_prefix(self.checkout_root) else {
            return expendable::is_temporary(&self.path, &self.home)
                || expendable::is_cache_elsewhere(&self.path, &self.home);
        };
        let lower_case_path = in_lower_case(relative_path);
        if lower_case_path.starts_with(".git") {
            return matches_any(GIT_LITTER, &name);
        }
        let git_can_restore_it = self.is_single_file() && !matches_any(USUALLY_UNTRACKED, &name.to_lowercase());
        git_can_restore_it
            || self.is_expendable(relative_path)
            || (self.ignores_case && self.is_expendable(&lower_case_path))
    }

    fn is_expendable(&self, relative_path: &Path) -> bool {
        let name = relative_path.file_name().unwrap_or_default().to_string_lossy();
        matches_any(LITTER, &name) || expendable::is_output(self.checkout_root, relative_path)
    }

    fn is_single_file(&self) -> bool {
        let is_glob = self.path.to_string_lossy().contains(['*', '?', '[']) || self.written.ends_with('*');
        if is_glob || self.is_partly_unknown() || self.path.is_dir() {
            return false;
        }
        self.depth == Depth::FilesOnly || self.path.extension().is_some() || self.path.is_file()
    }

    fn is_partly_unknown(&self) -> bool {
        self.path.to_string_lossy().contains(UNKNOWN)
    }

    fn name(&self) -> Cow<'_, str> {
        self.path.file_name().unwrap_or_default().to_string_lossy()
    }
}
