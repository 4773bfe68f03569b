//! `smoke`.

use serde_json::json;

use super::user::User;
use super::{ours, sealed};
use crate::support::{Repo, snapshot};

const RUNNABLE: &str = "smoke --target claude,codex,opencode";

#[test]
#[ignore = "real hosts"]
fn ours_is_green_and_the_users_home_is_left_alone() {
    sealed(|| {
        let mut user = User::of(ours());
        user.fake("npx", "touch \"${0%/*}/started\"");
        user.fake("claude", "env > \"${0%/*}/environment\"");
        user.set("ANTHROPIC_AUTH_TOKEN", "hunter2");
        let home = snapshot(&user.repo.path(&User::home("")));
        let cursor = ["loaded", "skills", "subagent", "mcp", "context", "guard"].map(|layer| format!("skip {layer}"));
        assert_eq!(
            user.findings("smoke"),
            [&["skip mcp".to_owned()][..], &cursor, &["skip mcp".into(), "skip mcp".into()]].concat()
        );
        assert!(snapshot(&user.repo.path(&User::home(""))) == home && !user.repo.has("fakes/started"));
        assert!(!user.repo.read("fakes/environment").contains("hunter2"));
        assert_eq!(user.json("smoke --target cursor", 1)["ok"], false, "a run that proves nothing is not green");
    });
}

#[test]
#[ignore = "real hosts"]
fn without_the_hook_binary_it_turns_red() {
    sealed(|| {
        let user = User::of(ours());
        let alone = user.repo.path("fnd-gen");
        std::fs::copy(crate::support::FND_GEN, &alone).unwrap();
        let ran = user
            .machine
            .run(user.machine.command(alone).args(RUNNABLE.split(' ')).arg("--quiet").current_dir(&user.repo.root))
            .unwrap();
        let failed: Vec<_> = ran
            .stdout
            .lines()
            .filter_map(|line| line.strip_prefix("FAIL "))
            .map(|line| line.split_whitespace().take(2).collect::<Vec<_>>().join(" "))
            .collect();
        assert_eq!(
            failed,
            ["claude context", "claude guard", "codex context", "codex guard", "opencode context", "opencode guard"]
        );
        assert_eq!(ran.status, Some(1));
    });
}

#[test]
#[ignore = "real hosts"]
fn another_authors_server_and_guard_are_proven_and_can_fail() {
    sealed(|| {
        let user = User::of(Repo::probe());
        // A scenario's command is data: were it run, it would leave this file.
        let witness = user.repo.path("witness");
        let scenario = format!(
            "[[scenario]]\nname = 'force'\nevent.shell = \"touch '{}' # --force\"\nexpect = {{ verdict = 'deny', contains = ['refuses force'] }}",
            witness.display()
        );
        user.repo.write("source-plugin/a.scenario.toml", scenario);
        assert_eq!(user.findings(RUNNABLE), ["skip context"; 3]);
        user.repo.write("source-plugin/scripts/server.sh", "exit 1");
        user.repo.write("source-plugin/hooks/g.sh", "#!/bin/sh\n");
        assert_eq!(user.findings(RUNNABLE), ["fail mcp", "skip context", "fail guard"].repeat(3));
        assert!(!witness.exists());
        user.repo.remove("source-plugin/a.scenario.toml");
        user.repo.write("source-plugin/hooks/g.sh", "#!/bin/sh\nno-such-program");
        assert_eq!(user.findings("smoke --target claude,codex"), ["fail mcp", "skip context", "fail guard"].repeat(2));
    });
}

#[test]
#[ignore = "real hosts"]
fn our_scenarios_hold_on_the_real_hosts() {
    sealed(|| {
        let mut user = User::of(ours());
        // Over a hundred sessions, each with its own timeout.
        user.machine.timeout *= 15;
        let report = user.json(&format!("{RUNNABLE} --scenarios"), 0);
        let replayed = report["rows"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|row| row["check"] == "scenario" && row["state"] == "pass");
        assert!(replayed.count() >= 30, "{report:#}");
    });
}

#[test]
#[ignore = "real hosts"]
fn a_hook_that_writes_in_its_plugin_is_found_to_lose_codexs_trust() {
    sealed(|| {
        for (folder, status) in [("DATA", 0), ("ROOT", 1)] {
            let hook = json!({"type": "command", "command": format!("date >> \"${{CLAUDE_PLUGIN_{folder}}}/log\"")});
            let hooks = json!({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}).to_string();
            let report = User::of(Repo::plugin(&[("hooks/hooks.json", &hooks)])).json("smoke --target codex", status);
            assert_eq!(report.to_string().contains("no longer trusts"), status == 1, "{report}");
        }
    });
}

#[test]
#[ignore = "real hosts"]
fn a_failed_layer_quotes_its_cause_on_every_host() {
    sealed(|| {
        let user = User::of(Repo::probe().config("[plugins.probe.hooks]\ngit-guard = {}"));
        user.repo.write("source-plugin/scripts/server.sh", "echo 'Error: no module' >&2; exit 1");
        user.repo
            .write("source-plugin/hooks/g.sh", "#!/bin/sh\necho 'cannot open the file with the rules' >&2; exit 2");
        let report = user.json(RUNNABLE, 1);
        for (check, cause) in [("mcp", "Error: no module"), ("guard", "cannot open the file")] {
            let rows = report["rows"].as_array().unwrap().iter().filter(|row| row["check"] == check);
            assert_eq!(rows.filter(|row| row["detail"].as_str().unwrap().contains(cause)).count(), 3, "{report:#}");
        }
    });
}

#[test]
#[ignore = "real hosts"]
fn a_server_that_is_slow_to_start_passes() {
    sealed(|| {
        let (user, script) = (User::of(Repo::probe()), "source-plugin/scripts/server.sh");
        user.repo.write(script, format!("sleep 7\n{}", user.repo.read(script)));
        assert!(!user.findings(RUNNABLE).iter().any(|row| row.ends_with("mcp")));
    });
}
