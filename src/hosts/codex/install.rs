//! Codex copies a plugin into its cache, and takes roles only as real files in its own folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use walkdir::WalkDir;

use crate::generator::install::entry::Entry;
use crate::generator::install::installer::{Conflict, Installer, Placed, entries, read_json};
use crate::generator::install::receipt::Installed;
use crate::generator::install::{InstallLocation, Receipt};
use crate::generator::model::{Plugin, slug};
use crate::generator::plan::plugin_folder;
use crate::generator::tree::{self, File, RelPath, Tree};
use crate::protocol::Host;
use crate::protocol::PLUGIN_ROOT;

pub(super) struct Codex;

fn read_toml(path: &Path) -> Value {
    std::fs::read_to_string(path).ok().and_then(|text| toml_edit::de::from_str(&text).ok()).unwrap_or_default()
}

fn config(location: &InstallLocation<'_>) -> Value {
    read_toml(&location.home.join("config.toml"))
}

fn id(location: &InstallLocation<'_>, plugin: &str) -> String {
    format!("{}@{}", slug(plugin), slug(&location.catalog))
}

/// The role with the plugin's real path in it. The path goes in as a value, so it stays text.
fn with_root(role: &File, root: &Path) -> Result<File> {
    let mut document: toml_edit::DocumentMut = role.text()?.parse()?;
    if let Some(text) =
        document.get("developer_instructions").and_then(|text| text.as_str()).filter(|text| text.contains(PLUGIN_ROOT))
    {
        document["developer_instructions"] = toml_edit::value(text.replace(PLUGIN_ROOT, &root.to_string_lossy()));
    }
    Ok(File::new(document.to_string()))
}

fn files_below(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    WalkDir::new(folder)
        .follow_links(true)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
}

impl Installer for Codex {
    fn place(&self, location: &InstallLocation<'_>, plugin: &Plugin, files: Tree, _: &Receipt) -> Result<Placed> {
        let (root, folder) = (
            plugin_folder(location.host, plugin).under(&location.stage),
            location.home.join("agents").join(slug(&plugin.name)),
        );
        // A TOML file that came from the source is only a file.
        let roles = tree::below(&files, &RelPath::of("agents"))
            .filter(|(path, name, _)| name.ends_with(".toml") && !plugin.files.contains_key(*path));
        let place = |(path, name, role)| {
            Ok((folder.join(name), Entry::File(with_root(role, &root).with_context(|| format!("cannot read {path}"))?)))
        };
        Ok(Placed { outside: roles.map(place).collect::<Result<_>>()?, root, files })
    }

    fn other_copies(&self, location: &InstallLocation<'_>, plugin: &Plugin, _: &Path) -> Vec<Conflict> {
        let (config, ours) = (config(location), id(location, &plugin.name));
        let enabled = config["plugins"]
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, settings)| settings["enabled"] != false)
            .map(|(id, _)| id);
        let others = enabled.filter(|id| **id != ours && id.split('@').next() == ours.split('@').next());
        others
            .map(|id| Conflict::new(format!("{id} is enabled too"), format!("run `codex plugin remove {id}`")))
            .collect()
    }

    fn name_clashes(&self, location: &InstallLocation<'_>, root: &Path) -> Vec<Conflict> {
        let (config, servers) = (config(location), read_json(&root.join("mcp-codex.json")));
        let taken = servers["mcpServers"]
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(name, _)| config["mcp_servers"].get(name).is_some());
        let mut conflicts: Vec<_> = taken
            .map(|(name, _)| {
                Conflict::new(
                    format!("your server `{name}` hides the plugin's"),
                    "rename or remove yours in config.toml",
                )
            })
            .collect();
        let name = |path: &Path| read_toml(path)["name"].as_str().map(str::to_owned);
        let ours: Vec<_> = entries(&root.join("agents")).filter_map(|path| name(&path)).collect();
        let our_folder =
            location.home.join("agents").join(slug(&root.file_name().unwrap_or_default().to_string_lossy()));
        for path in
            files_below(&location.home.join("agents")).filter(|path| !ours.is_empty() && !path.starts_with(&our_folder))
        {
            let same = name(&path).filter(|name| ours.contains(name));
            conflicts.extend(same.map(|name| {
                Conflict::new(
                    format!("{} also defines the role `{name}`", path.display()),
                    "remove that file; Codex drops one of the two",
                )
            }));
        }
        conflicts
    }

    fn hooks_switched_off(&self, location: &InstallLocation<'_>) -> Option<&'static str> {
        (config(location)["features"]["hooks"] == false).then_some("`hooks = false` under `[features]` in config.toml")
    }

    fn staged_catalog(&self) -> Option<&'static str> {
        Host::from_id(super::HOST.id)?.facts().plugins.catalog.as_deref()
    }

    fn marketplace_source(&self, location: &InstallLocation<'_>) -> Option<String> {
        config(location)["marketplaces"][slug(&location.catalog)]["source"].as_str().map(str::to_owned)
    }

    /// An edit reaches Codex only when it copies the plugin again, so the cache is compared.
    fn is_registered(&self, location: &InstallLocation<'_>, plugin: &str, installed: &Installed) -> bool {
        let cache = location
            .home
            .join("plugins/cache")
            .join(slug(&location.catalog))
            .join(slug(plugin))
            .join(installed.version.as_deref().unwrap_or("local"));
        let is_cached = |path: &PathBuf| {
            path.strip_prefix(&installed.root)
                .is_ok_and(|tail| Entry::read(path).ok() == Entry::read(&cache.join(tail)).ok())
        };
        let staged: Vec<_> = files_below(&installed.root).collect();
        location.is_our_marketplace()
            && config(location)["plugins"].get(id(location, plugin)).is_some()
            && staged.iter().all(is_cached)
            && files_below(&cache).count() == staged.len()
    }

    fn register(&self, location: &InstallLocation<'_>, plugin: &str) -> Result<()> {
        if !location.is_our_marketplace() {
            // Codex refuses a CODEX_HOME that does not exist.
            std::fs::create_dir_all(&location.home)
                .with_context(|| format!("cannot create {}", location.home.display()))?;
            location.run(&["plugin", "marketplace", "add", &location.stage.to_string_lossy()])?;
        }
        location.run(&["plugin", "add", &id(location, plugin)])
    }

    fn unregister(&self, location: &InstallLocation<'_>, plugin: &str) -> Result<()> {
        let id = id(location, plugin);
        let is_listed = config(location)["plugins"].get(&id).is_some() && location.foreign_marketplace().is_none();
        if is_listed { location.run(&["plugin", "remove", &id]) } else { Ok(()) }
    }

    fn remove_marketplace(&self, location: &InstallLocation<'_>) -> Result<()> {
        location.run(&["plugin", "marketplace", "remove", &slug(&location.catalog)])
    }
}
