//! Cursor starts a hook through the user's own shell, so the wiring must work in each, however the payload comes.

use std::process::Command;

use super::{GUARDS, answer};
use crate::support::{Repo, on_path};
use crate::user::User;

const BYPASS: &str = "git commit --no-verify";

/// The wiring's handler, started by `shell` with `suffix` after its command.
fn in_shell(handler: &Command, shell: &str, suffix: &str) -> Command {
    let mut command = Command::new(on_path(shell));
    command.arg("-c").arg(format!("{}{suffix}", handler.get_args().nth(1).unwrap().display()));
    command.env_clear().envs(handler.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.current_dir(handler.get_current_dir().unwrap());
    command
}

/// Tries Cursor's own wiring, and Claude Code's, which Cursor imports.
fn assert_guards_under(shell: &str) {
    let repo = Repo::plugin(&[]).config(GUARDS).built();
    // The plugin's path must stay text in every shell.
    let odd_folder = repo.path(r#"it's "$(odd)" \n"#);
    std::os::unix::fs::symlink(repo.path("generated"), &odd_folder).unwrap();
    for (host, event) in [("cursor", "preToolUse"), ("claude", "PreToolUse")] {
        let mut handler = repo.handler(host, event, 0);
        handler
            .envs(["CURSOR_PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"].map(|name| (name, odd_folder.join(host).join("demo"))));
        for (command, is_denied) in [(BYPASS, true), ("git status", false)] {
            for mark in ["", "\u{feff}"] {
                let payload = format!("{mark}{}", repo.shell_call("cursor", command).1);
                let mut answers = vec![answer(&mut in_shell(&handler, shell, ""), &payload)];
                // Fish has no here-documents.
                if shell != "fish" {
                    let here_document = format!(" <<'CURSOR_HOOK_EOF'\n{payload}\nCURSOR_HOOK_EOF");
                    answers.push(answer(&mut in_shell(&handler, shell, &here_document), ""));
                }
                for reply in answers {
                    let is_allowed = reply.json == serde_json::json!({"permission": "allow"});
                    assert_eq!((reply.denies(), is_allowed), (is_denied, !is_denied), "{shell} {host}: {}", reply.json);
                }
            }
        }
        let without_program = answer(in_shell(&handler, shell, "").env("FND_HOOK_BIN", "/nonexistent"), "{}");
        assert!(without_program.status == Some(0) && without_program.json.to_string().contains("could not run"));
    }
}

/// What `doctor` finds wrong with the hooks under `shell`, if an override of the template writes this command.
fn hook_findings(shell: &str, command: Option<&str>) -> Vec<String> {
    let repo = Repo::plugin(&[]).config(GUARDS);
    if let Some(command) = command {
        let wiring = serde_json::json!({"version": 1, "hooks": {"preToolUse": [{"command": command}]}});
        repo.write("templates/cursor/hooks.json.hbs", format!("{wiring:#}"));
    }
    let mut user = User::with_stand_ins(repo.built());
    user.set_variable("SHELL", on_path(shell));
    user.run("install --target cursor");
    user.findings("doctor --target cursor").into_iter().filter(|finding| !finding.starts_with("skip")).collect()
}

const LAUNCH: &str = r#"/bin/sh "$CURSOR_PLUGIN_ROOT/libexec/fnd-hook" run cursor before-tool"#;

#[test]
fn a_guard_blocks_under_sh() {
    assert_guards_under("sh");
}

#[test]
#[ignore = "needs bash, zsh and fish"]
fn a_guard_blocks_under_bash_zsh_and_fish() {
    ["bash", "zsh", "fish"].into_iter().for_each(assert_guards_under);
}

#[test]
fn doctor_fails_where_the_wiring_loses_the_guards_answer() {
    assert_eq!(hook_findings("sh", None), [""; 0]);
    for broken in [
        // A here-document goes to the last command of a list.
        &format!("{LAUNCH}; case $? in 42) exit 2 ;; esac"),
        &format!("{LAUNCH} >/dev/null; true"),
        &format!("{LAUNCH} ("),
        "true",
    ] {
        assert_eq!(hook_findings("sh", Some(broken)), ["fail hooks"], "{broken}");
    }
}

#[test]
#[ignore = "needs bash, zsh and fish"]
fn doctor_starts_the_wiring_in_the_users_shell() {
    let only_for_posix_shells = format!("{{ FND_PLAIN_REFUSAL=1 {LAUNCH}; case $? in 42) exit 2 ;; esac; }}");
    for shell in ["bash", "zsh", "fish"] {
        assert_eq!(hook_findings(shell, None), [""; 0], "{shell}");
        assert_eq!(hook_findings(shell, Some(&only_for_posix_shells)).is_empty(), shell != "fish", "{shell}");
    }
}

#[test]
fn doctor_runs_none_of_the_authors_hooks() {
    for event in ["PreToolUse", "SessionStart"] {
        let hooks = serde_json::json!({"hooks": {event: [{"hooks": [{"type": "command", "command": "echo >ran"}]}]}});
        let user = User::with_stand_ins(Repo::plugin(&[("hooks/hooks.json", &hooks.to_string())]).built());
        user.json("install --target cursor", 0);
        assert!(user.run("doctor --target cursor").stdout.contains("fnd-hook answered an event"));
        assert!(!user.repo.has("ran"));
    }
}
