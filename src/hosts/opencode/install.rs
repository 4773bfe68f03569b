//! OpenCode loads each file in its `plugins` folder, and a linked one finds the files beside its target.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::generator::install::entry::Entry;
use crate::generator::install::installer::{Conflict, Installer, Placed, entries};
use crate::generator::install::{InstallLocation, Receipt, folder};
use crate::generator::model::{Plugin, slug};
use crate::generator::plan::plugin_folder;
use crate::generator::tree::{File, Tree};

pub(super) struct Opencode;

fn entry_point(location: &InstallLocation<'_>, plugin: &Plugin) -> PathBuf {
    location.home.join("plugins").join(format!("{}.js", slug(&plugin.name)))
}

impl Installer for Opencode {
    fn place(&self, location: &InstallLocation<'_>, plugin: &Plugin, files: Tree, receipt: &Receipt) -> Result<Placed> {
        let name = slug(&plugin.name);
        let (root, entry) = if receipt.copy {
            // The config folder then holds everything, and can be moved or mounted as a whole.
            (
                location.home.join("fnd-gen").join(&name),
                Entry::File(File::new(format!("export {{ default }} from \"../fnd-gen/{name}/plugin.js\"\n"))),
            )
        } else {
            let root = plugin_folder(location.host, plugin).under(&location.stage);
            (root.clone(), Entry::Link(root.join("plugin.js")))
        };
        Ok(Placed { root, files, outside: vec![(entry_point(location, plugin), entry)] })
    }

    fn other_copies(&self, location: &InstallLocation<'_>, plugin: &Plugin, _: &Path) -> Vec<Conflict> {
        let opening = format!("const plugin = {{\n  \"name\": {},", serde_json::Value::from(plugin.name.as_str()));
        let homes = [
            location.home.clone(),
            location.machine.project.join(".opencode"),
            folder(location.machine, "HOME", "").unwrap_or_default().join(".opencode"),
        ];
        let scripts = homes
            .iter()
            .flat_map(|home| ["plugins", "plugin"].map(|name| home.join(name)))
            .flat_map(|folder| entries(&folder));
        let is_copy = |path: &PathBuf| {
            *path != entry_point(location, plugin)
                && path.is_file()
                && std::fs::read_to_string(path).is_ok_and(|text| text.contains(&opening))
        };
        scripts
            .filter(is_copy)
            .map(|path| Conflict::new(format!("{} loads the plugin too", path.display()), "remove that file"))
            .collect()
    }
}
