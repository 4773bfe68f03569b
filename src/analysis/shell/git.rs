//! A `git` command line, with an option table for each verb that needs one.

use std::path::PathBuf;

use super::options::{self, Parsed};
use super::{Command, UNKNOWN};
use crate::base::paths::normalise;

/// Verbs of git itself, which no alias can replace.
const VERBS: &str = "add am apply archive bisect blame branch bundle cat-file check-ignore checkout cherry cherry-pick clean \
    clone commit commit-tree config count-objects describe diff diff-files diff-index diff-tree difftool fast-import fetch \
    filter-branch for-each-ref format-patch fsck gc grep hash-object help hook http-push init interpret-trailers lfs log \
    ls-files ls-remote ls-tree maintenance merge merge-base mergetool mv name-rev notes prune pull push range-diff read-tree \
    rebase reflog remote replace reset restore rev-list rev-parse revert rm send-pack shortlog show show-branch show-ref \
    sparse-checkout stash status submodule switch symbolic-ref tag update-index update-ref var verify-commit version \
    whatchanged worktree write-tree";

pub(crate) struct Git {
    pub(crate) verb: String,
    pub(crate) arguments: Vec<String>,
    /// Settings from `-c` and from the environment, with keys in lower case.
    pub(crate) config: Vec<(String, String)>,
    pub(crate) cwd: PathBuf,
}

impl Git {
    pub(crate) fn of(command: &Command) -> Option<Self> {
        let names_a_verb =
            || command.arguments().first().is_some_and(|verb| ["commit", "push"].contains(&verb.as_str()));
        let (global, rest) = match command.program() {
            "git" | "git.exe" | "hub" => options::leading(
                command.arguments(),
                "cC",
                &["git-dir", "work-tree", "namespace", "config-env", "attr-source"],
            ),
            // As in `$GIT commit`.
            program if program.contains(UNKNOWN) && names_a_verb() => (Parsed::default(), command.arguments()),
            program if program.strip_prefix("git-").is_some_and(is_verb) => (Parsed::default(), &command.words[..]),
            _ => return None,
        };
        let variable =
            |name: &str| command.env.iter().rev().find(|(key, _)| key == name).map(|(_, value)| value.as_str());
        let numbered = command.env.iter().filter_map(|(name, key)| {
            Some((
                key.as_str(),
                variable(&format!("GIT_CONFIG_VALUE_{}", name.strip_prefix("GIT_CONFIG_KEY_")?)).unwrap_or(""),
            ))
        });
        let packed = variable("GIT_CONFIG_PARAMETERS").unwrap_or("").replace("'='", "=");
        let pair = |setting| str::split_once(setting, '=').unwrap_or((setting, ""));
        let settings = global
            .values(&["c", "config-env"])
            .chain(packed.split('\'').filter(|setting| !setting.trim().is_empty()))
            .map(pair)
            .chain(numbered);
        let (verb, arguments) = rest.split_first()?;
        Some(Self {
            verb: verb.rsplit('/').next().and_then(|name| name.strip_prefix("git-")).unwrap_or(verb).to_owned(),
            arguments: arguments.to_vec(),
            config: settings.map(|(key, value)| (key.to_lowercase(), value.to_owned())).collect(),
            cwd: global.values(&["C"]).fold(command.cwd.clone(), |cwd, folder| normalise(&cwd, folder)),
        })
    }

    /// Whether the verb may be an alias, or another program.
    pub(crate) fn is_unknown(&self) -> bool {
        !is_verb(&self.verb)
    }

    pub(crate) fn options(&self) -> Parsed<'_> {
        let (short, long): (_, &[&str]) = match self.verb.as_str() {
            "merge" => ("mFsXS?", &["message", "file", "strategy", "strategy-option", "into-name", "cleanup"]),
            "pull" => {
                ("sXojr?S?", &["strategy", "strategy-option", "server-option", "depth", "upload-pack", "cleanup"])
            }
            "push" => ("o", &["push-option", "repo", "receive-pack", "exec", "recurse-submodules"]),
            "rebase" => ("sXxCr?S?", &["onto", "exec", "strategy", "strategy-option", "empty", "whitespace"]),
            "am" => {
                ("CpS?", &["directory", "exclude", "include", "patch-format", "whitespace", "resolvemsg", "quoted-cr"])
            }
            "cherry-pick" | "revert" => ("mXS?", &["mainline", "strategy", "strategy-option", "cleanup"]),
            "commit-tree" => ("mFpS?", &[]),
            "rm" | "mv" => ("", &[]),
            _ => (
                "mFcCtu?S?",
                &[
                    "message",
                    "file",
                    "author",
                    "date",
                    "reedit-message",
                    "reuse-message",
                    "fixup",
                    "squash",
                    "trailer",
                    "template",
                    "cleanup",
                    "pathspec-from-file",
                ],
            ),
        };
        options::parse(&self.arguments, short, long)
    }

    /// What the verb stands for, from the command line or from the user's git config.
    pub(super) fn alias(&self) -> Option<String> {
        let key = format!("alias.{}", self.verb.to_lowercase());
        if let Some((_, definition)) = self.config.iter().rev().find(|(name, _)| *name == key) {
            return Some(definition.clone());
        }
        // Rare enough that starting git costs nothing on the usual path.
        let mut git = std::process::Command::new("git");
        git.args(["config", "--get", &key]).current_dir(&self.cwd);
        let found = crate::base::process::run(git, String::new(), std::time::Duration::from_secs(1)).ok()?;
        (found.status == 0).then_some(found.stdout)
    }
}

fn is_verb(word: &str) -> bool {
    VERBS.split_whitespace().any(|verb| verb == word)
}
