//! What `doctor` and `smoke` need of Cline CLI.

use crate::generator::rig::Driver;
use crate::generator::tree::Tree;
use crate::generator::verify::probe::{Probe, ScratchCopy, has_server_in};
use crate::hosts::agent_plugins::translate::SERVERS_FILE;

pub(super) struct Cline;

impl Probe for Cline {
    fn driver(&self) -> &'static dyn Driver {
        &super::driver::Cline
    }

    /// Cline calls a server `PLUGIN.NAME`, and the file has only the last part.
    fn declares_server(&self, files: &Tree, name: &str) -> bool {
        has_server_in(files, SERVERS_FILE, name.rsplit('.').next().unwrap_or(name))
    }

    /// Cline cannot list its models.
    fn pinned_models(&self, _files: &Tree) -> Vec<String> {
        Vec::new()
    }

    /// Agents can keep their models, because the requests for every model go to the scripted provider.
    fn go_offline(&self, copy: &mut ScratchCopy<'_>) {
        copy.remove_servers_from(&copy.plugin_file(SERVERS_FILE));
    }
}
