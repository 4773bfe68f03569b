//! What `doctor` and `smoke` need of OpenCode.
//!
//! The registry is the JSON in the generated `plugin.js` that lists the plugin's components.

use serde_json::{Value, json};

use super::registry;
use crate::generator::rig::Driver;
use crate::generator::tree::Tree;
use crate::generator::verify::probe::{Probe, ScratchCopy};

pub(in crate::hosts) struct Opencode {
    pub(in crate::hosts) driver: &'static super::driver::Opencode,
}

impl Probe for Opencode {
    fn driver(&self) -> &'static dyn Driver {
        self.driver
    }

    fn declares_server(&self, files: &Tree, name: &str) -> bool {
        registry_in(files).is_some_and(|registry| registry["mcp"].get(name).is_some())
    }

    fn pinned_models(&self, files: &Tree) -> Vec<String> {
        if !self.driver.lists_models_offline {
            return Vec::new();
        }
        let Some(registry) = registry_in(files) else { return Vec::new() };
        let mut models = Vec::new();
        for section in ["agents", "commands"] {
            let Some(entries) = registry[section].as_object() else { continue };
            for entry in entries.values() {
                if let Some(model) = entry["config"]["model"].as_str() {
                    models.push(model.to_owned());
                }
            }
        }
        models
    }

    /// Overrides the plugin through a config in the environment. That config wins over the plugin's own entries, so no
    /// generated file has to change.
    fn go_offline(&self, copy: &mut ScratchCopy<'_>) {
        let mut config = json!({"mcp": {}, "agent": {}});
        for server in &copy.left_out {
            config["mcp"][&server.host_name] = json!({"enabled": false});
        }
        // An agent that names a real model would need that model's provider, so every agent gets the scripted model.
        for agent in copy.agents {
            config["agent"][agent] = json!({"model": "scripted/m"});
        }
        copy.machine.set_variable(self.driver.config_variable, config.to_string());
    }
}

fn registry_in(files: &Tree) -> Option<Value> {
    registry::parse(files.get(registry::SCRIPT)?.text().ok()?)
}
