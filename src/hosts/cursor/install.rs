//! Installs into Cursor, which loads plugins from `plugins/local`. It skips links that lead out of that folder, so the
//! files are copied there.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::translate::{SERVERS_FILE, USER_HOME};
use crate::generator::install::host_files::{paths_in, read_json};
use crate::generator::install::plugin_root::fill_in_folders;
use crate::generator::install::{
    Conflict, InstallLocation, Installer, Marketplace, Placement, Receipt, host_home, user_home,
};
use crate::generator::model::{Plugin, slug};
use crate::generator::rig::json::items;
use crate::generator::tree::{File, Tree};
use crate::hosts::claude::install::enabled_copies;
use crate::protocol::{Host, PLUGIN_ROOT};

pub(super) struct Cursor;

impl Installer for Cursor {
    fn place(
        &self,
        location: &InstallLocation<'_>,
        plugin: &Plugin,
        mut files: Tree,
        _: &Receipt,
    ) -> Result<Placement> {
        let plugin_root = location.home.join("plugins/local").join(slug(&plugin.name));
        // Cursor fills in no variable in an agent or a rule.
        fill_in_folders(&mut files, &["agents", "rules"], PLUGIN_ROOT, &plugin_root);
        if let Some(servers) = files.get_mut(SERVERS_FILE) {
            fill_in_home(servers, &user_home(location.machine)?)?;
        }
        Ok(Placement { plugin_root, files, outside: Vec::new() })
    }

    fn marketplace(&self) -> Option<&dyn Marketplace> {
        None
    }

    /// The editor may be installed with no command on `PATH`, so its folder counts too.
    fn is_host_present(&self, location: &InstallLocation<'_>) -> bool {
        let is_on_path = ["cursor", "cursor-agent"].iter().any(|program| location.machine.find(program).is_some());
        is_on_path || location.home.is_dir()
    }

    fn other_copies(&self, location: &InstallLocation<'_>, plugin: &Plugin) -> Vec<Conflict> {
        let mut conflicts = Vec::new();
        for marketplace in paths_in(&location.home.join("plugins/cache")) {
            let cached = marketplace.join(slug(&plugin.name));
            if cached.is_dir() {
                let problem = format!("the marketplace copy {} wins over the local one", cached.display());
                conflicts.push(Conflict::certain(problem, "uninstall it in Cursor"));
            }
        }
        let claude_home = host_home(location.machine, Host::native()).unwrap_or_default();
        for id in enabled_copies(&claude_home, &plugin.name) {
            conflicts.push(Conflict::possible(
                format!("Cursor also imports {id} from Claude Code, unless that is turned off"),
                "turn off third-party plugins in Cursor's settings, or uninstall one copy",
            ));
        }
        conflicts
    }

    fn name_clashes(&self, location: &InstallLocation<'_>, plugin_root: &Path) -> Vec<Conflict> {
        let manifest = read_json(&plugin_root.join(".cursor-plugin/plugin.json"));
        let mut conflicts = Vec::new();
        // Each word is a key of the manifest, and also the folder in Cursor's home for the user's components of that
        // kind.
        for kind in ["skills", "agents", "commands"] {
            for name in items(&manifest[kind]).filter_map(file_name) {
                let users_path = location.home.join(kind).join(name);
                if users_path.exists() {
                    let problem = format!("{} has the name of one of the plugin's", users_path.display());
                    conflicts.push(Conflict::certain(problem, "rename or remove yours"));
                }
            }
        }
        conflicts
    }
}

/// Puts the home folder into the servers' strings, since Cursor does not do so for a plugin.
fn fill_in_home(servers: &mut File, home: &Path) -> Result<()> {
    let as_json = serde_json::to_string(&home.to_string_lossy())?;
    let without_quotes = &as_json[1..as_json.len() - 1];
    *servers = File::new(servers.text()?.replace(USER_HOME, without_quotes));
    Ok(())
}

/// The last part of a path in the manifest.
fn file_name(path: &Value) -> Option<&str> {
    path.as_str()?.rsplit('/').next()
}
