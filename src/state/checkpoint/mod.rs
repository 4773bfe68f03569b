//! Snapshots of a work tree, kept as commits under private refs.
//!
//! Every git command here uses an index file of our own, so that the user's stays untouched. `snapshot` stores
//! the work tree, and `restore` brings it back.

mod restore;
mod snapshot;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use self::restore::Restore;
use self::snapshot::{Snapshot, remove_from_index};
use crate::base::hash::digest;
use crate::base::system;
use crate::base::words::list_at_most;
use crate::project::checkout;
use crate::project::git::Git;

const MAX_CHECKPOINTS: usize = 50;
const MAX_NAMED_PATHS: usize = 5;
/// In a checkpoint's commit, this stands before a JSON list of paths.
const LEFT_OUT_LABEL: &str = "Left out: ";

/// One work tree's checkpoints. While this value exists, no other process takes or restores one there.
pub(crate) struct Checkpoints<'a> {
    /// Any folder inside the work tree.
    folder: &'a Path,
    /// How long the git commands of one step may take.
    time_limit: Duration,
    /// The work tree's `.git` folder, or the folder that a linked worktree has in its place.
    git_folder: PathBuf,
    /// What the name of each checkpoint's ref starts with.
    ref_prefix: String,
    /// Our own index file.
    index: PathBuf,
    _lock: File,
}

/// The result of [`Checkpoints::save`]: the checkpoint that now holds the work tree.
pub(crate) struct Saved {
    pub(crate) id: u64,
    snapshot: Snapshot,
}

impl Saved {
    /// A sentence that names what the checkpoint does not hold, if there is any such path.
    pub(crate) fn left_out_note(&self) -> Option<String> {
        let paths = &self.snapshot.left_out;
        let named = list_at_most(MAX_NAMED_PATHS, paths);
        let note = format!("Checkpoint {} leaves out what is too large, or what git will not add: {named}.", self.id);
        if paths.is_empty() { None } else { Some(note) }
    }
}

/// The result of [`Checkpoints::restore`].
pub(crate) struct Restored {
    /// The checkpoint that undoes the restore.
    pub(crate) undo_id: u64,
    /// The paths that were left alone, since one of the two checkpoints does not hold them.
    pub(crate) untouched: Vec<String>,
}

/// Two tree objects, both without the paths that either of their snapshots has left out.
struct ComparableTrees {
    then: String,
    now: String,
    left_out: Vec<String>,
}

impl<'a> Checkpoints<'a> {
    /// Waits for the lock on the checkpoints of the checkout around `folder`. It returns `None` outside a checkout.
    pub(crate) fn open(folder: &'a Path, time_limit: Duration) -> Result<Option<Self>> {
        let Some(git_folder) = checkout::git_folder(folder) else { return Ok(None) };
        let lock = open_locked(&git_folder).with_context(|| format!("cannot open {}", git_folder.display()))?;
        Ok(Some(Self {
            folder,
            time_limit,
            ref_prefix: format!("refs/fnd/checkpoints/{}", work_tree_name(&git_folder)),
            index: git_folder.join("fnd-checkpoint-index"),
            git_folder,
            _lock: lock,
        }))
    }

    /// All the checkpoints, newest first.
    pub(crate) fn list(&self) -> Result<Vec<Checkpoint>> {
        self.read_refs(&self.git()?)
    }

    /// Takes a checkpoint, and drops the oldest beyond `MAX_CHECKPOINTS`. If the work tree has not changed since the
    /// newest checkpoint, that checkpoint is returned and none is taken.
    pub(crate) fn save(&self, reason: &str) -> Result<Saved> {
        let git = self.git()?;
        let snapshot = self.snapshot(&git)?;
        let earlier = self.read_refs(&git)?;
        let id = match earlier.first() {
            Some(last) if last.tree == snapshot.tree && self.snapshot_of(&git, last)? == snapshot => {
                return Ok(Saved { id: last.id, snapshot });
            }
            Some(last) => last.id + 1,
            None => 1,
        };
        let branch = checkout::branch(self.folder).unwrap_or_else(|| "no branch".to_owned());
        let mut message = format!("{reason}, on {branch}");
        if !snapshot.left_out.is_empty() {
            message += &format!("\n\n{LEFT_OUT_LABEL}{}", serde_json::to_string(&snapshot.left_out)?);
        }
        let commit = git.run_with_input(&["commit-tree", "--no-gpg-sign", &snapshot.tree], message)?;
        git.run(&["update-ref", &self.ref_of(id), &commit])?;
        for old in earlier.iter().skip(MAX_CHECKPOINTS - 1) {
            git.run(&["update-ref", "-d", &self.ref_of(old.id)])?;
        }
        Ok(Saved { id, snapshot })
    }

    /// The files that have changed since the checkpoint `id`, as `git diff --name-status` lists them.
    pub(crate) fn diff(&self, id: &str) -> Result<String> {
        let git = self.git()?;
        let then = self.snapshot_of(&git, &self.find(id)?)?;
        let trees = self.comparable(&git, &then, &self.snapshot(&git)?)?;
        git.run(&["diff-tree", "-r", "--name-status", &trees.then, &trees.now])
    }

    /// Puts the work tree back as it was at the checkpoint `id`.
    pub(crate) fn restore(&self, id: &str) -> Result<Restored> {
        ensure!(!self.git_folder.join("MERGE_HEAD").exists(), "a merge is under way; finish or abort it first");
        let git = self.git()?;
        let wanted = self.snapshot_of(&git, &self.find(id)?)?;
        let before = self.save(&format!("before restoring {id}"))?;
        let trees = self.comparable(&git, &wanted, &before.snapshot)?;
        Restore { git: &git, now: &trees.now, wanted: &trees.then }.carry_out()?;
        Ok(Restored { undo_id: before.id, untouched: trees.left_out })
    }

    /// Our index must hold `now`, and afterwards holds the new form of it.
    fn comparable(&self, git: &Git<'_>, then: &Snapshot, now: &Snapshot) -> Result<ComparableTrees> {
        let left_out = Vec::from_iter(BTreeSet::from_iter(then.left_out.iter().chain(&now.left_out).cloned()));
        if left_out.is_empty() {
            return Ok(ComparableTrees { then: then.tree.clone(), now: now.tree.clone(), left_out });
        }
        let second_index = self.second_index();
        let with_second_index = git.with_index(&second_index);
        with_second_index.run(&["read-tree", &then.tree])?;
        remove_from_index(&with_second_index, &left_out)?;
        remove_from_index(git, &left_out)?;
        Ok(ComparableTrees { then: with_second_index.run(&["write-tree"])?, now: git.run(&["write-tree"])?, left_out })
    }

    fn second_index(&self) -> PathBuf {
        self.index.with_extension("other")
    }

    fn git(&self) -> Result<Git<'_>> {
        let git = Git::at(self.folder, self.time_limit).context("this is no git checkout")?;
        Ok(git.with_index(&self.index))
    }

    fn ref_of(&self, id: u64) -> String {
        format!("{}/{id}", self.ref_prefix)
    }

    /// Reads the checkpoints from their refs, newest first.
    fn read_refs(&self, git: &Git<'_>) -> Result<Vec<Checkpoint>> {
        let listing = git.run(&["for-each-ref", Checkpoint::LISTING_FORMAT, &self.ref_prefix])?;
        let mut checkpoints: Vec<_> = listing.lines().filter_map(Checkpoint::parse).collect();
        checkpoints.sort_by_key(|checkpoint| Reverse(checkpoint.id));
        Ok(checkpoints)
    }

    fn find(&self, id: &str) -> Result<Checkpoint> {
        let found = self.list()?.into_iter().find(|checkpoint| checkpoint.id.to_string() == id);
        found.with_context(|| format!("there is no checkpoint {id}; `fnd-hook checkpoint list` shows them"))
    }

    /// The snapshot that a checkpoint holds. Its commit's message lists the paths that are left out, if any are.
    fn snapshot_of(&self, git: &Git<'_>, checkpoint: &Checkpoint) -> Result<Snapshot> {
        let body = git.run(&["for-each-ref", "--format=%(body)", &self.ref_of(checkpoint.id)])?;
        let left_out = match body.strip_prefix(LEFT_OUT_LABEL) {
            Some(list) => serde_json::from_str(list)?,
            None => Vec::new(),
        };
        Ok(Snapshot { tree: checkpoint.tree.clone(), left_out })
    }

    /// Stores the work tree as it is now.
    fn snapshot(&self, git: &Git<'_>) -> Result<Snapshot> {
        self.reset_index()?;
        Snapshot::take(git, &self.git_folder.join("fnd-checkpoint-objects"))
    }

    /// Starts our index as a copy of the user's index, so that git need not hash the unchanged files again.
    fn reset_index(&self) -> Result<()> {
        // A run that was stopped leaves git's lock on our index.
        fs::remove_file(self.index.with_extension("lock")).ok();
        fs::remove_file(&self.index).ok();
        let users_index = self.git_folder.join("index");
        if let Ok(modified) = users_index.metadata().and_then(|metadata| metadata.modified()) {
            fs::copy(&users_index, &self.index)?;
            // Git trusts an index only for files that are older than it, so the copy must not look newer.
            File::options().write(true).open(&self.index)?.set_modified(modified)?;
        }
        Ok(())
    }
}

impl Drop for Checkpoints<'_> {
    fn drop(&mut self) {
        // Git leaves its lock on our index if it is stopped.
        for file in [self.index.clone(), self.index.with_extension("lock"), self.second_index()] {
            fs::remove_file(file).ok();
        }
    }
}

fn open_locked(path: &Path) -> std::io::Result<File> {
    let file = system::open_lock_of(path)?;
    file.lock()?;
    Ok(file)
}

/// A name for one work tree among those of a repository. Linked worktrees share their refs but have different files, so
/// each needs its own prefix for its checkpoints.
fn work_tree_name(git_folder: &Path) -> String {
    let is_linked = git_folder.join("commondir").exists();
    match git_folder.file_name() {
        Some(name) if is_linked => digest(&name.to_string_lossy()),
        _ => "main".to_owned(),
    }
}

/// One snapshot of the work tree.
pub(crate) struct Checkpoint {
    pub(crate) id: u64,
    /// The id of git's tree object.
    tree: String,
    /// When it was taken, in seconds since 1970.
    pub(crate) time: u64,
    /// Why it was taken, and on which branch.
    pub(crate) subject: String,
}

impl Checkpoint {
    /// Makes `git for-each-ref` print the lines that [`Self::parse`] reads.
    const LISTING_FORMAT: &str = "--format=%(refname:lstrip=-1) %(tree) %(committerdate:unix) %(subject)";

    fn parse(line: &str) -> Option<Self> {
        let (id, rest) = line.split_once(' ')?;
        let (tree, rest) = rest.split_once(' ')?;
        let (time, subject) = rest.split_once(' ')?;
        Some(Self {
            id: id.parse().ok()?,
            tree: tree.to_owned(),
            time: time.parse().ok()?,
            subject: subject.to_owned(),
        })
    }
}
