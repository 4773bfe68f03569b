//! What a host should list once it has loaded a plugin.

use super::probe::Probe;
use crate::generator::model::{Kind, Plugin, slug};
use crate::generator::rig::{ComponentKind, Driver, Inventory};
use crate::generator::translate::Names;
use crate::generator::tree::Tree;
use crate::protocol::Host;

/// By the host's own names.
pub(super) struct Expected {
    /// Its own name, and that of its catalog entry.
    plugin: [String; 2],
    /// Skills and commands: hosts differ in which is which.
    pub(super) prompts: Vec<String>,
    pub(super) agents: Vec<String>,
    pub(super) servers: Vec<String>,
}

impl Expected {
    /// `files` is the plugin's output for the host. A server that a loss left out is not expected.
    pub(super) fn of(host: Host, probe: &dyn Probe, plugin: &Plugin, names: &Names, files: &Tree) -> Self {
        let on_host = |kind, name: &String| names.on_host(host, kind, plugin, name);
        let is_kept = |name: &String| probe.declares_server(files, name);
        // Claude Code lists nothing that only the model may invoke among its commands, and nothing twice.
        let prompts = plugin.prompts.iter().filter(|prompt| !host.is_native() || prompt.user_invocable);
        Self {
            plugin: [slug(&plugin.name), slug(&plugin.listed_as)],
            prompts: prompts.map(|prompt| on_host(prompt.kind, &prompt.name)).collect(),
            agents: plugin.agents.iter().map(|agent| on_host(Kind::Agent, &agent.name)).collect(),
            servers: plugin.servers.iter().map(|server| on_host(Kind::Server, &server.name)).filter(is_kept).collect(),
        }
    }

    /// Whether a name from the host's list of plugins is this plugin's.
    pub(super) fn is_plugin(&self, listed: &str) -> bool {
        self.plugin.contains(&slug(listed.split('@').next().unwrap_or(listed)))
    }

    pub(super) fn unlisted_prompts(&self, loaded: &Inventory) -> Vec<&String> {
        self.prompts.iter().filter(|name| !loaded.skills.contains(name) && !loaded.commands.contains(name)).collect()
    }

    /// Whatever the host can list without a session, and does not.
    pub(super) fn unlisted(&self, driver: &dyn Driver, loaded: &Inventory) -> Vec<&String> {
        let kinds = [
            (ComponentKind::Prompts, self.unlisted_prompts(loaded)),
            (ComponentKind::Agents, self.agents.iter().filter(|name| !loaded.agents.contains(name)).collect()),
            (ComponentKind::Servers, self.servers.iter().filter(|name| !loaded.servers.contains(name)).collect()),
        ];
        kinds
            .into_iter()
            .filter(|(kind, _)| driver.inventory_kinds().contains(kind))
            .flat_map(|(_, names)| names)
            .collect()
    }
}
