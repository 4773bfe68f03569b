//! `dist --branch`: publishes a distribution (the output with its programs) as the only commit of a git branch.

use std::fs;

use anyhow::{Result, ensure};
use git2::{Branch, Commit, FileMode, Index, IndexEntry, IndexTime, Oid, Repository, Signature, Time};

use super::date::source_date;
use super::dist::{CHECKSUMS, Distribution};
use super::error::{ReleaseError, refusal};
use super::history::History;
use crate::generator::plan::Plan;
use crate::generator::source::Project;
use crate::generator::tree::{File, RelPath, Tree};
use crate::protocol::Host;

/// Points `branch` at one commit without parents, which holds the distribution's files, and returns that commit.
pub(crate) fn publish_to_branch(
    distribution: &Distribution,
    project: &Project,
    plan: &Plan,
    branch: &str,
) -> Result<Oid, ReleaseError> {
    let history = History::require(project, "`dist --branch`")?;
    if !may_replace(&history.repo, branch)? {
        let message = format!("the branch `{branch}` is checked out, or holds commits that `dist` did not make");
        return Err(refusal(message, "name another branch; `dist` replaces its whole history").into());
    }
    Ok(replace_branch(&history, branch, &distribution.files, &commit_message(plan))?)
}

fn branch_reference(branch: &str) -> String {
    format!("refs/heads/{branch}")
}

/// Whether the branch is new or was made by `dist`, and nobody has it checked out.
fn may_replace(repo: &Repository, branch: &str) -> Result<bool> {
    ensure!(Branch::name_is_valid(branch)?, "git refuses `{branch}` as a branch's name");
    let reference = branch_reference(branch);
    let tip = repo.find_reference(&reference).and_then(|found| found.peel_to_commit()).ok();
    Ok(!is_checked_out(repo, &reference)? && tip.is_none_or(|tip| is_made_by_dist(&tip)))
}

fn is_made_by_dist(commit: &Commit<'_>) -> bool {
    let has_checksums = commit.tree().is_ok_and(|tree| tree.get_name(CHECKSUMS).is_some());
    commit.parent_count() == 0 && has_checksums
}

/// Whether the main work tree, or any linked one, is on this branch.
fn is_checked_out(repo: &Repository, reference: &str) -> Result<bool> {
    let mut git_folders = vec![repo.commondir().to_owned()];
    for name in repo.worktrees()?.iter_bytes() {
        git_folders.push(repo.commondir().join("worktrees").join(&*String::from_utf8_lossy(name)));
    }
    let mut heads = git_folders.iter().filter_map(|folder| fs::read_to_string(folder.join("HEAD")).ok());
    Ok(heads.any(|head| head.trim().strip_prefix("ref: ") == Some(reference)))
}

fn commit_message(plan: &Plan) -> String {
    let mut message = format!("Publish {}\n\n", plan.marketplace_name);
    for plugin in plan.all_plugins(Host::native()) {
        if let Some(version) = plugin.version() {
            message += &format!("{} {version}\n", plugin.name);
        }
    }
    message
}

fn replace_branch(history: &History<'_>, branch: &str, files: &Tree, message: &str) -> Result<Oid> {
    let repo = &history.repo;
    // This index lives in memory, so the user's own is not touched.
    let mut index = Index::new()?;
    for (path, file) in files {
        index.add(&store_file(repo, path, file)?)?;
    }
    let author = reproducible_author(history)?;
    let tree = repo.find_tree(index.write_tree_to(repo)?)?;
    let no_reference_to_update = None;
    let no_parents = [];
    let commit = repo.commit(no_reference_to_update, &author, &author, message, &tree, &no_parents)?;
    let overwrite = true;
    repo.reference(&branch_reference(branch), commit, overwrite, "fnd-gen dist")?;
    Ok(commit)
}

/// Stores a file's content in the repository, and returns its entry for an index.
fn store_file(repo: &Repository, path: &RelPath, file: &File) -> Result<IndexEntry> {
    let mode = if file.executable { FileMode::BlobExecutable } else { FileMode::Blob };
    Ok(IndexEntry {
        path: path.as_str().into(),
        id: repo.blob(&file.bytes)?,
        mode: mode.into(),
        // The other fields describe a file on disk, and there is none.
        ctime: IndexTime::new(0, 0),
        mtime: IndexTime::new(0, 0),
        dev: 0,
        ino: 0,
        uid: 0,
        gid: 0,
        file_size: 0,
        flags: 0,
        flags_extended: 0,
    })
}

/// Returns an author and a time that do not depend on who runs `dist`, or when.
/// The time is `SOURCE_DATE_EPOCH`, else the time of the checked-out commit, else the start of 1970.
fn reproducible_author(history: &History<'_>) -> Result<Signature<'static>> {
    let seconds = match source_date()? {
        Some(seconds) => i64::from(seconds),
        None => history.head().map_or(0, |head| head.time().seconds()),
    };
    let minutes_from_utc = 0;
    Ok(Signature::new("fnd-gen", "fnd-gen@localhost", &Time::new(seconds, minutes_from_utc))?)
}
