//! What `doctor` and `smoke` need of Codex.

use serde::Deserialize;
use serde_json::Value;

use super::translate::SERVERS_FILE;
use crate::generator::rig::Driver;
use crate::generator::tree::{self, FileBelow, RelPath, Tree};
use crate::generator::verify::probe::{Probe, ScratchCopy};

pub(super) struct Codex;

impl Probe for Codex {
    fn driver(&self) -> &'static dyn Driver {
        &super::driver::Codex
    }

    fn declares_server(&self, files: &Tree, name: &str) -> bool {
        let Some(file) = files.get(SERVERS_FILE) else { return false };
        let servers: Value = serde_json::from_slice(&file.bytes).unwrap_or_default();
        servers["mcpServers"].get(name).is_some()
    }

    fn pinned_models(&self, files: &Tree) -> Vec<String> {
        let mut models = Vec::new();
        for FileBelow { from_folder: name, file, .. } in tree::below(files, &RelPath::of("agents")) {
            if name.ends_with(".toml")
                && let Ok(role) = toml_edit::de::from_slice::<Role>(&file.bytes)
            {
                models.extend(role.model);
            }
        }
        models
    }

    /// Codex sends every model's requests to the scripted provider, so only the servers need a change.
    fn go_offline(&self, copy: &mut ScratchCopy<'_>) {
        copy.remove_servers_from(&copy.plugin_file(SERVERS_FILE));
    }
}

/// The one key of a role's file that matters here.
#[derive(Deserialize)]
struct Role {
    model: Option<String>,
}
