//! What `doctor` and `smoke` need of Copilot CLI.

use super::translate::SERVERS_FILE;
use crate::generator::rig::Driver;
use crate::generator::tree::Tree;
use crate::generator::verify::probe::{Probe, ScratchCopy, has_server_in};

pub(super) struct Copilot;

impl Probe for Copilot {
    fn driver(&self) -> &'static dyn Driver {
        &super::driver::Copilot
    }

    fn declares_server(&self, files: &Tree, name: &str) -> bool {
        has_server_in(files, SERVERS_FILE, name)
    }

    /// Copilot cannot list its models without an account.
    fn pinned_models(&self, _files: &Tree) -> Vec<String> {
        Vec::new()
    }

    /// Agents can keep their models, because the requests for every model go to the scripted provider.
    fn go_offline(&self, copy: &mut ScratchCopy<'_>) {
        copy.remove_servers_from(&copy.plugin_file(SERVERS_FILE));
    }
}
