//! The doctor's rows that rest on a real host's files or answers, each seen to fail.

use serde_json::json;

use super::sealed;
use super::user::shell;
use crate::doctor::{CONFIG, complaints, guarded_probe};
use crate::rig::{Codex, codex};
use crate::support::snapshot;
use crate::user::{User, in_home};

fn installed(host: &str) -> User {
    let user = User::with_real_hosts(guarded_probe());
    user.json(&format!("install --target {host}"), 0);
    user
}

/// The rows that fail or warn once `damage` is done to a fresh install.
fn after(host: &str, damage: impl FnOnce(&mut User)) -> Vec<String> {
    let mut user = installed(host);
    damage(&mut user);
    complaints(&user, &format!("--target {host}"))
}

/// The same from the disk alone, without asking the host.
fn on_disk_after(host: &str, damage: impl FnOnce(&User)) -> Vec<String> {
    let user = installed(host);
    damage(&user);
    complaints(&user, &format!("--target {host} --no-probe"))
}

#[test]
#[ignore = "real hosts"]
fn rows_about_the_install() {
    sealed(|| {
        let config = in_home(".codex/config.toml");
        let hooks_off = on_disk_after("codex", |user| user.append(&config, "\n[features]\nhooks = false"));
        assert_eq!(hooks_off, ["fail hooks"]);

        let dangling_link = on_disk_after("opencode", |user| user.repo.remove(&user.plugin_root("opencode", "probe")));
        assert_eq!(dangling_link, ["fail install", "fail hooks"]);

        let no_cache = on_disk_after("codex", |user| user.repo.remove(&in_home(".codex/plugins/cache")));
        assert_eq!(no_cache, ["fail install"]);
    });
}

#[test]
#[ignore = "real hosts"]
fn rows_about_second_copies() {
    sealed(|| {
        let also_in_claude = after("cursor", |user| {
            user.json("install --target claude", 0);
        });
        assert_eq!(also_in_claude, ["warn duplicates"]);

        let among_skills = in_home(".claude/skills/probe/.claude-plugin/plugin.json");
        assert_eq!(on_disk_after("claude", |user| user.repo.write(&among_skills, "{}")), ["fail duplicates"]);

        let own_role = in_home(".codex/agents/mine.toml");
        assert_eq!(on_disk_after("codex", |user| user.repo.write(&own_role, "name = \"probe:scout\"")), ["fail names"]);

        let second_link = on_disk_after("opencode", |user| {
            let script = user.repo.path("generated/opencode/probe/plugin.js");
            user.repo.link(&in_home(".config/opencode/plugins/old.js"), script.to_str().unwrap());
        });
        assert_eq!(second_link, ["fail duplicates"]);
    });
}

#[test]
#[ignore = "real hosts"]
fn rows_about_what_the_host_loaded() {
    sealed(|| {
        let disabled = after("claude", |user| {
            user.output_of("claude", &["plugin", "disable", "probe@probe"]);
        });
        assert_eq!(disabled, ["fail loaded"]);

        let bad_role = in_home(".codex/agents/probe/bad.toml");
        assert_eq!(after("codex", |user| user.repo.write(&bad_role, "color = 1")), ["fail loaded"]);

        let bad_agent = in_home(".config/opencode/agents/bad.md");
        assert_eq!(after("opencode", |user| user.repo.write(&bad_agent, "---\ncolor: blue\n---\nx")), ["fail loaded"]);
    });
}

#[test]
#[ignore = "real hosts"]
fn rows_about_the_hosts_program() {
    sealed(|| {
        let newer_version = "[ \"$1\" != --version ] || exec echo 99.0.0";
        assert_eq!(after("claude", |user| user.intercept("claude", newer_version)), ["warn host"]);
        assert_eq!(after("claude", |user| user.intercept("claude", "exit 1")), ["fail host"]);

        let mut user = installed("opencode");
        user.set_variable("PATH", "/nonexistent");
        let expected = ["fail mcp-commands", "skip install", "skip install", "skip install", "skip host"];
        assert_eq!(user.findings("doctor"), expected);
    });
}

#[test]
#[ignore = "real hosts"]
fn a_model_that_the_host_lacks_fails() {
    sealed(|| {
        for (host, model) in [("codex", "gpt-0"), ("opencode", "none/such")] {
            let rows = after(host, |user| {
                user.repo.write("fnd-gen.toml", format!("{CONFIG}[models.haiku]\n{host} = {{ model = \"{model}\" }}"));
                user.json(&format!("install --target {host}"), 1);
            });
            assert_eq!(rows, ["fail models"]);
        }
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

/// The git guard's line in a table of the doctor's, with single spaces.
fn guard_line(user: &User, arguments: &str) -> String {
    let table = user.run(arguments).stdout;
    let line = table.lines().find(|line| line.contains("git-guard")).unwrap();
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
#[ignore = "real hosts"]
fn the_doctor_changes_nothing_and_counts_what_the_hooks_decided() {
    sealed(|| {
        let mut user = installed("codex");
        user.set_variable("FND_HOST_TRACE", "1");
        let project_and_home = user.repo.root.parent().unwrap();
        let before = snapshot(project_and_home);
        user.json("doctor --target codex --no-probe", 0);
        assert!(snapshot(project_and_home) == before);

        user.session(&Codex, "go", vec![shell("git commit -n"), shell("true"), shell("true")]);
        let old_record = json!({
            "format": 1,
            "time": 1,
            "host": "claude",
            "plugin": "probe",
            "event": "before-tool",
            "hook": "git-guard",
            "decision": "deny",
            "micros": 1,
        });
        user.append(&in_home(".local/state/fnd/trace.jsonl"), &format!("{old_record}\n{{cut"));
        assert_eq!(guard_line(&user, "doctor --trace"), "before-tool git-guard 1 deny - 1 deny, 2 pass -");
        assert_eq!(guard_line(&user, "doctor --trace --since 2h"), "before-tool git-guard - - 1 deny, 2 pass -");
    });
}
