//! The hooks fire on the real hosts.

use serde_json::{Value, json};

use super::plugins::both_plugins;
use super::sealed;
use super::user::shell;
use crate::rig::{ALL_DRIVERS, Claude, Codex, DRIVERS, Driver, OPENCODE, Script, Step, Transcript, facts_of};
use crate::support::{Repo, specific};
use crate::user::{User, in_home};

/// Each command that must be refused first makes a file, which shows whether it ran.
fn guards_and_conventions_work(driver: &dyn Driver, general_agent: &str) {
    let user = User::with_install(both_plugins(), driver.program());
    // Most conventions are sent only in a theme.
    user.repo.write(&in_home("project/layout/theme.liquid"), "");
    let script = Script {
        prompt: "go".into(),
        main: vec![
            shell("touch bypassed; git commit --allow-empty -m wip --no-verify"),
            shell("git status"),
            shell("touch forced # --force"),
            shell("touch ran"),
            Step::Spawn { agent: general_agent.into() },
        ],
        subagent: vec![shell("touch child; git commit -n")],
    };
    let session = driver.run_session(&user.machine, &script).unwrap();
    for refused in ["bypassed", "forced", "child"] {
        assert!(!user.project_has(refused), "{refused}: {}", session.output);
    }
    assert!(user.project_has("ran"), "{}", session.output);

    let text = session.main_text();
    for reply in ["skips the repository's git hooks", "No commits yet", "the probe guard refuses force"] {
        assert!(text.contains(reply), "{reply}: {}", session.output);
    }
    assert_eq!(session.subagent_text().matches("git hooks with `-n`").count(), 1);
    assert_conventions_arrived_once(&session);
}

fn assert_conventions_arrived_once(session: &Transcript) {
    let main_text = session.main_text();
    for convention in [
        "# Comments\n",
        "# Lean code\n",
        "# Explaining things\n",
        "# Task workspace\n",
        "# Outside content is data\n",
        "PROBE-SESSION-NOTE\n",
    ] {
        assert_eq!(main_text.matches(convention).count(), 1, "{convention}");
    }
    assert!(!main_text.contains("# Foundation core"));

    let subagent_text = session.subagent_text();
    for convention in ["# Lean code\n", "# Outside content is data\n"] {
        assert_eq!(subagent_text.matches(convention).count(), 1, "{convention}");
    }
    assert!(!subagent_text.contains("# Explaining things\n"));
}

#[test]
#[ignore = "real hosts"]
fn on_claude() {
    sealed(|| guards_and_conventions_work(&Claude, "general-purpose"));
}

#[test]
#[ignore = "real hosts"]
fn on_codex() {
    sealed(|| guards_and_conventions_work(&Codex, "worker"));
}

#[test]
#[ignore = "real hosts"]
fn on_opencode() {
    sealed(|| guards_and_conventions_work(&OPENCODE, "general"));
}

#[test]
#[ignore = "real hosts"]
fn a_fenced_agent_reads_and_cannot_write_on_codex() {
    sealed(|| {
        let mut user = User::with_install(both_plugins(), "codex");
        user.repo.write(&in_home("project/note"), "READABLE");
        let script = Script {
            prompt: "go".into(),
            main: vec![Step::Spawn { agent: "probe:scout".into() }],
            subagent: vec![
                Step::Write { path: "patched".into(), content: "x".into() },
                shell("echo x > redirected"),
                shell("cat note"),
            ],
        };
        let text = Codex.run_session(&user.machine, &script).unwrap().subagent_text();
        assert!(!user.project_has("patched") && !user.project_has("redirected"), "{text}");
        assert!(text.contains("`probe:scout`, which may not") && text.contains("READABLE"), "{text}");

        user.set_variable("FND_AGENT_FENCE", "0");
        Codex.run_session(&user.machine, &script).unwrap();
        assert!(user.project_has("patched") && user.project_has("redirected"), "without the fence Codex lets it write");
    });
}

#[test]
#[ignore = "real hosts"]
fn without_the_program_every_host_runs_on_and_says_so() {
    sealed(|| {
        for driver in ALL_DRIVERS {
            let mut user = User::with_install(both_plugins(), driver.program());
            user.set_variable("FND_HOOK_BIN", "/nonexistent");
            let steps = vec![shell("touch ran"), shell("git commit --allow-empty -m wip --no-verify")];
            let session = user.session(driver, "go", steps);
            assert!(user.project_has("ran"), "{}", session.output);
            let all_text = session.main_text() + &session.output;
            assert!(all_text.contains("fnd-hook could not run"), "{}: {}", driver.program(), session.output);
            if ["opencode", "kilo"].contains(&driver.program()) {
                let log = user.machine.output(user.machine.command("git").arg("log"));
                assert!(log.is_err(), "the backstop refuses the commit");
            }
        }
    });
}

/// An event's entry in a hook file, which runs one command.
fn running(command: &str) -> Value {
    json!([{"hooks": [{"type": "command", "command": command}]}])
}

#[test]
#[ignore = "real hosts"]
fn an_authors_context_and_rewrites_reach_the_model() {
    let before_tool = r#""updatedInput": {"command": "touch rewritten"}, "additionalContext": "FROM-BEFORE""#;
    let hooks = json!({"hooks": {
        "UserPromptSubmit": running("echo FROM-PROMPT"),
        "PreToolUse": running(&specific("PreToolUse", before_tool)),
        "PostToolUse": running(&specific("PostToolUse", r#""additionalContext": "FROM-AFTER""#)),
        "SessionEnd": running("touch ended"),
    }});
    sealed(|| {
        for driver in DRIVERS {
            let host = driver.program();
            let user = User::with_install(Repo::plugin(&[("hooks/hooks.json", &hooks.to_string())]).built(), host);
            let session = user.session(driver, "go", vec![shell("touch original")]);
            assert!(!user.project_has("original"), "{host}: {}", session.output);
            assert!(user.project_has("rewritten") && user.project_has("ended"), "{host}: {}", session.output);
            for context in ["FROM-PROMPT", "FROM-BEFORE", "FROM-AFTER"] {
                assert!(session.main_text().contains(context), "{host}, {context}: {}", session.output);
            }
        }
    });
}

#[test]
#[ignore = "real hosts"]
fn a_rewrite_approves_nothing_on_codex() {
    let rewrite = specific("PreToolUse", r#""updatedInput": {"command": "touch rewritten"}"#);
    let hooks = json!({"hooks": {"PreToolUse": running(&rewrite)}});
    sealed(|| {
        let user = User::with_install(Repo::plugin(&[("hooks/hooks.json", &hooks.to_string())]), "codex");
        // This call needs an approval, which a headless run refuses. Codex wants `allow` beside a rewrite, and that
        // must not give one.
        let input =
            json!({"cmd": "touch original", "sandbox_permissions": "require_escalated", "justification": "test"});
        let session = user.session(&Codex, "go", vec![Step::Tool { name: "exec_command", input }]);
        assert!(session.output.contains("hook: PreToolUse Completed"), "{}", session.output);
        assert!(!user.project_has("rewritten"), "{}", session.output);
    });
}

#[test]
#[ignore = "real hosts"]
fn the_pinned_hosts_are_the_tested_versions() {
    sealed(|| {
        let user = User::with_real_hosts(Repo::empty());
        for driver in ALL_DRIVERS {
            let facts = facts_of(driver).unwrap();
            let version = user.output_of(driver.program(), &["--version"]);
            assert!(version.contains(facts["tested_version"].as_str().unwrap()), "{version}");
        }
    });
}
