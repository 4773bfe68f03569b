//! Tells which kind of project a folder holds.
//!
//! A plugin's author names each kind as a profile, with patterns for the files that such a project has.

use std::path::Path;

use super::checkout;
use crate::base::folders::readable_entries;
use crate::base::wildcard::wildcard;
use crate::protocol::policy::Profile;

/// The name of the project's profile, or `None` if it has none.
///
/// `chosen` is the value of `FND_PROFILE`. Unless that settles it, the first profile with a matching file wins.
pub(crate) fn detect(profiles: &[Profile], folder: &Path, chosen: Option<String>) -> Option<String> {
    if let Some(name) = chosen {
        if name == "none" {
            return None;
        }
        // The name may also be `auto`, `strict` or another plugin's profile. The files then decide.
        if profiles.iter().any(|profile| profile.name == name) {
            return Some(name);
        }
    }
    let detected = profiles.iter().find(|profile| has_matching_file(profile, folder))?;
    Some(detected.name.clone())
}

/// Whether one of the profile's files is in `folder`, or at the top of its checkout.
fn has_matching_file(profile: &Profile, folder: &Path) -> bool {
    let checkout_root = checkout::root_of(folder);
    profile.files.iter().any(|pattern| has_match(folder, pattern) || has_match(checkout_root, pattern))
}

/// Whether a path below `folder` matches `pattern`. Of `sections/*.liquid`, one call matches `sections`, and the
/// next call matches `*.liquid` in that folder.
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
