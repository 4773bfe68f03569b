//! A theme's checkout to run `fnd-tools` in, with a home folder beside it.

use std::process::{Command, Stdio};

use super::mock_server::MockServer;
use super::transcript::{Transcript, run};
use crate::support::{FND_TOOLS, Repo, checkout, on_path, snapshot};

pub(super) const CONFIG_FILE: &str = "shopify.theme.toml";
pub(super) const CONFIG: &str = "[environments.dev]\nstore = \"shop\"\ntheme = \"2\"\npassword = \"shptka_s3cret\"\n";

/// The scripts in tests/fixtures/ that come first on the `PATH`, and so hide any real program of their name.
const STAND_INS: [&str; 2] = ["shopify", "ffmpeg"];

/// A theme's checkout. Its store has the live theme 1, the shared theme 2 and the spare theme 3.
pub(super) struct Project {
    pub(super) repo: Repo,
    pub(super) server: MockServer,
}

impl Project {
    pub(super) fn new() -> Self {
        let repo = Repo::empty();
        repo.write(".gitignore", ".env\nshopify.theme.toml\n/out\n");
        repo.write("layout/theme.liquid", "first");
        repo.write(CONFIG_FILE, CONFIG);
        for program in STAND_INS {
            let script = checkout().join("tests/fixtures").join(program);
            repo.link(&format!("../home/bin/{program}"), script.to_str().unwrap());
        }
        let project = Self { repo: repo.in_git(), server: MockServer::start() };
        project.write_store("log", "");
        project.add_theme(1, "Live", "live");
        project.add_theme(2, "Shared", "unpublished");
        project.add_theme(3, "Spare", "unpublished");
        project
    }

    /// A project whose checkout has the small theme of the fixtures, committed on `main`, and whose shared theme has it too.
    pub(super) fn with_theme() -> Self {
        let project = Self::new();
        let theme = checkout().join("tests/fixtures/theme/base");
        project.repo.copy_in(&theme, ".");
        project.repo.copy_in(&theme, "../home/store/themes/2/files");
        project.repo.commit("Add the theme");
        project.repo.git("switch --quiet --create feat/TEA-7");
        project
    }

    /// Replaces a text that a file must have.
    #[track_caller]
    pub(super) fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.repo.read(path);
        assert!(text.contains(old), "{path} lacks {old}");
        self.repo.write(path, text.replacen(old, new, 1));
    }

    /// Adds a theme to the store. Its one file says which theme it is from.
    pub(super) fn add_theme(&self, id: u64, name: &str, role: &str) {
        self.write_store(&format!("themes/{id}/name"), name);
        self.write_store(&format!("themes/{id}/role"), role);
        self.write_store(&format!("themes/{id}/files/templates/index.json"), &format!(r#"{{"of":{id}}}"#));
    }

    /// Writes a file of the Shopify stand-in's store. tests/fixtures/shopify says what its files mean.
    pub(super) fn write_store(&self, path: &str, text: &str) {
        self.repo.write(&format!("../home/store/{path}"), text);
    }

    #[track_caller]
    pub(super) fn read_store(&self, path: &str) -> String {
        self.repo.read(&format!("../home/store/{path}"))
    }

    /// Puts the machine's own ffmpeg in the stand-in's place.
    pub(super) fn use_real_ffmpeg(&self) {
        self.repo.remove("../home/bin/ffmpeg");
        self.repo.link("../home/bin/ffmpeg", &on_path("ffmpeg"));
    }

    /// Lists the files below a folder of the checkout, by their paths from that folder.
    pub(super) fn files_in(&self, folder: &str) -> Vec<String> {
        snapshot(&self.repo.path(folder)).into_keys().collect()
    }

    /// Prepares a run of `fnd-tools` that talks to the mock server and never pauses. Spaces divide the arguments.
    pub(super) fn command(&self, arguments: &str) -> Command {
        let home = self.repo.root.with_file_name("home");
        let mut command = Command::new(FND_TOOLS);
        command.args(arguments.split(' ')).current_dir(&self.repo.root).env_clear();
        command.env("HOME", &home).env("PATH", format!("{}/bin:/usr/bin:/bin", home.display()));
        command.env("FND_TOOLS_MOCK_PORT", self.server.port().to_string());
        command.env("FND_CPT_THROTTLE_WAITS", "0 0");
        command.env("FND_CPT_OVERLAY_VERIFY_WAIT", "0").env("FND_THEME_JSON_VERIFY_WAIT", "0");
        command
    }

    #[track_caller]
    pub(super) fn run(&self, arguments: &str) -> Transcript {
        run(&mut self.command(arguments))
    }

    /// Runs with git as the only program on the `PATH`.
    #[track_caller]
    pub(super) fn run_with_only_git(&self, arguments: &str) -> Transcript {
        if !self.repo.has("../only-git/git") {
            self.repo.link("../only-git/git", &on_path("git"));
        }
        run(self.command(arguments).env("PATH", self.repo.root.with_file_name("only-git")))
    }

    /// Starts all runs before it waits for any, and asserts that each succeeds.
    pub(super) fn run_in_parallel(&self, runs: impl Iterator<Item = String>) -> Vec<Transcript> {
        let mut children = Vec::new();
        for arguments in runs {
            children.push(self.command(&arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
        }
        children.into_iter().map(|child| Transcript::new(&child.wait_with_output().unwrap()).ok()).collect()
    }
}
