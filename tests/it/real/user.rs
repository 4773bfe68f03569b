//! A new user at a terminal, with the pinned hosts and a scratch home.

use std::path::PathBuf;

use serde_json::Value;

use super::new_user;
use crate::rig::{Machine, Ran};
use crate::support::{FND_GEN, Repo};

pub(super) struct User {
    pub(super) repo: Repo,
    pub(super) machine: Machine,
}

impl User {
    pub(super) fn of(repo: Repo) -> Self {
        Self { machine: new_user(&repo), repo }
    }

    pub(super) fn set(&mut self, variable: &str, value: impl Into<std::ffi::OsString>) {
        self.machine.env.push((variable.into(), value.into()));
    }

    /// A path in the home folder, as `Repo` takes it.
    pub(super) fn home(path: &str) -> String {
        format!("../home/{path}")
    }

    pub(super) fn run(&self, arguments: &str) -> Ran {
        self.machine.run(self.machine.command(FND_GEN).args(arguments.split(' ')).current_dir(&self.repo.root)).unwrap()
    }

    #[track_caller]
    pub(super) fn json(&self, arguments: &str, status: i32) -> Value {
        let ran = self.run(&format!("{arguments} --json"));
        assert_eq!(ran.status, Some(status), "{arguments}: {}{}", ran.stdout, ran.stderr);
        serde_json::from_str(&ran.stdout).unwrap()
    }

    /// `state check` for each row that is not a pass. Each failure and warning must have a fix.
    #[track_caller]
    pub(super) fn findings(&self, arguments: &str) -> Vec<String> {
        let ran = self.run(&format!("{arguments} --json"));
        let report: Value = serde_json::from_str(&ran.stdout).unwrap();
        let rows = report["rows"].as_array().unwrap_or_else(|| panic!("{report}"));
        assert!(rows.iter().all(|row| row["fix"].is_string() == (row["state"] == "fail" || row["state"] == "warn")));
        assert!(ran.status == Some(1) || rows.iter().all(|row| row["state"] != "fail"));
        let found = rows.iter().filter(|row| row["state"] != "pass");
        found.map(|row| format!("{} {}", row["state"].as_str().unwrap(), row["check"].as_str().unwrap())).collect()
    }

    pub(super) fn receipt(&self, host: &str) -> PathBuf {
        let entries = self.repo.path(&Self::home(&format!(".local/share/fnd-gen/{host}"))).read_dir().unwrap();
        entries.map(|entry| entry.unwrap().path()).find(|path| path.is_file()).unwrap()
    }

    /// Where the install keeps a plugin's files.
    pub(super) fn root(&self, host: &str, plugin: &str) -> String {
        self.repo.json(self.receipt(host).to_str().unwrap())["plugins"][plugin]["root"].as_str().unwrap().to_owned()
    }

    /// Puts a script in front of the real programs.
    pub(super) fn fake(&mut self, program: &str, script: &str) {
        self.repo.write(
            &format!("fakes/{program}"),
            format!("#!/bin/sh\nPATH=${{PATH#*:}}\n{script}\nexec {program} \"$@\"\n"),
        );
        self.repo.chmod(&format!("fakes/{program}"), 0o755);
        let path =
            format!("{}:{}", self.repo.path("fakes").display(), self.machine.variable("PATH").unwrap().display());
        self.set("PATH", path);
    }
}
