//! The user's `git`, for the few hooks that cannot do without it.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use crate::base::hash::digest;
use crate::base::process;

/// Past this many changed files, a session's own work is not told apart.
const MAX_DIRTY: usize = 5000;

pub(crate) struct Git<'a> {
    pub(crate) top: &'a Path,
    /// In place of the repository's own.
    pub(crate) index: Option<&'a Path>,
    deadline: Instant,
}

impl<'a> Git<'a> {
    /// Half of what the wiring allows a hook: past that, the host would drop the guards' verdicts too.
    pub(crate) const HOOK_TIME: Duration = Duration::from_secs(5);

    /// `None` outside a checkout. All of its commands together may take `limit`.
    pub(crate) fn at(folder: &'a Path, limit: Duration) -> Option<Self> {
        Some(Self { top: super::checkout::holder(folder, ".git")?, index: None, deadline: Instant::now() + limit })
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Result<String> {
        self.run_on(arguments, String::new())
    }

    fn run_on(&self, arguments: &[&str], input: String) -> Result<String> {
        let mut git = Command::new("git");
        // The project's own hooks and monitor are commands, which its files must not get to run.
        git.args([
            "-c",
            "core.hooksPath=/dev/null",
            "-c",
            "core.fsmonitor=false",
            "-c",
            "core.splitIndex=false",
            "--no-optional-locks",
        ]);
        git.args(["-c", "user.name=fnd-hook", "-c", "user.email=fnd-hook@localhost"])
            .args(arguments)
            .current_dir(self.top);
        git.env_remove("GIT_DIR")
            .env_remove("GIT_WORK_TREE")
            .env_remove("GIT_INDEX_FILE")
            .envs(self.index.map(|index| ("GIT_INDEX_FILE", index)));
        let ran = process::run(git, input, self.deadline.saturating_duration_since(Instant::now()));
        let ran = ran.map_err(|cause| anyhow!("`git {}` failed: {cause}", arguments[0]))?;
        ensure!(ran.status == 0, "`git {}` failed: {}", arguments[0], ran.stderr);
        Ok(ran.stdout)
    }

    fn head(&self) -> Option<String> {
        self.run(&["rev-parse", "--verify", "--quiet", "HEAD"]).ok()
    }

    fn dirty(&self) -> Result<Vec<Changed>> {
        // The first entry, the branch, keeps a later one's leading space from being trimmed.
        let status = self.run(&[
            "status",
            "--porcelain",
            "-z",
            "--branch",
            "--no-ahead-behind",
            "--no-renames",
            "--untracked-files=all",
            "--ignore-submodules",
        ])?;
        Ok(status
            .split('\0')
            .skip(1)
            .filter_map(|entry| Some(Changed::new(entry.get(..2)?, entry.get(3..)?)))
            .collect())
    }

    fn signature(&self, path: &str) -> String {
        let file =
            self.top.join(path).symlink_metadata().ok().map(|file| (file.len(), file.mtime(), file.mtime_nsec()));
        digest(&format!("{path} {file:?}"))
    }

    pub(crate) fn baseline(&self) -> Result<Baseline> {
        let dirty = self.dirty()?;
        let dirty = (dirty.len() <= MAX_DIRTY).then(|| dirty.iter().map(|file| self.signature(&file.path)).collect());
        Ok(Baseline {
            checkout: digest(&self.top.to_string_lossy()),
            time: SystemTime::now(),
            head: self.head(),
            dirty,
        })
    }

    /// The files that have changed since the baseline, committed or not. What was dirty then, and is as it was, is not among them.
    pub(crate) fn changed_since(&self, baseline: &Baseline) -> Result<Vec<Changed>> {
        let Some(before) = baseline.dirty.as_ref().filter(|_| baseline.checkout == digest(&self.top.to_string_lossy()))
        else {
            return Ok(Vec::new());
        };
        let mut changed = self.dirty()?;
        if let Some(head) = self.head().filter(|head| Some(head) != baseline.head.as_ref()) {
            let range = baseline.head.as_ref().map_or(head.clone(), |base| format!("{base}..{head}"));
            // Older commits came with a pull or a switch of branch.
            let since = format!("--max-age={}", baseline.time.duration_since(SystemTime::UNIX_EPOCH)?.as_secs());
            let commits = self.run(&["rev-list", "--reverse", "--no-merges", &since, &range])?;
            let listing = ["diff-tree", "--stdin", "--root", "--no-commit-id", "-r", "-z", "--name-status"];
            let committed = self.run_on(&listing, commits)?;
            let fields: Vec<_> = committed.split('\0').collect();
            changed.splice(0..0, fields.chunks_exact(2).map(|pair| Changed::new(pair[0], pair[1])));
        }
        changed.sort_by(|a, b| a.path.cmp(&b.path));
        changed.dedup_by(|a, b| a.path == b.path);
        changed.retain(|file| !before.contains(&self.signature(&file.path)));
        Ok(changed)
    }
}

/// The work tree as a session found it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Baseline {
    checkout: String,
    pub(crate) time: SystemTime,
    head: Option<String>,
    dirty: Option<BTreeSet<String>>,
}

pub(crate) struct Changed {
    /// From the top of the checkout.
    pub(crate) path: String,
    /// It was added or deleted.
    pub(crate) is_structural: bool,
}

impl Changed {
    fn new(status: &str, path: &str) -> Self {
        Self { path: path.to_owned(), is_structural: status.contains(['A', 'D', '?']) }
    }
}
