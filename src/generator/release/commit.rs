//! The commit and tag of a bump. They go through the user's own `git`, so the user's signing and git hooks apply.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use git2::{Reference, RepositoryState};

use super::bump::Bump;
use super::dist::DIST_FOLDER;
use super::error::{ReleaseError, refusal};
use super::history::{History, tag_reference};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::source::Project;
use crate::generator::tree::{Changes, OWNED_LIST, Writes, stdin_file};

/// In `git status --porcelain`, two letters of status and a space stand before each path.
const STATUS_WIDTH: usize = 3;
const UNTRACKED: &[u8] = b"??";
/// The stage of an entry of git's index that is not part of a merge conflict.
const NORMAL_STAGE: i32 = 0;

/// A commit, and perhaps a tag, that is ready to be made once the bump's files are written.
pub(crate) struct ReleaseCommit {
    work_tree: PathBuf,
    /// The commit to go back to after a failure.
    previous_head: String,
    /// The files to stage, relative to the work tree.
    paths: Vec<PathBuf>,
    message: String,
    tag: Option<String>,
}

impl ReleaseCommit {
    /// Checks, before any file is written, that the commit and the `tag` can be made. `writes` are the files that the
    /// bump is about to write, and `changes` tells which files are generated. Without a `tag`, only a commit is made.
    pub(crate) fn prepare(
        project: &Project,
        bump: &Bump,
        changes: &Changes,
        writes: &Writes,
        tag: Option<&str>,
    ) -> Result<Self, ReleaseError> {
        let history = History::require(project, "a release commit")?;
        if let Some(tag) = tag {
            check_tag(project, &history, tag)?;
        }
        let previous_head = head_to_build_on(&history)?;

        // Uncommitted edits of the changelog and of generated files go into the commit. Any other edit stops it.
        let (related, unrelated): (Vec<_>, Vec<_>) = uncommitted_files(project, &history)?
            .into_iter()
            .partition(|path| bump.changelog.as_ref() == Some(path) || changes.owns(path));
        refuse_unrelated_changes(project, &unrelated)?;

        Ok(Self {
            paths: paths_to_stage(&history, writes, &related)?,
            work_tree: history.work_tree,
            previous_head,
            message: format!("chore(release): {}", bump.title()),
            tag: tag.map(str::to_owned),
        })
    }

    /// Makes the commit and the tag. After a failure the branch and the index are as they were.
    pub(crate) fn make(&self) -> Result<()> {
        let saved_index = String::from_utf8(git(&self.work_tree, &["write-tree"])?)?;
        let outcome = self.stage_commit_and_tag();
        if outcome.is_err() {
            git(&self.work_tree, &["reset", "--quiet", "--soft", &self.previous_head])?;
            git(&self.work_tree, &["read-tree", saved_index.trim()])?;
        }
        outcome
    }

    fn stage_commit_and_tag(&self) -> Result<()> {
        let mut path_list = Vec::new();
        for path in &self.paths {
            path_list.extend(path.as_os_str().as_bytes());
            path_list.push(b'\0');
        }
        let stage = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
        git_with_input(&self.work_tree, &stage, stdin_file(&path_list)?.into())?;
        git(&self.work_tree, &["commit", "--quiet", "--allow-empty", "--message", &self.message])?;
        if let Some(tag) = &self.tag {
            git(&self.work_tree, &["tag", "--annotate", "--message", &self.message, tag])?;
        }
        Ok(())
    }
}

/// Refuses a tag that git would not take, or that exists.
fn check_tag(project: &Project, history: &History<'_>, tag: &str) -> Result<(), Diagnostic> {
    if !Reference::is_valid_name(&tag_reference(tag)) || tag.starts_with('-') {
        let error = project.config_error("tag", format!("git refuses `{tag}` as a tag's name"));
        return Err(error.fix("correct `tag` under `[release]`"));
    }
    if history.has_tag(tag) {
        return Err(refusal(format!("the tag {tag} exists already"), "choose another version"));
    }
    Ok(())
}

/// Returns the id of the commit that is checked out, if a new commit can simply follow it.
fn head_to_build_on(history: &History<'_>) -> Result<String, Diagnostic> {
    match history.head() {
        Some(head) if history.repo.state() == RepositoryState::Clean => Ok(head.id().to_string()),
        _ => Err(refusal("the repository has no commit yet, or a merge or rebase is under way", "commit first")),
    }
}

/// Lists the files that `git status` reports, apart from the untracked ones that `fnd-gen dist` left.
fn uncommitted_files(project: &Project, history: &History<'_>) -> Result<Vec<PathBuf>> {
    let status = git(&history.work_tree, &["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"])?;
    let dist = project.root.join(DIST_FOLDER);
    // Both `build` and `dist` leave a list of owned files in the folder that they write.
    let was_written_by_dist = dist != project.out && dist.join(OWNED_LIST).exists();
    let mut paths = Vec::new();
    for record in status.split(|byte| *byte == b'\0') {
        let Some(path) = record.get(STATUS_WIDTH..) else { continue };
        let path = history.work_tree.join(OsStr::from_bytes(path));
        let is_left_by_dist = record.starts_with(UNTRACKED) && was_written_by_dist && path.starts_with(&dist);
        if !is_left_by_dist {
            paths.push(path);
        }
    }
    Ok(paths)
}

fn refuse_unrelated_changes(project: &Project, unrelated: &[PathBuf]) -> Result<(), Diagnostic> {
    let [first, others @ ..] = unrelated else { return Ok(()) };
    let more = if others.is_empty() { String::new() } else { format!(", and {} more", others.len()) };
    let message = format!("this has changes that are not part of the release{more}");
    Err(refusal(message, "commit or stash them first").file(project.display_path(first)))
}

/// Chooses which of the written files and the `related` uncommitted files to stage: every file that git tracks, and
/// every new file that git does not ignore.
fn paths_to_stage(history: &History<'_>, writes: &Writes, related: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let index = history.repo.index()?;
    let mut paths = Vec::new();
    for full_path in writes.iter().map(|(path, _)| path).chain(related) {
        let Some(path) = history.git_path(full_path) else { continue };
        let is_tracked = index.get_path(path, NORMAL_STAGE).is_some();
        if !is_tracked {
            let is_removed = writes.iter().any(|(written, file)| file.is_none() && written == full_path);
            if is_removed || history.repo.is_path_ignored(path).unwrap_or(false) {
                continue;
            }
        }
        paths.push(path.to_owned());
    }
    Ok(paths)
}

/// Runs git, and returns what it prints. Git inherits stdin, so that it can ask for a signing key's passphrase.
fn git(work_tree: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    git_with_input(work_tree, arguments, Stdio::inherit())
}

fn git_with_input(work_tree: &Path, arguments: &[&str], input: Stdio) -> Result<Vec<u8>> {
    let output =
        Command::new("git").args(arguments).current_dir(work_tree).stdin(input).output().context("cannot run git")?;
    let printed = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`git {}` failed: {}", arguments[0], printed.trim());
    Ok(output.stdout)
}
