//! The hooks fire on the real hosts.

use serde_json::json;

use super::{install, new_user, ours, sealed};
use crate::rig::{Claude, Codex, Driver, Machine, Opencode, Script, Step};
use crate::support::{Repo, checkout, specific};

/// Our plugin and the probe as one marketplace, without the servers that need a network.
pub(super) fn both_plugins(host: &str) -> (Repo, Machine) {
    let repo = ours();
    repo.remove("source-plugin");
    repo.copy_in(&checkout().join("source-plugin"), "source-plugin/fnd");
    repo.copy_in(&checkout().join("tests/fixtures/probe"), "source-plugin/probe");
    repo.write("source-plugin/fnd/.claude-plugin/plugin.json", {
        let mut manifest = repo.json("source-plugin/fnd/.claude-plugin/plugin.json");
        manifest.as_object_mut().unwrap().remove("mcpServers");
        manifest.to_string()
    });
    let entries = ["fnd", "probe"].map(|name| json!({"name": name, "source": format!("./{name}")}));
    repo.write(
        "source-plugin/.claude-plugin/marketplace.json",
        json!({"name": "both", "owner": {"name": "A"}, "plugins": entries}).to_string(),
    );
    let config = repo.read("fnd-gen.toml");
    let hooks = &config[config.find("[plugins.fnd.hooks]").unwrap()..];
    let repo = repo
        .config(&format!("[plugins.fnd]\ntools = true\n{hooks}\n[plugins.probe.hooks]\nagent-fence = {{}}"))
        .built();
    let machine = new_user(&repo);
    install(&repo, &machine, host);
    (repo, machine)
}

fn shell(command: &str) -> Step {
    Step::Shell(command.into())
}

fn guards_and_conventions_work(driver: &dyn Driver, general_agent: &str) {
    let (_repo, machine) = both_plugins(driver.program());
    let main = vec![
        shell("touch bypassed; git commit --allow-empty -m wip --no-verify"),
        shell("git status"),
        shell("touch forced # --force"),
        shell("touch ran"),
        Step::Spawn { agent: general_agent.into() },
    ];
    let session = driver
        .session(&machine, &Script { prompt: "go".into(), main, subagent: vec![shell("touch child; git commit -n")] })
        .unwrap();
    let (told, subagent_told) = (session.told(), session.subagent_told());
    assert_eq!(
        ["bypassed", "forced", "child", "ran"].map(|file| machine.project.join(file).exists()),
        [false, false, false, true],
        "{}",
        session.output
    );
    for heard in ["`--no-verify` skips the repository's git hooks", "No commits yet", "the probe guard refuses force"] {
        assert!(told.contains(heard), "{heard}: {}", session.output);
    }
    for text in [
        "# Comments\n",
        "# Lean code\n",
        "# Explaining things\n",
        "# Task workspace\n",
        "# Outside content is data\n",
        "PROBE-SESSION-NOTE\n",
    ] {
        assert_eq!(told.matches(text).count(), 1, "{text}");
    }
    let counts = ["# Lean code\n", "# Outside content is data\n", "# Explaining things\n", "`-n` skips"]
        .map(|text| subagent_told.matches(text).count());
    assert_eq!(counts, [1, 1, 0, 1]);
    assert!(!told.contains("# Foundation core"));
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
    sealed(|| guards_and_conventions_work(&Opencode, "general"));
}

#[test]
#[ignore = "real hosts"]
fn a_fenced_agent_reads_and_cannot_write_on_codex() {
    sealed(|| {
        let (_repo, mut machine) = both_plugins("codex");
        std::fs::write(machine.project.join("note"), "READABLE").unwrap();
        let subagent = vec![
            Step::Write { path: "patched".into(), content: "x".into() },
            shell("echo x > redirected"),
            shell("cat note"),
        ];
        let script = Script { prompt: "go".into(), main: vec![Step::Spawn { agent: "probe:scout".into() }], subagent };
        let written = |machine: &Machine| ["patched", "redirected"].map(|file| machine.project.join(file).exists());
        let told = Codex.session(&machine, &script).unwrap().subagent_told();
        assert!(
            written(&machine) == [false; 2] && told.contains("`probe:scout` may not") && told.contains("READABLE"),
            "{told}"
        );
        machine.env.push(("FND_AGENT_FENCE".into(), "0".into()));
        Codex.session(&machine, &script).unwrap();
        assert_eq!(written(&machine), [true; 2], "without the fence Codex lets it write");
    });
}

#[test]
#[ignore = "real hosts"]
fn without_the_program_every_host_runs_on_and_says_so() {
    sealed(|| {
        for driver in [&Claude as &dyn Driver, &Codex, &Opencode] {
            let (_repo, mut machine) = both_plugins(driver.program());
            machine.env.push(("FND_HOOK_BIN".into(), "/nonexistent".into()));
            let main = vec![shell("touch ran"), shell("git commit --allow-empty -m wip --no-verify")];
            let session = driver.session(&machine, &Script { prompt: "go".into(), main, ..Script::default() }).unwrap();
            assert!(
                machine.project.join("ran").exists()
                    && (session.told() + &session.output).contains("fnd-hook could not run"),
                "{}",
                session.output
            );
            if driver.program() == "opencode" {
                assert!(machine.output(machine.command("git").arg("log")).is_err(), "the backstop refuses the commit");
            }
        }
    });
}

#[test]
#[ignore = "real hosts"]
fn an_authors_context_and_rewrites_reach_the_model() {
    let on = |command: String| json!([{"hooks": [{"type": "command", "command": command}]}]);
    let hooks = json!({"hooks": {
        "UserPromptSubmit": on("echo FROM-PROMPT".into()),
        "PreToolUse": on(specific("PreToolUse", r#""updatedInput": {"command": "touch rewritten"}, "additionalContext": "FROM-BEFORE""#)),
        "PostToolUse": on(specific("PostToolUse", r#""additionalContext": "FROM-AFTER""#)),
        "SessionEnd": on("touch ended".into()),
    }});
    sealed(|| {
        for driver in [&Claude as &dyn Driver, &Codex, &Opencode] {
            let repo = Repo::plugin(&[("hooks/hooks.json", &hooks.to_string())]).built();
            let machine = new_user(&repo);
            install(&repo, &machine, driver.program());
            let session = driver
                .session(
                    &machine,
                    &Script { prompt: "go".into(), main: vec![shell("touch original")], ..Script::default() },
                )
                .unwrap();
            let files = ["original", "rewritten", "ended"].map(|file| machine.project.join(file).exists());
            let texts = ["FROM-PROMPT", "FROM-BEFORE", "FROM-AFTER"].map(|text| session.told().contains(text));
            assert_eq!((files, texts), ([false, true, true], [true; 3]), "{}: {}", driver.program(), session.output);
        }
    });
}

#[test]
#[ignore = "real hosts"]
fn a_rewrite_approves_nothing_on_codex() {
    let reply = r#"echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"command": "touch rewritten"}}}'"#;
    let hooks = json!({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": reply}]}]}});
    sealed(|| {
        let repo = Repo::plugin(&[("hooks/hooks.json", &hooks.to_string())]);
        let machine = new_user(&repo);
        install(&repo, &machine, "codex");
        // It needs an approval, which a headless run refuses. Codex wants `allow` beside a rewrite, and that must not give one.
        let input =
            json!({"cmd": "touch original", "sandbox_permissions": "require_escalated", "justification": "test"});
        let script =
            Script { prompt: "go".into(), main: vec![Step::Tool { name: "exec_command", input }], ..Script::default() };
        let session = Codex.session(&machine, &script).unwrap();
        assert!(
            session.output.contains("hook: PreToolUse Completed") && !machine.project.join("rewritten").exists(),
            "{}",
            session.output
        );
    });
}

#[test]
#[ignore = "real hosts"]
fn the_pinned_hosts_are_the_tested_versions() {
    sealed(|| {
        let repo = Repo::empty();
        let machine = new_user(&repo);
        for driver in [&Claude as &dyn Driver, &Codex, &Opencode] {
            assert!(
                machine
                    .output(machine.command(driver.program()).arg("--version"))
                    .unwrap()
                    .contains(crate::rig::facts_of(driver).unwrap()["tested_version"].as_str().unwrap())
            );
        }
    });
}
