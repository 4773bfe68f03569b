//! What `doctor` and `smoke` need of Pi.

use serde_json::Value;

use super::translate::REGISTRY_FILE;
use crate::generator::rig::Driver;
use crate::generator::tree::{File, Tree};
use crate::generator::verify::probe::{Probe, ScratchCopy, has_server_in};

pub(super) struct Pi;

impl Probe for Pi {
    fn driver(&self) -> &'static dyn Driver {
        &super::driver::Pi
    }

    fn declares_server(&self, files: &Tree, name: &str) -> bool {
        has_server_in(files, REGISTRY_FILE, name)
    }

    /// Pi takes a pattern for a model, which no list of ids can check.
    fn pinned_models(&self, _files: &Tree) -> Vec<String> {
        Vec::new()
    }

    /// An agent that names a real model would need that model's provider, so every agent gets the session's.
    fn go_offline(&self, copy: &mut ScratchCopy<'_>) {
        let path = copy.plugin_file(REGISTRY_FILE);
        copy.remove_servers_from(&path);
        let Some(file) = copy.output.get_mut(&path) else { return };
        let mut registry: Value = serde_json::from_slice(&file.bytes).unwrap_or_default();
        let agents = registry["agents"].as_object_mut().into_iter().flat_map(|agents| agents.values_mut());
        for agent in agents.filter_map(Value::as_object_mut) {
            agent.remove("model");
        }
        *file = File::new(registry.to_string());
    }
}
