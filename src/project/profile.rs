//! Tells which kind of project a folder holds, by the files that each of a plugin's profiles looks for.

use std::path::Path;

use super::checkout;
use crate::base::folders::readable_entries;
use crate::base::wildcard::wildcard;
use crate::protocol::policy::Profile;

/// The name of the project's profile: the one that the user has `chosen`, or else the first that has a matching file.
pub(crate) fn detect(profiles: &[Profile], folder: &Path, chosen: Option<String>) -> Option<String> {
    if let Some(name) = chosen {
        if name == "none" {
            return None;
        }
        // Any other name is another plugin's profile, `strict` or `auto`.
        if profiles.iter().any(|profile| profile.name == name) {
            return Some(name);
        }
    }
    let detected = profiles.iter().find(|profile| has_matching_file(profile, folder))?;
    Some(detected.name.clone())
}

/// Whether one of the profile's files is in `folder`, or at the top of its checkout.
fn has_matching_file(profile: &Profile, folder: &Path) -> bool {
    let top = checkout::top_folder(folder);
    profile.files.iter().any(|pattern| has_match(folder, pattern) || has_match(top, pattern))
}

/// Whether a path below `folder` matches `pattern`, which is followed one name at a time.
fn has_match(folder: &Path, pattern: &str) -> bool {
    let (name, rest) = pattern.split_once('/').unwrap_or((pattern, ""));
    if !name.contains(['*', '?']) {
        return matches_rest(&folder.join(name), rest);
    }
    readable_entries(folder)
        .filter(|entry| wildcard(name, &entry.file_name().to_string_lossy()))
        .any(|entry| matches_rest(&entry.path(), rest))
}

/// Whether the `rest` of a pattern has a match below `path`. With no rest, the path only has to exist.
fn matches_rest(path: &Path, rest: &str) -> bool {
    if rest.is_empty() { path.exists() } else { has_match(path, rest) }
}
