//! Copies a plugin to `~/.agents/plugins`.

use anyhow::Result;

use super::translate::MANIFEST_FILE;
use crate::generator::install::host_files::namesakes;
use crate::generator::install::{Conflict, InstallLocation, Installer, Marketplace, Placement, Receipt};
use crate::generator::model::{Plugin, slug};
use crate::generator::tree::Tree;

pub(super) struct AgentPlugins;

impl Installer for AgentPlugins {
    fn place(&self, location: &InstallLocation<'_>, plugin: &Plugin, files: Tree, _: &Receipt) -> Result<Placement> {
        Ok(Placement { plugin_root: location.home.join(slug(&plugin.name)), files, outside: Vec::new() })
    }

    fn marketplace(&self) -> Option<&dyn Marketplace> {
        None
    }

    /// There is no program to look for, so this target is installed only when it is named.
    fn is_host_present(&self, _location: &InstallLocation<'_>) -> bool {
        false
    }

    fn other_copies(&self, location: &InstallLocation<'_>, plugin: &Plugin) -> Vec<Conflict> {
        let name = slug(&plugin.name);
        let copies = namesakes(&location.home, MANIFEST_FILE, &name, &location.home.join(&name));
        let problems = copies.into_iter().map(|folder| format!("a host may load {} in its place", folder.display()));
        problems.map(|problem| Conflict::possible(problem, "keep only one of the two copies")).collect()
    }
}
