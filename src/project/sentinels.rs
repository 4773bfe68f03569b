//! The paths in which a change is high-risk, from `.handoff/SENTINELS` or else from the list that it starts as.

use std::path::Path;

use super::checkout;
use crate::base::wildcard::matches_like_gitignore;

pub(crate) struct Sentinels(Vec<String>);

impl Sentinels {
    pub(crate) fn read(project_root: &Path) -> Self {
        let text = checkout::read(project_root, &project_root.join(".handoff/SENTINELS"))
            .unwrap_or_else(|_| include_str!("../../templates/handoff/SENTINELS").to_owned());
        let patterns = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        Self(patterns.map(str::to_lowercase).collect())
    }

    /// The first word that the path holds, or glob that it matches, in upper or lower case.
    pub(crate) fn matching(&self, path: &str) -> Option<&str> {
        let path = path.to_lowercase();
        self.0
            .iter()
            .map(String::as_str)
            .find(|pattern| path.contains(pattern) || matches_like_gitignore(pattern, &path))
    }
}
