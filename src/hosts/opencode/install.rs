//! Installs into OpenCode, which loads each script in its `plugins` folder. By default that folder gets a link to the
//! plugin's `plugin.js`, which finds the plugin's other files beside its own real path.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use crate::generator::install::host_files::paths_in;
use crate::generator::install::{
    Conflict, Entry, InstallLocation, Installer, Marketplace, Placement, Receipt, host_home_without_profile, user_home,
};
use crate::generator::model::{Plugin, slug};
use crate::generator::tree::{File, Tree};

pub(super) const OPENCODE: Opencode = Opencode { script: "plugin.js", other_config_folders: &[".opencode"] };

/// OpenCode, or a fork of it.
pub(in crate::hosts) struct Opencode {
    /// The script in the plugin that the host must load.
    pub(in crate::hosts) script: &'static str,
    /// The folders in a project and in the user's home from which the host also loads plugins.
    pub(in crate::hosts) other_config_folders: &'static [&'static str],
}

impl Installer for Opencode {
    fn place(
        &self,
        location: &InstallLocation<'_>,
        plugin: &Plugin,
        files: Tree,
        receipt: &Receipt,
    ) -> Result<Placement> {
        // The receipt is the record of the install, and says whether `--copy` was asked for.
        let place = if receipt.copy { place_copy } else { place_link };
        Ok(place(location, plugin, files, self.script))
    }

    fn marketplace(&self) -> Option<&dyn Marketplace> {
        None
    }

    fn other_copies(&self, location: &InstallLocation<'_>, plugin: &Plugin) -> Vec<Conflict> {
        let our_script = entry_point(location, plugin);
        let mut conflicts = Vec::new();
        for script in loaded_scripts(location, self.other_config_folders) {
            if script != our_script && is_script_of(&script, plugin) {
                let problem = format!("{} loads the plugin too", script.display());
                conflicts.push(Conflict::certain(problem, "remove that file"));
            }
        }
        conflicts
    }
}

/// Keeps the files in the stage, which is `fnd-gen`'s own folder for installed plugins, and links to their `script`.
fn place_link(location: &InstallLocation<'_>, plugin: &Plugin, files: Tree, script: &str) -> Placement {
    let plugin_root = location.staged_folder(plugin);
    let link = Entry::Link(plugin_root.join(script));
    Placement { plugin_root, files, outside: vec![(entry_point(location, plugin), link)] }
}

/// Puts everything into the config folder, which can then be moved or mounted as a whole.
fn place_copy(location: &InstallLocation<'_>, plugin: &Plugin, files: Tree, script: &str) -> Placement {
    let name = slug(&plugin.name);
    let plugin_root = location.home.join("fnd-gen").join(&name);
    let loader = File::new(format!("export {{ default }} from \"../fnd-gen/{name}/{script}\"\n"));
    Placement { plugin_root, files, outside: vec![(entry_point(location, plugin), Entry::File(loader))] }
}

/// The file through which OpenCode finds the installed plugin.
fn entry_point(location: &InstallLocation<'_>, plugin: &Plugin) -> PathBuf {
    location.home.join("plugins").join(format!("{}.js", slug(&plugin.name)))
}

/// All that is in the folders from which OpenCode loads plugins.
fn loaded_scripts(location: &InstallLocation<'_>, other_config_folders: &[&str]) -> Vec<PathBuf> {
    // A profile is loaded in addition to the usual folder. Without a profile, the two are the same.
    let mut config_folders = BTreeSet::from([
        location.home.clone(),
        host_home_without_profile(location.machine, location.host).unwrap_or_default(),
    ]);
    for name in other_config_folders {
        config_folders.insert(location.machine.project.join(name));
        config_folders.insert(user_home(location.machine).unwrap_or_default().join(name));
    }
    let mut scripts = Vec::new();
    for folder in config_folders {
        scripts.extend(paths_in(&folder.join("plugins")));
        scripts.extend(paths_in(&folder.join("plugin")));
    }
    scripts
}

/// Whether `path` is a generated `plugin.js` of this plugin. Such a script holds a JSON registry of the plugin's
/// components, whose first member is the plugin's name.
fn is_script_of(path: &Path, plugin: &Plugin) -> bool {
    let registry_start = format!("const plugin = {{\n  \"name\": {},", Value::from(plugin.name.as_str()));
    path.is_file() && std::fs::read_to_string(path).is_ok_and(|text| text.contains(&registry_start))
}
