//! What `doctor` and `smoke` need of Gemini CLI.

use super::translate::{MANIFEST_FILE, becomes_command};
use crate::generator::model::Prompt;
use crate::generator::rig::Driver;
use crate::generator::tree::Tree;
use crate::generator::verify::probe::{Probe, ScratchCopy, has_server_in};

pub(super) struct Gemini;

impl Probe for Gemini {
    fn driver(&self) -> &'static dyn Driver {
        &super::driver::Gemini
    }

    fn declares_server(&self, files: &Tree, name: &str) -> bool {
        has_server_in(files, MANIFEST_FILE, name)
    }

    /// Gemini lists its commands only in the terminal.
    fn can_list(&self, prompt: &Prompt) -> bool {
        !becomes_command(prompt)
    }

    /// Gemini cannot list its models.
    fn pinned_models(&self, _files: &Tree) -> Vec<String> {
        Vec::new()
    }

    /// Agents can keep their models, because the requests for every model go to the scripted one's address.
    fn go_offline(&self, copy: &mut ScratchCopy<'_>) {
        copy.remove_servers_from(&copy.plugin_file(MANIFEST_FILE));
    }
}
