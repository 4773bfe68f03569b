//! Installs into Cline CLI. The plugin goes to `~/.agents/plugins`, where Cline finds its skills and servers. Cline's own
//! home gets a pointer to the plugin's script, and copies of its agents and workflows, since Cline skips links there.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::translate::{REGISTRY_FILE, SCRIPT};
use crate::generator::install::host_files::namesakes;
use crate::generator::install::plugin_root::filled_in;
use crate::generator::install::{
    Conflict, Entry, InstallLocation, Installer, Marketplace, Placement, Receipt, host_settings_file, user_home,
};
use crate::generator::model::{Plugin, slug};
use crate::generator::rig::json::{members, strings};
use crate::generator::tree::{File, Tree};
use crate::hosts::agent_plugins::translate::MANIFEST_FILE;
use crate::protocol::PLUGIN_ROOT;

/// The tables of the registry whose files are copied into the folder of that name in Cline's home, and their endings.
const COPIED: [(&str, &str); 2] = [("agents", "yml"), ("workflows", "md")];

pub(super) struct Cline;

impl Installer for Cline {
    fn place(&self, location: &InstallLocation<'_>, plugin: &Plugin, files: Tree, _: &Receipt) -> Result<Placement> {
        let plugin_root = plugin_folder(location, plugin)?;
        let registry: Value =
            serde_json::from_slice(&files.get(REGISTRY_FILE).context("the registry is missing")?.bytes)?;
        let mut outside = vec![pointer(location, plugin, &plugin_root)];
        for (kind, ending) in COPIED {
            for (name, path) in members(&registry[kind]) {
                let file =
                    path.as_str().and_then(|path| files.get(path)).with_context(|| format!("{path} is missing"))?;
                let copy = filled_in(file, PLUGIN_ROOT, &plugin_root);
                outside.push((location.home.join(kind).join(format!("{name}.{ending}")), Entry::File(copy)));
            }
        }
        Ok(Placement { plugin_root, files, outside })
    }

    fn marketplace(&self) -> Option<&dyn Marketplace> {
        None
    }

    fn other_copies(&self, location: &InstallLocation<'_>, plugin: &Plugin) -> Vec<Conflict> {
        let Ok(ours) = plugin_folder(location, plugin) else { return Vec::new() };
        let copies = namesakes(ours.parent().unwrap_or(&ours), MANIFEST_FILE, &slug(&plugin.name), &ours);
        let problems = copies.into_iter().map(|folder| format!("Cline may take the skills from {}", folder.display()));
        problems.map(|problem| Conflict::possible(problem, "keep only one of the two copies")).collect()
    }

    /// Cline lists a plugin that the user has disabled like any other.
    fn setting_that_disables_hooks(&self, location: &InstallLocation<'_>, plugin_root: &Path) -> Option<&'static str> {
        let settings = host_settings_file::read(&location.home.join("data/settings/global-settings.json"));
        let is_disabled =
            strings(&settings["disabledPlugins"]).iter().any(|script| Path::new(script).starts_with(plugin_root));
        is_disabled.then_some("the plugin from `disabledPlugins` in global-settings.json")
    }
}

/// The ending keeps the folder apart from that of the `agent-plugins` target.
fn plugin_folder(location: &InstallLocation<'_>, plugin: &Plugin) -> Result<PathBuf> {
    Ok(user_home(location.machine)?.join(".agents/plugins").join(format!("{}.cline", slug(&plugin.name))))
}

/// The file by which Cline finds the plugin's script.
fn pointer(location: &InstallLocation<'_>, plugin: &Plugin, plugin_root: &Path) -> (PathBuf, Entry) {
    let name = slug(&plugin.name);
    let package = json!({"name": name, "cline": {"plugins": [{"paths": [plugin_root.join(SCRIPT)]}]}});
    (location.home.join("plugins").join(name).join("package.json"), Entry::File(File::new(format!("{package:#}\n"))))
}
