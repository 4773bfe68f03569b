//! Which kind of project a folder holds.

use std::path::{Path, PathBuf};

use super::checkout::top;
use crate::base::wildcard::wildcard;
use crate::protocol::policy::Profile;

/// The profile that the user has `chosen`, else the first that has a matching file, in `folder` or at the top of its checkout.
pub(crate) fn detect(profiles: &[Profile], folder: &Path, chosen: Option<String>) -> Option<String> {
    let matches = |pattern: &String| [folder, top(folder)].iter().any(|root| has_match(root, pattern));
    match chosen {
        Some(name) if name == "none" => None,
        // Any other name is another plugin's profile, `strict` or `auto`.
        Some(name) if profiles.iter().any(|profile| profile.name == name) => Some(name),
        _ => profiles.iter().find(|profile| profile.files.iter().any(matches)).map(|profile| profile.name.clone()),
    }
}

fn has_match(folder: &Path, pattern: &str) -> bool {
    let (name, rest) = pattern.split_once('/').unwrap_or((pattern, ""));
    let goes_on = |path: PathBuf| if rest.is_empty() { path.exists() } else { has_match(&path, rest) };
    if !name.contains(['*', '?']) {
        return goes_on(folder.join(name));
    }
    folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .any(|entry| wildcard(name, &entry.file_name().to_string_lossy()) && goes_on(entry.path()))
}
