//! Each host lists everything that the source has.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::plugins::our_plugin;
use super::sealed;
use crate::corpus::{self, MARKETPLACES};
use crate::rig::json::{items, members};
use crate::rig::{Claude, Codex, Driver, OPENCODE};
use crate::support::{Repo, component, snapshot};
use crate::user::{User, in_home};

/// The source's components by the hosts' names for them, found without the generator's help.
#[derive(Default)]
pub(super) struct Components {
    pub(super) skills: BTreeSet<String>,
    commands: BTreeSet<String>,
    pub(super) agents: BTreeSet<String>,
    servers: BTreeSet<String>,
}

impl Components {
    pub(super) fn of(repo: &Repo) -> Self {
        let is_marketplace = repo.has("source-plugin/.claude-plugin/marketplace.json");
        let plugins = if is_marketplace { corpus::plugins(repo) } else { vec![("fnd".into(), "source-plugin".into())] };
        let mut components = Self::default();
        for (plugin, folder) in plugins {
            for (path, (bytes, _)) in snapshot(&repo.path(&folder)) {
                components.add_file(&plugin, &path, &String::from_utf8_lossy(&bytes));
            }
        }
        assert!(!components.skills.is_empty() && !components.agents.is_empty());
        components
    }

    fn add_file(&mut self, plugin: &str, path: &str, text: &str) {
        let parts: Vec<_> = path.trim_end_matches(".hbs").split('/').collect();
        match parts[..] {
            ["skills", name, "SKILL.md"] => {
                self.skills.insert(qualified(plugin, name));
            }
            ["commands", name] => {
                self.commands.insert(qualified(plugin, name));
            }
            ["agents", _] => {
                let name = text.lines().find_map(|line| line.strip_prefix("name: ")).unwrap();
                self.agents.insert(qualified(plugin, name));
            }
            [".mcp.json"] => {
                let file: Value = serde_json::from_str(text).unwrap();
                self.add_servers(plugin, file.get("mcpServers").unwrap_or(&file));
            }
            [".claude-plugin", "plugin.json"] => {
                let manifest: Value = serde_json::from_str(text).unwrap();
                if let Some(servers) = manifest.get("mcpServers") {
                    self.add_servers(plugin, servers);
                }
            }
            _ => {}
        }
    }

    fn add_servers(&mut self, plugin: &str, servers: &Value) {
        for name in servers.as_object().unwrap().keys() {
            self.servers.insert(if name == plugin { name.clone() } else { format!("{plugin}-{name}") });
        }
    }

    fn skills_and_commands(&self) -> BTreeSet<String> {
        self.skills.union(&self.commands).cloned().collect()
    }
}

/// A component's name as `plugin:name`, from its file's name or its frontmatter.
fn qualified(plugin: &str, name: &str) -> String {
    let name = name.trim_end_matches(".md").trim_matches('"').replace('_', "-");
    format!("{plugin}:{name}")
}

/// Leaves out the host's built-in components, whose names have no plugin in front.
fn of_plugins(names: &[String]) -> BTreeSet<String> {
    names.iter().filter(|name| name.contains(':')).cloned().collect()
}

/// Every error and warning of Claude Code's validator, without the folder that it is about.
fn validator_findings(user: &User, folder: &str) -> Vec<String> {
    let mut validate = user.machine.command("claude");
    validate.args(["plugin", "validate", "--json"]).arg(user.repo.path(folder));
    let report = user.machine.run(&mut validate).unwrap().stdout;
    let mut findings = Vec::new();
    collect_findings(&serde_json::from_str(&report).unwrap(), &mut findings);
    findings
}

/// The lists of errors and warnings stand at any depth in the report.
fn collect_findings(report: &Value, findings: &mut Vec<String>) {
    for (key, value) in members(report) {
        if key == "errors" || key == "warnings" {
            findings.extend(items(value).map(|entry| format!("{key} {} {}", entry["path"], entry["message"])));
            continue;
        }
        for item in items(value) {
            collect_findings(item, findings);
        }
        collect_findings(value, findings);
    }
}

#[test]
#[ignore = "real hosts"]
fn claudes_validator_passes_ours_strictly() {
    sealed(|| {
        let user = User::with_real_hosts(our_plugin());
        for folder in ["generated", "generated/claude/fnd"] {
            user.output_of("claude", &["plugin", "validate", "--strict", user.repo.path(folder).to_str().unwrap()]);
        }
    });
}

#[test]
#[ignore = "real hosts"]
fn claudes_validator_finds_nothing_new_in_the_corpus() {
    sealed(|| {
        for repo in MARKETPLACES.map(corpus::built) {
            let user = User::with_real_hosts(repo);
            let mut in_source = validator_findings(&user, "source-plugin");
            assert!(!in_source.is_empty(), "each marketplace has faults of its own");
            // Each finding in the source excuses one in the output.
            for finding in validator_findings(&user, "generated") {
                let Some(index) = in_source.iter().position(|old| *old == finding) else { panic!("new: {finding}") };
                in_source.swap_remove(index);
            }
        }
    });
}

fn codex_lists_every_skill_role_and_server_with_no_warning(repo: Repo) {
    let source = Components::of(&repo);
    let user = User::with_install(repo, "codex");
    let loaded = Codex.inventory(&user.machine).unwrap();
    assert_eq!(loaded.warnings, [""; 0]);
    assert_eq!(of_plugins(&loaded.skills), source.skills_and_commands());
    assert_eq!(BTreeSet::from_iter(loaded.servers), source.servers);

    // Only a session shows the roles, and it has no use for the remote servers.
    user.replace_in(&in_home(".codex/config.toml"), "enabled = true", "enabled = false");
    let text = user.session(&Codex, "go", Vec::new()).main_text();
    for role in &source.agents {
        assert!(text.contains(&format!("{role}: ")), "{role} is not in {text}");
    }
}

fn opencode_lists_every_agent_skill_command_and_server(repo: Repo) {
    let source = Components::of(&repo);
    let user = User::with_install(repo, "opencode");
    let loaded = OPENCODE.inventory(&user.machine).unwrap();
    assert_eq!(of_plugins(&loaded.skills), source.skills);
    assert_eq!(of_plugins(&loaded.commands), source.skills_and_commands());
    assert_eq!(of_plugins(&loaded.agents), source.agents);
    assert_eq!(BTreeSet::from_iter(loaded.servers), source.servers);
}

#[test]
#[ignore = "real hosts"]
fn codex_loads_ours() {
    sealed(|| codex_lists_every_skill_role_and_server_with_no_warning(our_plugin()));
}

#[test]
#[ignore = "real hosts"]
fn codex_loads_the_corpus() {
    sealed(|| {
        for marketplace in MARKETPLACES {
            codex_lists_every_skill_role_and_server_with_no_warning(corpus::built(marketplace));
        }
    });
}

#[test]
#[ignore = "real hosts"]
fn opencode_loads_ours() {
    sealed(|| opencode_lists_every_agent_skill_command_and_server(our_plugin()));
}

#[test]
#[ignore = "real hosts"]
fn opencode_loads_the_corpus() {
    sealed(|| {
        for marketplace in MARKETPLACES {
            opencode_lists_every_agent_skill_command_and_server(corpus::built(marketplace));
        }
    });
}

/// The plugins of `with_declared_paths`. The first is at the marketplace's root; the others are named after where
/// their paths are declared.
const PLUGINS: [&str; 4] = ["root", "entry", "manifest", "both"];

/// The name and the file of each component that every one of those plugins has.
const COMPONENTS: [(&str, &str); 9] = [
    ("s1", "skills/s1/SKILL.md"),
    ("s2", "skills/s2/SKILL.md"),
    ("s3", "x/s3-folder/SKILL.md"),
    ("c1", "commands/c1.md"),
    ("c2", "commands/c2.md"),
    ("c3", "x/c3.md"),
    ("a1", "agents/a1.md"),
    ("a2", "agents/a2.md"),
    ("a3", "x/a3.md"),
];

/// A marketplace whose entries and manifests name some components, beside others in the default folders.
fn with_declared_paths() -> Repo {
    let repo = Repo::empty();
    let first = json!({"skills": ["./skills/s1"], "commands": ["./commands/c1.md"], "agents": ["./agents/a1.md"]});
    let third = json!({"skills": ["./x/s3-folder"], "commands": ["./x/c3.md"], "agents": ["./x/a3.md"]});
    let entries = [
        write_plugin(&repo, "root", first.clone(), None),
        write_plugin(&repo, "entry", first.clone(), None),
        write_plugin(&repo, "manifest", json!({}), Some(first.clone())),
        write_plugin(&repo, "both", third, Some(first)),
    ];
    let catalog = json!({"name": "shop", "owner": {"name": "A"}, "plugins": entries});
    repo.write("source-plugin/.claude-plugin/marketplace.json", catalog.to_string());
    repo.built()
}

/// Writes a plugin's components and its manifest, and returns its catalog entry with the name and source filled in.
fn write_plugin(repo: &Repo, plugin: &str, mut entry: Value, manifest: Option<Value>) -> Value {
    let folder = if plugin == "root" { ".".to_owned() } else { format!("./{plugin}") };
    for (name, path) in COMPONENTS {
        repo.write(&format!("source-plugin/{folder}/{path}"), component(&format!("name: {name}"), "Text."));
    }
    if let Some(mut manifest) = manifest {
        manifest["name"] = plugin.into();
        repo.write(&format!("source-plugin/{folder}/.claude-plugin/plugin.json"), manifest.to_string());
    }
    entry["name"] = plugin.into();
    entry["source"] = format!("{folder}/").into();
    entry
}

/// The components that `text` mentions by their own names, and not by the name of their folder.
fn components_in(text: &str) -> Vec<String> {
    let mut mentioned = Vec::new();
    for plugin in PLUGINS {
        for (name, _) in COMPONENTS {
            let name = format!("{plugin}:{name}");
            if text.contains(&name) && !text.contains(&format!("{name}-folder")) {
                mentioned.push(name);
            }
        }
    }
    mentioned
}

/// The components that Claude Code offers the model, once it has installed the marketplace in `folder` itself.
fn loaded_by_claude_from(folder: &str) -> Vec<String> {
    let user = User::with_real_hosts(with_declared_paths());
    user.output_of("claude", &["plugin", "marketplace", "add", user.repo.path(folder).to_str().unwrap()]);
    for plugin in PLUGINS {
        user.output_of("claude", &["plugin", "install", &format!("{plugin}@shop")]);
    }
    components_in(&user.session(&Claude, "go", Vec::new()).main_text())
}

#[test]
#[ignore = "real hosts"]
fn declared_paths_give_the_components_that_claude_loads_from_the_source() {
    sealed(|| {
        let from_source = loaded_by_claude_from("source-plugin");
        assert_eq!(from_source.len(), 22, "{from_source:?}");
        assert_eq!(loaded_by_claude_from("generated"), from_source);

        let repo = with_declared_paths();
        let opencode_registries = PLUGINS.map(|plugin| repo.registry(plugin).to_string()).concat();
        assert_eq!(components_in(&opencode_registries), from_source);
    });
}
