//! Works out where a path leads, from its text alone or by following the symlinks on the disk.

use std::path::{Component, Path, PathBuf};

use super::folders::readable_entries;
use super::wildcard::wildcard;

/// A wildcard is tried on at most this many entries of a folder.
const MAX_FOLDER_ENTRIES: usize = 2000;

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

/// Like [`normalise`], for a path that no shell has read, and that may so still start with `~/`.
pub(crate) fn normalise_with_home(base: &Path, path: &str) -> PathBuf {
    match (path.strip_prefix("~/"), std::env::home_dir()) {
        (Some(in_home), Some(home)) => normalise(&home, in_home),
        _ => normalise(base, path),
    }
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

/// The files that a shell would find for `path`, whose last name may have `*` or `?`. A path that finds none stays.
pub(crate) fn expand_wildcards(path: PathBuf) -> Vec<PathBuf> {
    let pattern = path.file_name().unwrap_or_default().to_string_lossy();
    let mut found = Vec::new();
    if pattern.contains(['*', '?']) {
        for entry in readable_entries(&path.with_file_name("")).take(MAX_FOLDER_ENTRIES) {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_hidden = name.starts_with('.') && !pattern.starts_with('.');
            if !is_hidden && wildcard(&pattern, &name) {
                found.push(entry.path());
            }
        }
    }
    found.sort();
    if found.is_empty() { vec![path] } else { found }
}

/// The path in lower case, for comparing paths as a disk that ignores case does.
pub(crate) fn in_lower_case(path: &Path) -> PathBuf {
    path.to_string_lossy().to_lowercase().into()
}
