//! Installs into Qwen Code, which loads each folder in `extensions`. The files are copied there, since a link that
//! leads nowhere would crash every session.

use std::path::Path;

use anyhow::Result;

use super::translate::{MANIFEST_FILE, ROOT_IN_AGENTS};
use crate::generator::install::plugin_root::fill_in_folders;
use crate::generator::install::{
    Conflict, InstallLocation, Installer, Marketplace, Placement, Receipt, host_settings_file,
};
use crate::generator::model::Plugin;
use crate::generator::tree::Tree;
use crate::hosts::gemini::install::{extension_folder, other_extensions};
use crate::hosts::gemini::translate::CONTEXT_FOLDER;
use crate::protocol::PLUGIN_ROOT;

pub(super) struct Qwen;

impl Installer for Qwen {
    fn place(
        &self,
        location: &InstallLocation<'_>,
        plugin: &Plugin,
        mut files: Tree,
        _: &Receipt,
    ) -> Result<Placement> {
        let plugin_root = extension_folder(location, plugin);
        fill_in_folders(&mut files, &["agents"], ROOT_IN_AGENTS, &plugin_root);
        fill_in_folders(&mut files, &[CONTEXT_FOLDER], PLUGIN_ROOT, &plugin_root);
        Ok(Placement { plugin_root, files, outside: Vec::new() })
    }

    fn marketplace(&self) -> Option<&dyn Marketplace> {
        None
    }

    fn other_copies(&self, location: &InstallLocation<'_>, plugin: &Plugin) -> Vec<Conflict> {
        other_extensions(location, plugin, MANIFEST_FILE)
    }

    fn setting_that_disables_hooks(&self, location: &InstallLocation<'_>, _: &Path) -> Option<&'static str> {
        let are_disabled = host_settings_file::read(&location.home.join("settings.json"))["disableAllHooks"] == true;
        are_disabled.then_some("`disableAllHooks` in settings.json")
    }
}
