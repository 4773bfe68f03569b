//! A folder's files in memory, and questions about the folders within it.

use std::collections::BTreeMap;
use std::ops::Bound;

use super::file::File;
use super::path::RelPath;

/// Files by path. Folders exist only through the files in them.
pub(crate) type Tree = BTreeMap<RelPath, File>;

/// A file that lies below some folder of a tree.
pub(crate) struct FileBelow<'a> {
    /// Its path in the tree.
    pub(crate) path: &'a RelPath,
    /// Its path from that folder: `b/c.md` for `a/b/c.md` below `a`.
    pub(crate) from_folder: &'a str,
    pub(crate) file: &'a File,
}

/// Yields the files below `folder`, at any depth.
pub(crate) fn below<'a>(tree: &'a Tree, folder: &RelPath) -> impl Iterator<Item = FileBelow<'a>> + use<'a> {
    let prefix = if folder.is_root() { String::new() } else { format!("{folder}/") };
    // A tree is sorted, so the paths with this prefix stand together.
    let from_prefix_on = tree.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
    from_prefix_on.map_while(move |(path, file)| {
        let from_folder = path.as_str().strip_prefix(&prefix)?;
        Some(FileBelow { path, from_folder, file })
    })
}

/// Whether any file lies below `path`.
pub(crate) fn is_folder(tree: &Tree, path: &RelPath) -> bool {
    below(tree, path).next().is_some()
}

/// Whether `path` is a file or a folder of the tree.
pub(crate) fn exists(tree: &Tree, path: &RelPath) -> bool {
    tree.contains_key(path) || is_folder(tree, path)
}

/// Copies the files below `folder` into a tree that has `folder` as its root.
pub(crate) fn subtree(tree: &Tree, folder: &RelPath) -> Tree {
    below(tree, folder).map(|found| (RelPath::of(found.from_folder), found.file.clone())).collect()
}
