//! Changes the work tree from one snapshot to another.

use std::collections::HashSet;

use anyhow::{Result, ensure};

use super::snapshot::remove_from_index;
use crate::project::git::Git;

/// A change of the work tree from the tree object `now` to the tree object `wanted`. It harms no file that is ignored
/// by the `.gitignore` files of either tree.
pub(super) struct Restore<'a> {
    pub(super) git: &'a Git<'a>,
    pub(super) now: &'a str,
    pub(super) wanted: &'a str,
}

impl Restore<'_> {
    pub(super) fn carry_out(&self) -> Result<()> {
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
        remove_from_index(self.git, &spared)?;
        self.git.run(&["write-tree"])
    }

    /// The paths within `pathspec` that differ between the two trees as `filter` says. A NUL ends each.
    fn differing_paths(&self, filter: &str, pathspec: &str) -> Result<String> {
        self.git.run(&["diff-tree", "-r", "-z", "--name-only", filter, self.now, self.wanted, "--", pathspec])
    }
}
