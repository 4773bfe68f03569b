//! `bump`, `check --release`, `dist` and the installer.

mod bump;
mod dist;
mod history;
mod install_lines;
#[cfg(target_os = "linux")]
mod install_script;
#[cfg(target_os = "linux")]
mod interrupted;
mod notes;
mod repositories;

use crate::support::{MANIFEST, Repo, component};

const README_MARKER: &str = "[[markers]]\nfile = \"README.md\"\npattern = \"demo v{version}\"\n";

fn marked() -> Repo {
    let repo = Repo::plugin(&[("skills/a/SKILL.md", &component("", "A"))]).config(README_MARKER);
    repo.write("README.md", "This is demo v1.0.0.\n");
    repo.write("CHANGELOG.md", "# Changelog\n\n## [Unreleased]\n\n## [1.0.0] - 2020-01-01\n\n- First.\n");
    repo.built()
}

impl Repo {
    pub(crate) fn in_git(self) -> Self {
        ["init -q -b main", "config user.name A", "config user.email a@example.com"]
            .into_iter()
            .for_each(|step| drop(self.git(step)));
        self.commit("Start");
        self
    }

    pub(crate) fn commit(&self, message: &str) {
        self.write(".git/message", message);
        self.git("add -A");
        self.git("commit -q --allow-empty -F .git/message");
    }

    fn released(self) -> Self {
        let repo = self.in_git();
        repo.git("tag demo--v1.0.0");
        repo
    }

    fn version(&self) -> String {
        self.json(MANIFEST)["version"].as_str().unwrap().to_owned()
    }

    /// The first error of a run that must end in a finding.
    #[track_caller]
    fn refusal(&self, arguments: &str) -> String {
        self.run(arguments).code(1);
        let report = self.report(arguments);
        let error =
            report["diagnostics"].as_array().unwrap().iter().find(|found| found["severity"] == "error").unwrap();
        format!("{}: {}", error["file"].as_str().unwrap(), error["message"].as_str().unwrap())
    }
}
