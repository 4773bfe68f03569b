//! What `doctor` and `smoke` need of Codex.

use serde::Deserialize;

use super::translate::SERVERS_FILE;
use crate::generator::rig::Driver;
use crate::generator::tree::{self, FileBelow, RelPath, Tree};
use crate::generator::verify::probe::{Probe, ScratchCopy, has_server_in};

pub(super) struct Codex;

impl Probe for Codex {
    fn driver(&self) -> &'static dyn Driver {
        &super::driver::Codex
    }

    fn declares_server(&self, files: &Tree, name: &str) -> bool {
        has_server_in(files, SERVERS_FILE, name)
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

    /// Removes the MCP servers that must not start. Agents can keep their models, because Codex sends the requests for
    /// every model to the scripted provider.
    fn go_offline(&self, copy: &mut ScratchCopy<'_>) {
        copy.remove_servers_from(&copy.plugin_file(SERVERS_FILE));
    }
}

/// An agent's TOML file, which Codex calls a role. Only its model matters here.
#[derive(Deserialize)]
struct Role {
    model: Option<String>,
}
