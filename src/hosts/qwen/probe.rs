//! What `doctor` and `smoke` need of Qwen Code.

use super::translate::MANIFEST_FILE;
use crate::generator::rig::Driver;
use crate::generator::tree::Tree;
use crate::generator::verify::probe::{Probe, ScratchCopy, has_server_in};

pub(super) struct Qwen;

impl Probe for Qwen {
    fn driver(&self) -> &'static dyn Driver {
        &super::driver::Qwen
    }

    fn declares_server(&self, files: &Tree, name: &str) -> bool {
        has_server_in(files, MANIFEST_FILE, name)
    }

    /// Qwen cannot list its models.
    fn pinned_models(&self, _files: &Tree) -> Vec<String> {
        Vec::new()
    }

    /// Agents can keep their models, because the requests for every model go to the scripted provider.
    fn go_offline(&self, copy: &mut ScratchCopy<'_>) {
        copy.remove_servers_from(&copy.plugin_file(MANIFEST_FILE));
    }
}
