//! Works out where a path leads, from its text alone or by following the symlinks on the disk.

use std::path::{Component, Path, PathBuf};

/// Joins `path` to `base`, and removes each `.` and `..` without looking at the disk.
pub(crate) fn normalise(base: &Path, path: &str) -> PathBuf {
    let mut normalised = PathBuf::new();
    for component in base.join(path).components() {
        if component == Component::ParentDir {
            normalised.pop();
        } else {
            normalised.push(component);
        }
    }
    normalised
}

/// Resolves the symlinks in the part of `path` that exists, and keeps the rest as it is written.
pub(crate) fn resolve_links(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|ancestor| {
        let existing = ancestor.canonicalize().ok()?;
        let rest = path.strip_prefix(ancestor).ok()?;
        Some(existing.join(rest))
    });
    // If the whole path exists, `rest` is empty and `join` leaves a `/` at the end. Collecting the components drops it.
    resolved.as_deref().unwrap_or(path).components().collect()
}

/// Where `path` really is, relative to `folder`. It is `None` if the path leads out of `folder`, as through a symlink.
pub(crate) fn relative_within(folder: &Path, path: &Path) -> Option<PathBuf> {
    resolve_links(path).strip_prefix(resolve_links(folder)).ok().map(Path::to_owned)
}

/// The path in lower case, for comparing paths as a disk that ignores case does.
pub(crate) fn in_lower_case(path: &Path) -> PathBuf {
    path.to_string_lossy().to_lowercase().into()
}
