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

pub(super) struct Opencode;

impl Installer for Opencode {
    fn place(
        &self,
        location: &InstallLocation<'_>,
        plugin: &Plugin,
        files: Tree,
        receipt: &Receipt,
    ) -> Result<Placement> {
        // The receipt is the record of the install, and says whether `--copy` was asked for.
        if receipt.copy { Ok(place_copy(location, plugin, files)) } else { Ok(place_link(location, plugin, files)) }
    }

    fn marketplace(&self) -> Option<&dyn Marketplace> {
        None
    }

    fn other_copies(&self, location: &InstallLocation<'_>, plugin: &Plugin) -> Vec<Conflict> {
        let our_script = entry_point(location, plugin);
        let mut conflicts = Vec::new();
        for script in loaded_scripts(location) {
            if script != our_script && is_script_of(&script, plugin) {
                let problem = format!("{} loads the plugin too", script.display());
                conflicts.push(Conflict::certain(problem, "remove that file"));
            }
        }
        conflicts
    }
}

/// Keeps the files in the stage, which is `fnd-gen`'s own folder for installed plugins, and links to their `plugin.js`.
fn place_link(location: &InstallLocation<'_>, plugin: &Plugin, files: Tree) -> Placement {
    let plugin_root = location.staged_folder(plugin);
    let link = Entry::Link(plugin_root.join("plugin.js"));
    Placement { plugin_root, files, outside: vec![(entry_point(location, plugin), link)] }
}

/// Puts everything into the config folder, which can then be moved or mounted as a whole.
fn place_copy(location: &InstallLocation<'_>, plugin: &Plugin, files: Tree) -> Placement {
    let name = slug(&plugin.name);
    let plugin_root = location.home.join("fnd-gen").join(&name);
    let loader = File::new(format!("export {{ default }} from \"../fnd-gen/{name}/plugin.js\"\n"));
    Placement { plugin_root, files, outside: vec![(entry_point(location, plugin), Entry::File(loader))] }
}

/// The file through which OpenCode finds the installed plugin.
fn entry_point(location: &InstallLocation<'_>, plugin: &Plugin) -> PathBuf {
    location.home.join("plugins").join(format!("{}.js", slug(&plugin.name)))
}

/// All that is in the folders from which OpenCode loads plugins.
fn loaded_scripts(location: &InstallLocation<'_>) -> Vec<PathBuf> {
    // A profile is loaded in addition to the usual folder. Without a profile, the two are the same.
    let config_folders = BTreeSet::from([
        location.home.clone(),
        host_home_without_profile(location.machine, location.host).unwrap_or_default(),
        location.machine.project.join(".opencode"),
        user_home(location.machine).unwrap_or_default().join(".opencode"),
    ]);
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
