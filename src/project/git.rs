//! Runs the user's `git`, for the few hooks that cannot do without it.
//!
//! Its main use is to tell a session's own work from what was there before. [`Git::baseline`] records the state of the
//! work tree at the session's start, and [`Git::changed_since`] compares the present state with that baseline.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::checkout;
use crate::base::hash::digest;
use crate::base::process;

/// If more files than this are uncommitted at a session's start, the baseline records none of them.
const MAX_DIRTY_FILES: usize = 5000;

/// The git settings that every command is given with `-c`.
const CONFIG: [&str; 5] = [
    // A repository's git hooks and its file system monitor are programs of its own choice, which we must not run.
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "user.name=fnd-hook",
    "user.email=fnd-hook@localhost",
];

/// Runs git commands in one checkout, all under one deadline.
#[derive(Clone, Copy)]
pub(crate) struct Git<'a> {
    /// The top of the checkout.
    pub(crate) checkout_root: &'a Path,
    /// An index file to use in place of the repository's own.
    index: Option<&'a Path>,
    /// A folder for new objects to use in place of the repository's own.
    objects: Option<&'a Path>,
    deadline: Instant,
}

impl<'a> Git<'a> {
    /// How long a hook may spend on git. If `fnd-hook` runs past the timeout that the plugin gives the host, the host
    /// drops the whole reply, with the guards' verdicts in it. So git gets only half of that timeout.
    pub(crate) const HOOK_TIME: Duration = Duration::from_secs(5);

    /// Finds the checkout that holds `folder`, if there is one. All commands together may take `limit`.
    pub(crate) fn at(folder: &'a Path, limit: Duration) -> Option<Self> {
        let top = checkout::nearest_with(folder, ".git")?;
        Some(Self { checkout_root: top, index: None, objects: None, deadline: Instant::now() + limit })
    }

    /// Makes the commands use the index file `index`, so that what the user has staged stays as it is.
    pub(crate) fn with_index(self, index: &'a Path) -> Self {
        Self { index: Some(index), ..self }
    }

    /// Makes the commands write their objects to `folder`.
    pub(crate) fn with_objects(self, folder: &'a Path) -> Self {
        Self { objects: Some(folder), ..self }
    }

    /// Runs one command, and returns its output without white space at either end.
    pub(crate) fn run(&self, arguments: &[&str]) -> Result<String> {
        let no_input = String::new();
        self.run_with_input(arguments, no_input)
    }

    /// Like [`Self::run`], with `input` and a newline on standard input.
    pub(crate) fn run_with_input(&self, arguments: &[&str], input: String) -> Result<String> {
        let verb = arguments[0];
        let time_left = self.deadline.saturating_duration_since(Instant::now());
        let finished = process::run(self.command(arguments), input, time_left)
            .map_err(|cause| anyhow!("`git {verb}` failed: {cause}"))?;
        ensure!(finished.status == 0, "`git {verb}` failed: {}", finished.stderr);
        Ok(finished.stdout)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut git = Command::new("git");
        for setting in CONFIG {
            git.args(["-c", setting]);
        }
        git.arg("--no-optional-locks").args(arguments).current_dir(self.checkout_root);
        // Inherited values of these variables could point git at another repository.
        git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        // Nobody is there to type a password.
        git.env("GIT_TERMINAL_PROMPT", "0");
        if let Some(index) = self.index {
            git.env("GIT_INDEX_FILE", index);
        }
        if let Some(objects) = self.objects {
            git.env("GIT_OBJECT_DIRECTORY", objects);
        }
        git
    }

    /// Notes how the work tree is now.
    pub(crate) fn baseline(&self) -> Result<Baseline> {
        let dirty_files = self.dirty_files()?;
        let dirty = if dirty_files.len() <= MAX_DIRTY_FILES {
            Some(dirty_files.iter().map(|file| self.fingerprint(&file.path)).collect())
        } else {
            None
        };
        Ok(Baseline { checkout: self.checkout_id(), time: SystemTime::now(), head: self.head(), dirty })
    }

    /// The files that have changed since the baseline, committed or not. A file that already had uncommitted changes at
    /// the baseline counts only if it was touched again.
    ///
    /// The list is also empty if the answer cannot be known: the baseline had too many uncommitted files to record, or
    /// is of another checkout.
    pub(crate) fn changed_since(&self, baseline: &Baseline) -> Result<Vec<ChangedFile>> {
        let Some(dirty_before) = &baseline.dirty else { return Ok(Vec::new()) };
        if baseline.checkout != self.checkout_id() {
            return Ok(Vec::new());
        }
        let dirty_now = self.dirty_files()?;
        let mut changed = self.committed_since(baseline)?;
        changed.extend(dirty_now);
        changed.sort_by(|a, b| a.path.cmp(&b.path));
        changed.dedup_by(|a, b| a.path == b.path);
        changed.retain(|file| !dirty_before.contains(&self.fingerprint(&file.path)));
        Ok(changed)
    }

    /// The files of each commit that was made since the baseline, oldest first.
    fn committed_since(&self, baseline: &Baseline) -> Result<Vec<ChangedFile>> {
        let Some(head) = self.head() else { return Ok(Vec::new()) };
        let range = match &baseline.head {
            Some(old_head) if *old_head == head => return Ok(Vec::new()),
            Some(old_head) => format!("{old_head}..{head}"),
            None => head,
        };
        // A pull or a switch of branch can bring in commits from before the session. `--max-age` leaves those out.
        let started = baseline.time.duration_since(SystemTime::UNIX_EPOCH)?.as_secs();
        let commits = self.run(&["rev-list", "--reverse", "--no-merges", &format!("--max-age={started}"), &range])?;

        let list_files = ["diff-tree", "--stdin", "--root", "--no-commit-id", "-r", "-z", "--name-status"];
        let listing = self.run_with_input(&list_files, commits)?;
        let mut fields = listing.split('\0');
        let mut changed = Vec::new();
        while let Some(status) = fields.next()
            && let Some(path) = fields.next()
        {
            changed.push(ChangedFile::new(status, path));
        }
        Ok(changed)
    }

    /// The files that differ from the last commit, or that git does not track yet.
    pub(crate) fn dirty_files(&self) -> Result<Vec<ChangedFile>> {
        let status = self.run(&[
            "status",
            "--porcelain",
            "-z",
            // A file's entry may start with a space, which `run` would trim from the start of the output. This flag
            // puts an entry for the branch first, which is skipped below.
            "--branch",
            "--no-ahead-behind",
            "--no-renames",
            "--untracked-files=all",
            "--ignore-submodules",
        ])?;
        let files = status.split('\0').skip(1);
        Ok(files.filter_map(ChangedFile::from_status_entry).collect())
    }

    /// The commit that is checked out. A new repository has none.
    fn head(&self) -> Option<String> {
        self.run(&["rev-parse", "--verify", "--quiet", "HEAD"]).ok()
    }

    fn checkout_id(&self) -> String {
        digest(&self.checkout_root.to_string_lossy())
    }

    /// A digest of a file's path, size and time. Sessions store it, so the text that is hashed must not change.
    fn fingerprint(&self, path: &str) -> String {
        let metadata = self.checkout_root.join(path).symlink_metadata().ok();
        let size_and_time = metadata.and_then(|file| {
            let time = file.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
            Some((file.len(), time.as_secs(), time.subsec_nanos()))
        });
        digest(&format!("{path} {size_and_time:?}"))
    }
}

/// The work tree as a session found it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Baseline {
    /// A digest of the checkout's path.
    checkout: String,
    pub(crate) time: SystemTime,
    /// The commit that was checked out, or `None` in a repository without commits.
    pub(crate) head: Option<String>,
    /// The fingerprint of each dirty file, or `None` if there were too many.
    dirty: Option<BTreeSet<String>>,
}

/// A file that was added, edited or deleted.
#[derive(Clone)]
pub(crate) struct ChangedFile {
    /// The path from the top of the checkout.
    pub(crate) path: String,
    /// Whether it was added or deleted.
    pub(crate) was_added_or_deleted: bool,
}

impl ChangedFile {
    fn new(status: &str, path: &str) -> Self {
        Self { path: path.to_owned(), was_added_or_deleted: status.contains(['A', 'D', '?']) }
    }

    /// Reads an entry of `git status --porcelain`: two letters of status, a space and the path.
    fn from_status_entry(entry: &str) -> Option<Self> {
        let (status, rest) = entry.split_at_checked("XY".len())?;
        let (_space, path) = rest.split_at_checked(" ".len())?;
        Some(Self::new(status, path))
    }
}
