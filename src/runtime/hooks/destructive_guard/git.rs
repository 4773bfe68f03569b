//! Git commands that discard work or rewrite a remote's history.

use std::path::PathBuf;

use super::files::Places;
use super::{Risk, ask, deny};
use crate::analysis::shell::Command;
use crate::analysis::shell::git::GitCommand;
use crate::analysis::shell::options::{self, Parsed, ValueOptions};
use crate::base::paths;
use crate::base::wildcard::{is_in, wildcard};
use crate::project::checkout;
use crate::runtime::call::Call;

const DISCARDS: &str = "discards uncommitted changes";

pub(super) struct Judge<'a> {
    call: &'a Call<'a>,
    /// The branch that an earlier part of the same command switched to.
    switched: Option<String>,
    /// Repositories that an earlier part made in a temporary folder. They hold nobody's work.
    throwaway: Vec<PathBuf>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(call: &'a Call<'a>) -> Self {
        Self { call, switched: None, throwaway: Vec::new() }
    }

    fn is_protected(&self, branch: &str) -> bool {
        let branch = branch.trim_start_matches("refs/").trim_start_matches("heads/");
        let own = self.call.settings().protected_branches.iter().map(String::as_str);
        ["main", "master"].into_iter().chain(own).any(|pattern| wildcard(pattern, branch) || branch == "*")
    }

    pub(super) fn judge(&mut self, command: &Command) -> Option<Risk> {
        let git = GitCommand::of(command)?;
        let short = match git.verb.as_str() {
            "checkout" | "switch" => "bBcC",
            "restore" => "s",
            "clean" => "e",
            "push" => "o",
            "stash" => "m",
            "init" | "clone" => "b",
            _ => "",
        };
        let parsed = options::parse(
            &git.arguments,
            ValueOptions::new(
                short,
                &["source", "exclude", "push-option", "repo", "expire", "expire-unreachable", "depth", "branch"],
            ),
        );
        let (has, first) = (|names: &[&str]| parsed.has(names), parsed.operands.first().copied().unwrap_or(""));
        let is_now = |names: &[&str]| parsed.values(names).any(|time| ["now", "all", "0"].contains(&time));
        match git.verb.as_str() {
            _ if has(&["dry-run"]) => None,
            "init" | "clone" => {
                let named = parsed.operands.last().filter(|_| git.verb == "init" || parsed.operands.len() > 1);
                let folder = named.map(|folder| paths::normalise(&git.cwd, folder));
                let folder = folder.or((git.verb == "init").then_some(git.cwd));
                self.throwaway.extend(folder.filter(|folder| Places::of(self.call).is_scratch(folder)));
                None
            }
            verb if verb != "push" && self.is_throwaway(&git, command) => None,
            "push" | "clean" | "reflog" | "rm" | "prune" if has(&["n"]) => None,
            "push" => self.push(&git, &parsed),
            "reset" if has(&["hard", "merge"]) => ask(DISCARDS),
            "clean" if !has(&["i", "interactive"]) => ask("deletes untracked files"),
            "restore" if has(&["W", "worktree"]) || !has(&["S", "staged"]) => ask(DISCARDS),
            "checkout" | "switch" => self.checkout(&git, &parsed),
            "rm" if has(&["f", "force"]) && !has(&["cached"]) => ask(DISCARDS),
            "stash" if ["drop", "clear"].contains(&first) => ask("deletes stashed work"),
            "branch" if has(&["D"]) || has(&["d", "delete"]) && has(&["f", "force"]) => {
                match parsed.operands.iter().find(|name| self.is_protected(name)) {
                    Some(name) => deny(format!("deletes the protected branch `{name}`")),
                    None => ask("deletes a branch that may not be merged"),
                }
            }
            "branch" if has(&["f", "force"]) && self.is_protected(first) => {
                ask(format!("moves the protected branch `{first}`"))
            }
            "update-ref" if has(&["d"]) && self.is_protected(first) => {
                deny(format!("deletes the protected branch `{first}`"))
            }
            "update-ref" if has(&["d"]) => ask("deletes a ref"),
            "worktree" if first == "remove" && has(&["f", "force"]) => {
                ask("removes a worktree with its uncommitted changes")
            }
            "submodule" if first == "deinit" && has(&["f", "force"]) => ask(DISCARDS),
            "reflog" if first == "expire" && is_now(&["expire", "expire-unreachable"]) => {
                deny("purges the reflog, git's record of lost commits")
            }
            "reflog" if ["expire", "delete", "drop"].contains(&first) => ask("removes reflog entries"),
            "gc" if is_now(&["prune"]) => ask("deletes unreachable commits at once"),
            "prune" => ask("deletes unreachable commits at once"),
            "filter-branch" | "filter-repo" if !has(&["analyze"]) => ask("rewrites the repository's history"),
            _ => None,
        }
    }

    fn is_throwaway(&self, git: &GitCommand, command: &Command) -> bool {
        let points_elsewhere = command.words.iter().any(|word| is_in("--git-dir* --work-tree*", word))
            || command.env.iter().any(|(name, _)| is_in("GIT_DIR GIT_WORK_TREE", name));
        !points_elsewhere && self.throwaway.iter().any(|folder| git.cwd.starts_with(folder))
    }

    fn checkout(&mut self, git: &GitCommand, parsed: &Parsed<'_>) -> Option<Risk> {
        let created = parsed.values(&["b", "B", "c", "C"]).next();
        // A branch's name may look like a file's, and git takes the branch.
        let is_path = |word: &&str| {
            let ending = word.rsplit_once('.').map_or("", |(_, ending)| ending);
            word.starts_with(['.', ':'])
                || word.ends_with('/')
                || word.contains('*')
                || git.cwd.join(word).exists()
                || (1..=6).contains(&ending.len())
                    && ending != "x"
                    && ending.bytes().all(|byte| byte.is_ascii_lowercase())
        };
        let names_paths = git.verb == "checkout"
            && created.is_none()
            && (git.arguments.iter().rev().skip(1).any(|word| word == "--")
                || parsed.operands.len() > 1
                || git.arguments.last().is_some_and(|last| last != "--")
                    && parsed.operands.iter().any(|word| is_path(word) && !checkout::is_ref(&git.cwd, word)));
        // Taking one side of a conflict loses nothing that the other commit does not have.
        if names_paths && !parsed.has(&["ours", "theirs"]) || parsed.has(&["f", "force", "discard-changes"]) {
            return ask(DISCARDS);
        }
        self.switched = created.or(parsed.operands.first().copied()).map(str::to_owned).or(self.switched.take());
        None
    }

    fn push(&self, git: &GitCommand, parsed: &Parsed<'_>) -> Option<Risk> {
        let is_forced = parsed.has(&["f", "force", "force-with-lease"]);
        if parsed.has(&["mirror"]) || is_forced && parsed.has(&["all", "branches"]) {
            return deny("forces every branch of the remote, the protected ones too");
        }
        let refspecs = parsed.operands.get(1..).filter(|refspecs| !refspecs.is_empty()).unwrap_or(&["HEAD"]);
        let judge = |refspec: &&str| {
            let (source, target) = refspec.split_once(':').unwrap_or((refspec, refspec));
            let verb = match source {
                _ if source.is_empty() || parsed.has(&["d", "delete"]) => "deletes",
                _ if source.starts_with('+') || is_forced => "forces",
                _ => {
                    return parsed.has(&["prune"]).then(|| Risk::Ask("deletes the remote's other branches".to_owned()));
                }
            };
            let branch = match target.trim_start_matches('+') {
                "HEAD" | "@" => {
                    self.switched.clone().or_else(|| checkout::branch(&git.cwd)).unwrap_or_else(|| "HEAD".to_owned())
                }
                named => named.to_owned(),
            };
            if self.is_protected(&branch) {
                deny(format!("{verb} the protected branch `{branch}`"))
            } else {
                ask(format!("{verb} `{branch}` on the remote"))
            }
        };
        refspecs.iter().filter_map(judge).max()
    }
}
