//! Installs into Pi, which loads the extension that each folder in `extensions` names in its `package.json`.

use std::path::PathBuf;

use anyhow::Result;

use super::translate::REGISTRY_FILE;
use crate::generator::install::host_files::{namesakes, read_json};
use crate::generator::install::{Conflict, InstallLocation, Installer, Marketplace, Placement, Receipt};
use crate::generator::model::{Plugin, slug};
use crate::generator::rig::json::strings;
use crate::generator::tree::Tree;

pub(super) struct Pi;

impl Installer for Pi {
    fn place(&self, location: &InstallLocation<'_>, plugin: &Plugin, files: Tree, _: &Receipt) -> Result<Placement> {
        Ok(Placement { plugin_root: extension_folder(location, plugin), files, outside: Vec::new() })
    }

    fn marketplace(&self) -> Option<&dyn Marketplace> {
        None
    }

    /// Pi does not start if two copies of a plugin both register the tool for its agents.
    fn other_copies(&self, location: &InstallLocation<'_>, plugin: &Plugin) -> Vec<Conflict> {
        let name = slug(&plugin.name);
        let copies =
            namesakes(&location.home.join("extensions"), REGISTRY_FILE, &name, &extension_folder(location, plugin));
        let mut conflicts: Vec<_> = copies.into_iter().map(Conflict::other_copy).collect();
        // `pi install` lists a folder by its path from Pi's home.
        for package in strings(&read_json(&location.home.join("settings.json"))["packages"]) {
            if read_json(&location.home.join(&package).join(REGISTRY_FILE))["name"] == name {
                conflicts.push(Conflict::certain(
                    format!("the package {package} is the plugin too"),
                    "remove it with `pi remove`",
                ));
            }
        }
        conflicts
    }
}

fn extension_folder(location: &InstallLocation<'_>, plugin: &Plugin) -> PathBuf {
    location.home.join("extensions").join(slug(&plugin.name))
}
