//! One plugin, with all that was read from its files.

use std::collections::BTreeSet;

use serde_json::Value;

use super::component::{Agent, Prompt, SessionProse};
use super::hooks::HookSet;
use super::mcp::Server;
use super::names::{display_path, slug};
use super::omission::Omission;
use super::value::{Object, as_text};
use crate::generator::tree::{RelPath, Tree};
use crate::protocol::Host;

/// Where a plugin keeps its manifest.
pub(crate) const MANIFEST: &str = ".claude-plugin/plugin.json";

/// A plugin's files and components. Every `RelPath` in it is relative to the plugin's folder.
#[derive(Debug, Default)]
pub(crate) struct Plugin {
    pub(crate) name: String,
    /// The name of the plugin's catalog entry, which may differ from `name`. Claude Code installs by this name.
    pub(crate) listed_as: String,
    /// The plugin's folder relative to the project, for diagnostics.
    pub(crate) origin: String,
    /// The keys of the manifest and of the catalog entry. Where both have a key, the manifest's value wins.
    pub(crate) fields: Object,
    pub(crate) files: Tree,
    /// Files that were rendered from a `*.md.hbs` template and are not skills, commands, agents or session prose. An
    /// example is `references/api.md`.
    pub(crate) references: Vec<RelPath>,
    /// Files that the plugin's prose or scripts may read by their path, so that a build must keep them in place.
    pub(crate) named_files: BTreeSet<RelPath>,
    /// Skills and commands.
    pub(crate) prompts: Vec<Prompt>,
    pub(crate) agents: Vec<Agent>,
    /// Session prose: the `hooks/*.md` files that are added to the context when a session or a subagent starts.
    pub(crate) session_prose: Vec<SessionProse>,
    /// The files `rules/*.mdc`, which some hosts load.
    pub(crate) rules: Vec<RelPath>,
    /// MCP servers.
    pub(crate) servers: Vec<Server>,
    /// MCP servers that are packed as `.mcpb` or `.dxt` files. A bundle that is declared by URL has no file in the
    /// plugin, so the list holds the manifest's path in its place.
    pub(crate) bundles: Vec<RelPath>,
    /// The LSP servers by name, each as the author wrote it.
    pub(crate) language_servers: Object,
    pub(crate) hooks: HookSet,
    /// The JSON files from which hooks and servers were read, such as `hooks/hooks.json` and `.mcp.json`.
    pub(crate) hook_and_server_files: Vec<RelPath>,
    pub(crate) omissions: Vec<Omission>,
    /// Whether the components are a repository's own, so that no name has the plugin's in front.
    pub(crate) is_in_project: bool,
    /// The hosts on which skills and commands do not get the plugin's name in front.
    pub(crate) unprefixed_on: Vec<Host>,
}

impl Plugin {
    /// The value under `key` in the manifest or the catalog entry, if it is a string.
    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.fields.get(key)?.as_str()
    }

    /// The value under `key` in the manifest or the catalog entry, if it is a list of strings.
    pub(crate) fn strings(&self, key: &str) -> Option<&Value> {
        let list = self.fields.get(key)?;
        let holds_only_strings = list.as_array()?.iter().all(Value::is_string);
        holds_only_strings.then_some(list)
    }

    /// The files of the skills, commands and agents.
    pub(crate) fn component_paths(&self) -> impl Iterator<Item = &RelPath> {
        self.prompts.iter().map(|prompt| &prompt.path).chain(self.agents.iter().map(|agent| &agent.path))
    }

    pub(crate) fn version(&self) -> Option<&str> {
        self.text("version")
    }

    /// The default of a `userConfig` option. `None` for a `sensitive` option, so that no secret reaches the output.
    pub(crate) fn option_default(&self, key: &str) -> Option<String> {
        let option = self.fields.get("userConfig")?.get(key)?;
        if option["sensitive"] == true {
            return None;
        }
        option.get("default").map(as_text)
    }

    /// The environment variable from which hosts other than Claude Code read a `userConfig` option. For the option
    /// `api_url` of `my-plugin`, it is `MY_PLUGIN_API_URL`.
    pub(crate) fn option_variable(&self, key: &str) -> String {
        let name = format!("{}_{key}", self.name).replace(|c: char| !c.is_ascii_alphanumeric(), "_").to_uppercase();
        let starts_with_digit = name.starts_with(|c: char| c.is_ascii_digit());
        if starts_with_digit { format!("_{name}") } else { name }
    }

    /// What Claude Code calls one of the plugin's agents.
    pub(crate) fn claude_agent_name(&self, agent: &str) -> String {
        if self.is_in_project { agent.to_owned() } else { format!("{}:{agent}", self.name) }
    }

    /// The folder that replaces `${CLAUDE_PLUGIN_DATA}` on hosts other than Claude Code, relative to the home folder.
    pub(crate) fn data_folder(&self) -> String {
        format!(".local/share/fnd-gen/data/{}", slug(&self.name))
    }

    /// The path that diagnostics show for a file of this plugin. The result is relative to the project.
    pub(crate) fn display_path(&self, path: &RelPath) -> String {
        display_path(&self.origin, path.as_str())
    }
}
