//! The commit and tag of a bump. They go through the user's own `git`, so the user's signing and git hooks apply.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use anyhow::Result;
use git2::Reference;

use super::bump::Bump;
use super::dist::DIST_FOLDER;
use super::error::{ReleaseError, refusal};
use super::history::History;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::source::Project;
use crate::generator::tree::{Changes, FINDER_FILE, GitProgram, OWNED_LIST, Writes, nul_separated};

/// In `git status --porcelain`, two letters of status and a space stand before each path.
const STATUS_WIDTH: usize = 3;
const UNTRACKED: &str = "??";
/// While a merge, a cherry-pick or a revert is under way, git has one of these references.
const REFERENCES_OF_OPERATIONS: [&str; 3] = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"];
/// While a rebase or a bisection is under way, git's folder has one of these.
const FILES_OF_OPERATIONS: [&str; 3] = ["rebase-merge", "rebase-apply", "BISECT_LOG"];

/// A commit, and perhaps a tag, that is ready to be made once the bump's files are written.
pub(crate) struct ReleaseCommit {
    /// The user's git, started at the top of the work tree.
    git: GitProgram,
    /// The commit to go back to after a failure.
    previous_head: String,
    /// The files to stage, relative to the work tree.
    paths: Vec<String>,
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
        let git = GitProgram::in_folder(&history.work_tree);
        let previous_head = head_to_build_on(&history, &git)?;

        // Uncommitted edits of the changelog and of generated files go into the commit. Any other edit stops it.
        let (related, unrelated): (Vec<_>, Vec<_>) = uncommitted_files(&history, &git)?
            .into_iter()
            .partition(|path| bump.changelog.as_ref() == Some(path) || changes.owns(path));
        refuse_unrelated_changes(project, &unrelated)?;

        Ok(Self {
            paths: paths_to_stage(&history, &git, writes, &related)?,
            git,
            previous_head,
            message: format!("chore(release): {}", bump.title()),
            tag: tag.map(str::to_owned),
        })
    }

    /// Makes the commit and the tag. After a failure the branch and the index are as they were.
    pub(crate) fn make(&self) -> Result<()> {
        let saved_index = self.git.text(&["write-tree"])?;
        let outcome = self.stage_commit_and_tag();
        if outcome.is_err() {
            self.git.run(&["reset", "--quiet", "--soft", &self.previous_head])?;
            self.git.run(&["read-tree", &saved_index])?;
        }
        outcome
    }

    fn stage_commit_and_tag(&self) -> Result<()> {
        let path_list: String = self.paths.iter().map(|path| format!("{path}\0")).collect();
        let stage = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
        self.git.run_with_input(&stage, path_list.as_bytes())?;
        self.git.run(&["commit", "--quiet", "--allow-empty", "--message", &self.message])?;
        if let Some(tag) = &self.tag {
            self.git.run(&["tag", "--annotate", "--message", &self.message, tag])?;
        }
        Ok(())
    }
}

/// Refuses a tag that git would not take, or that exists.
fn check_tag(project: &Project, history: &History<'_>, tag: &str) -> Result<(), Diagnostic> {
    if !Reference::is_valid_name(&format!("refs/tags/{tag}")) || tag.starts_with('-') {
        let error = project.config_error("tag", format!("git refuses `{tag}` as a tag's name"));
        return Err(error.fix("correct `tag` under `[release]`"));
    }
    if history.has_tag(tag) {
        return Err(refusal(format!("the tag {tag} exists already"), "choose another version"));
    }
    Ok(())
}

/// Returns the id of the commit that is checked out, if a new commit can simply follow it.
fn head_to_build_on(history: &History<'_>, git: &GitProgram) -> Result<String, ReleaseError> {
    match &history.head {
        Some(head) if !is_operation_under_way(history, git)? => Ok(head.id.clone()),
        _ => Err(refusal("the repository has no commit yet, or a merge or rebase is under way", "commit first").into()),
    }
}

fn is_operation_under_way(history: &History<'_>, git: &GitProgram) -> Result<bool> {
    for reference in REFERENCES_OF_OPERATIONS {
        if history.repo.find_commit(reference)?.is_some() {
            return Ok(true);
        }
    }
    let git_folder = PathBuf::from(git.text(&["rev-parse", "--absolute-git-dir"])?);
    Ok(FILES_OF_OPERATIONS.iter().any(|name| git_folder.join(name).exists()))
}

/// Lists the files that `git status` reports, apart from the untracked ones that `fnd-gen dist` or the Finder left.
fn uncommitted_files(history: &History<'_>, git: &GitProgram) -> Result<Vec<PathBuf>> {
    let status = git.run(&["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"])?;
    let dist = history.project.root.join(DIST_FOLDER);
    // Both `build` and `dist` leave a list of owned files in the folder that they write.
    let was_written_by_dist = dist != history.project.out && dist.join(OWNED_LIST).exists();
    let mut paths = Vec::new();
    for record in nul_separated(&status) {
        let Some(path) = record.get(STATUS_WIDTH..) else { continue };
        let path = history.work_tree.join(path);
        let is_litter = path.ends_with(FINDER_FILE) || (was_written_by_dist && path.starts_with(&dist));
        if !(is_litter && record.starts_with(UNTRACKED)) {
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
fn paths_to_stage(
    history: &History<'_>,
    git: &GitProgram,
    writes: &Writes,
    related: &[PathBuf],
) -> Result<Vec<String>> {
    let tracked: HashSet<String> = git.tracked_files()?.into_iter().collect();
    let removed: HashSet<&PathBuf> = writes.iter().filter(|(_, file)| file.is_none()).map(|(path, _)| path).collect();
    let mut paths = BTreeSet::new();
    let mut new_paths = Vec::new();
    let full_paths = writes.iter().map(|(path, _)| path).chain(related);
    let in_work_tree: Vec<_> = full_paths.filter_map(|full| Some((full, history.git_path(full)?))).collect();
    for (full_path, path) in &in_work_tree {
        let path = path.as_str();
        if tracked.contains(path) {
            paths.insert(path);
        } else if !removed.contains(full_path) {
            new_paths.push(path);
        }
    }
    let ignored: HashSet<String> = git.ignored_among(&new_paths)?.into_iter().collect();
    paths.extend(new_paths.into_iter().filter(|path| !ignored.contains(*path)));
    Ok(paths.into_iter().map(str::to_owned).collect())
}
