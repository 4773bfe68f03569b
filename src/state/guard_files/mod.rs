//! The files in which a user and a project add guard rules, and make exceptions.
//!
//! `content` parses one such file, and `cache` keeps the result so that a hook call need not. `exception` says what an
//! exception covers. A project's file is someone else's data, so `trust` records which of its exceptions the user has
//! agreed to.

mod cache;
mod content;
mod exception;
pub(crate) mod trust;

use std::fs;
use std::path::{Path, PathBuf};

use self::cache::Compiled;
pub(crate) use self::content::Content;
pub(crate) use self::exception::Exception;
use super::storage;
use crate::analysis::command_rules::RuleIndex;
use crate::project::checkout;

/// The project's file, relative to the project's root.
pub(crate) const PROJECT_FILE: &str = ".claude/fnd-guards.toml";
/// The user's file, in the user's folder of our settings.
const USER_FILE: &str = "guards.toml";

/// The user's file and the project's, each if it exists.
pub(crate) struct GuardFiles {
    pub(crate) files: Vec<GuardFile>,
}

impl GuardFiles {
    /// Reads the user's file, and the nearest project's file from `folder` up to the top of its checkout.
    pub(crate) fn read(folder: &Path) -> Self {
        let mut files = Vec::new();
        let user_file = user_file();
        // Only a regular file: reading a pipe would hang the hook, and a hung guard lets the command run.
        if user_file.is_file() {
            let text = fs::read_to_string(&user_file).map_err(|error| error.to_string());
            files.push(GuardFile::new(user_file, None, text));
        }
        if let Some(root) = checkout::nearest_with(folder, PROJECT_FILE) {
            let path = root.join(PROJECT_FILE);
            let text = checkout::read(root, &path);
            files.push(GuardFile::new(path, Some(root.to_owned()), text));
        }
        Self { files }
    }

    /// The rules of each file.
    pub(crate) fn rules(&self) -> impl Iterator<Item = RuleIndex<'_>> {
        self.files.iter().map(GuardFile::rules)
    }

    /// Why a file is ignored, for each file that is.
    pub(crate) fn problems(&self) -> Vec<String> {
        self.files.iter().filter_map(GuardFile::problem).collect()
    }
}

/// One file of rules and exceptions.
pub(crate) struct GuardFile {
    pub(crate) path: PathBuf,
    /// The root of the project whose file this is. The user's file has none.
    pub(crate) project: Option<PathBuf>,
    /// The rules and exceptions, or why the file is ignored.
    compiled: Result<Compiled, String>,
}

impl GuardFile {
    fn new(path: PathBuf, project: Option<PathBuf>, text: Result<String, String>) -> Self {
        Self { compiled: text.and_then(|text| Compiled::of(&path, &text)), path, project }
    }

    pub(crate) fn rules(&self) -> RuleIndex<'_> {
        self.compiled.as_ref().map_or(RuleIndex(""), Compiled::rules)
    }

    pub(crate) fn exceptions(&self) -> Vec<Exception> {
        self.compiled.as_ref().map(Compiled::exceptions).unwrap_or_default()
    }

    /// Whether one of this file's exceptions is in force. The user's own always are.
    pub(crate) fn is_trusted(&self, exception: &Exception) -> bool {
        self.project.as_ref().is_none_or(|root| trust::is_trusted(root, exception))
    }

    /// Why the file is ignored, if it is.
    pub(crate) fn problem(&self) -> Option<String> {
        let cause = self.compiled.as_ref().err()?;
        Some(format!("The rules and exceptions in {} are ignored: {cause}", self.path.display()))
    }
}

/// The path of the user's file, which may not exist.
pub(crate) fn user_file() -> PathBuf {
    storage::settings_folder().join(USER_FILE)
}

/// The places in which a change could grant an exception: the user's file, the record of trust and the cache.
pub(crate) fn places_that_grant() -> Vec<PathBuf> {
    let mut places = vec![user_file()];
    places.extend(trust::folder());
    places.extend(cache::folder());
    places
}
