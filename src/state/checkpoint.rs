//! Snapshots of a work tree, as commits under private refs. An index of our own keeps the user's untouched.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::project::checkout;
use crate::project::git::Git;

const KEPT: usize = 50;

/// One work tree's checkpoints. While it exists, no other process takes or restores one there.
pub(crate) struct Checkpoints<'a> {
    folder: &'a Path,
    limit: Duration,
    refs: String,
    pub(crate) index: PathBuf,
    _lock: std::fs::File,
}

pub(crate) struct Checkpoint {
    pub(crate) id: u64,
    tree: String,
    pub(crate) time: u64,
    pub(crate) subject: String,
}

impl<'a> Checkpoints<'a> {
    /// `None` outside a checkout.
    pub(crate) fn open(folder: &'a Path, limit: Duration) -> Result<Option<Self>> {
        let Some(git) = checkout::git_folder(folder) else { return Ok(None) };
        let lock = std::fs::File::open(&git)
            .and_then(|lock| lock.lock().map(|()| lock))
            .with_context(|| format!("cannot open {}", git.display()))?;
        // Linked worktrees share their refs, and not their files.
        let linked = git.file_name().filter(|_| git.join("commondir").exists());
        let name = linked.map_or("main".to_owned(), |name| crate::base::hash::digest(&name.to_string_lossy()));
        Ok(Some(Self {
            folder,
            limit,
            refs: format!("refs/fnd/checkpoints/{name}"),
            index: git.join("fnd-checkpoint-index"),
            _lock: lock,
        }))
    }

    pub(crate) fn git(&self) -> Result<Git<'_>> {
        let mut git = Git::at(self.folder, self.limit).context("this is no git checkout")?;
        git.index = Some(&self.index);
        Ok(git)
    }

    /// Newest first.
    pub(crate) fn list(&self, git: &Git<'_>) -> Result<Vec<Checkpoint>> {
        let listed = git.run(&[
            "for-each-ref",
            "--format=%(refname:lstrip=-1) %(tree) %(committerdate:unix) %(subject)",
            &self.refs,
        ])?;
        let parse = |line: &str| {
            let [id, tree, time, subject] = line.splitn(4, ' ').collect::<Vec<_>>().try_into().ok()?;
            Some(Checkpoint {
                id: id.parse().ok()?,
                tree: tree.to_owned(),
                time: time.parse().ok()?,
                subject: subject.to_owned(),
            })
        };
        let mut all: Vec<_> = listed.lines().filter_map(parse).collect();
        all.sort_by_key(|checkpoint| std::cmp::Reverse(checkpoint.id));
        Ok(all)
    }

    /// The work tree as a tree object, with every file that git does not ignore.
    pub(crate) fn snapshot(&self, git: &Git<'_>) -> Result<String> {
        let own = self.index.with_file_name("index");
        // A run that was stopped leaves git's lock on our index.
        for stale in [self.index.with_extension("lock"), self.index.clone()] {
            std::fs::remove_file(stale).ok();
        }
        // A copy knows which files are unchanged. Git trusts that only for files older than the index itself.
        if let Ok(written) = own.metadata().and_then(|index| index.modified()) {
            std::fs::copy(&own, &self.index).and_then(|_| std::fs::File::open(&self.index)?.set_modified(written))?;
        }
        git.run(&["add", "--all"])?;
        git.run(&["write-tree"])
    }

    /// Returns the checkpoint's id and tree. A work tree that is as at the last one gets no other.
    pub(crate) fn save(&self, reason: &str) -> Result<(u64, String)> {
        let git = self.git()?;
        let (tree, all) = (self.snapshot(&git)?, self.list(&git)?);
        if let Some(last) = all.first().filter(|last| last.tree == tree) {
            return Ok((last.id, tree));
        }
        let id = all.first().map_or(1, |last| last.id + 1);
        let subject =
            format!("{reason}, on {}", checkout::branch(self.folder).unwrap_or_else(|| "no branch".to_owned()));
        let commit = git.run(&["commit-tree", "--no-gpg-sign", "-m", &subject, &tree])?;
        git.run(&["update-ref", &format!("{}/{id}", self.refs), &commit])?;
        all.iter()
            .skip(KEPT - 1)
            .try_for_each(|old| git.run(&["update-ref", "-d", &format!("{}/{}", self.refs, old.id)]).map(drop))?;
        Ok((id, tree))
    }

    pub(crate) fn tree_of(&self, id: &str) -> Result<String> {
        let found = self.list(&self.git()?)?.into_iter().find(|checkpoint| checkpoint.id.to_string() == id);
        Ok(found.with_context(|| format!("there is no checkpoint {id}; `fnd-hook checkpoint list` shows them"))?.tree)
    }

    pub(crate) fn restore(&self, id: &str) -> Result<String> {
        let (wanted, git) = (self.tree_of(id)?, self.git()?);
        let (safety, now) = self.save(&format!("before restoring {id}"))?;
        // A file that git ignores now is in no checkpoint, so it must not be written over.
        let returning = git.run(&["diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", &now, &wanted])?;
        if let Some(ignored) =
            returning.split('\0').find(|path| git.top.join(path).symlink_metadata().is_ok_and(|file| !file.is_dir()))
        {
            bail!("the checkpoint has {ignored}, which git now ignores; move that file away first");
        }
        git.run(&["read-tree", "-m", "-u", &spare_ignored(&git, &now, &wanted)?, &wanted])?;
        Ok(format!("restored checkpoint {id}; `fnd-hook checkpoint restore {safety}` undoes that"))
    }
}

/// The tree `now` without what `wanted` lacks only because its own rules ignored it. Those rules are put back first.
fn spare_ignored(git: &Git<'_>, now: &str, wanted: &str) -> Result<String> {
    let differing =
        |kinds: &str, paths: &str| git.run(&["diff-tree", "-r", "-z", "--name-only", kinds, now, wanted, "--", paths]);
    for rules in differing("--diff-filter=AM", ":(glob)**/.gitignore")?.split_terminator('\0') {
        git.run(&["--literal-pathspecs", "checkout", wanted, "--", rules])?;
    }
    let (lacking, ignored) = (
        differing("--diff-filter=D", ".")?,
        git.run(&["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"])?,
    );
    let lacking: std::collections::HashSet<_> = lacking.split_terminator('\0').collect();
    for paths in ignored.split_terminator('\0').filter(|path| lacking.contains(path)).collect::<Vec<_>>().chunks(200) {
        git.run(&[&["update-index", "--force-remove", "--"], paths].concat())?;
    }
    git.run(&["write-tree"])
}

impl Drop for Checkpoints<'_> {
    fn drop(&mut self) {
        std::fs::remove_file(&self.index).ok();
    }
}
