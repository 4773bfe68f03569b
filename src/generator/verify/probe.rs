//! What `doctor` and `smoke` need of a host that can run headless.

use serde_json::Value;

use crate::generator::model::{Plugin, Prompt, slug};
use crate::generator::per_host::PerHost;
use crate::generator::plan::plugin_folder;
use crate::generator::rig::{Driver, Machine};
use crate::generator::tree::{File, RelPath, Tree};
use crate::protocol::Host;

/// An entry with one of these keys is an MCP server's.
const SERVER_KEYS: [&str; 3] = ["command", "url", "httpUrl"];

pub(crate) static PROBES: PerHost<Option<&dyn Probe>> = PerHost::new();

/// Returns the host's probe, or `None` for a host that cannot run without an account.
pub(super) fn probe(host: Host) -> Option<&'static dyn Probe> {
    PROBES.get(host)
}

/// A host's answers to the questions of `doctor` and `smoke`. In each method, `files` is one plugin's output for the
/// host.
///
/// A method has no default if a host that forgot to implement it could let a check pass wrongly, or let a remote server
/// start.
pub(crate) trait Probe: Sync {
    /// Returns the driver, which runs the host.
    fn driver(&self) -> &'static dyn Driver;

    /// Whether the output has the server that the host calls `name`. A server that the host cannot use is not built.
    fn declares_server(&self, files: &Tree, name: &str) -> bool;

    /// Whether the host has a way to list this skill or command of the source.
    fn can_list(&self, _prompt: &Prompt) -> bool {
        true
    }

    /// The ids of the models that the output names, which the host must have.
    fn pinned_models(&self, files: &Tree) -> Vec<String>;

    /// Edits `copy` so that the host starts no server of `copy.left_out`, and needs no model but the scripted one.
    fn go_offline(&self, copy: &mut ScratchCopy<'_>);
}

/// A plugin's output, and the scratch machine on which `smoke` is about to install it.
pub(crate) struct ScratchCopy<'a> {
    pub(crate) host: Host,
    pub(crate) plugin: &'a Plugin,
    /// The whole output folder, with the marketplace files, and not only this plugin's part.
    pub(crate) output: &'a mut Tree,
    pub(crate) machine: &'a mut Machine,
    /// The servers that must not start.
    pub(crate) left_out: Vec<LeftOutServer>,
    /// The plugin's agents, by the host's names.
    pub(crate) agents: &'a [String],
}

/// An MCP server that a smoke run must not start.
pub(crate) struct LeftOutServer {
    /// The server's name in the source.
    pub(crate) source_name: String,
    /// The server's name on the host.
    pub(crate) host_name: String,
}

impl LeftOutServer {
    /// Whether a file may list the server under this name.
    fn is_named(&self, name: &str) -> bool {
        self.source_name == name || self.host_name == name || slug(&self.source_name) == name
    }
}

impl ScratchCopy<'_> {
    /// Where one of the plugin's files is in the output.
    pub(crate) fn plugin_file(&self, path: &str) -> RelPath {
        plugin_folder(self.host, self.plugin).join(path)
    }

    /// Removes the entries of the servers that are left out from a JSON file of the output, if it has that file.
    pub(crate) fn remove_servers_from(&mut self, path: &RelPath) {
        let Some(file) = self.output.get_mut(path) else { return };
        let Ok(text) = file.text() else { return };
        let Ok(original) = serde_json::from_str::<Value>(text) else { return };
        let mut document = original.clone();
        remove_servers(&mut document, &self.left_out);
        if document != original {
            *file = File::new(document.to_string());
        }
    }
}

/// Removes the entries of the `left_out` servers at any depth, since a marketplace file nests them under its plugins.
fn remove_servers(value: &mut Value, left_out: &[LeftOutServer]) {
    match value {
        Value::Array(items) => {
            for item in items {
                remove_servers(item, left_out);
            }
        }
        Value::Object(members) => {
            members.retain(|name, entry| {
                let is_server = SERVER_KEYS.iter().any(|key| entry.get(key).is_some());
                let is_named = left_out.iter().any(|server| server.is_named(name));
                !(is_server && is_named)
            });
            for member in members.values_mut() {
                remove_servers(member, left_out);
            }
        }
        _ => {}
    }
}

/// Whether the JSON file at `path` has a server of this name under `mcpServers`.
pub(crate) fn has_server_in(files: &Tree, path: &str, name: &str) -> bool {
    let Some(file) = files.get(path) else { return false };
    let document: Value = serde_json::from_slice(&file.bytes).unwrap_or_default();
    document["mcpServers"].get(name).is_some()
}
