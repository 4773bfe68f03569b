//! One plugin, with all that was read from its files.

use std::collections::BTreeSet;

use serde_json::Value;

use super::component::{Agent, Convention, Prompt};
use super::hooks::HookSet;
use super::mcp::Server;
use super::names::{shown, slug};
use super::value::{Object, as_text};
use crate::generator::tree::{RelPath, Tree};

/// Where a plugin keeps its manifest.
pub(crate) const MANIFEST: &str = ".claude-plugin/plugin.json";

/// A plugin's files and components. Every `RelPath` in it is relative to the plugin's folder.
#[derive(Debug, Default)]
pub(crate) struct Plugin {
    pub(crate) name: String,
    /// The name of its catalog entry, by which Claude Code installs it.
    pub(crate) listed_as: String,
    /// The plugin's folder relative to the project, for diagnostics.
    pub(crate) origin: String,
    /// The keys of the manifest and of the catalog entry. Where both have a key, the manifest's value wins.
    pub(crate) fields: Object,
    pub(crate) files: Tree,
    /// Rendered `*.md.hbs` files that are not components.
    pub(crate) references: Vec<RelPath>,
    /// Files that prose or a script names by their path.
    pub(crate) named_files: BTreeSet<RelPath>,
    pub(crate) prompts: Vec<Prompt>,
    pub(crate) agents: Vec<Agent>,
    pub(crate) conventions: Vec<Convention>,
    /// The files `rules/*.mdc`, which some hosts load.
    pub(crate) rules: Vec<RelPath>,
    pub(crate) servers: Vec<Server>,
    /// MCP servers packed as `.mcpb` files. The manifest's path stands for one that the manifest names by URL.
    pub(crate) bundles: Vec<RelPath>,
    pub(crate) language_servers: Object,
    pub(crate) hooks: HookSet,
    /// Files that declare hooks or servers in Claude Code's syntax.
    pub(crate) wiring: Vec<RelPath>,
}

impl Plugin {
    /// The manifest's value under `key`, if it is a string.
    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.fields.get(key)?.as_str()
    }

    /// The manifest's value under `key`, if it is a list of strings.
    pub(crate) fn strings(&self, key: &str) -> Option<&Value> {
        let list = self.fields.get(key)?;
        let holds_only_strings = list.as_array()?.iter().all(Value::is_string);
        holds_only_strings.then_some(list)
    }

    pub(crate) fn version(&self) -> Option<&str> {
        self.text("version")
    }

    /// The default of a `userConfig` option. A sensitive option has none: secrets are never written.
    pub(crate) fn option_default(&self, key: &str) -> Option<String> {
        let option = self.fields.get("userConfig")?.get(key)?;
        if option["sensitive"] == true {
            return None;
        }
        option.get("default").map(as_text)
    }

    /// The environment variable that stands in for a `userConfig` option on other hosts.
    pub(crate) fn option_variable(&self, key: &str) -> String {
        let name = format!("{}_{key}", self.name).replace(|c: char| !c.is_ascii_alphanumeric(), "_").to_uppercase();
        let starts_with_digit = name.starts_with(|c: char| c.is_ascii_digit());
        if starts_with_digit { format!("_{name}") } else { name }
    }

    /// Where `${CLAUDE_PLUGIN_DATA}` is on other hosts, relative to the home folder.
    pub(crate) fn data_folder(&self) -> String {
        format!(".local/share/fnd-gen/data/{}", slug(&self.name))
    }

    /// A file of this plugin as diagnostics name it.
    pub(crate) fn shown(&self, path: &RelPath) -> String {
        shown(&self.origin, path.as_str())
    }
}
