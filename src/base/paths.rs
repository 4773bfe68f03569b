//! Works out where a path leads, from its text alone or by following the symlinks on the disk.

use std::path::{Component, Path, PathBuf};

use super::folders::readable_entries;
use super::system;
use super::wildcard::wildcard;

/// A wildcard is tried on at most this many entries of a folder.
const MAX_FOLDER_ENTRIES: usize = 2000;

/// Joins `path` to `base`, and removes each `.` and `..` without looking at the disk. Like every path that this file
/// returns, the result has `/` between its names on Windows too.
pub(crate) fn normalise(base: &Path, path: &str) -> PathBuf {
    let mut normalised = PathBuf::new();
    for component in base.join(&*system::native_path(path)).components() {
        if component == Component::ParentDir {
            normalised.pop();
        } else {
            normalised.push(component);
        }
    }
    with_slashes(normalised)
}

/// Windows takes `/` too, and so does every pattern, shell and file format that a path may end up in.
fn with_slashes(path: PathBuf) -> PathBuf {
    if system::IS_WINDOWS { slashed(&path).into() } else { path }
}

/// Like [`normalise`], for a path that no shell has read, and that may so still start with `~/`.
pub(crate) fn normalise_with_home(base: &Path, path: &str) -> PathBuf {
    match (path.strip_prefix("~/"), std::env::home_dir()) {
        (Some(in_home), Some(home)) => normalise(&home, in_home),
        _ => normalise(base, path),
    }
}

/// The absolute path of an existing file, with symlinks resolved. On Windows it has no `\\?\` in front, which git and
/// the hosts would not understand.
pub(crate) fn canonical(path: impl AsRef<Path>) -> std::io::Result<PathBuf> {
    let real = dunce::canonicalize(path)?;
    // A path that cannot do without that prefix must keep its backslashes too.
    Ok(if real.as_os_str().as_encoded_bytes().starts_with(br"\\?\") { real } else { with_slashes(real) })
}

/// A path that a shell or a host has written, as this system's calls take it. On Windows, `/c/Users` is `C:/Users`.
pub(crate) fn native(path: PathBuf) -> PathBuf {
    with_slashes(path.to_str().map(|text| PathBuf::from(&*system::native_path(text))).unwrap_or(path))
}

/// A path as git and our own files spell it on every system: with `/` between its names.
pub(crate) fn slashed(path: &Path) -> String {
    system::with_slashes(&path.to_string_lossy()).into_owned()
}

/// Spells `path` from `folder`, with `/` between its names. Returns `None` if it lies elsewhere.
pub(crate) fn relative_text(path: &Path, folder: &Path) -> Option<String> {
    path.strip_prefix(folder).ok().map(slashed)
}

/// Resolves the symlinks in the part of `path` that exists, and keeps the rest as it is written.
pub(crate) fn resolve_links(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|ancestor| {
        let existing = canonical(ancestor).ok()?;
        let rest = path.strip_prefix(ancestor).ok()?;
        Some(existing.join(rest))
    });
    // If the whole path exists, `rest` is empty and `join` leaves a `/` at the end. Collecting the components drops it.
    with_slashes(resolved.as_deref().unwrap_or(path).components().collect())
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
                found.push(with_slashes(entry.path()));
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
