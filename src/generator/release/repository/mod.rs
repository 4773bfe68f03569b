//! What a release needs from a git repository, and the two ways to get it.
//!
//! The user's own `git` is used wherever it is installed (`program`), since only it opens every kind of repository and
//! fetches what a partial clone lacks. A machine without git, such as a bare CI container, gets the git library
//! (`library`).
//!
//! Every path leads from the top of the work tree, and the empty path is the whole work tree. Commits and files are
//! named by their ids in hexadecimal.

mod library;
mod program;

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::generator::tree::{GitProgram, Tree, has_git_entry_above};

/// The author of a commit that `replace_branch` makes. It does not depend on who runs the command.
const AUTHOR_NAME: &str = "fnd-gen";
const AUTHOR_ADDRESS: &str = "fnd-gen@localhost";

const EXECUTABLE_MODE: u32 = 0o100_755;
const PLAIN_MODE: u32 = 0o100_644;
const SYMLINK_MODE: u32 = 0o120_000;

/// Opens the repository that holds `folder`, if there is one, and returns it with the canonical path of its work tree.
pub(super) fn open(folder: &Path) -> Result<Option<(Box<dyn Repository>, PathBuf)>> {
    if !has_git_entry_above(folder) {
        return Ok(None);
    }
    if !GitProgram::is_installed() {
        return library::open(folder);
    }
    let Some(work_tree) = GitProgram::in_folder(folder).work_tree()? else { return Ok(None) };
    Ok(Some((Box::new(GitProgram::in_folder(&work_tree)), work_tree)))
}

/// A git repository with a work tree.
pub(super) trait Repository {
    fn is_shallow(&self) -> Result<bool>;

    /// The commit that a reference such as `HEAD` names, or `None` if there is no such commit.
    fn find_commit(&self, reference: &str) -> Result<Option<Commit>>;

    fn tags(&self) -> Result<Vec<Tag>>;

    /// Whether `earlier` is the commit `from`, or one of its ancestors.
    fn reaches(&self, from: &str, earlier: &str) -> Result<bool>;

    /// The commits up to `head` and after `since` that change a file in one of `folders`, oldest first. Merges are left
    /// out, as they only repeat what their commits did.
    fn log(&self, head: &str, since: Option<&str>, folders: &[&str]) -> Result<Vec<LoggedCommit>>;

    /// The commits that change the file at `path`, newest first, going from `head` to each commit's first parent.
    fn commits_changing(&self, head: &str, path: &str) -> Result<Vec<String>>;

    /// The files and symlinks that a commit has at or below `paths`.
    fn files_at(&self, commit: &str, paths: &[&str]) -> Result<Vec<StoredFile>>;

    /// The content of each file, in order.
    fn contents(&self, files: &[StoredFile]) -> Result<Vec<Vec<u8>>>;

    fn tracked_files(&self) -> Result<Vec<String>>;

    /// Whether the main work tree, or any linked one, is on the branch that has this full `reference`.
    fn is_checked_out(&self, reference: &str) -> Result<bool>;

    /// Points a branch at a new commit without parents, which holds `files`. Returns that commit.
    fn replace_branch(&self, reference: &str, files: &Tree, message: &str, seconds: i64) -> Result<String>;
}

pub(super) struct Commit {
    pub(super) id: String,
    pub(super) has_parents: bool,
    /// When it was committed, in seconds since 1970.
    pub(super) seconds: i64,
}

pub(super) struct Tag {
    /// Its name, without `refs/tags/`.
    pub(super) name: String,
    pub(super) commit: String,
}

/// A commit in a log.
pub(super) struct LoggedCommit {
    pub(super) id: String,
    pub(super) message: String,
    /// The files that it changes in the folders that were asked for.
    pub(super) paths: Vec<String>,
}

/// A file or a symlink in a commit.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct StoredFile {
    pub(super) path: String,
    pub(super) id: String,
    mode: u32,
}

impl StoredFile {
    pub(super) fn is_executable(&self) -> bool {
        self.mode == EXECUTABLE_MODE
    }

    pub(super) fn is_symlink(&self) -> bool {
        self.mode == SYMLINK_MODE
    }
}
