//! Each host lists everything that the source has.

use std::collections::BTreeSet;

use serde_json::json;

use super::{install, new_user, ours, sealed};
use crate::corpus::{self, MARKETPLACES};
use crate::rig::{Claude, Codex, Driver, Machine, Opencode, Script};
use crate::support::{Repo, component, snapshot};

/// The source's components as `plugin:name`, found without the generator's help.
#[derive(Default)]
struct Expected {
    skills: BTreeSet<String>,
    commands: BTreeSet<String>,
    agents: BTreeSet<String>,
    servers: BTreeSet<String>,
}

fn expected(repo: &Repo) -> Expected {
    let is_marketplace = repo.has("source-plugin/.claude-plugin/marketplace.json");
    let mut all = Expected::default();
    for (plugin, folder) in
        if is_marketplace { corpus::plugins(repo) } else { vec![("fnd".into(), "source-plugin".into())] }
    {
        for (path, (bytes, _)) in snapshot(&repo.path(&folder)) {
            let text = String::from_utf8_lossy(&bytes);
            let id =
                |name: &str| format!("{plugin}:{}", name.trim_end_matches(".md").trim_matches('"').replace('_', "-"));
            match path.trim_end_matches(".hbs").split('/').collect::<Vec<_>>()[..] {
                ["skills", name, "SKILL.md"] => all.skills.extend([id(name)]),
                ["commands", name] => all.commands.extend([id(name)]),
                ["agents", _] => {
                    all.agents.extend([id(text.lines().find_map(|line| line.strip_prefix("name: ")).unwrap())])
                }
                [".mcp.json"] | [".claude-plugin", "plugin.json"] => {
                    let file: serde_json::Value = serde_json::from_str(&text).unwrap();
                    let map = file.get("mcpServers").or((path == ".mcp.json").then_some(&file));
                    let names = map.into_iter().flat_map(|map| map.as_object().unwrap().keys());
                    all.servers.extend(
                        names.map(|name| if *name == plugin { name.clone() } else { format!("{plugin}-{name}") }),
                    );
                }
                _ => {}
            }
        }
    }
    assert!(!all.skills.is_empty() && !all.agents.is_empty());
    all
}

fn of_plugins(names: &[String]) -> BTreeSet<String> {
    names.iter().filter(|name| name.contains(':')).cloned().collect()
}

/// Every error and warning of Claude Code's validator, without the folder that it is about.
fn findings(machine: &Machine, folder: &std::path::Path) -> Vec<String> {
    fn collect(value: &serde_json::Value, found: &mut Vec<String>) {
        for (key, value) in value.as_object().into_iter().flatten() {
            let entries = value.as_array().into_iter().flatten();
            match key.as_str() {
                "errors" | "warnings" => {
                    found.extend(entries.map(|entry| format!("{key} {} {}", entry["path"], entry["message"])))
                }
                _ => entries.chain([value]).for_each(|value| collect(value, found)),
            }
        }
    }
    let ran = machine.run(machine.command("claude").args(["plugin", "validate", "--json"]).arg(folder)).unwrap();
    let mut found = Vec::new();
    collect(&serde_json::from_str(&ran.stdout).unwrap(), &mut found);
    found
}

#[test]
#[ignore = "real hosts"]
fn claudes_validator_passes_ours_strictly() {
    sealed(|| {
        let repo = ours();
        let machine = new_user(&repo);
        for folder in ["generated", "generated/claude/fnd"] {
            machine
                .output(machine.command("claude").args(["plugin", "validate", "--strict"]).arg(repo.path(folder)))
                .unwrap();
        }
    });
}

#[test]
#[ignore = "real hosts"]
fn claudes_validator_finds_nothing_new_in_the_corpus() {
    sealed(|| {
        for repo in MARKETPLACES.map(corpus::built) {
            let machine = new_user(&repo);
            let mut known = findings(&machine, &repo.path("source-plugin"));
            assert!(!known.is_empty(), "each marketplace has faults of its own");
            for finding in findings(&machine, &repo.path("generated")) {
                known.swap_remove(
                    known.iter().position(|old| *old == finding).unwrap_or_else(|| panic!("new: {finding}")),
                );
            }
        }
    });
}

fn codex_lists_every_skill_role_and_server_with_no_warning(repo: Repo) {
    let (machine, source) = (new_user(&repo), expected(&repo));
    install(&repo, &machine, "codex");
    let loaded = Codex.inventory(&machine).unwrap();
    assert_eq!(loaded.warnings, [""; 0]);
    assert_eq!(of_plugins(&loaded.skills), &source.skills | &source.commands);
    assert_eq!(BTreeSet::from_iter(loaded.servers), source.servers);
    // Only a session shows the roles, and it has no use for the remote servers.
    let config = repo.read("../home/.codex/config.toml").replace("enabled = true", "enabled = false");
    repo.write("../home/.codex/config.toml", config);
    let told = Codex.session(&machine, &Script { prompt: "go".into(), ..Script::default() }).unwrap().told();
    source.agents.iter().for_each(|role| assert!(told.contains(&format!("{role}: ")), "{role} is not in {told}"));
}

fn opencode_lists_every_agent_skill_command_and_server(repo: Repo) {
    let (machine, source) = (new_user(&repo), expected(&repo));
    install(&repo, &machine, "opencode");
    let loaded = Opencode.inventory(&machine).unwrap();
    assert_eq!(of_plugins(&loaded.skills), source.skills);
    assert_eq!(of_plugins(&loaded.commands), &source.skills | &source.commands);
    assert_eq!(of_plugins(&loaded.agents), source.agents);
    assert_eq!(BTreeSet::from_iter(loaded.servers), source.servers);
}

#[test]
#[ignore = "real hosts"]
fn codex_loads_ours() {
    sealed(|| codex_lists_every_skill_role_and_server_with_no_warning(ours()));
}

#[test]
#[ignore = "real hosts"]
fn codex_loads_the_corpus() {
    sealed(|| {
        MARKETPLACES.into_iter().map(corpus::built).for_each(codex_lists_every_skill_role_and_server_with_no_warning)
    });
}

#[test]
#[ignore = "real hosts"]
fn opencode_loads_ours() {
    sealed(|| opencode_lists_every_agent_skill_command_and_server(ours()));
}

#[test]
#[ignore = "real hosts"]
fn opencode_loads_the_corpus() {
    sealed(|| {
        MARKETPLACES.into_iter().map(corpus::built).for_each(opencode_lists_every_agent_skill_command_and_server)
    });
}

/// Entries and manifests that name some components, beside others in the default folders.
fn with_declared_paths() -> Repo {
    let repo = Repo::empty();
    let named = json!({"skills": ["./skills/s1"], "commands": ["./commands/c1.md"], "agents": ["./agents/a1.md"]});
    let other = json!({"skills": ["./x/s3-folder"], "commands": ["./x/c3.md"], "agents": ["./x/a3.md"]});
    let mut entries = Vec::new();
    for (name, folder, mut entry, manifest) in [
        ("root", ".", named.clone(), None),
        ("entry", "./entry", named.clone(), None),
        ("manifest", "./manifest", json!({}), Some(named.clone())),
        ("both", "./both", other, Some(named.clone())),
    ] {
        let skills = ["skills/s1/SKILL", "skills/s2/SKILL", "x/s3-folder/SKILL"];
        for path in skills.iter().chain(&["commands/c1", "commands/c2", "x/c3", "agents/a1", "agents/a2", "x/a3"]) {
            let own = &path.split('/').nth(1).unwrap()[..2];
            repo.write(&format!("source-plugin/{folder}/{path}.md"), component(&format!("name: {own}"), "Text."));
        }
        if let Some(mut manifest) = manifest {
            manifest["name"] = name.into();
            repo.write(&format!("source-plugin/{folder}/.claude-plugin/plugin.json"), manifest.to_string());
        }
        (entry["name"], entry["source"]) = (name.into(), format!("{folder}/").into());
        entries.push(entry);
    }
    let catalog = json!({"name": "shop", "owner": {"name": "A"}, "plugins": entries});
    repo.write("source-plugin/.claude-plugin/marketplace.json", catalog.to_string());
    repo.built()
}

#[test]
#[ignore = "real hosts"]
fn declared_paths_give_the_components_that_claude_loads_from_the_source() {
    const PLUGINS: [&str; 4] = ["root", "entry", "manifest", "both"];
    let names_in = |text: &str| {
        let own = ["s1", "s2", "s3", "c1", "c2", "c3", "a1", "a2", "a3"];
        let all = PLUGINS.iter().flat_map(|plugin| own.map(|own| format!("{plugin}:{own}")));
        all.filter(|name| text.contains(name) && !text.contains(&format!("{name}-folder"))).collect::<Vec<_>>()
    };
    let loaded_from = |folder: &str| {
        let repo = with_declared_paths();
        let machine = new_user(&repo);
        machine
            .output(machine.command("claude").args(["plugin", "marketplace", "add"]).arg(repo.path(folder)))
            .unwrap();
        for plugin in PLUGINS {
            machine.output(machine.command("claude").args(["plugin", "install", &format!("{plugin}@shop")])).unwrap();
        }
        names_in(&Claude.session(&machine, &Script { prompt: "go".into(), ..Script::default() }).unwrap().told())
    };
    sealed(|| {
        let (source, repo) = (loaded_from("source-plugin"), with_declared_paths());
        assert_eq!(source.len(), 22, "{source:?}");
        assert_eq!(loaded_from("generated"), source);
        assert_eq!(names_in(&PLUGINS.map(|plugin| repo.registry(plugin).to_string()).concat()), source);
    });
}
