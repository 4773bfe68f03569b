//! What `doctor` and `smoke` need of Kimi Code.

use super::translate::MANIFEST_FILE;
use crate::generator::model::Prompt;
use crate::generator::rig::Driver;
use crate::generator::tree::Tree;
use crate::generator::verify::probe::{Probe, ScratchCopy, has_server_in};

pub(super) struct Kimi;

impl Probe for Kimi {
    fn driver(&self) -> &'static dyn Driver {
        &super::driver::Kimi
    }

    /// Kimi calls a server `plugin-PLUGIN:NAME`, and the manifest has only the last part.
    fn declares_server(&self, files: &Tree, name: &str) -> bool {
        has_server_in(files, MANIFEST_FILE, name.rsplit(':').next().unwrap_or(name))
    }

    /// A session shows only the skills that the model may use.
    fn can_list(&self, prompt: &Prompt) -> bool {
        prompt.model_invocable
    }

    /// An agent cannot name a model.
    fn pinned_models(&self, _files: &Tree) -> Vec<String> {
        Vec::new()
    }

    fn go_offline(&self, copy: &mut ScratchCopy<'_>) {
        copy.remove_servers_from(&copy.plugin_file(MANIFEST_FILE));
    }
}
