//! A new user at a terminal, with a scratch home and an otherwise empty environment.
//!
//! `stand_ins.rs` makes one whose hosts are shell scripts, and `real/` one who has the pinned real hosts.

use std::ffi::OsString;

use serde_json::Value;

use crate::rig::{Machine, ProgramOutput, scratch_user};
use crate::support::{FND_GEN, Repo};

/// Selects all four hosts.
pub(crate) const ALL_TARGETS: &str = "--target claude,cursor,codex,opencode";

pub(crate) struct User {
    /// The plugin's repository, in which `fnd-gen` runs. The home folder is beside it.
    pub(crate) repo: Repo,
    pub(crate) machine: Machine,
    /// The program that runs as `fnd-gen`.
    pub(crate) fnd_gen: &'static str,
}

impl User {
    /// A user whose `PATH` is `path`.
    pub(crate) fn new(repo: Repo, path: impl Into<OsString>) -> Self {
        let machine = scratch_user(&repo.root.with_file_name("home"), path.into()).unwrap();
        Self { repo, machine, fnd_gen: FND_GEN }
    }

    pub(crate) fn set_variable(&mut self, name: &str, value: impl Into<OsString>) {
        self.machine.set_variable(name, value);
    }

    /// Runs `fnd-gen` with these arguments, which are split at spaces.
    pub(crate) fn run(&self, arguments: &str) -> ProgramOutput {
        let mut command = self.machine.command(self.fnd_gen);
        command.args(arguments.split(' ')).current_dir(&self.repo.root);
        self.machine.run(&mut command).unwrap()
    }

    /// Runs `fnd-gen` with `--json`, checks its exit status, and returns its report.
    #[track_caller]
    pub(crate) fn json(&self, arguments: &str, status: i32) -> Value {
        let output = self.run(&format!("{arguments} --json"));
        assert_eq!(output.status, Some(status), "{arguments}: {}{}", output.stdout, output.stderr);
        serde_json::from_str(&output.stdout).unwrap()
    }

    /// Runs a command that prints rows, and returns `STATE CHECK` for each that is not a pass.
    /// Each failure and warning must have a fix, and a failure must show in the exit status.
    #[track_caller]
    pub(crate) fn findings(&self, arguments: &str) -> Vec<String> {
        let output = self.run(&format!("{arguments} --json"));
        let report: Value = serde_json::from_str(&output.stdout).unwrap();
        let rows = report["rows"].as_array().unwrap_or_else(|| panic!("{report}"));
        let mut findings = Vec::new();
        for row in rows {
            let state = row["state"].as_str().unwrap();
            assert_eq!(row["fix"].is_string(), matches!(state, "fail" | "warn"), "{row}");
            if state == "fail" {
                assert_eq!(output.status, Some(1), "{row}");
            }
            if state != "pass" {
                findings.push(format!("{state} {}", row["check"].as_str().unwrap()));
            }
        }
        findings
    }

    /// Runs any program, which must succeed, and returns its stdout.
    #[track_caller]
    pub(crate) fn output_of(&self, program: &str, arguments: &[&str]) -> String {
        self.machine.output(self.machine.command(program).args(arguments)).unwrap()
    }

    /// The path of the receipt that lists a plugin in a host.
    #[track_caller]
    pub(crate) fn receipt(&self, host: &str, plugin: &str) -> String {
        let folder = self.repo.path(&in_home(&format!(".local/share/fnd-gen/{host}")));
        for entry in folder.read_dir().unwrap() {
            let path = entry.unwrap().path().to_str().unwrap().to_owned();
            if path.ends_with(".json") && self.repo.json(&path)["plugins"].get(plugin).is_some() {
                return path;
            }
        }
        panic!("{plugin} is not installed in {host}");
    }

    /// The folder in which the install keeps a plugin's files.
    #[track_caller]
    pub(crate) fn plugin_root(&self, host: &str, plugin: &str) -> String {
        let receipt = self.repo.json(&self.receipt(host, plugin));
        receipt["plugins"][plugin]["root"].as_str().unwrap().to_owned()
    }

    /// Adds text at the end of a file.
    pub(crate) fn append(&self, path: &str, text: &str) {
        self.repo.write(path, self.repo.read(path) + text);
    }

    /// Replaces text in a file.
    pub(crate) fn replace_in(&self, path: &str, old: &str, new: &str) {
        self.repo.write(path, self.repo.read(path).replace(old, new));
    }
}

/// A path in the home folder, as the methods of `Repo` take it.
pub(crate) fn in_home(path: &str) -> String {
    format!("../home/{path}")
}

/// The `kind` of each change in the report of an install or uninstall.
pub(crate) fn change_kinds(report: &Value) -> Vec<&str> {
    let changes = report["changes"].as_array().unwrap();
    changes.iter().map(|change| change["kind"].as_str().unwrap()).collect()
}
