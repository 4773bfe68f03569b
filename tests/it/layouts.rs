//! Generated marketplaces: whatever the layout, each component and file is in each host's output or named in a loss.
//!
//! The generator notes what it has put in, so the check does not rely on how fnd-gen reads a source. `real/layouts.rs`
//! compares the same notes with what Claude Code lists.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::support::{CATALOG, HOSTS, Repo, component};

/// Something that a generated plugin may have.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Part {
    Skill,
    SkillInDeclaredFolder,
    SkillDeclaredDirectly,
    LinkedSkill,
    SkillAmongCommands,
    Command,
    NestedCommand,
    CommandInSkill,
    Agent,
    NestedAgent,
    DeclaredAgent,
    AgentWithBrokenFrontmatter,
    Server,
    ServerWithEmptyUrl,
    HookThatReadsASkill,
    HookWithoutItsScript,
    MalformedHook,
    DanglingLink,
    StrayServerFile,
    OwnManifests,
}

#[rustfmt::skip]
const PARTS: [Part; 20] = [
    Part::Skill, Part::SkillInDeclaredFolder, Part::SkillDeclaredDirectly, Part::LinkedSkill, Part::SkillAmongCommands,
    Part::Command, Part::NestedCommand, Part::CommandInSkill, Part::Agent, Part::NestedAgent, Part::DeclaredAgent,
    Part::AgentWithBrokenFrontmatter, Part::Server, Part::ServerWithEmptyUrl, Part::HookThatReadsASkill,
    Part::HookWithoutItsScript, Part::MalformedHook, Part::DanglingLink, Part::StrayServerFile, Part::OwnManifests,
];

/// How the catalog lists a plugin, and where the plugin declares its components.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Listing {
    WithManifest,
    ByEntryAlone,
    TwoEntries,
    ThroughALink,
    MissingFolder,
    BrokenManifest,
    BrokenGuardHook,
}

#[rustfmt::skip]
const LISTINGS: [Listing; 10] = [
    Listing::WithManifest, Listing::WithManifest, Listing::WithManifest, Listing::ByEntryAlone, Listing::ByEntryAlone,
    Listing::TwoEntries, Listing::ThroughALink, Listing::MissingFolder, Listing::BrokenManifest, Listing::BrokenGuardHook,
];

/// A generated marketplace, with what was put into each plugin.
pub(crate) struct Layout {
    pub(crate) repo: Repo,
    pub(crate) plugins: Vec<Plugin>,
}

#[derive(Debug, Default)]
pub(crate) struct Plugin {
    pub(crate) name: String,
    /// Whether Claude Code loads anything of it.
    pub(crate) is_loaded: bool,
    /// The skills and commands that Claude Code loads, and the agents, each by its name with the path of its file.
    pub(crate) prompts: BTreeMap<String, String>,
    pub(crate) agents: BTreeMap<String, String>,
    servers: Vec<&'static str>,
    hook_commands: Vec<&'static str>,
    /// The files that must stay at their paths.
    kept_files: Vec<String>,
    files: BTreeMap<String, String>,
    links: Vec<(&'static str, &'static str)>,
    /// The keys that declare components, in the manifest or in the entry.
    declared: BTreeMap<&'static str, Vec<&'static str>>,
}

/// The same `count` layouts on every run.
pub(crate) fn generate(count: usize) -> impl Iterator<Item = Layout> {
    let plugin = (select(&LISTINGS[..]), subsequence(&PARTS[..], 1..12), select(&["", "plugins/", "a/b/"][..]));
    let marketplace = prop::collection::vec(plugin, 3..6);
    let mut runner =
        TestRunner::new(Config { rng_seed: RngSeed::Fixed(16), failure_persistence: None, ..Config::default() });
    (0..count).map(move |_| Layout::write(marketplace.new_tree(&mut runner).unwrap().current()))
}

impl Layout {
    fn write(mut specs: Vec<(Listing, Vec<Part>, &str)>) -> Self {
        // A marketplace with no plugin at all is refused.
        specs[0].0 = Listing::WithManifest;
        let repo = Repo::empty();
        let mut entries = Vec::new();
        let mut plugins = Vec::new();
        for (number, (listing, parts, parent)) in specs.into_iter().enumerate() {
            let mut plugin = Plugin::new(format!("p{number}"), listing, &parts);
            entries.extend(plugin.write(&repo, listing, parent));
            plugins.push(plugin);
        }
        repo.write(CATALOG, json!({"name": "shop", "owner": {"name": "A"}, "plugins": entries}).to_string());
        Self { repo, plugins }
    }
}

impl Plugin {
    fn new(name: String, listing: Listing, parts: &[Part]) -> Self {
        let is_loaded = ![Listing::MissingFolder, Listing::BrokenManifest, Listing::BrokenGuardHook].contains(&listing);
        let mut plugin = Self { name, is_loaded, ..Self::default() };
        plugin.add_file("NOTES.md", "notes");
        parts.iter().for_each(|part| plugin.add(*part));
        plugin.add_hooks_and_servers(parts, listing);
        // A manifest's paths replace the default folders of commands and agents, whose files are then plain files.
        if listing != Listing::ByEntryAlone {
            for (key, components) in [("commands", &mut plugin.prompts), ("agents", &mut plugin.agents)] {
                if plugin.declared.contains_key(key) {
                    plugin.kept_files.extend(components.values().filter(|path| path.starts_with(key)).cloned());
                    components.retain(|_, path| !path.starts_with(key));
                }
            }
        }
        plugin
    }

    fn add(&mut self, part: Part) {
        match part {
            Part::Skill => {
                self.add_prompt("plain", "skills/plain/SKILL.md");
                self.add_file("skills/plain/references/r.md", "reference");
            }
            Part::SkillInDeclaredFolder => {
                self.add_prompt("extra", "more/extra/SKILL.md");
                self.declare("skills", "./more");
            }
            Part::SkillDeclaredDirectly => {
                self.add_prompt("solo", "deep/down/solo/SKILL.md");
                self.declare("skills", "./deep/down/solo");
            }
            Part::LinkedSkill => {
                self.add_prompt("linked", "skills/linked/SKILL.md");
                let text = self.files.remove("skills/linked/SKILL.md").unwrap();
                self.add_file("store/linked/SKILL.md", &text);
                self.links.push(("skills/linked", "../store/linked"));
            }
            Part::SkillAmongCommands => {
                self.add_prompt("tools:pack", "commands/tools/pack/SKILL.md");
                self.add_file("commands/tools/pack/help.md", "no command");
            }
            Part::Command => self.add_prompt("go", "commands/go.md"),
            Part::NestedCommand => self.add_prompt("git:deep:sync", "commands/git/deep/sync.md"),
            Part::CommandInSkill => {
                self.add_prompt("holder", "skills/holder/SKILL.md");
                self.add_prompt("inner", "skills/holder/commands/inner.md");
                self.kept_files.push("skills/holder/commands/inner.md".to_owned());
                self.declare("commands", "./skills/holder/commands");
            }
            Part::Agent => self.add_agent("scout", "agents/scout.md"),
            Part::NestedAgent => self.add_agent("team:judge", "agents/team/judge.md"),
            Part::DeclaredAgent => {
                self.add_agent("hired", "crew/hired.md");
                self.declare("agents", "./crew/hired.md");
            }
            Part::AgentWithBrokenFrontmatter => {
                self.add_agent("adder", "agents/adder.md");
                let text = self.files.get_mut("agents/adder.md").unwrap();
                *text = text.replacen("thing\n", "thing:\n\n<example>\nuser: \"Hi\"\n</example>", 1);
            }
            Part::HookThatReadsASkill => {
                self.add_prompt("intro", "skills/intro/SKILL.md");
                self.add_file("hooks/start.sh", "cat \"$(dirname \"$0\")/../skills/intro/SKILL.md\"");
                self.kept_files.push("skills/intro/SKILL.md".to_owned());
                self.hook_commands.push("sh \"${CLAUDE_PLUGIN_ROOT}/hooks/start.sh\"");
            }
            Part::HookWithoutItsScript => self.hook_commands.push("sh \"${CLAUDE_PLUGIN_ROOT}/gone.sh\" || true"),
            Part::Server => self.servers.push("db"),
            Part::ServerWithEmptyUrl => self.servers.push("mail"),
            Part::DanglingLink => self.links.push(("LICENSE", "../gone")),
            Part::StrayServerFile => self.add_file("mcp.json", r#"{"mcpServers": {}}"#),
            Part::OwnManifests => {
                self.files.insert(".cursor-plugin/plugin.json".to_owned(), r#"{"logo": "l.svg"}"#.to_owned());
                self.add_file(".codex-plugin/l.svg", "<svg/>");
            }
            Part::MalformedHook => {}
        }
    }

    fn add_hooks_and_servers(&mut self, parts: &[Part], listing: Listing) {
        let handlers: Vec<_> =
            self.hook_commands.iter().map(|command| json!({"type": "command", "command": command})).collect();
        let mut events = json!({"SessionStart": [{"hooks": handlers}]});
        if parts.contains(&Part::MalformedHook) {
            events["Stop"] = json!([{"command": "true"}]);
        }
        if listing == Listing::BrokenGuardHook {
            events["PreToolUse"] = json!([{"command": "true"}]);
        }
        self.files.insert("hooks/hooks.json".to_owned(), json!({"hooks": events}).to_string());
        let mut servers = json!({"db": {"command": "false"}, "mail": {"type": "http", "url": ""}});
        servers.as_object_mut().unwrap().retain(|name, _| self.servers.contains(&name.as_str()));
        self.files.insert(".mcp.json".to_owned(), json!({"mcpServers": servers}).to_string());
    }

    fn add_file(&mut self, path: &str, text: &str) {
        self.files.insert(path.to_owned(), text.to_owned());
        self.kept_files.push(path.to_owned());
    }

    fn add_prompt(&mut self, name: &str, path: &str) {
        self.files.insert(path.to_owned(), component_with_link(path));
        self.prompts.insert(name.to_owned(), path.to_owned());
    }

    fn add_agent(&mut self, name: &str, path: &str) {
        self.files.insert(path.to_owned(), component_with_link(path));
        self.agents.insert(name.to_owned(), path.to_owned());
    }

    fn declare(&mut self, key: &'static str, path: &'static str) {
        self.declared.entry(key).or_default().push(path);
    }

    /// Writes the plugin below `parent`, and returns its entries for the catalog.
    fn write(&mut self, repo: &Repo, listing: Listing, parent: &str) -> Vec<Value> {
        let folder = format!("{parent}{}", self.name);
        let mut definition = json!(self.declared);
        definition["name"] = json!(self.name);
        let mut entries = vec![json!({"name": self.name, "source": format!("./{folder}")})];
        let mut manifest = Some(definition.to_string());
        match listing {
            Listing::MissingFolder => return entries,
            Listing::BrokenManifest => manifest = Some("{".to_owned()),
            Listing::ByEntryAlone => {
                definition["source"] = entries[0]["source"].take();
                entries = vec![definition];
                manifest = None;
            }
            Listing::TwoEntries => {
                entries.push(json!({"name": format!("old-{}", self.name), "source": entries[0]["source"]}))
            }
            Listing::ThroughALink => {
                repo.link(&format!("to-{}", self.name), &folder);
                entries[0]["source"] = json!(format!("./to-{}", self.name));
            }
            Listing::WithManifest | Listing::BrokenGuardHook => {}
        }
        self.files.extend(manifest.map(|text| (".claude-plugin/plugin.json".to_owned(), text)));
        self.files.iter().for_each(|(path, text)| repo.write(&format!("{folder}/{path}"), text));
        self.links.iter().for_each(|(link, target)| repo.link(&format!("{folder}/{link}"), target));
        entries
    }
}

/// A component whose text has a mark of its own, and a relative link to the plugin's `NOTES.md`.
fn component_with_link(path: &str) -> String {
    component("", &format!("{} [notes]({}NOTES.md)", mark_of(path), "../".repeat(path.matches('/').count())))
}

fn mark_of(path: &str) -> String {
    format!("<MARK {}>", path.replace(['/', '.'], " "))
}

/// The files from which a host loads the plugin's skills, commands and agents, as its own manifest lists them.
pub(crate) fn loaded_files(repo: &Repo, host: &str, plugin: &str) -> Vec<String> {
    let texts = |list: &Value| -> Vec<String> {
        list.as_array()
            .into_iter()
            .flatten()
            .map(|path| path.as_str().unwrap().trim_start_matches("./").to_owned())
            .collect()
    };
    let root = format!("generated/{host}/{plugin}");
    let mut files = Vec::new();
    if host == "opencode" {
        let registry = repo.registry(plugin);
        for entry in ["skills", "commands", "agents"].iter().flat_map(|key| registry[key].as_object().unwrap().values())
        {
            files.extend(entry["folder"].as_str().map(|folder| format!("{folder}/SKILL.md")));
            files.extend(entry["file"].as_str().map(str::to_owned));
        }
        return files;
    }
    let manifest = repo.json(&format!("{root}/.{host}-plugin/plugin.json"));
    let skill_folders = texts(&manifest["skills"]).into_iter().filter(|folder| folder != ".codex-plugin");
    for folder in skill_folders {
        if folder == "skills" {
            let below = crate::support::snapshot(&repo.path(&format!("{root}/skills"))).into_keys();
            files.extend(below.filter(|path| path.ends_with("/SKILL.md")).map(|path| format!("skills/{path}")));
        } else {
            files.push(format!("{folder}/SKILL.md"));
        }
    }
    files.extend(texts(&manifest["commands"]).into_iter().chain(texts(&manifest["agents"])));
    if host == "codex" {
        assert!(
            !repo.has(&format!("{root}/commands")) || manifest["commands"] == json!([]),
            "Codex would load `commands/`"
        );
        files.extend(crate::support::snapshot(&repo.path(&root)).into_keys().filter(|path| path.ends_with(".toml")));
    }
    files
}

fn check_components(repo: &Repo, host: &str, plugin: &Plugin) {
    let root = format!("generated/{host}/{}", plugin.name);
    let mut marks = Vec::new();
    for file in loaded_files(repo, host, &plugin.name) {
        let text = repo.read(&format!("{root}/{file}"));
        let (_, from_mark) = text.split_once("<MARK").unwrap();
        let (mark, rest) = from_mark.split_once("> [notes](").unwrap();
        marks.push(format!("<MARK{mark}>"));
        let link = repo.path(&format!("{root}/{file}")).with_file_name(rest.split(')').next().unwrap());
        assert_eq!(std::fs::read_to_string(link).ok().as_deref(), Some("notes"), "the link in {root}/{file}");
    }
    marks.sort();
    let expected: BTreeSet<_> =
        plugin.prompts.values().chain(plugin.agents.values()).map(|path| mark_of(path)).collect();
    assert_eq!(marks, Vec::from_iter(expected), "{host} must load each component once: {plugin:#?}");
}

fn check_hooks_and_servers(repo: &Repo, host: &str, plugin: &Plugin, losses: &[&Value]) {
    let output = crate::support::snapshot(&repo.path(&format!("generated/{host}/{}", plugin.name)));
    let has_text = |text: &str| output.values().any(|(bytes, _)| String::from_utf8_lossy(bytes).contains(text));
    for command in &plugin.hook_commands {
        assert!(has_text(&json!(command).to_string()), "{host} lacks the hook {command}");
    }
    for server in &plugin.servers {
        let is_lost = losses.iter().any(|loss| loss["code"] == "mcp-server" && loss["field"] == *server);
        assert!(has_text(&format!("\"{}-{server}\"", plugin.name)) != is_lost, "{host} and the server {server}");
    }
}

#[test]
fn every_part_of_any_layout_is_delivered_or_named() {
    for Layout { repo, plugins } in generate(40) {
        let report = repo.report("build");
        assert_eq!(report["ok"], true, "{report:#}");
        assert!(!report["diagnostics"].to_string().contains("unaccounted"), "{report:#}");
        for (plugin, host) in plugins.iter().flat_map(|plugin| HOSTS.map(|host| (plugin, host))) {
            let all_losses = report["losses"].as_array().unwrap().iter();
            let losses: Vec<_> =
                all_losses.filter(|loss| loss["host"] == host && loss["plugin"] == plugin.name).collect();
            assert_eq!(repo.has(&format!("generated/{host}/{}", plugin.name)), plugin.is_loaded);
            if !plugin.is_loaded {
                assert!(losses.iter().any(|loss| loss["code"] == "mistake"), "{host} {plugin:#?}");
                continue;
            }
            for path in &plugin.kept_files {
                let is_lost = losses.iter().any(|loss| loss["code"] == "file" && loss["file"] == *path);
                assert!(
                    is_lost || repo.has(&format!("generated/{host}/{}/{path}", plugin.name)),
                    "{host} lacks {path}"
                );
            }
            if host != "claude" {
                check_components(&repo, host, plugin);
                check_hooks_and_servers(&repo, host, plugin, &losses);
            }
        }
        repo.run("check").success();
    }
}
