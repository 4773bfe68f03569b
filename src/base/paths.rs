//! Paths, worked out on paper or on the disk.

use std::path::{Component, Path, PathBuf};

/// `path` from `base`, with `.` and `..` worked out on paper.
pub(crate) fn normalise(base: &Path, path: &str) -> PathBuf {
    base.join(path).components().fold(PathBuf::new(), |mut plain, component| {
        match component {
            Component::ParentDir => _ = plain.pop(),
            other => plain.push(other),
        }
        plain
    })
}

/// With the symlinks in its existing part resolved.
pub(crate) fn real(path: &Path) -> PathBuf {
    let resolved =
        path.ancestors().find_map(|folder| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?)));
    resolved.unwrap_or_else(|| path.to_owned()).components().collect()
}

/// Where `path` really is, from `root`. `None` if it is elsewhere, as through a symlink.
pub(crate) fn inside(root: &Path, path: &Path) -> Option<PathBuf> {
    real(path).strip_prefix(real(root)).ok().map(Path::to_owned)
}
