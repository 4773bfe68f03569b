//! What `doctor` and `smoke` need of Claude Code.

use crate::generator::model::{CATALOG, MANIFEST, Prompt};
use crate::generator::rig::Driver;
use crate::generator::tree::{RelPath, Tree};
use crate::generator::verify::probe::{Probe, ScratchCopy};

pub(super) struct Claude;

impl Probe for Claude {
    fn driver(&self) -> &'static dyn Driver {
        &super::driver::Claude
    }

    /// The output is the source, so no server is ever left out of it.
    fn declares_server(&self, _files: &Tree, _name: &str) -> bool {
        true
    }

    /// Claude Code does not list a skill or command that only the model may invoke.
    fn can_list(&self, prompt: &Prompt) -> bool {
        prompt.user_invocable
    }

    /// The source names models by Claude Code's own aliases, which need no check.
    fn pinned_models(&self, _files: &Tree) -> Vec<String> {
        Vec::new()
    }

    /// A server may be declared in a file of its own, in the manifest or in the catalog's entry.
    fn go_offline(&self, copy: &mut ScratchCopy<'_>) {
        // `wiring` lists the files that declare hooks or servers, such as `.mcp.json`.
        for path in &copy.plugin.hook_and_server_files {
            copy.remove_servers_from(&copy.plugin_file(path.as_str()));
        }
        copy.remove_servers_from(&copy.plugin_file(MANIFEST));
        copy.remove_servers_from(&RelPath::of(CATALOG));
    }
}
