//! Judges git commands that discard work or rewrite a remote's history.
//!
//! This file follows a script's git commands and judges those about the work tree. `push` judges a push, and `refs`
//! the commands that move or delete a local branch.

mod push;
mod refs;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::{branches, expendable};
use crate::analysis::shell::git::GitCommand;
use crate::analysis::shell::options::{self, Parsed, ValueOptions};
use crate::analysis::shell::{Command, UNKNOWN};
use crate::base::paths::normalise;
use crate::base::wildcard::matches_any;
use crate::project::checkout;
use crate::runtime::call::Call;
use crate::runtime::verdicts::{Objection, rules};

const LONG_VALUE_OPTIONS: &[&str] =
    &["source", "exclude", "push-option", "repo", "expire", "expire-unreachable", "depth", "branch"];
/// The verbs for which `-n` means `--dry-run`.
const VERBS_WITH_SHORT_DRY_RUN: [&str; 6] = ["push", "clean", "reflog", "rm", "prune", "read-tree"];
const FILE_EXTENSION_LENGTHS: RangeInclusive<usize> = 1..=6;

const PRUNES_COMMITS: &str = "deletes unreachable commits at once";

/// Judges the git commands of one script in their order, and remembers what the earlier ones did.
pub(super) struct GitJudge<'a> {
    call: &'a Call<'a>,
    /// The branch that an earlier command switched to.
    switched_to: Option<String>,
    /// The repositories that earlier commands made in a temporary folder. They hold nobody's work.
    throwaway_repositories: Vec<PathBuf>,
    /// Whether an earlier command was `git diff`.
    has_seen_diff: bool,
}

impl<'a> GitJudge<'a> {
    pub(super) fn new(call: &'a Call<'a>) -> Self {
        Self { call, switched_to: None, throwaway_repositories: Vec::new(), has_seen_diff: false }
    }

    pub(super) fn judge(&mut self, command: &Command) -> Vec<Objection> {
        let Some(git) = GitCommand::of(command) else { return Vec::new() };
        let verb = git.verb.as_str();
        let parsed = options::parse(&git.arguments, value_options(verb));
        if is_dry_run(verb, &parsed) {
            return Vec::new();
        }
        if verb == "init" || verb == "clone" {
            self.note_new_repository(&git, &parsed);
            return Vec::new();
        }
        // Even a throwaway clone pushes to a real remote.
        if verb == "push" {
            return push::judge(self.call, &parsed, self.current_branch(&git.cwd).as_deref());
        }
        if self.is_in_throwaway_repository(&git, command) {
            return Vec::new();
        }
        match verb {
            "checkout" | "switch" => self.judge_checkout(&git, &parsed),
            "branch" => refs::judge_branch(self.call, &parsed, self.current_branch(&git.cwd).as_deref()),
            "update-ref" => {
                refs::judge_update_ref(self.call, &parsed, &command.stdin, self.current_branch(&git.cwd).as_deref())
            }
            "fetch" | "pull" => refs::judge_fetch(self.call, &parsed),
            "symbolic-ref" if parsed.operands.len() > 1 => {
                Vec::from_iter(branches::judge_move(self.call, first_operand(&parsed)))
            }
            "worktree" if parsed.has(&["B"]) => Vec::from_iter(self.judge_reset_branch(&parsed)),
            "apply" if self.has_seen_diff && reverses_its_input(&parsed) => vec![discards_changes()],
            "diff" => {
                self.has_seen_diff = true;
                Vec::new()
            }
            "reflog" => Vec::from_iter(judge_reflog(&parsed)),
            _ => Vec::from_iter(judge_other_verb(verb, &parsed)),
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
    fn judge_checkout(&mut self, git: &GitCommand, parsed: &Parsed<'_>) -> Vec<Objection> {
        let mut objections = Vec::from_iter(self.judge_reset_branch(parsed));
        let new_branch = parsed.first_value(&["b", "B", "c", "C"]);
        let overwrites_files = git.verb == "checkout" && new_branch.is_none() && names_paths(git, parsed);
        // Taking one side of a conflict loses nothing that the other commit does not have.
        let resolves_conflict = parsed.has(&["ours", "theirs"]);
        let is_forced = parsed.has(&["f", "force", "discard-changes"]);
        if is_forced || (overwrites_files && !resolves_conflict) {
            objections.push(discards_changes());
        }
        if let Some(branch) = new_branch.or(parsed.operands.first().copied())
            && !overwrites_files
        {
            self.switched_to = Some(branch.to_owned());
        }
        objections
    }

    /// With `-B` or `-C`, a branch that exists is pointed at another commit.
    fn judge_reset_branch(&self, parsed: &Parsed<'_>) -> Option<Objection> {
        let branch =
            if parsed.has(&["force-create"]) { first_operand(parsed) } else { parsed.first_value(&["B", "C"])? };
        branches::judge_move(self.call, branch)
    }

    /// The branch that is checked out at this point of the script, if that is known.
    fn current_branch(&self, cwd: &Path) -> Option<String> {
        match &self.switched_to {
            // `git switch -` goes back to a branch that only git knows.
            Some(branch) if branch == "-" || branch.contains(UNKNOWN) => None,
            Some(branch) => Some(branch.clone()),
            None if cwd.to_string_lossy().contains(UNKNOWN) => None,
            None => checkout::branch(cwd),
        }
    }
}

fn discards_changes() -> Objection {
    rules::DISCARD_CHANGES.ask("discards uncommitted changes")
}

/// After `git diff`, such a command takes the work tree's changes out again.
fn reverses_its_input(parsed: &Parsed<'_>) -> bool {
    parsed.has(&["R", "reverse"]) && !parsed.has(&["cached", "check"]) && matches!(parsed.operands[..], [] | ["-"])
}

fn judge_reflog(parsed: &Parsed<'_>) -> Option<Objection> {
    match first_operand(parsed) {
        "expire" if expires_at_once(parsed, &["expire", "expire-unreachable"]) => {
            Some(rules::PURGE_REFLOG.deny("purges the reflog, git's record of lost commits"))
        }
        "expire" | "delete" | "drop" => Some(rules::PURGE_REFLOG.ask("removes reflog entries")),
        _ => None,
    }
}

/// Judges the verbs whose risk shows in their arguments alone.
fn judge_other_verb(verb: &str, parsed: &Parsed<'_>) -> Option<Objection> {
    let subcommand = first_operand(parsed);
    let is_forced = parsed.has(&["f", "force"]);
    let objection = match verb {
        "reset" if parsed.has(&["hard", "merge"]) => discards_changes(),
        "restore" if parsed.has(&["W", "worktree"]) || !parsed.has(&["S", "staged"]) => discards_changes(),
        "rm" if is_forced && !parsed.has(&["cached"]) => discards_changes(),
        "submodule" if is_forced && ["deinit", "update"].contains(&subcommand) => discards_changes(),
        "read-tree" if parsed.has(&["reset"]) && parsed.has(&["u"]) => discards_changes(),
        "checkout-index" if is_forced && !parsed.has(&["prefix"]) => discards_changes(),
        "worktree" if is_forced && subcommand == "remove" => {
            rules::DISCARD_CHANGES.ask("removes a worktree with its uncommitted changes")
        }
        "clean" if !parsed.has(&["i", "interactive"]) => rules::CLEAN.ask("deletes untracked files"),
        "stash" if ["drop", "clear"].contains(&subcommand) => rules::DROP_STASH.ask("deletes stashed work"),
        "gc" if expires_at_once(parsed, &["prune"]) => rules::PRUNE_COMMITS.ask(PRUNES_COMMITS),
        "prune" => rules::PRUNE_COMMITS.ask(PRUNES_COMMITS),
        "filter-branch" | "filter-repo" if !parsed.has(&["analyze"]) => {
            rules::REWRITE_HISTORY.ask("rewrites the repository's history")
        }
        _ => return None,
    };
    Some(objection)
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
        "worktree" => "bB",
        "update-ref" => "m",
        _ => "",
    };
    ValueOptions::short_and_long(short, LONG_VALUE_OPTIONS)
}

fn is_dry_run(verb: &str, parsed: &Parsed<'_>) -> bool {
    let is_asked_for = parsed.has(&["dry-run"]) || (VERBS_WITH_SHORT_DRY_RUN.contains(&verb) && parsed.has(&["n"]));
    is_asked_for && !parsed.has(&["no-dry-run"])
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
