//! Answers the shell analysis's questions from the machine that the hook runs on.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use crate::analysis::command_rules::BUILT_IN_RULES;
use crate::analysis::shell::Surroundings;
use crate::base::process;
use crate::state::guard_files::GuardFiles;

const GIT_TIME_LIMIT: Duration = Duration::from_secs(1);

/// The real environment, file system, git configuration and guard rules.
pub(super) struct ThisMachine<'a> {
    project: &'a Path,
    guard_files: OnceCell<GuardFiles>,
}

impl<'a> ThisMachine<'a> {
    pub(super) fn new(project: &'a Path) -> Self {
        Self { project, guard_files: OnceCell::new() }
    }

    /// The user's and the project's rules and exceptions, which are read on first use.
    pub(super) fn guard_files(&self) -> &GuardFiles {
        self.guard_files.get_or_init(|| GuardFiles::read(self.project))
    }
}

impl Surroundings for ThisMachine<'_> {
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

    fn has_rule_for(&self, program: &str) -> bool {
        BUILT_IN_RULES.has_rule_for(program) || self.guard_files().rules().any(|rules| rules.has_rule_for(program))
    }
}
