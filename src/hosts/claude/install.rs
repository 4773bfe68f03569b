//! Installs into Claude Code. The stage is the folder in which `fnd-gen install` keeps the built plugins. Claude Code
//! takes the stage as a marketplace, and runs the plugins directly from there.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use crate::generator::install::host_files::read_json;
use crate::generator::install::{
    Conflict, InstallLocation, Installed, Installer, Marketplace, MarketplaceOwner, Placement, Receipt,
};
use crate::generator::model::{CATALOG, Plugin};
use crate::generator::rig::json::{items, members};
use crate::generator::translate::wiring::WiringPlace;
use crate::generator::tree::Tree;

const SETTINGS_FILE: &str = "settings.json";
const MARKETPLACES_FILE: &str = "plugins/known_marketplaces.json";
const INSTALLED_PLUGINS_FILE: &str = "plugins/installed_plugins.json";

/// Stands for the address of a marketplace whose record has no `path`, `repo` or `url`.
const UNKNOWN_ADDRESS: &str = "elsewhere";

pub(super) struct Claude;

impl Installer for Claude {
    fn place(&self, location: &InstallLocation<'_>, plugin: &Plugin, files: Tree, _: &Receipt) -> Result<Placement> {
        Ok(Placement { plugin_root: location.staged_folder(plugin), files, outside: Vec::new() })
    }

    fn wiring_to_start_directly(&self) -> Option<WiringPlace<'static>> {
        Some(WiringPlace { file: "hooks/hooks.json", root_variable: "CLAUDE_PLUGIN_ROOT" })
    }

    fn marketplace(&self) -> Option<&dyn Marketplace> {
        Some(self)
    }

    fn other_copies(&self, location: &InstallLocation<'_>, plugin: &Plugin) -> Vec<Conflict> {
        let mut conflicts = Vec::new();
        for id in enabled_copies(&location.home, &plugin.name) {
            if id != plugin_id(location, &plugin.name) {
                let fix = format!("run `claude plugin uninstall {id}`");
                conflicts.push(Conflict::certain(format!("{id} is enabled too"), fix));
            }
        }
        // Claude Code also loads a plugin that sits among the user's skills.
        let among_skills = location.home.join("skills").join(&plugin.name);
        if among_skills.join(".claude-plugin").exists() {
            let problem = format!("{} is loaded too", among_skills.display());
            conflicts.push(Conflict::certain(problem, "remove that folder or link"));
        }
        conflicts
    }

    fn setting_that_disables_hooks(&self, location: &InstallLocation<'_>, _: &Path) -> Option<&'static str> {
        let settings = read_json(&location.home.join(SETTINGS_FILE));
        let are_disabled = settings["disableAllHooks"] == true;
        are_disabled.then_some("`disableAllHooks` in settings.json")
    }
}

impl Marketplace for Claude {
    fn source(&self, location: &InstallLocation<'_>) -> Option<String> {
        let marketplaces = read_json(&location.home.join(MARKETPLACES_FILE));
        let source = marketplaces.get(&location.marketplace_name)?.get("source")?;
        let address = ["path", "repo", "url"].iter().find_map(|key| source[key].as_str());
        Some(address.unwrap_or(UNKNOWN_ADDRESS).to_owned())
    }

    fn add(&self, location: &InstallLocation<'_>) -> Result<()> {
        location.run_host(&["plugin", "marketplace", "add", &location.stage.to_string_lossy()])
    }

    fn remove(&self, location: &InstallLocation<'_>) -> Result<()> {
        location.run_host(&["plugin", "marketplace", "remove", &location.marketplace_name])
    }

    fn has_current_plugin(&self, location: &InstallLocation<'_>, plugin: &str, installed: &Installed) -> bool {
        let Some(record) = install_record(location, plugin) else { return false };
        installed.version.as_ref().is_none_or(|version| record["version"] == *version)
    }

    fn install_plugin(&self, location: &InstallLocation<'_>, plugin: &str) -> Result<()> {
        let verb = if install_record(location, plugin).is_some() { "update" } else { "install" };
        location.run_host(&["plugin", verb, &plugin_id(location, plugin)])
    }

    fn uninstall_plugin(&self, location: &InstallLocation<'_>, plugin: &str) -> Result<()> {
        let is_our_marketplace = location.marketplace_owner() == MarketplaceOwner::FndGen;
        if !is_our_marketplace || install_record(location, plugin).is_none() {
            return Ok(());
        }
        // An uninstall removes only what the install wrote, so the data that the plugin has stored stays.
        location.run_host(&["plugin", "uninstall", "--keep-data", &plugin_id(location, plugin)])
    }
}

/// The ids under which Claude Code has a plugin of this name turned on.
pub(in crate::hosts) fn enabled_copies(home: &Path, plugin: &str) -> Vec<String> {
    let settings = read_json(&home.join(SETTINGS_FILE));
    let mut ids = Vec::new();
    for (id, is_enabled) in members(&settings["enabledPlugins"]) {
        let name = id.split('@').next();
        if *is_enabled == true && name == Some(plugin) {
            ids.push(id.clone());
        }
    }
    ids
}

/// The id `NAME@MARKETPLACE`. The name is that of the catalog's entry, which may differ from the plugin's own.
fn plugin_id(location: &InstallLocation<'_>, plugin: &str) -> String {
    let catalog = read_json(&location.stage.join(CATALOG));
    let source = format!("./claude/{plugin}");
    let entry = items(&catalog["plugins"]).find(|entry| entry["source"] == source);
    let name = entry.and_then(|entry| entry["name"].as_str()).unwrap_or(plugin);
    format!("{name}@{}", location.marketplace_name)
}

/// Claude Code's own record that the plugin is installed for the user, and not only for a project.
fn install_record(location: &InstallLocation<'_>, plugin: &str) -> Option<Value> {
    let installed = read_json(&location.home.join(INSTALLED_PLUGINS_FILE));
    let records = &installed["plugins"][plugin_id(location, plugin)];
    items(records).find(|record| record["scope"] == "user").cloned()
}
