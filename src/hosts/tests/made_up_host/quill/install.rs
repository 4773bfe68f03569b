//! Quill loads each folder in its `packs` folder.

use anyhow::Result;

use crate::generator::install::{Conflict, InstallLocation, Installer, Marketplace, Placement, Receipt};
use crate::generator::model::{Plugin, slug};
use crate::generator::tree::Tree;

pub(super) struct Quill;

impl Installer for Quill {
    fn place(&self, location: &InstallLocation<'_>, plugin: &Plugin, files: Tree, _: &Receipt) -> Result<Placement> {
        Ok(Placement { plugin_root: location.home.join("packs").join(slug(&plugin.name)), files, outside: Vec::new() })
    }

    fn marketplace(&self) -> Option<&dyn Marketplace> {
        None
    }

    fn other_copies(&self, _location: &InstallLocation<'_>, _plugin: &Plugin) -> Vec<Conflict> {
        Vec::new()
    }
}
