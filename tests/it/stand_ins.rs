//! Runs `install`, `uninstall` and `doctor` with no network, where no real host can be found.
//!
//! `PATH` is one folder of links: to a few utilities and, if asked for, to the scripts in `tests/fixtures/hosts/`,
//! which stand in for the hosts' programs.

use std::path::PathBuf;

use crate::support::{Repo, checkout, fnd_gen_without_network, on_path};
use crate::user::User;

/// The programs that the stand-ins and the commands under test start.
const UTILITIES: [&str; 12] =
    ["basename", "cat", "cp", "git", "grep", "mkdir", "paste", "readlink", "rm", "rmdir", "sed", "sh"];

const LINKS_FOLDER: &str = "../bin";
/// Where the stand-ins log their calls, and look for a planned failure.
const CONTROL_FOLDER: &str = "../stand-ins";

/// Makes a folder beside the project that can serve as a `PATH` with no host on it.
pub(crate) fn path_without_hosts(repo: &Repo) -> PathBuf {
    if !repo.has(LINKS_FOLDER) {
        for utility in UTILITIES {
            repo.link(&format!("{LINKS_FOLDER}/{utility}"), &on_path(utility));
        }
    }
    repo.path(LINKS_FOLDER)
}

impl User {
    /// A user who has a stand-in for the program of each host that has one.
    pub(crate) fn with_stand_ins(repo: Repo) -> Self {
        let path = path_without_hosts(&repo);
        for host in ["claude", "codex", "opencode"] {
            let script = checkout().join(format!("tests/fixtures/hosts/{host}.sh"));
            repo.link(&format!("{LINKS_FOLDER}/{host}"), script.to_str().unwrap());
        }
        repo.write(&format!("{CONTROL_FOLDER}/calls"), "");
        let control_folder = repo.path(CONTROL_FOLDER);

        let mut user = Self::new(repo, path);
        user.fnd_gen = fnd_gen_without_network();
        user.set_variable("FND_TEST_CHECKOUT", checkout());
        user.set_variable("FND_TEST_STAND_INS", control_folder);
        user
    }

    /// Takes a host's stand-in off `PATH`.
    pub(crate) fn remove_stand_in(&self, host: &str) {
        self.repo.remove(&format!("{LINKS_FOLDER}/{host}"));
    }

    /// Makes the next call that starts with these words fail, with the message "told to fail".
    pub(crate) fn fail_next_call(&self, words: &str) {
        self.repo.write(&format!("{CONTROL_FOLDER}/fail-next"), words);
    }

    /// The calls that change a host's plugins, made since this was last asked. A folder in one reads `FOLDER`.
    pub(crate) fn take_plugin_commands(&self) -> Vec<String> {
        let log = format!("{CONTROL_FOLDER}/calls");
        let mut commands = Vec::new();
        for call in self.repo.read(&log).lines() {
            if !call.contains(" plugin ") || call.contains(" plugin list ") {
                continue;
            }
            match call.split_once(" /") {
                Some((words, _folder)) => commands.push(format!("{words} FOLDER")),
                None => commands.push(call.to_owned()),
            }
        }
        self.repo.write(&log, "");
        commands
    }
}
