//! Judges git commands that discard work or rewrite a remote's history.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::expendable;
use super::risk::{Risk, ask, deny};
use crate::analysis::shell::Command;
use crate::analysis::shell::git::GitCommand;
use crate::analysis::shell::options::{self, Parsed, ValueOptions};
use crate::base::paths::normalise;
use crate::base::wildcard::{matches_any, wildcard};
use crate::project::checkout;
use crate::runtime::call::Call;

const ALWAYS_PROTECTED: [&str; 2] = ["main", "master"];
const LONG_VALUE_OPTIONS: &[&str] =
    &["source", "exclude", "push-option", "repo", "expire", "expire-unreachable", "depth", "branch"];
/// The verbs for which `-n` means `--dry-run`.
const VERBS_WITH_SHORT_DRY_RUN: [&str; 5] = ["push", "clean", "reflog", "rm", "prune"];
const FORCE: &[&str] = &["f", "force"];
const DELETE: &[&str] = &["d", "delete"];
const FILE_EXTENSION_LENGTHS: RangeInclusive<usize> = 1..=6;

const DISCARDS_CHANGES: &str = "discards uncommitted changes";
const PRUNES_COMMITS: &str = "deletes unreachable commits at once";

/// Judges the git commands of one script in their order, and remembers what the earlier ones did.
pub(super) struct GitJudge<'a> {
    call: &'a Call<'a>,
    /// The branch that an earlier command switched to.
    switched_to: Option<String>,
    /// The repositories that earlier commands made in a temporary folder. They hold nobody's work.
    throwaway_repositories: Vec<PathBuf>,
}

impl<'a> GitJudge<'a> {
    pub(super) fn new(call: &'a Call<'a>) -> Self {
        Self { call, switched_to: None, throwaway_repositories: Vec::new() }
    }

    pub(super) fn judge(&mut self, command: &Command) -> Option<Risk> {
        let git = GitCommand::of(command)?;
        let verb = git.verb.as_str();
        let parsed = options::parse(&git.arguments, value_options(verb));
        if is_dry_run(verb, &parsed) {
            return None;
        }
        if verb == "init" || verb == "clone" {
            self.note_new_repository(&git, &parsed);
            return None;
        }
        // Even a throwaway clone pushes to a real remote.
        if verb == "push" {
            return self.judge_push(&git, &parsed);
        }
        if self.is_in_throwaway_repository(&git, command) {
            return None;
        }
        match verb {
            "checkout" | "switch" => self.judge_checkout(&git, &parsed),
            "branch" => self.judge_branch(&parsed),
            "update-ref" => self.judge_update_ref(&parsed),
            "reflog" => judge_reflog(&parsed),
            _ => judge_other_verb(verb, &parsed),
        }
    }

    /// Remembers the repository that `init` or `clone` makes, if it is in a temporary folder.
    fn note_new_repository(&mut self, git: &GitCommand, parsed: &Parsed<'_>) {
        let folder = match (git.verb.as_str(), parsed.operands.as_slice()) {
            ("init", []) => git.cwd.clone(),
            ("init", [.., folder]) => normalise(&git.cwd, folder),
            ("clone", [_source, .., folder]) => normalise(&git.cwd, folder),
            _ => return,
        };
        if expendable::is_scratch(&folder, self.call.project) {
            self.throwaway_repositories.push(folder);
        }
    }

    fn is_in_throwaway_repository(&self, git: &GitCommand, command: &Command) -> bool {
        let points_elsewhere = command.words.iter().any(|word| matches_any("--git-dir* --work-tree*", word))
            || command.env.iter().any(|(name, _)| matches_any("GIT_DIR GIT_WORK_TREE", name));
        !points_elsewhere && self.throwaway_repositories.iter().any(|folder| git.cwd.starts_with(folder))
    }

    /// Judges `checkout` or `switch`. If it only changes the branch, that branch is remembered for a later push.
    fn judge_checkout(&mut self, git: &GitCommand, parsed: &Parsed<'_>) -> Option<Risk> {
        let new_branch = parsed.first_value(&["b", "B", "c", "C"]);
        let overwrites_files = git.verb == "checkout" && new_branch.is_none() && names_paths(git, parsed);
        // Taking one side of a conflict loses nothing that the other commit does not have.
        let resolves_conflict = parsed.has(&["ours", "theirs"]);
        let is_forced = parsed.has(&["f", "force", "discard-changes"]);
        if is_forced || (overwrites_files && !resolves_conflict) {
            return ask(DISCARDS_CHANGES);
        }
        if let Some(branch) = new_branch.or(parsed.operands.first().copied()) {
            self.switched_to = Some(branch.to_owned());
        }
        None
    }

    fn judge_branch(&self, parsed: &Parsed<'_>) -> Option<Risk> {
        let is_forced = parsed.has(FORCE);
        let deletes_by_force = parsed.has(&["D"]) || (is_forced && parsed.has(DELETE));
        if deletes_by_force {
            return match parsed.operands.iter().find(|branch| self.is_protected(branch)) {
                Some(branch) => deny(format!("deletes the protected branch `{branch}`")),
                None => ask("deletes a branch that may not be merged"),
            };
        }
        let branch = first_operand(parsed);
        if is_forced && self.is_protected(branch) {
            return ask(format!("moves the protected branch `{branch}`"));
        }
        None
    }

    fn judge_update_ref(&self, parsed: &Parsed<'_>) -> Option<Risk> {
        if !parsed.has(&["d"]) {
            return None;
        }
        let name = first_operand(parsed);
        if self.is_protected(name) {
            return deny(format!("deletes the protected branch `{name}`"));
        }
        ask("deletes a ref")
    }

    fn judge_push(&self, git: &GitCommand, parsed: &Parsed<'_>) -> Option<Risk> {
        let forces_all = is_forced_push(parsed) && parsed.has(&["all", "branches"]);
        if forces_all || parsed.has(&["mirror"]) {
            return deny("forces every branch of the remote, the protected ones too");
        }
        let refspecs = match parsed.operands.as_slice() {
            [_remote, refspecs @ ..] if !refspecs.is_empty() => refspecs,
            _ => &["HEAD"],
        };
        refspecs.iter().filter_map(|refspec| self.judge_refspec(refspec, parsed, &git.cwd)).max()
    }

    /// Judges one `source:target` of a push. A name without a colon is both the source and the target.
    fn judge_refspec(&self, refspec: &str, parsed: &Parsed<'_>, cwd: &Path) -> Option<Risk> {
        let (source, target) = refspec.split_once(':').unwrap_or((refspec, refspec));
        let action = if source.is_empty() || parsed.has(DELETE) {
            "deletes"
        } else if source.starts_with('+') || is_forced_push(parsed) {
            "forces"
        } else if parsed.has(&["prune"]) {
            return ask("deletes the remote's other branches");
        } else {
            return None;
        };
        let branch = match target.trim_start_matches('+') {
            "HEAD" | "@" => self.current_branch(cwd),
            named => named.to_owned(),
        };
        if self.is_protected(&branch) {
            deny(format!("{action} the protected branch `{branch}`"))
        } else {
            ask(format!("{action} `{branch}` on the remote"))
        }
    }

    /// The branch that is checked out at this point of the script, or `HEAD` if that is not known.
    fn current_branch(&self, cwd: &Path) -> String {
        self.switched_to.clone().or_else(|| checkout::branch(cwd)).unwrap_or_else(|| "HEAD".to_owned())
    }

    /// Whether `name`, a branch or its full ref, is protected. The name `*` means all branches, so it counts too.
    fn is_protected(&self, name: &str) -> bool {
        let branch = name.trim_start_matches("refs/").trim_start_matches("heads/");
        let from_settings = self.call.settings().protected_branches.iter().map(String::as_str);
        branch == "*" || ALWAYS_PROTECTED.into_iter().chain(from_settings).any(|pattern| wildcard(pattern, branch))
    }
}

fn judge_reflog(parsed: &Parsed<'_>) -> Option<Risk> {
    match first_operand(parsed) {
        "expire" if expires_at_once(parsed, &["expire", "expire-unreachable"]) => {
            deny("purges the reflog, git's record of lost commits")
        }
        "expire" | "delete" | "drop" => ask("removes reflog entries"),
        _ => None,
    }
}

/// Judges the verbs whose risk shows in their arguments alone.
fn judge_other_verb(verb: &str, parsed: &Parsed<'_>) -> Option<Risk> {
    let subcommand = first_operand(parsed);
    let is_forced = parsed.has(FORCE);
    match verb {
        "reset" if parsed.has(&["hard", "merge"]) => ask(DISCARDS_CHANGES),
        "restore" if parsed.has(&["W", "worktree"]) || !parsed.has(&["S", "staged"]) => ask(DISCARDS_CHANGES),
        "rm" if is_forced && !parsed.has(&["cached"]) => ask(DISCARDS_CHANGES),
        "submodule" if is_forced && subcommand == "deinit" => ask(DISCARDS_CHANGES),
        "worktree" if is_forced && subcommand == "remove" => ask("removes a worktree with its uncommitted changes"),
        "clean" if !parsed.has(&["i", "interactive"]) => ask("deletes untracked files"),
        "stash" if ["drop", "clear"].contains(&subcommand) => ask("deletes stashed work"),
        "gc" if expires_at_once(parsed, &["prune"]) => ask(PRUNES_COMMITS),
        "prune" => ask(PRUNES_COMMITS),
        "filter-branch" | "filter-repo" if !parsed.has(&["analyze"]) => ask("rewrites the repository's history"),
        _ => None,
    }
}

/// The options of `verb` that take a value.
fn value_options(verb: &str) -> ValueOptions {
    let short = match verb {
        "checkout" | "switch" => "bBcC",
        "restore" => "s",
        "clean" => "e",
        "push" => "o",
        "stash" => "m",
        "init" | "clone" => "b",
        _ => "",
    };
    ValueOptions::short_and_long(short, LONG_VALUE_OPTIONS)
}

fn is_dry_run(verb: &str, parsed: &Parsed<'_>) -> bool {
    parsed.has(&["dry-run"]) || (VERBS_WITH_SHORT_DRY_RUN.contains(&verb) && parsed.has(&["n"]))
}

fn is_forced_push(parsed: &Parsed<'_>) -> bool {
    parsed.has(&["f", "force", "force-with-lease"])
}

/// Whether one of the options with these `names` sets a time of expiry that spares nothing.
fn expires_at_once(parsed: &Parsed<'_>, names: &[&str]) -> bool {
    parsed.values(names).any(|time| ["now", "all", "0"].contains(&time))
}

/// The first operand, or an empty text if there is none.
fn first_operand<'a>(parsed: &Parsed<'a>) -> &'a str {
    parsed.operands.first().copied().unwrap_or("")
}

/// Whether a `git checkout` names files, and not only a branch.
fn names_paths(git: &GitCommand, parsed: &Parsed<'_>) -> bool {
    let Some((last, earlier)) = git.arguments.split_last() else { return false };
    let has_words_after_dashes = earlier.iter().any(|word| word == "--");
    if has_words_after_dashes || parsed.operands.len() > 1 {
        return true;
    }
    // A final `--` says that the word before it is a branch.
    if last == "--" {
        return false;
    }
    // If a word could name both a file and a branch, git takes the branch.
    parsed.operands.iter().any(|word| looks_like_path(word, &git.cwd) && !checkout::is_ref(&git.cwd, word))
}

fn looks_like_path(word: &str, cwd: &Path) -> bool {
    let is_pathspec = word.starts_with(['.', ':']) || word.ends_with('/') || word.contains('*');
    is_pathspec || cwd.join(word).exists() || has_file_extension(word)
}

/// The `.x` of a branch such as `2.x` is no extension.
fn has_file_extension(word: &str) -> bool {
    let Some((_, ending)) = word.rsplit_once('.') else { return false };
    let is_lower_case = ending.bytes().all(|byte| byte.is_ascii_lowercase());
    is_lower_case && FILE_EXTENSION_LENGTHS.contains(&ending.len()) && ending != "x"
}
