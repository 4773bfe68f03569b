//! What a host should list once it has loaded a plugin.

use super::probe::Probe;
use crate::generator::model::{Kind, Plugin, slug};
use crate::generator::rig::{ComponentKind, Driver, Inventory};
use crate::generator::translate::Names;
use crate::generator::tree::Tree;
use crate::protocol::Host;

/// A plugin and its components, by the names that one host gives them.
pub(super) struct Expected {
    /// The slugs of the plugin's name in its manifest and of its name in the marketplace. A host may list either.
    plugin_slugs: [String; 2],
    /// The skills and the commands. They are one list, since hosts differ in which is which.
    pub(super) prompts: Vec<String>,
    pub(super) agents: Vec<String>,
    pub(super) servers: Vec<String>,
}

impl Expected {
    /// Works out the names. `names` has the host's name for each component, and `files` is the plugin's output for the
    /// host.
    pub(super) fn new(host: Host, probe: &dyn Probe, plugin: &Plugin, names: &Names, files: &Tree) -> Self {
        let prompts = plugin.prompts.iter().filter(|prompt| probe.can_list(prompt));
        let servers = plugin.servers.iter().map(|server| names.on_host(host, Kind::Server, plugin, &server.name));
        Self {
            plugin_slugs: [slug(&plugin.name), slug(&plugin.listed_as)],
            prompts: prompts.map(|prompt| names.on_host(host, prompt.kind, plugin, &prompt.name)).collect(),
            agents: plugin.agents.iter().map(|agent| names.on_host(host, Kind::Agent, plugin, &agent.name)).collect(),
            // A server that the host cannot use is not in the output, and so is not expected.
            servers: servers.filter(|name| probe.declares_server(files, name)).collect(),
        }
    }

    /// Whether a name from the host's list of plugins, such as `tool` or `tool@marketplace`, is this plugin's.
    pub(super) fn is_plugin(&self, listed: &str) -> bool {
        let name = listed.split_once('@').map_or(listed, |(name, _marketplace)| name);
        self.plugin_slugs.contains(&slug(name))
    }

    /// Whether the host lists the plugin itself.
    pub(super) fn is_listed(&self, loaded: &Inventory) -> bool {
        loaded.plugins.iter().any(|listed| self.is_plugin(listed))
    }

    /// The prompts that the host lists neither as a skill nor as a command.
    pub(super) fn unlisted_prompts(&self, loaded: &Inventory) -> Vec<&String> {
        self.prompts.iter().filter(|name| !loaded.skills.contains(name) && !loaded.commands.contains(name)).collect()
    }

    /// The components that the host does not list. Only the kinds that the host can list without a session are checked.
    pub(super) fn unlisted_components(&self, driver: &dyn Driver, loaded: &Inventory) -> Vec<&String> {
        let kinds = driver.inventory_kinds();
        let mut unlisted = Vec::new();
        if kinds.contains(&ComponentKind::Prompts) {
            unlisted.extend(self.unlisted_prompts(loaded));
        }
        if kinds.contains(&ComponentKind::Agents) {
            unlisted.extend(self.agents.iter().filter(|name| !loaded.agents.contains(name)));
        }
        if kinds.contains(&ComponentKind::Servers) {
            unlisted.extend(self.servers.iter().filter(|name| !loaded.servers.contains(name)));
        }
        unlisted
    }
}
