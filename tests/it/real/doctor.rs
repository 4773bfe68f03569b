//! Each of the doctor's rows, seen to fail.

use serde_json::json;

use super::sealed;
use super::user::User;
use crate::rig::{Codex, Driver, Script, Step, codex};
use crate::support::{Repo, snapshot};

const CONFIG: &str =
    "[plugins.probe.hooks]\ngit-guard = {}\n[[markers]]\nfile = \"README.md\"\npattern = \"probe v{version}\"\n";

fn installed(host: &str) -> User {
    let user = User::of(Repo::probe().config(CONFIG));
    user.repo.write("README.md", "probe v1.0.0");
    user.json(&format!("install --target {host}"), 0);
    user
}

/// The rows that fail or warn once `damage` is done to a fresh install.
fn after(host: &str, flags: &str, damage: impl FnOnce(&mut User)) -> Vec<String> {
    let mut user = installed(host);
    damage(&mut user);
    let mut found = user.findings(&format!("doctor --target {host}{flags}"));
    found.retain(|row| !row.starts_with("skip") && row != "warn trust");
    found
}

#[test]
#[ignore = "real hosts"]
fn rows_about_the_project() {
    sealed(|| {
        let write =
            |path: &'static str, text: &'static str| after("cursor", "", move |user| user.repo.write(path, text));
        assert_eq!(after("cursor", "", |_| {}), [""; 0]);
        assert_eq!(write("source-plugin/.mcp.json", "{"), ["fail source"]);
        assert_eq!(write("fnd-gen.toml", "wrong = 1"), ["fail source"]);
        assert_eq!(write("generated/cursor/probe/lib/x.sh", ""), ["fail output"]);
        assert_eq!(write("README.md", "probe v0.9.0"), ["fail versions"]);
        let manifest = "generated/cursor/probe/.cursor-plugin/plugin.json";
        assert_eq!(write(manifest, r#"{"name": "probe", "version": "0.9.0"}"#), ["fail output", "fail versions"]);
        assert_eq!(write(manifest, "{"), ["fail output", "fail manifests"]);

        let mut user = installed("cursor");
        user.repo.write(
            "source-plugin/.mcp.json",
            r#"{"s": {"command": "no-such-program", "env": {"A": "${NEEDED}", "B": "${PRESENT}"}}}"#,
        );
        user.set("PRESENT", "hunter2");
        let report = user.json("install --target cursor", 0);
        assert!(report.to_string().contains("NEEDED") && !report.to_string().contains("hunter2"));
        assert_eq!(user.findings("doctor --target cursor"), ["fail mcp-commands", "fail mcp-variables", "skip loaded"]);
    });
}

#[test]
#[ignore = "real hosts"]
fn rows_about_the_install() {
    sealed(|| {
        let program = format!("libexec/fnd-hook-linux-{}", std::env::consts::ARCH);
        let inside = |path: &str, damage: &dyn Fn(&Repo, &str)| {
            after("cursor", "", |user| damage(&user.repo, &format!("{}/{path}", user.root("cursor", "probe"))))
        };
        assert_eq!(inside("lib/x.sh", &|repo, path| repo.write(path, "edited")), ["fail install"]);
        for (path, content) in [
            (program.as_str(), ""),
            (&program, "#!/bin/sh\n"),
            ("libexec/fnd-policy.json", r#"{"format": 2}"#),
            ("libexec/fnd-hook", "exit 1"),
        ] {
            assert_eq!(inside(path, &|repo, path| repo.write(path, content)), ["fail install", "fail hooks"], "{path}");
        }
        assert_eq!(inside(&program, &|repo, path| repo.remove(path)), ["fail install", "fail hooks"]);
        assert_eq!(after("cursor", "", |user| user.set("FND_GIT_GUARD", "0")), ["warn hooks"]);
        let switch_off = |user: &mut User| {
            let config = User::home(".codex/config.toml");
            user.repo.write(&config, user.repo.read(&config) + "\n[features]\nhooks = false");
        };
        assert_eq!(after("codex", " --no-probe", switch_off), ["fail hooks"]);
        let edit_receipt = |from: &str, to: &str| {
            after("cursor", "", |user| {
                std::fs::write(
                    user.receipt("cursor"),
                    std::fs::read_to_string(user.receipt("cursor")).unwrap().replace(from, to),
                )
                .unwrap()
            })
        };
        assert_eq!(edit_receipt("\"platform\": \"linux", "\"platform\": \"darwin"), ["fail platform"]);
        assert_eq!(edit_receipt("\"format\": 1", "\"format\": 2"), ["fail install", "warn hooks"]);
        assert_eq!(
            after("opencode", " --no-probe", |user| user.repo.remove(&user.root("opencode", "probe"))),
            ["fail install", "fail hooks"],
            "a dangling link"
        );
        assert_eq!(
            after("codex", " --no-probe", |user| user.repo.remove(&User::home(".codex/plugins/cache"))),
            ["fail install"]
        );
    });
}

#[test]
#[ignore = "real hosts"]
fn rows_about_second_copies() {
    sealed(|| {
        let with = |host: &str, path: &str, text: &str| {
            after(host, " --no-probe", |user| user.repo.write(&User::home(path), text))
        };
        assert_eq!(after("cursor", "", |user| drop(user.json("install --target claude", 0))), ["warn duplicates"]);
        assert_eq!(with("cursor", ".cursor/plugins/cache/shop/probe/any", ""), ["fail duplicates"]);
        assert_eq!(with("claude", ".claude/skills/probe/.claude-plugin/plugin.json", "{}"), ["fail duplicates"]);
        assert_eq!(with("cursor", ".cursor/skills/probe-hello/SKILL.md", ""), ["fail names"]);
        assert_eq!(with("codex", ".codex/agents/mine.toml", "name = \"probe:scout\""), ["fail names"]);
        let second_link = |user: &mut User| {
            user.repo.link(
                &User::home(".config/opencode/plugins/old.js"),
                user.repo.path("generated/opencode/probe/plugin.js").to_str().unwrap(),
            )
        };
        assert_eq!(after("opencode", " --no-probe", second_link), ["fail duplicates"]);
    });
}

#[test]
#[ignore = "real hosts"]
fn rows_that_the_host_answers() {
    sealed(|| {
        let disable = |user: &mut User| {
            drop(
                user.machine.output(user.machine.command("claude").args(["plugin", "disable", "probe@probe"])).unwrap(),
            )
        };
        assert_eq!(after("claude", "", disable), ["fail loaded"]);
        assert_eq!(
            after("codex", "", |user| user.repo.write(&User::home(".codex/agents/probe/bad.toml"), "color = 1")),
            ["fail loaded"]
        );
        assert_eq!(
            after("opencode", "", |user| user
                .repo
                .write(&User::home(".config/opencode/agents/bad.md"), "---\ncolor: blue\n---\nx")),
            ["fail loaded"]
        );
        assert_eq!(
            after("claude", "", |user| user.fake("claude", "[ \"$1\" != --version ] || exec echo 99.0.0")),
            ["warn host"]
        );
        assert_eq!(after("claude", "", |user| user.fake("claude", "exit 1")), ["fail host"]);
        for (host, model) in [("codex", "gpt-0"), ("opencode", "none/such")] {
            let pin = |user: &mut User| {
                user.repo.write("fnd-gen.toml", format!("{CONFIG}[models.haiku]\n{host} = {{ model = \"{model}\" }}"));
                user.json(&format!("install --target {host}"), 1);
            };
            assert_eq!(after(host, "", pin), ["fail models"]);
        }
        let mut user = installed("opencode");
        user.set("PATH", "/nonexistent");
        assert_eq!(
            user.findings("doctor"),
            ["fail mcp-commands", "skip install", "skip install", "skip install", "skip host"]
        );
    });
}

#[test]
#[ignore = "real hosts"]
fn codexs_trust_is_reported_and_lost_by_an_update() {
    sealed(|| {
        let user = installed("codex");
        assert_eq!(user.findings("doctor --target codex"), ["warn trust"]);
        codex::trust_hooks(&user.machine).unwrap();
        assert_eq!(user.findings("install --target codex"), [""; 0]);
        user.repo.write("source-plugin/new.txt", "");
        assert_eq!(user.findings("install --target codex"), ["warn trust"]);
    });
}

#[test]
#[ignore = "real hosts"]
fn the_doctor_changes_nothing_and_counts_what_the_hooks_decided() {
    sealed(|| {
        let mut user = installed("codex");
        user.set("FND_HOST_TRACE", "1");
        let before = snapshot(user.repo.root.parent().unwrap());
        user.json("doctor --target codex --no-probe", 0);
        assert!(snapshot(user.repo.root.parent().unwrap()) == before);

        let main = ["git commit -n", "true", "true"].map(|command| Step::Shell(command.into())).into();
        Codex.session(&user.machine, &Script { prompt: "go".into(), main, ..Script::default() }).unwrap();
        let log = User::home(".local/state/fnd/trace.jsonl");
        let old = json!({"format": 1, "time": 1, "host": "claude", "plugin": "probe", "event": "before-tool", "hook": "git-guard", "decision": "deny", "micros": 1});
        user.repo.write(&log, format!("{}{old}\n{{cut", user.repo.read(&log)));
        let guard_line = |arguments: &str| {
            let printed = user.run(arguments).stdout;
            printed
                .lines()
                .find(|line| line.contains("git-guard"))
                .unwrap()
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
        };
        assert_eq!(guard_line("doctor --trace"), "before-tool git-guard 1 deny - 1 deny, 2 pass -");
        assert_eq!(guard_line("doctor --trace --since 2h"), "before-tool git-guard - - 1 deny, 2 pass -");
    });
}
