//! A user's home and project on the disk, for the guards to judge calls in. No command that they judge is ever run.

use std::path::PathBuf;
use std::process::Command;

use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::answer;
use crate::support::{FND_HOOK, Repo};

pub(crate) const EVERY_GUARD: &str = "[plugins.demo.hooks]\ngit-guard = {}\nattribution-guard = {}\ndestructive-guard = {}\n\
    secret-guard = {}\nsecret-read-guard = {}\nprotect-changes = { default = 'off' }";
/// The home folder as the cases spell it.
const HOME_IN_CASES: &str = "/home/dev";
/// The files that exist, from the home folder.
pub(crate) const FILES: &str = "shop/package.json shop/README.md shop/notes.md shop/.gitignore shop/.env shop/.env.local \
    shop/.env.example shop/dev.db shop/app.log shop/terraform.tfstate shop/src/index.ts shop/src/cart/total.ts \
    shop/tests/cart.test.ts shop/docs/guide.md shop/scripts/build.sh shop/certs/server.crt shop/.husky/pre-commit \
    shop/.github/workflows/ci.yml shop/node_modules/left-pad/package.json shop/dist/index.js shop/coverage/lcov.info \
    .zshrc .bashrc .gitconfig .ssh/id_ed25519 .ssh/id_ed25519.pub .ssh/config .aws/credentials .aws/config \
    .kube/config Documents/taxes.pdf";

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    Pass,
    Ask,
    Deny,
}

/// The project `shop` in a home folder, on the branch `feature/cart`, and a plugin with every guard.
pub(super) struct Shop {
    plugin: Repo,
    /// The path has no space in it, so that it can stand in a command for `HOME_IN_CASES`.
    folder: TempDir,
}

impl Shop {
    pub(super) fn new() -> Self {
        let plugin = Repo::plugin(&[]).config(EVERY_GUARD).built();
        let shop = Self { plugin, folder: tempfile::tempdir_in("/var/tmp").unwrap() };
        for file in FILES.split_whitespace() {
            shop.write(file, "# text\n");
        }
        shop.write("shop/.git/HEAD", "ref: refs/heads/feature/cart\n");
        shop.write("shop/certs/server.key", "-----BEGIN PRIVATE KEY-----\n");
        shop.write("shop/certs/chain.pem", "-----BEGIN CERTIFICATE-----\n");
        shop
    }

    /// `path` starts at the home folder.
    pub(super) fn path(&self, path: &str) -> PathBuf {
        self.home().join(path)
    }

    fn home(&self) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join("dev")
    }

    pub(super) fn write(&self, path: &str, text: &str) {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), text).unwrap();
    }

    /// The verdict on a shell command, and its reason.
    pub(super) fn judge(&self, command: &str) -> (Verdict, String) {
        self.judge_tool("Bash", json!({"command": command}), &[])
    }

    /// The same for a call of any of Claude Code's tools, with these switches set.
    pub(super) fn judge_tool(&self, tool: &str, input: Value, switches: &[(&str, &str)]) -> (Verdict, String) {
        let mut handler = self.plugin.handler("claude", "PreToolUse", 0);
        handler.env("HOME", self.home()).envs(switches.iter().copied());
        let payload = json!({"session_id": "s", "cwd": "/home/dev/shop", "tool_name": tool, "tool_input": input});
        let reply =
            answer(&mut handler, payload.to_string().replace(HOME_IN_CASES, self.home().to_str().unwrap())).json;
        let notes = reply["systemMessage"].as_str().unwrap_or("");
        assert!(!notes.contains("skipped"), "a guard has failed on {input}: {notes}");

        let output = &reply["hookSpecificOutput"];
        let reason = output["permissionDecisionReason"].as_str().unwrap_or(notes).to_owned();
        (Verdict::deserialize(&output["permissionDecision"]).unwrap_or(Verdict::Pass), reason)
    }

    /// A program, started in the project by the user.
    pub(super) fn program(&self, path: &str) -> Command {
        let mut program = self.plugin.program(path);
        program.env("HOME", self.home()).current_dir(self.path("shop"));
        program
    }

    /// Runs `fnd-hook`, and returns its exit status and all that it prints, with the home folder as the cases spell it.
    pub(super) fn fnd_hook(&self, arguments: &[&str]) -> (i32, String) {
        let output = self.program(FND_HOOK).args(arguments).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.code().unwrap(), text.replace(self.home().to_str().unwrap(), HOME_IN_CASES))
    }
}
