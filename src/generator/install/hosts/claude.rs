//! Claude Code runs a folder marketplace's plugins from that folder.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Installer, Placed, Rival, read_json};
use crate::generator::install::receipt::Installed;
use crate::generator::install::{Receipt, Site, folder};
use crate::generator::model::{CATALOG, Plugin};
use crate::generator::plan::plugin_folder;
use crate::generator::rig::Machine;
use crate::generator::tree::Tree;

pub(super) struct Claude;

/// The ids under which Claude Code has a plugin of this name turned on.
pub(super) fn enabled_copies(home: &Path, plugin: &str) -> Vec<String> {
    let settings = read_json(&home.join("settings.json"));
    let enabled = settings["enabledPlugins"].as_object().into_iter().flatten().filter(|(_, on)| **on == true);
    enabled.map(|(id, _)| id.clone()).filter(|id| id.split('@').next() == Some(plugin)).collect()
}

/// A plugin is installed by its entry's name, which may differ from its own.
fn id(site: &Site<'_>, plugin: &str) -> String {
    let catalog = read_json(&site.stage.join(CATALOG));
    let entry = catalog["plugins"]
        .as_array()
        .into_iter()
        .flatten()
        .find(|entry| entry["source"] == format!("./claude/{plugin}"));
    format!("{}@{}", entry.and_then(|entry| entry["name"].as_str()).unwrap_or(plugin), site.catalog)
}

fn record(site: &Site<'_>, plugin: &str) -> Option<serde_json::Value> {
    let all = read_json(&site.home.join("plugins/installed_plugins.json"));
    all["plugins"][id(site, plugin)].as_array()?.iter().find(|record| record["scope"] == "user").cloned()
}

impl Installer for Claude {
    fn home(&self, machine: &Machine) -> Result<PathBuf> {
        folder(machine, "CLAUDE_CONFIG_DIR", ".claude")
    }

    fn place(&self, site: &Site<'_>, plugin: &Plugin, files: Tree, _: &Receipt) -> Result<Placed> {
        Ok(Placed { root: plugin_folder(site.host, plugin).under(&site.stage), files, outside: Vec::new() })
    }

    fn next_step(&self) -> &'static str {
        "start a new session, or run /reload-plugins"
    }

    fn doubles(&self, site: &Site<'_>, plugin: &Plugin, _: &Path) -> Vec<Rival> {
        let others =
            enabled_copies(&site.home, &plugin.name).into_iter().filter(|other| *other != id(site, &plugin.name));
        let linked =
            Some(site.home.join("skills").join(&plugin.name)).filter(|folder| folder.join(".claude-plugin").exists());
        others
            .map(|id| Rival::new(format!("{id} is enabled too"), format!("run `claude plugin uninstall {id}`")))
            .chain(
                linked.map(|folder| {
                    Rival::new(format!("{} is loaded too", folder.display()), "remove that folder or link")
                }),
            )
            .collect()
    }

    fn hooks_switched_off(&self, site: &Site<'_>) -> Option<&'static str> {
        (read_json(&site.home.join("settings.json"))["disableAllHooks"] == true)
            .then_some("`disableAllHooks` in settings.json")
    }

    fn staged_catalog(&self) -> Option<&'static str> {
        Some(CATALOG)
    }

    fn marketplace_source(&self, site: &Site<'_>) -> Option<String> {
        let known = read_json(&site.home.join("plugins/known_marketplaces.json"));
        let source = known.get(&site.catalog)?.get("source")?;
        Some(["path", "repo", "url"].iter().find_map(|key| source[key].as_str()).unwrap_or("elsewhere").to_owned())
    }

    fn is_registered(&self, site: &Site<'_>, plugin: &str, installed: &Installed) -> bool {
        let is_current =
            |record: serde_json::Value| installed.version.as_ref().is_none_or(|version| record["version"] == *version);
        site.is_our_marketplace() && record(site, plugin).is_some_and(is_current)
    }

    fn register(&self, site: &Site<'_>, plugin: &str) -> Result<()> {
        if !site.is_our_marketplace() {
            site.run(&["plugin", "marketplace", "add", &site.stage.to_string_lossy()])?;
        }
        site.run(&["plugin", if record(site, plugin).is_some() { "update" } else { "install" }, &id(site, plugin)])
    }

    fn unregister(&self, site: &Site<'_>, plugin: &str) -> Result<()> {
        let is_listed = site.is_our_marketplace() && record(site, plugin).is_some();
        // What the plugin stored is not on the receipt.
        if is_listed { site.run(&["plugin", "uninstall", "--keep-data", &id(site, plugin)]) } else { Ok(()) }
    }

    fn remove_marketplace(&self, site: &Site<'_>) -> Result<()> {
        site.run(&["plugin", "marketplace", "remove", &site.catalog])
    }
}
