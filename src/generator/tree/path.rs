//! A relative path that cannot leave its root. The root is whichever folder the path is used in, such as a plugin's.

use std::borrow::Borrow;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use crate::base::system;

/// A normalised relative path with `/` separators. The empty path is the root itself. Clones share the text, since
/// a build keeps each path in several lists.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub(crate) struct RelPath(Arc<str>);

impl RelPath {
    /// Reads a path that a person wrote. Returns `None` if it is absolute or climbs out of the root.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        Self::default().resolve(text)
    }

    /// Follows `text` from this folder. Returns `None` if it is absolute or climbs out of the root.
    pub(crate) fn resolve(&self, text: &str) -> Option<Self> {
        let text = system::with_slashes(text);
        // On Windows, a name with a colon is a drive, or a hidden stream of another file.
        if text.starts_with('/') || text.contains('\0') || (system::IS_WINDOWS && text.contains(':')) {
            return None;
        }
        let mut parts: Vec<&str> = self.0.split('/').filter(|part| !part.is_empty()).collect();
        for part in text.split('/') {
            match part {
                "" | "." => {}
                ".." => {
                    parts.pop()?;
                }
                name => parts.push(name),
            }
        }
        Some(Self(parts.join("/").into()))
    }

    /// Wraps a path that is already normalised, such as `a/b.md`. For text that may hold `..` or `./`, use `parse`.
    pub(crate) fn of(text: &str) -> Self {
        Self::default().join(text)
    }

    /// Appends a path that is already normalised.
    pub(crate) fn join(&self, tail: &str) -> Self {
        debug_assert!(Self::parse(tail).is_some_and(|path| path.as_str() == tail), "{tail}");
        let separator = if self.is_root() || tail.is_empty() { "" } else { "/" };
        Self([self.as_str(), separator, tail].concat().into())
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the folder that holds this path. The root is its own parent.
    pub(crate) fn parent(&self) -> Self {
        match self.0.rsplit_once('/') {
            Some((parent, _)) => Self(parent.into()),
            None => Self::default(),
        }
    }

    /// Yields the folders that hold this path, nearest first: `a/b` and then `a`, for `a/b/c.md`.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &str> {
        self.0.rmatch_indices('/').map(|(slash, _)| &self.0[..slash])
    }

    /// Returns the first part of the path: `a` for `a/b/c.md`.
    pub(crate) fn top_name(&self) -> &str {
        self.0.split_once('/').map_or(self.as_str(), |(name, _)| name)
    }

    /// Returns the last part of the path.
    pub(crate) fn name(&self) -> &str {
        match self.0.rsplit_once('/') {
            Some((_, name)) => name,
            None => &self.0,
        }
    }

    /// Whether this is `folder` or lies below it. An empty `folder` is the root, which holds every path.
    pub(crate) fn is_within(&self, folder: &str) -> bool {
        if folder.is_empty() {
            return true;
        }
        self.0.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// Returns this path as it leads from `folder`: `b/c.md` for `a/b/c.md` below `a`. `None` if it lies elsewhere.
    pub(crate) fn below(&self, folder: &Self) -> Option<&str> {
        if folder.is_root() {
            return Some(&self.0);
        }
        self.0.strip_prefix(folder.as_str())?.strip_prefix('/')
    }

    /// Whether this is one of `folders` or lies below one.
    pub(super) fn is_within_any(&self, folders: &[&str]) -> bool {
        folders.iter().any(|folder| self.is_within(folder))
    }

    /// Returns the path from this folder up to the root, such as `../..`.
    pub(crate) fn path_to_root(&self) -> String {
        if self.is_root() {
            return ".".to_owned();
        }
        let depth = self.0.split('/').count();
        vec![".."; depth].join("/")
    }

    /// Returns the shortest relative path from this folder to `target`, such as `../b/c.md`.
    pub(crate) fn path_to(&self, target: &Self) -> String {
        let own_names: Vec<&str> = self.0.split_terminator('/').collect();
        let target_names: Vec<&str> = target.0.split_terminator('/').collect();
        let shared = own_names.iter().zip(&target_names).take_while(|(own, other)| own == other).count();
        let mut steps = vec![".."; own_names.len() - shared];
        steps.extend(&target_names[shared..]);
        if steps.is_empty() { ".".to_owned() } else { steps.join("/") }
    }

    /// Returns the `./path` form that manifests use.
    pub(crate) fn dotted(&self) -> String {
        format!("./{self}")
    }

    /// Returns the path on disk, when the root is the folder `root`.
    pub(crate) fn under(&self, root: &Path) -> PathBuf {
        let mut path = PathBuf::with_capacity(root.as_os_str().len() + "/".len() + self.0.len());
        path.push(root);
        path.push(self.as_str());
        path
    }
}

impl Borrow<str> for RelPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
