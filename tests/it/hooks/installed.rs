//! In a plugin that is installed into Claude Code, a tool call's hooks start the program without the launcher.

use std::process::Command;

use serde_json::Value;

use super::{Answer, GUARDS, answer};
use crate::support::{Repo, checkout, on_path};
use crate::user::User;

const BYPASS: &str = "git commit --no-verify";
const OWN_HOOKS: &str = r#"{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "echo mine"}]}]}}"#;

fn plugin() -> Repo {
    Repo::plugin(&[("hooks/hooks.json", OWN_HOOKS)]).config(GUARDS)
}

struct Installed {
    user: User,
    /// A link to the plugin, whose name must stay text in every shell.
    root: String,
}

impl Installed {
    fn new() -> Self {
        Self::of(plugin())
    }

    fn of(repo: Repo) -> Self {
        let user = User::with_stand_ins(repo);
        user.json("install --target claude", 0);
        let link = r#"../it's "$(odd)" \n"#;
        user.repo.link(link, &user.plugin_root("claude", "demo"));
        let root = user.repo.path(link).to_str().unwrap().to_owned();
        Self { user, root }
    }

    fn wiring(&self) -> Value {
        self.user.repo.json(&format!("{}/hooks/hooks.json", self.root))["hooks"].take()
    }

    fn before(&self, command: &str, shell: &str, variables: &[(&str, &str)]) -> Answer {
        let repo = &self.user.repo;
        let mut handler = Command::new(on_path(shell));
        handler.args(["-c", self.wiring()["PreToolUse"][1]["hooks"][0]["command"].as_str().unwrap()]);
        handler.env_clear().env("HOME", repo.path("../home")).env("CLAUDE_PLUGIN_ROOT", &self.root);
        handler.envs(variables.iter().copied()).current_dir(&repo.root);
        answer(
            &mut handler,
            repo.payload("claude/PreToolUse.bash", serde_json::json!({"tool_input": {"command": command}})),
        )
    }

    fn assert_guards_under(&self, shell: &str) {
        assert!(self.before(BYPASS, shell, &[]).denies(), "{shell}");
        let passed = self.before("git status", shell, &[]);
        assert_eq!((passed.status, passed.json), (Some(0), Value::Null), "{shell}");
    }
}

#[test]
fn a_tool_call_needs_no_launcher_and_the_authors_hook_is_kept() {
    // An unchanged copy of the launcher's template is no reason to keep the launcher.
    let repo = plugin();
    repo.copy_in(&checkout().join("templates/libexec"), "templates/libexec");
    let installed = Installed::of(repo);
    assert_eq!(installed.wiring()["PreToolUse"][0]["hooks"][0]["command"], "echo mine");
    installed.user.repo.remove(&format!("{}/libexec/fnd-hook", installed.root));
    installed.assert_guards_under("sh");
}

#[test]
#[ignore = "needs bash, zsh and fish"]
fn it_works_under_the_shells_of_a_host_that_imports_the_plugin() {
    let installed = Installed::new();
    for shell in ["bash", "zsh", "fish"] {
        installed.assert_guards_under(shell);
    }
}

#[test]
fn the_program_that_the_user_names_answers_and_cannot_block_by_failing() {
    let installed = Installed::new();
    let repo = &installed.user.repo;
    let own_program = repo.path("own");
    let variables = [("FND_HOOK_BIN", own_program.to_str().unwrap())];
    assert_eq!(installed.before(BYPASS, "sh", &variables).status, Some(1));
    for (script, status, printed) in [(r#"echo "\"$*\"""#, 0, Some("run claude before-tool 0")), ("exit 2", 1, None)] {
        repo.write("own", format!("#!/bin/sh\n{script}"));
        repo.chmod("own", 0o755);
        let reply = installed.before(BYPASS, "sh", &variables);
        assert_eq!((reply.status, reply.json.as_str()), (Some(status), printed));
    }
}

#[test]
fn a_missing_or_damaged_program_blocks_nothing_and_doctor_says_so() {
    let installed = Installed::new();
    let repo = &installed.user.repo;
    let program = format!("{}/libexec/fnd-hook-linux-{}", installed.root, std::env::consts::ARCH);
    let whole = std::fs::read(&program).unwrap();
    let mut foreign = whole.clone();
    // The machine field of an ELF header.
    foreign[18] = 0x2b;
    for damaged in [Some(&whole[..20_000]), Some(&foreign[..]), Some(&[][..]), None] {
        repo.remove(&program);
        if let Some(bytes) = damaged {
            repo.write(&program, bytes);
            repo.chmod(&program, 0o755);
        }
        let reply = installed.before(BYPASS, "sh", &[]);
        assert!(reply.status != Some(2) && !reply.denies());
        assert!(installed.user.findings("doctor --target claude").contains(&"fail hooks".to_owned()));
    }
}

#[test]
fn a_launcher_that_the_author_has_changed_still_runs() {
    let repo = plugin();
    let template = "templates/libexec/fnd-hook.hbs";
    let built_in = std::fs::read_to_string(checkout().join(template)).unwrap();
    repo.write(template, built_in.replacen('\n', "\nexport FND_GIT_GUARD=0\n", 1));
    assert_eq!(Installed::of(repo).before(BYPASS, "sh", &[]).json, Value::Null);
}
