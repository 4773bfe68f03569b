//! Reads files and folders, such as a host's settings, without failing: anything missing or damaged counts as empty.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::folders::readable_entries;

/// Reads a JSON file. One that is missing or malformed gives null.
pub(crate) fn read_json(path: &Path) -> Value {
    let Ok(bytes) = std::fs::read(path) else { return Value::Null };
    serde_json::from_slice(&bytes).unwrap_or_default()
}

/// The paths of what is directly in `folder`, in no particular order.
pub(crate) fn paths_in(folder: &Path) -> Vec<PathBuf> {
    readable_entries(folder).map(|entry| entry.path()).collect()
}

/// The folders in `parent`, other than `ours`, whose JSON file `manifest` has this `name`.
pub(crate) fn namesakes(parent: &Path, manifest: &str, name: &str, ours: &Path) -> Vec<PathBuf> {
    let mut folders = paths_in(parent);
    folders.retain(|folder| folder != ours && read_json(&folder.join(manifest))["name"] == name);
    folders.sort();
    folders
}
