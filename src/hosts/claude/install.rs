//! Claude Code runs a folder marketplace's plugins from that folder.

use std::path::Path;

use anyhow::Result;

use crate::generator::install::installer::{Conflict, Installer, Placed, read_json};
use crate::generator::install::receipt::Installed;
use crate::generator::install::{InstallLocation, Receipt};
use crate::generator::model::{CATALOG, Plugin};
use crate::generator::plan::plugin_folder;
use crate::generator::tree::Tree;

pub(super) struct Claude;

/// The ids under which Claude Code has a plugin of this name turned on.
pub(in crate::hosts) fn enabled_copies(home: &Path, plugin: &str) -> Vec<String> {
    let settings = read_json(&home.join("settings.json"));
    let enabled = settings["enabledPlugins"].as_object().into_iter().flatten().filter(|(_, on)| **on == true);
    enabled.map(|(id, _)| id.clone()).filter(|id| id.split('@').next() == Some(plugin)).collect()
}

/// A plugin is installed by its entry's name, which may differ from its own.
fn id(location: &InstallLocation<'_>, plugin: &str) -> String {
    let catalog = read_json(&location.stage.join(CATALOG));
    let entry = catalog["plugins"]
        .as_array()
        .into_iter()
        .flatten()
        .find(|entry| entry["source"] == format!("./claude/{plugin}"));
    format!("{}@{}", entry.and_then(|entry| entry["name"].as_str()).unwrap_or(plugin), location.catalog)
}

fn record(location: &InstallLocation<'_>, plugin: &str) -> Option<serde_json::Value> {
    let all = read_json(&location.home.join("plugins/installed_plugins.json"));
    all["plugins"][id(location, plugin)].as_array()?.iter().find(|record| record["scope"] == "user").cloned()
}

impl Installer for Claude {
    fn place(&self, location: &InstallLocation<'_>, plugin: &Plugin, files: Tree, _: &Receipt) -> Result<Placed> {
        Ok(Placed { root: plugin_folder(location.host, plugin).under(&location.stage), files, outside: Vec::new() })
    }

    fn other_copies(&self, location: &InstallLocation<'_>, plugin: &Plugin, _: &Path) -> Vec<Conflict> {
        let others = enabled_copies(&location.home, &plugin.name)
            .into_iter()
            .filter(|other| *other != id(location, &plugin.name));
        let linked = Some(location.home.join("skills").join(&plugin.name))
            .filter(|folder| folder.join(".claude-plugin").exists());
        others
            .map(|id| Conflict::new(format!("{id} is enabled too"), format!("run `claude plugin uninstall {id}`")))
            .chain(linked.map(|folder| {
                Conflict::new(format!("{} is loaded too", folder.display()), "remove that folder or link")
            }))
            .collect()
    }

    fn hooks_switched_off(&self, location: &InstallLocation<'_>) -> Option<&'static str> {
        (read_json(&location.home.join("settings.json"))["disableAllHooks"] == true)
            .then_some("`disableAllHooks` in settings.json")
    }

    fn staged_catalog(&self) -> Option<&'static str> {
        Some(CATALOG)
    }

    fn marketplace_source(&self, location: &InstallLocation<'_>) -> Option<String> {
        let known = read_json(&location.home.join("plugins/known_marketplaces.json"));
        let source = known.get(&location.catalog)?.get("source")?;
        Some(["path", "repo", "url"].iter().find_map(|key| source[key].as_str()).unwrap_or("elsewhere").to_owned())
    }

    fn is_registered(&self, location: &InstallLocation<'_>, plugin: &str, installed: &Installed) -> bool {
        let is_current =
            |record: serde_json::Value| installed.version.as_ref().is_none_or(|version| record["version"] == *version);
        location.is_our_marketplace() && record(location, plugin).is_some_and(is_current)
    }

    fn register(&self, location: &InstallLocation<'_>, plugin: &str) -> Result<()> {
        if !location.is_our_marketplace() {
            location.run(&["plugin", "marketplace", "add", &location.stage.to_string_lossy()])?;
        }
        location.run(&[
            "plugin",
            if record(location, plugin).is_some() { "update" } else { "install" },
            &id(location, plugin),
        ])
    }

    fn unregister(&self, location: &InstallLocation<'_>, plugin: &str) -> Result<()> {
        let is_listed = location.is_our_marketplace() && record(location, plugin).is_some();
        // What the plugin stored is not on the receipt.
        if is_listed { location.run(&["plugin", "uninstall", "--keep-data", &id(location, plugin)]) } else { Ok(()) }
    }

    fn remove_marketplace(&self, location: &InstallLocation<'_>) -> Result<()> {
        location.run(&["plugin", "marketplace", "remove", &location.catalog])
    }
}
