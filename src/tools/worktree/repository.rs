//! The git side of `fnd-tools worktree`: a worktree's path, its branch, and whether removing it would lose work.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::base::system;
use crate::tools::failure::Status;
use crate::tools::git::{self, git};
use crate::tools::settings::foundation_setting;

const DEFAULT_BRANCH_PREFIX: &str = "feat/";
const DEFAULT_BASE_BRANCH: &str = "develop";

/// A repository and its worktrees. Parallel runs take turns: while one holds this value, the others wait.
pub(super) struct Repository {
    /// The main checkout, beside which the tasks' worktrees stand.
    pub(super) main_checkout: PathBuf,
    /// Every worktree that git lists, even one whose folder has been deleted.
    worktrees: Vec<PathBuf>,
    _lock: File,
}

impl Repository {
    /// Locks the repository that `here` is in.
    pub(super) fn lock(here: &Path) -> Result<Self> {
        let git_folder =
            git::common_folder(here).map_err(|error| Status::Refused.because("not_a_repository", error))?;
        let lock = system::open_lock_of(&git_folder)?;
        lock.lock()?;
        let listing = git(here, &["worktree", "list", "--porcelain"])?;
        let worktrees: Vec<_> =
            listing.lines().filter_map(|line| line.strip_prefix("worktree ")).map(PathBuf::from).collect();
        let main_checkout = worktrees.first().context("git lists no worktree")?.clone();
        Ok(Self { main_checkout, worktrees, _lock: lock })
    }

    /// Says where a task's worktree goes: in `shop-SHOP-42`, beside the main checkout `shop`.
    pub(super) fn worktree_path(&self, work_id: &str) -> PathBuf {
        let main_name = self.main_checkout.file_name().unwrap_or_default().display();
        self.main_checkout.with_file_name(format!("{main_name}-{work_id}"))
    }

    /// Whether git lists a worktree at `path`. Its folder may have been deleted.
    pub(super) fn has_worktree(&self, path: &Path) -> bool {
        self.worktrees.iter().any(|worktree| worktree == path)
    }

    /// Adds a task's worktree, on the task's branch. That is the local branch of its name, else the branch on `origin`,
    /// else a new branch that starts from `base`.
    pub(super) fn add_worktree(&self, work_id: &str, base: Option<String>) -> Result<()> {
        let branch = self.branch_name(work_id)?;
        let path = self.worktree_path(work_id);
        let target: &str = &path.to_string_lossy();
        if path.symlink_metadata().is_ok() {
            let hint = format!("{target} exists, and is no worktree of this repository");
            return Err(Status::Refused.because("path_exists", hint));
        }
        // Git still lists a worktree whose folder was deleted by hand, and refuses to add another at its path.
        if self.has_worktree(&path) {
            git(&self.main_checkout, &["worktree", "remove", target])?;
        }

        let base = base.or(foundation_setting("base-branch")?);
        let remote_branch = format!("refs/remotes/origin/{branch}");
        if self.has_ref(&format!("refs/heads/{branch}")) {
            git(&self.main_checkout, &["worktree", "add", target, &branch])?;
        } else if self.has_ref(&remote_branch) {
            git(&self.main_checkout, &["worktree", "add", "--track", "-b", &branch, target, &remote_branch])?;
        } else {
            let start = self.find_base(base.as_deref().unwrap_or(DEFAULT_BASE_BRANCH))?;
            git(&self.main_checkout, &["worktree", "add", "--no-track", "-b", &branch, target, &start])?;
        }
        Ok(())
    }

    fn branch_name(&self, work_id: &str) -> Result<String> {
        let prefix = foundation_setting("branch-prefix")?;
        let branch = format!("{}{work_id}", prefix.as_deref().unwrap_or(DEFAULT_BRANCH_PREFIX));
        let looks_like_flag = branch.starts_with('-');
        if looks_like_flag || git(&self.main_checkout, &["check-ref-format", &format!("refs/heads/{branch}")]).is_err()
        {
            let hint = format!("git refuses `{branch}` as a branch's name; correct `branch-prefix`");
            return Err(Status::Setup.because("invalid_branch", hint));
        }
        Ok(branch)
    }

    /// Returns the full ref name of the base branch. The branch on `origin` is preferred to the local branch.
    fn find_base(&self, base: &str) -> Result<String> {
        let remote = format!("refs/remotes/origin/{}", base.trim_start_matches("origin/"));
        let local = format!("refs/heads/{base}");
        [remote, local].into_iter().find(|name| self.has_ref(name)).ok_or_else(|| {
            let hint = format!("there is no branch `{base}`; name the base, or fetch it");
            Status::Refused.because("base_not_found", hint)
        })
    }

    fn has_ref(&self, name: &str) -> bool {
        git(&self.main_checkout, &["show-ref", "--verify", "--quiet", name]).is_ok()
    }
}

/// Fails if removing the worktree at `path` would lose changes or commits.
pub(super) fn check_nothing_is_lost(path: &Path) -> Result<()> {
    let changes = git(path, &["status", "--porcelain", "--untracked-files=normal"])?;
    if !changes.is_empty() {
        return Err(Status::Refused.because("worktree_dirty", "it has uncommitted changes; `--force` would lose them"));
    }
    let branch = git(path, &["branch", "--show-current"])?;
    if branch.is_empty() {
        let commit = git(path, &["rev-parse", "HEAD"])?;
        return Err(Status::Refused.because("detached_head", format!("no branch holds its commit {commit}")));
    }
    Ok(())
}
