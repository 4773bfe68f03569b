//! Answers the shell analysis's questions from the machine that the hook runs on.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use crate::analysis::shell::Surroundings;
use crate::base::process;

const GIT_TIME_LIMIT: Duration = Duration::from_secs(1);

/// The real environment, file system and git configuration.
pub(super) struct ThisMachine;

impl Surroundings for ThisMachine {
    fn home(&self) -> Option<PathBuf> {
        env::home_dir()
    }

    fn read_file(&self, path: &Path, max_bytes: u64) -> Option<String> {
        let metadata = path.metadata().ok()?;
        if !metadata.is_file() || metadata.len() > max_bytes {
            return None;
        }
        let bytes = fs::read(path).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Starting git is slow. The analysis calls this only for a verb that is not git's own, and so may be an alias.
    fn git_setting(&self, folder: &Path, key: &str) -> Option<String> {
        let mut git = Command::new("git");
        git.args(["config", "--get", key]).current_dir(folder);
        let no_input = String::new();
        let finished = process::run(git, no_input, GIT_TIME_LIMIT).ok()?;
        (finished.status == 0).then_some(finished.stdout)
    }
}
