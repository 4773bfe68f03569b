//! Installs into OpenCode, which loads each file in its `plugins` folder. A linked one finds the rest of its plugin
//! beside the link's target.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use crate::generator::install::host_files::paths_in;
use crate::generator::install::{
    Conflict, Entry, InstallLocation, Installer, Marketplace, Placement, Receipt, user_home,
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
        if receipt.copy { Ok(place_copy(location, plugin, files)) } else { Ok(place_link(location, plugin, files)) }
    }

    fn marketplace(&self) -> Option<&dyn Marketplace> {
        None
    }

    fn other_copies(&self, location: &InstallLocation<'_>, plugin: &Plugin) -> Vec<Conflict> {
        let ours = entry_point(location, plugin);
        let mut conflicts = Vec::new();
        for script in loaded_scripts(location) {
            if script != ours && is_script_of(&script, plugin) {
                let problem = format!("{} loads the plugin too", script.display());
                conflicts.push(Conflict::certain(problem, "remove that file"));
            }
        }
        conflicts
    }
}

/// Keeps the files in the stage, and links to their script.
fn place_link(location: &InstallLocation<'_>, plugin: &Plugin, files: Tree) -> Placement {
    let root = location.staged_folder(plugin);
    let link = Entry::Link(root.join("plugin.js"));
    Placement { root, files, outside: vec![(entry_point(location, plugin), link)] }
}

/// Puts everything into the config folder, which can then be moved or mounted as a whole.
fn place_copy(location: &InstallLocation<'_>, plugin: &Plugin, files: Tree) -> Placement {
    let name = slug(&plugin.name);
    let root = location.home.join("fnd-gen").join(&name);
    let loader = File::new(format!("export {{ default }} from \"../fnd-gen/{name}/plugin.js\"\n"));
    Placement { root, files, outside: vec![(entry_point(location, plugin), Entry::File(loader))] }
}

/// The file through which OpenCode finds the installed plugin.
fn entry_point(location: &InstallLocation<'_>, plugin: &Plugin) -> PathBuf {
    location.home.join("plugins").join(format!("{}.js", slug(&plugin.name)))
}

/// All that is in the folders from which OpenCode loads plugins.
fn loaded_scripts(location: &InstallLocation<'_>) -> Vec<PathBuf> {
    let config_folders = [
        location.home.clone(),
        location.machine.project.join(".opencode"),
        user_home(location.machine).unwrap_or_default().join(".opencode"),
    ];
    let mut scripts = Vec::new();
    for folder in config_folders {
        scripts.extend(paths_in(&folder.join("plugins")));
        scripts.extend(paths_in(&folder.join("plugin")));
    }
    scripts
}

/// Recognises a generated `plugin.js` by the start of its registry, which names the plugin.
fn is_script_of(path: &Path, plugin: &Plugin) -> bool {
    let registry_start = format!("const plugin = {{\n  \"name\": {},", Value::from(plugin.name.as_str()));
    path.is_file() && std::fs::read_to_string(path).is_ok_and(|text| text.contains(&registry_start))
}
