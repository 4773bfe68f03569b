//! Installs into Kimi Code. The stage is the folder in which `fnd-gen install` keeps the built plugins, and Kimi runs
//! them from there. It has no command for plugins outside a session, so its list of them is edited here.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, bail};
use jsonc_parser::cst::CstInputValue;
use serde_json::Value;

use super::translate::PROSE_FOLDER;
use crate::generator::install::plugin_root::fill_in_folders;
use crate::generator::install::{
    Conflict, InstallLocation, Installed, Installer, Marketplace, Placement, Receipt, host_settings_file,
};
use crate::generator::model::{Plugin, slug};
use crate::generator::rig::json::items;
use crate::generator::tree::Tree;
use crate::protocol::PLUGIN_ROOT;

pub(super) struct Kimi;

impl Installer for Kimi {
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

    /// The list has one entry for each name, so there can be no second copy.
    fn other_copies(&self, _location: &InstallLocation<'_>, _plugin: &Plugin) -> Vec<Conflict> {
        Vec::new()
    }
}

/// Kimi records no marketplaces. The stage counts as one while any entry leads into it.
impl Marketplace for Kimi {
    fn runs_host(&self) -> bool {
        false
    }

    fn source(&self, location: &InstallLocation<'_>) -> Option<String> {
        let is_in_use = entries(location).iter().any(|entry| is_in_stage(location, entry));
        is_in_use.then(|| location.stage.to_string_lossy().into_owned())
    }

    fn add(&self, _location: &InstallLocation<'_>) -> Result<()> {
        Ok(())
    }

    fn remove(&self, _location: &InstallLocation<'_>) -> Result<()> {
        Ok(())
    }

    /// Kimi reads the plugin from its folder at each start, so any entry for that folder is current.
    fn has_current_plugin(&self, location: &InstallLocation<'_>, plugin: &str, _: &Installed) -> bool {
        entries(location).iter().any(|entry| entry["id"] == slug(plugin) && is_in_stage(location, entry))
    }

    fn install_plugin(&self, location: &InstallLocation<'_>, plugin: &str) -> Result<()> {
        let id = slug(plugin);
        if let Some(entry) = entries(location).iter().find(|entry| entry["id"] == id) {
            bail!(
                "Kimi Code has a plugin named `{id}` already, at {}; run `/plugins remove {id}` there",
                entry["root"]
            );
        }
        let plugin_root = location.stage.join(location.host.id()).join(plugin);
        // Kimi's `/plugins info` fails for an entry without the last two members.
        let entry = CstInputValue::Object(vec![
            ("id".to_owned(), id.into()),
            ("root".to_owned(), plugin_root.to_string_lossy().into_owned().into()),
            ("enabled".to_owned(), true.into()),
            ("source".to_owned(), "local-path".into()),
            ("installedAt".to_owned(), humantime::format_rfc3339_millis(SystemTime::now()).to_string().into()),
        ]);
        host_settings_file::edit(&list_path(location), |list| {
            if list.get("version").is_none() {
                list.append("version", 1.into());
            }
            list.array_value_or_create("plugins")?.append(entry);
            Some(())
        })
    }

    fn uninstall_plugin(&self, location: &InstallLocation<'_>, plugin: &str) -> Result<()> {
        let entries = entries(location);
        let Some(index) = entries.iter().position(|entry| entry["id"] == slug(plugin) && is_in_stage(location, entry))
        else {
            return Ok(());
        };
        host_settings_file::edit(&list_path(location), |list| {
            list.array_value("plugins")?.elements().into_iter().nth(index)?.remove();
            // Kimi needs no file while it has no plugin.
            let has_only_version_and_list = list.properties().len() == 2 && list.get("version").is_some();
            if entries.len() == 1 && has_only_version_and_list {
                list.properties().into_iter().for_each(|member| member.remove());
            }
            Some(())
        })
    }
}

fn list_path(location: &InstallLocation<'_>) -> PathBuf {
    location.home.join("plugins/installed.json")
}

fn entries(location: &InstallLocation<'_>) -> Vec<Value> {
    items(&host_settings_file::read(&list_path(location))["plugins"]).cloned().collect()
}

fn is_in_stage(location: &InstallLocation<'_>, entry: &Value) -> bool {
    entry["root"].as_str().is_some_and(|root| Path::new(root).starts_with(&location.stage))
}
