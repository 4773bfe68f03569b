//! All that the analysis may ask about the machine. The caller supplies the answers.

use std::path::{Path, PathBuf};

/// The machine on which a command would run. It is asked only when a command depends on the answer.
pub(crate) trait Surroundings {
    /// The user's home folder.
    fn home(&self) -> Option<PathBuf>;

    /// The text at `path`, if that is a regular file of at most `max_bytes`.
    fn read_file(&self, path: &Path, max_bytes: u64) -> Option<String>;

    /// The value that git's configuration gives `key` in `folder`.
    fn git_setting(&self, folder: &Path, key: &str) -> Option<String>;

    /// Whether a guard's rule is about `program`, so that it is looked for behind a wrapper that is not known.
    fn has_rule_for(&self, program: &str) -> bool;
}
