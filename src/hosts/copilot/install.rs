//! Installs into Copilot CLI. The stage is the folder in which `fnd-gen install` keeps the built plugins. Copilot takes
//! the stage as a marketplace, and runs the plugins directly from there.
//!
//! The record is two keys of `settings.json`, which are edited here. Copilot's own commands drop the file's comments,
//! turn a plugin on at each install, and leave its entry behind at an uninstall.

use std::path::PathBuf;

use anyhow::Result;
use jsonc_parser::cst::CstInputValue;
use serde_json::Value;

use super::translate::{MANIFEST_FILE, PROSE_FOLDER};
use crate::generator::install::host_files::namesakes;
use crate::generator::install::plugin_root::fill_in_folders;
use crate::generator::install::{
    Conflict, InstallLocation, Installed, Installer, Marketplace, MarketplaceOwner, Placement, Receipt,
    host_settings_file,
};
use crate::generator::model::{MANIFEST, Plugin, slug};
use crate::generator::rig::json::members;
use crate::generator::tree::Tree;
use crate::protocol::PLUGIN_ROOT;

const MARKETPLACES: &str = "extraKnownMarketplaces";
const ENABLED_PLUGINS: &str = "enabledPlugins";

/// Stands for the address of a marketplace whose record has no `path`, `repo` or `url`.
const UNKNOWN_ADDRESS: &str = "elsewhere";

pub(super) struct Copilot;

impl Installer for Copilot {
    fn place(
        &self,
        location: &InstallLocation<'_>,
        plugin: &Plugin,
        mut files: Tree,
        _: &Receipt,
    ) -> Result<Placement> {
        let plugin_root = location.staged_folder(plugin);
        fill_in_folders(&mut files, &["agents", PROSE_FOLDER], PLUGIN_ROOT, &plugin_root);
        Ok(Placement { plugin_root, files, outside: Vec::new() })
    }

    fn marketplace(&self) -> Option<&dyn Marketplace> {
        Some(self)
    }

    fn other_copies(&self, location: &InstallLocation<'_>, plugin: &Plugin) -> Vec<Conflict> {
        let name = slug(&plugin.name);
        let mut conflicts = Vec::new();
        for (id, is_enabled) in members(&read_settings(location)[ENABLED_PLUGINS]) {
            let has_same_name = id.split('@').next() == Some(&name);
            if has_same_name && *is_enabled == true && *id != plugin_id(location, &plugin.name) {
                let fix = format!("run `copilot plugin uninstall {id}`");
                conflicts.push(Conflict::certain(format!("{id} is enabled too"), fix));
            }
        }
        let direct_installs = location.home.join("installed-plugins/_direct");
        for manifest in [MANIFEST_FILE, MANIFEST] {
            let copies = namesakes(&direct_installs, manifest, &name, &location.staged_folder(plugin));
            conflicts.extend(copies.into_iter().map(Conflict::other_copy));
        }
        conflicts
    }
}

impl Marketplace for Copilot {
    fn runs_host(&self) -> bool {
        false
    }

    fn source(&self, location: &InstallLocation<'_>) -> Option<String> {
        let settings = read_settings(location);
        let source = settings[MARKETPLACES].get(slug(&location.marketplace_name))?.get("source")?;
        let address = ["path", "repo", "url"].iter().find_map(|key| source[key].as_str());
        Some(address.unwrap_or(UNKNOWN_ADDRESS).to_owned())
    }

    fn add(&self, location: &InstallLocation<'_>) -> Result<()> {
        let source = CstInputValue::Object(vec![
            ("source".to_owned(), "directory".into()),
            ("path".to_owned(), location.stage.to_string_lossy().into_owned().into()),
        ]);
        let entry = CstInputValue::Object(vec![("source".to_owned(), source)]);
        add_entry(location, MARKETPLACES, &slug(&location.marketplace_name), entry)
    }

    fn remove(&self, location: &InstallLocation<'_>) -> Result<()> {
        remove_entry(location, MARKETPLACES, &slug(&location.marketplace_name))
    }

    /// Copilot reads the plugin from the stage at each start, so any entry is current.
    fn has_current_plugin(&self, location: &InstallLocation<'_>, plugin: &str, _: &Installed) -> bool {
        read_settings(location)[ENABLED_PLUGINS].get(plugin_id(location, plugin)).is_some()
    }

    fn install_plugin(&self, location: &InstallLocation<'_>, plugin: &str) -> Result<()> {
        add_entry(location, ENABLED_PLUGINS, &plugin_id(location, plugin), true.into())
    }

    fn uninstall_plugin(&self, location: &InstallLocation<'_>, plugin: &str) -> Result<()> {
        let id = plugin_id(location, plugin);
        let is_users_marketplace = matches!(location.marketplace_owner(), MarketplaceOwner::User { .. });
        if is_users_marketplace || read_settings(location)[ENABLED_PLUGINS].get(&id).is_none() {
            return Ok(());
        }
        remove_entry(location, ENABLED_PLUGINS, &id)
    }
}

/// Adds an entry to one of the tables in the settings. An entry that is there already stays as it is.
fn add_entry(location: &InstallLocation<'_>, table: &str, name: &str, value: CstInputValue) -> Result<()> {
    host_settings_file::edit(&settings_path(location), |settings| {
        let entries = settings.object_value_or_create(table)?;
        if entries.get(name).is_none() {
            entries.append(name, value);
        }
        Some(())
    })
}

/// Removes an entry from one of the tables in the settings, and the table too if that was its last.
fn remove_entry(location: &InstallLocation<'_>, table: &str, name: &str) -> Result<()> {
    host_settings_file::edit(&settings_path(location), |settings| {
        let entries = settings.object_value(table)?;
        entries.get(name)?.remove();
        if entries.properties().is_empty() {
            settings.get(table)?.remove();
        }
        Some(())
    })
}

/// Copilot's id for the plugin: `NAME@MARKETPLACE`.
fn plugin_id(location: &InstallLocation<'_>, plugin: &str) -> String {
    format!("{}@{}", slug(plugin), slug(&location.marketplace_name))
}

fn settings_path(location: &InstallLocation<'_>) -> PathBuf {
    location.home.join("settings.json")
}

fn read_settings(location: &InstallLocation<'_>) -> Value {
    host_settings_file::read(&settings_path(location))
}
