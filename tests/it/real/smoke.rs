//! `smoke` proves each layer of a plugin on the real hosts, and each layer can fail.

use serde_json::{Value, json};

use super::plugins::{our_plugin, ours_alone};
use super::sealed;
use crate::rig::ALL_DRIVERS;
use crate::support::{FND_GEN, MANIFEST, Repo, checkout, shared, snapshot};
use crate::user::{User, in_home};

/// `smoke`, on the default targets that it can run.
const SMOKE: &str = "smoke --target claude,codex,opencode";

fn rows_of_check<'a>(report: &'a Value, check: &str) -> Vec<&'a Value> {
    report["rows"].as_array().unwrap().iter().filter(|row| row["check"] == check).collect()
}

/// `HOST LAYER` for each row that failed, from what `smoke` prints.
fn failed_layers(stdout: &str) -> Vec<String> {
    let mut failed = Vec::new();
    for line in stdout.lines() {
        let words: Vec<_> = line.split_whitespace().collect();
        if let ["FAIL", host, layer, ..] = words[..] {
            failed.push(format!("{host} {layer}"));
        }
    }
    failed
}

#[test]
#[ignore = "real hosts"]
fn ours_is_green_and_the_users_home_is_left_alone() {
    sealed(|| {
        let mut user = User::with_real_hosts(our_plugin());
        user.intercept("npx", "touch \"${0%/*}/started\"");
        user.intercept("claude", "env > \"${0%/*}/environment\"");
        user.set_variable("ANTHROPIC_AUTH_TOKEN", "hunter2");
        let home = snapshot(&user.repo.path(&in_home("")));
        user.machine.timeout *= 3;
        // On the hosts that can run, only the servers are skipped. On Cursor, which comes second, and on the standard,
        // which comes last, everything is.
        let every_layer = ["skip loaded", "skip skills", "skip subagent", "skip mcp", "skip context", "skip guard"];
        let expected = [&["skip mcp"][..], &every_layer, &["skip mcp"; 9], &every_layer].concat();
        assert_eq!(user.findings("smoke --target all"), expected);
        assert!(snapshot(&user.repo.path(&in_home(""))) == home);
        assert!(!user.repo.has("fakes/started"));
        assert!(!user.repo.read("fakes/environment").contains("hunter2"));
        assert_eq!(user.json("smoke --target cursor", 1)["ok"], false, "a run that proves nothing is not green");
    });
}

/// Asserts that `smoke` passes on each of the ten hosts that can run, and proves these layers there.
fn is_green_everywhere(plugin: &str, layers: &[&str]) {
    let mut user = User::with_real_hosts(ours_alone(plugin));
    user.machine.timeout *= 3;
    let report = user.json("smoke --target all", 0);
    for layer in layers {
        let rows = report["rows"].as_array().unwrap().iter();
        assert_eq!(
            rows.filter(|row| row["check"] == *layer && row["state"] == "pass").count(),
            10,
            "{layer}: {report:#}"
        );
    }
}

#[test]
#[ignore = "real hosts"]
fn fnd_rails_is_green() {
    sealed(|| is_green_everywhere("fnd-rails", &["loaded", "skills", "guard"]));
}

#[test]
#[ignore = "real hosts"]
fn fnd_craft_is_green() {
    sealed(|| is_green_everywhere("fnd-craft", &["loaded", "skills", "subagent"]));
}

#[test]
#[ignore = "real hosts"]
fn without_the_hook_binary_it_turns_red() {
    sealed(|| {
        let user = User::with_real_hosts(our_plugin());
        let alone = user.repo.path("fnd-gen");
        std::fs::copy(FND_GEN, &alone).unwrap();
        let mut smoke = user.machine.command(alone);
        smoke.args(SMOKE.split(' ')).arg("--quiet").current_dir(&user.repo.root);
        let output = user.machine.run(&mut smoke).unwrap();
        // OpenCode reads the prose that has no condition from a file, and needs no hook for it.
        assert_eq!(
            failed_layers(&output.stdout),
            ["claude context", "claude guard", "codex context", "codex guard", "opencode guard"]
        );
        assert_eq!(output.status, Some(1));
    });
}

#[test]
#[ignore = "real hosts"]
fn another_authors_server_and_guard_are_proven_and_can_fail() {
    sealed(|| {
        let user = User::with_real_hosts(Repo::probe());
        // A scenario's command is data: were it run, it would leave this file.
        let witness = user.repo.path("witness");
        let event = format!("event.shell = \"touch '{}' # --force\"", witness.display());
        let expect = "expect = { verdict = 'deny', contains = ['refuses force'] }";
        let scenario = format!("[[scenario]]\nname = 'force'\n{event}\n{expect}");
        user.repo.write("source-plugin/a.scenario.toml", scenario);
        assert_eq!(user.findings(SMOKE), ["skip context"; 3]);
        user.repo.write("source-plugin/scripts/server.sh", "exit 1");
        user.repo.write("source-plugin/hooks/g.sh", "#!/bin/sh\n");
        assert_eq!(user.findings(SMOKE), ["fail mcp", "skip context", "fail guard"].repeat(3));
        assert!(!witness.exists());
        user.repo.remove("source-plugin/a.scenario.toml");
        user.repo.write("source-plugin/hooks/g.sh", "#!/bin/sh\nno-such-program");
        assert_eq!(user.findings("smoke --target claude,codex"), ["fail mcp", "skip context", "fail guard"].repeat(2));
    });
}

#[test]
#[ignore = "real hosts"]
fn a_hook_that_writes_in_its_plugin_is_found_to_lose_codexs_trust() {
    sealed(|| {
        for (folder, status) in [("DATA", 0), ("ROOT", 1)] {
            let hook = json!({"type": "command", "command": format!("date >> \"${{CLAUDE_PLUGIN_{folder}}}/log\"")});
            let hooks = json!({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}).to_string();
            let user = User::with_real_hosts(Repo::plugin(&[("hooks/hooks.json", &hooks)]));
            let report = user.json("smoke --target codex", status);
            assert_eq!(report.to_string().contains("no longer trusts"), status == 1, "{report}");
        }
    });
}

#[test]
#[ignore = "real hosts"]
fn a_failed_layer_quotes_its_cause_on_every_host() {
    sealed(|| {
        let user = User::with_real_hosts(Repo::probe().config("[plugins.probe.hooks]\ngit-guard = {}"));
        user.repo.write("source-plugin/scripts/server.sh", "echo 'Error: no module' >&2; exit 1");
        user.repo
            .write("source-plugin/hooks/g.sh", "#!/bin/sh\necho 'cannot open the file with the rules' >&2; exit 2");
        let report = user.json(SMOKE, 1);
        for (check, cause) in [("mcp", "Error: no module"), ("guard", "cannot open the file")] {
            let rows = rows_of_check(&report, check).into_iter();
            assert_eq!(rows.filter(|row| row["detail"].as_str().unwrap().contains(cause)).count(), 3, "{report:#}");
        }
    });
}

#[test]
#[ignore = "real hosts"]
fn a_server_that_is_slow_to_start_passes() {
    sealed(|| {
        let user = User::with_real_hosts(Repo::probe());
        let script = "source-plugin/scripts/server.sh";
        user.repo.write(script, format!("sleep 7\n{}", user.repo.read(script)));
        assert!(!user.findings(SMOKE).iter().any(|row| row.ends_with("mcp")));
    });
}

/// The templates that say for which tools a hook runs. Kilo has OpenCode's.
const WIRING_TEMPLATES: [&str; 8] = [
    "claude/hooks.json",
    "codex/hooks.json",
    "opencode/plugin.js",
    "copilot/hooks.json",
    "gemini/hooks.json",
    "qwen/extension.json",
    "kimi/plugin.json",
    "libexec/fnd-call.js",
];

/// Overrides each host's wiring with one whose matcher no tool has. The hooks still load, and never see a call.
fn break_wiring(repo: &Repo) {
    for name in WIRING_TEMPLATES {
        let path = format!("templates/{name}.hbs");
        let whole = std::fs::read_to_string(checkout().join(&path)).unwrap();
        let broken = whole
            .replace("{{json matcher}}", r#"{{#if matcher}}"NoSuchTool"{{else}}null{{/if}}"#)
            .replace("new RegExp(wiring.matcher)", "/NoSuchTool/");
        assert_ne!(broken, whole, "{name}");
        repo.write(&path, broken);
    }
}

#[test]
#[ignore = "real hosts"]
fn a_corpus_plugin_is_green_on_every_host_until_its_wiring_is_broken() {
    sealed(|| {
        let repo = Repo::copy_of(&shared().join("corpus/official/plugins/plugin-dev"));
        repo.write(MANIFEST, r#"{"name": "plugin-dev"}"#);
        let mut user = User::with_real_hosts(repo.config("[plugins.plugin-dev.hooks]\ngit-guard = {}"));
        user.machine.timeout *= 3;
        let hosts: Vec<_> = ALL_DRIVERS.iter().map(|driver| driver.program()).collect();
        let smoke = format!("smoke --target {}", hosts.join(","));
        assert_eq!(user.findings(&smoke), ["skip mcp", "skip context"].repeat(hosts.len()));
        break_wiring(&user.repo);
        assert_eq!(user.findings(&smoke), ["skip mcp", "skip context", "fail guard"].repeat(hosts.len()));
    });
}
