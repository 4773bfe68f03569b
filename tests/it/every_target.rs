//! Choosing targets, and the traps of the hosts beyond the default ones. `real/` runs those hosts.

use serde_json::json;

use crate::rig::json::items;
use crate::support::{ALL_HOSTS, FND_HOOK, HOSTS, Repo, checkout, component};

const ALL: &str = "targets = ['all']";

fn built_hosts(repo: &Repo, folder: &str) -> Vec<&'static str> {
    ALL_HOSTS.into_iter().filter(|host| repo.has(&format!("{folder}/{host}"))).collect()
}

#[test]
fn the_default_stays_four_and_all_means_every_one() {
    let repo = Repo::plugin(&[]).built();
    assert_eq!(built_hosts(&repo, "generated"), HOSTS);
    repo.run("build --target all").success();
    assert_eq!(built_hosts(&repo, "generated"), ALL_HOSTS);
    assert_eq!(built_hosts(&repo.built(), "generated"), HOSTS);
    assert_eq!(built_hosts(&Repo::plugin(&[]).config(ALL).built(), "generated"), ALL_HOSTS);
}

#[test]
fn init_writes_the_targets_out_and_names_the_others() {
    let repo = Repo::empty();
    repo.run("init demo").success();
    assert_eq!(repo.toml("fnd-gen.toml")["targets"], json!(HOSTS));
    let config = repo.read("fnd-gen.toml");
    assert!(ALL_HOSTS.iter().all(|host| config.contains(host)), "{config}");
}

#[test]
fn our_plugin_builds_for_every_target_and_its_scenarios_hold_there() {
    let repo = Repo::empty();
    let in_checkout = |command: &str| {
        let mut run = repo.command(&format!("{command} --target all"));
        let output = run.arg("--out").arg(repo.path("out")).current_dir(checkout()).output().unwrap();
        assert!(
            output.status.success(),
            "{}{}",
            String::from_utf8_lossy(&output.stdout),
            String::from_utf8_lossy(&output.stderr)
        );
    };
    in_checkout("build");
    assert_eq!(built_hosts(&repo, "out"), ALL_HOSTS);
    in_checkout("test");
}

#[test]
fn a_bump_reaches_every_manifest_and_dist_gives_every_launcher_its_program() {
    let repo = Repo::plugin(&[]).config(&format!("{ALL}\n[plugins.demo.hooks]\ngit-guard = {{}}")).built();
    repo.run("bump minor").success();
    for manifest in [
        "copilot/demo/.plugin/plugin.json",
        "gemini/demo/gemini-extension.json",
        "qwen/demo/qwen-extension.json",
        "pi/demo/package.json",
        "kimi/demo/.kimi-plugin/plugin.json",
        "cline/demo/plugin.json",
        "agent-plugins/demo/plugin.json",
    ] {
        assert_eq!(repo.json(&format!("generated/{manifest}"))["version"], "1.1.0", "{manifest}");
    }
    assert!(repo.read("generated/kilo/demo/plugin.js").contains("\"1.1.0\""));

    assert!(repo.command("dist").env("FND_HOOK_BIN", FND_HOOK).output().unwrap().status.success());
    let program = format!("fnd-hook-{}-{}", std::env::consts::OS.replace("macos", "darwin"), std::env::consts::ARCH);
    for host in ALL_HOSTS {
        assert_eq!(repo.has(&format!("dist/{host}/demo/libexec/{program}")), host != "agent-plugins", "{host}");
    }
}

#[test]
fn gemini_gets_milliseconds_known_keys_and_readable_references() {
    let hooks = json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true", "timeout": 5}]}]}});
    let agent =
        component("color: red\ntools: Read, Bash, NoSuchTool", "Read ${CLAUDE_PLUGIN_ROOT}/references/a.md in ${DIR}.");
    let repo = Repo::plugin(&[
        ("hooks/hooks.json", &hooks.to_string()),
        ("agents/scout.md", &agent),
        ("references/a.md", "A."),
    ]);
    let repo = repo.config("targets = ['gemini']").built();

    let wiring = repo.json("generated/gemini/demo/hooks/hooks.json");
    assert_eq!(wiring["hooks"]["AfterAgent"][0]["hooks"][0]["timeout"], 15_000);
    let (frontmatter, body) = repo.markdown("generated/gemini/demo/agents/scout.md");
    let tools = ["read_file", "run_shell_command", "activate_skill"];
    assert_eq!(frontmatter, json!({"name": "demo-scout", "description": "Does a thing", "tools": tools}));
    assert!(body.ends_with("Read ${extensionPath}/skills/shared-files/references/a.md in ${DIR:-}."), "{body}");
    assert_eq!(repo.read("generated/gemini/demo/skills/shared-files/references/a.md"), "A.");
}

/// Gemini would ask the model again without end, and Copilot would refuse every tool.
#[test]
fn a_hook_command_succeeds_even_if_the_whole_plugin_is_gone() {
    let repo =
        Repo::plugin(&[]).config(&format!("{ALL}\n[plugins.demo.hooks]\ngit-guard = {{}}\nmemory = {{}}")).built();
    for (file, event) in
        [("gemini/demo/hooks/hooks.json", "AfterAgent"), ("copilot/demo/hooks/hooks-copilot.json", "PreToolUse")]
    {
        let wiring = repo.json(&format!("generated/{file}"));
        let command = wiring["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap();
        let mut shell = repo.program("/bin/sh");
        shell.env("FND_PLUGIN_ROOT", "/nonexistent").env("COPILOT_PLUGIN_ROOT", "/nonexistent");
        let output = shell.args(["-c", command]).output().unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success() && printed.contains("fnd-hook could not run"), "{file}: {printed}");
        assert!(!printed.contains("ecision"), "{file}: {printed}");
    }
}

#[test]
fn a_plain_file_that_a_host_would_load_is_left_out_with_a_loss() {
    for (host, file) in [
        ("gemini", "commands/mine.toml"),
        ("qwen", "QWEN.md"),
        ("qwen", "workflows/a.js"),
        ("kimi", "kimi.plugin.json"),
    ] {
        let repo = Repo::plugin(&[(file, "{}")]).config(&format!("targets = ['{host}']")).built();
        assert!(!repo.has(&format!("generated/{host}/demo/{file}")), "{file}");
        assert!(items(&repo.report("build")["losses"]).any(|loss| loss["file"] == file), "{file}");
    }
}

#[test]
fn an_agent_with_no_tool_that_the_host_has_gets_none_and_not_all() {
    let repo = Repo::plugin(&[("agents/scout.md", &component("tools: NoSuchTool", "Look."))]).config(ALL).built();
    let tools = |path: &str| repo.markdown(&format!("generated/{path}")).0["tools"].clone();
    for path in [
        "copilot/demo/agents/scout.md",
        "gemini/demo/agents/scout.md",
        "kimi/demo/agents/scout.md",
        "cline/demo/agents/scout.yml",
    ] {
        assert_eq!(tools(path), json!([]), "{path}");
    }
    assert_eq!(tools("qwen/demo/agents/scout.md"), json!(["none"]));
    assert_eq!(repo.json("generated/pi/demo/libexec/fnd-plugin.json")["agents"]["demo:scout"]["allowed"], json!([]));
}

#[test]
fn copilots_model_is_told_the_name_by_which_it_finds_a_skill() {
    let files =
        [("skills/a/SKILL.md", component("", "Then run /demo:b.")), ("skills/b/SKILL.md", component("", "Go."))];
    let repo =
        Repo::plugin(&[(files[0].0, &files[0].1), (files[1].0, &files[1].1)]).config("targets = ['copilot']").built();
    assert!(repo.read("generated/copilot/demo/skills/a/SKILL.md").contains("a name without `demo:`"));
    assert_eq!(repo.markdown("generated/copilot/demo/skills/b/SKILL.md").1, "Go.");
}
