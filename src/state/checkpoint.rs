//! Snapshots of a work tree, kept as commits under private refs.
//!
//! Every git command here uses an index file of our own, so that the user's stays untouched.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use crate::base::hash::digest;
use crate::project::checkout;
use crate::project::git::Git;

const MAX_CHECKPOINTS: usize = 50;
/// Keeps a command line within the system's limit.
const MAX_PATHS_PER_COMMAND: usize = 200;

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
    tree: String,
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
        let tree = self.snapshot(&git)?;
        let earlier = self.read_refs(&git)?;
        let id = match earlier.first() {
            Some(last) if last.tree == tree => return Ok(Saved { id: last.id, tree }),
            Some(last) => last.id + 1,
            None => 1,
        };
        let branch = checkout::branch(self.folder).unwrap_or_else(|| "no branch".to_owned());
        let commit = git.run(&["commit-tree", "--no-gpg-sign", "-m", &format!("{reason}, on {branch}"), &tree])?;
        git.run(&["update-ref", &self.ref_of(id), &commit])?;
        for old in earlier.iter().skip(MAX_CHECKPOINTS - 1) {
            git.run(&["update-ref", "-d", &self.ref_of(old.id)])?;
        }
        Ok(Saved { id, tree })
    }

    /// The files that have changed since the checkpoint `id`, as `git diff --name-status` lists them.
    pub(crate) fn diff(&self, id: &str) -> Result<String> {
        let git = self.git()?;
        let then = self.tree_of(id)?;
        let now = self.snapshot(&git)?;
        git.run(&["diff-tree", "-r", "--name-status", &then, &now])
    }

    /// Puts the work tree back as it was at the checkpoint `id`, and returns the id of the checkpoint that undoes that.
    pub(crate) fn restore(&self, id: &str) -> Result<u64> {
        ensure!(!self.git_folder.join("MERGE_HEAD").exists(), "a merge is under way; finish or abort it first");
        let wanted = self.tree_of(id)?;
        let git = self.git()?;
        let before = self.save(&format!("before restoring {id}"))?;
        Restore { git: &git, now: &before.tree, wanted: &wanted }.carry_out()?;
        Ok(before.id)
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

    fn tree_of(&self, id: &str) -> Result<String> {
        match self.list()?.into_iter().find(|checkpoint| checkpoint.id.to_string() == id) {
            Some(checkpoint) => Ok(checkpoint.tree),
            None => bail!("there is no checkpoint {id}; `fnd-hook checkpoint list` shows them"),
        }
    }

    /// Stores the work tree as a tree object, with every file that git does not ignore, and returns that object's id.
    fn snapshot(&self, git: &Git<'_>) -> Result<String> {
        self.reset_index()?;
        git.run(&["add", "--all"])?;
        git.run(&["write-tree"])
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
            File::open(&self.index)?.set_modified(modified)?;
        }
        Ok(())
    }
}

impl Drop for Checkpoints<'_> {
    fn drop(&mut self) {
        fs::remove_file(&self.index).ok();
    }
}

fn open_locked(path: &Path) -> std::io::Result<File> {
    let file = File::open(path)?;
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

/// A change of the work tree from the tree object `now` to the tree object `wanted`. It harms no file that is ignored
/// by the `.gitignore` files of either tree.
struct Restore<'a> {
    git: &'a Git<'a>,
    now: &'a str,
    wanted: &'a str,
}

impl Restore<'_> {
    fn carry_out(&self) -> Result<()> {
        self.ensure_no_ignored_file_is_replaced()?;
        self.restore_ignore_rules()?;
        let start = self.tree_without_ignored_files()?;
        self.git.run(&["read-tree", "-m", "-u", &start, self.wanted])?;
        Ok(())
    }

    /// A file that git ignores now is in no checkpoint, so it must not be written over.
    fn ensure_no_ignored_file_is_replaced(&self) -> Result<()> {
        let added =
            self.git.run(&["diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", self.now, self.wanted])?;
        for path in added.split_terminator('\0') {
            let is_in_the_way = self.git.checkout_root.join(path).symlink_metadata().is_ok_and(|file| !file.is_dir());
            ensure!(!is_in_the_way, "the checkpoint has {path}, which git now ignores; move that file away first");
        }
        Ok(())
    }

    /// Puts the checkpoint's `.gitignore` files back, before any other file, so that the next step can ask git which
    /// files the checkpoint ignored.
    fn restore_ignore_rules(&self) -> Result<()> {
        let added_or_modified = self.differing_paths("--diff-filter=AM", ":(glob)**/.gitignore")?;
        for path in added_or_modified.split_terminator('\0') {
            self.git.run(&["--literal-pathspecs", "checkout", self.wanted, "--", path])?;
        }
        Ok(())
    }

    /// The present tree, without the files that the checkpoint lacks only because its rules ignored them. Git deletes
    /// only files that are in the tree it starts from, so these files stay on the disk.
    fn tree_without_ignored_files(&self) -> Result<String> {
        let deleted = self.differing_paths("--diff-filter=D", ".")?;
        let deleted: HashSet<_> = deleted.split_terminator('\0').collect();
        let ignored = self.git.run(&["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"])?;
        let spared: Vec<_> = ignored.split_terminator('\0').filter(|path| deleted.contains(path)).collect();
        for paths in spared.chunks(MAX_PATHS_PER_COMMAND) {
            self.git.run(&[&["update-index", "--force-remove", "--"], paths].concat())?;
        }
        self.git.run(&["write-tree"])
    }

    /// The paths within `pathspec` that differ between the two trees as `filter` says. A NUL ends each.
    fn differing_paths(&self, filter: &str, pathspec: &str) -> Result<String> {
        self.git.run(&["diff-tree", "-r", "-z", "--name-only", filter, self.now, self.wanted, "--", pathspec])
    }
}
