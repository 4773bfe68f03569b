//! An exception, which switches off one rule for a path, for the commands that start in some way, or for both.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::paths::{normalise_with_home, relative_within};
use crate::base::wildcard::matches_like_gitignore;

/// One entry under `[[exceptions]]`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Exception {
    /// The rule's id.
    pub(crate) rule: String,
    /// A file or a folder. It starts at the project's root unless it starts with `/` or `~/`, and may have wildcards.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) path: Option<String>,
    /// The first words of a command, as a shell reads them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) command: Option<String>,
}

impl Exception {
    /// Whether the exception has no `path`, or one that holds `path`. Links are followed, so none leads out of it.
    pub(crate) fn covers_path(&self, path: &Path, project_root: &Path) -> bool {
        let Some(pattern) = &self.path else { return true };
        let pattern = normalise_with_home(project_root, pattern);
        let (folder, wildcards) = split_at_wildcards(&pattern, project_root);
        let Some(inside) = relative_within(&folder, path) else { return false };
        wildcards.is_empty() || matches_like_gitignore(&format!("/{wildcards}"), &inside.to_string_lossy())
    }
}

/// Splits `/shop/data/*.db` into the folder `/shop/data` and the pattern `*.db`. The project's own path is never a
/// pattern, whatever characters it has.
fn split_at_wildcards(pattern: &Path, project_root: &Path) -> (PathBuf, String) {
    let mut folders = pattern.ancestors();
    let is_plain = |folder: &&Path| {
        let own_part = folder.strip_prefix(project_root).unwrap_or(folder);
        !own_part.to_string_lossy().contains(['*', '?', '[', '{'])
    };
    let folder = folders.find(is_plain).unwrap_or(pattern);
    let wildcards = pattern.strip_prefix(folder).unwrap_or(pattern);
    (folder.to_owned(), wildcards.to_string_lossy().into_owned())
}

/// The texts come from a project's file, and are shown with escapes so that none can hide another on a terminal.
impl fmt::Display for Exception {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} is off", self.rule.escape_debug())?;
        if let Some(command) = &self.command {
            write!(formatter, " for commands that start with {command:?}")?;
        }
        if let Some(path) = &self.path {
            write!(formatter, " in {path:?}")?;
        }
        Ok(())
    }
}
