//! Installs into Codex. The stage is the folder in which `fnd-gen install` keeps the built plugins. Codex takes the
//! stage as a marketplace, and copies each plugin from there into its cache.
//!
//! Codex calls agents roles. It loads a role only from a real file in its home folder, so roles are also written there.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use toml_edit::DocumentMut;
use walkdir::{DirEntry, WalkDir};

use crate::base::paths::canonical;
use crate::generator::install::host_files::{paths_in, read_json};
use crate::generator::install::{
    Conflict, Entry, InstallLocation, Installed, Installer, Marketplace, MarketplaceOwner, Placement, Receipt,
};
use crate::generator::model::{Plugin, slug};
use crate::generator::rig::json::members;
use crate::generator::tree::{self, FINDER_FILE, File, FileBelow, RelPath, Tree};
use crate::protocol::PLUGIN_ROOT;

const CONFIG_FILE: &str = "config.toml";

/// The folder of the roles, both in a plugin and in Codex's home.
const ROLES_FOLDER: &str = "agents";

/// Codex's cache has a folder for each version of a plugin. This is the folder for a plugin without a version.
const UNVERSIONED_FOLDER: &str = "local";

pub(super) struct Codex;

impl Installer for Codex {
    fn place(&self, location: &InstallLocation<'_>, plugin: &Plugin, files: Tree, _: &Receipt) -> Result<Placement> {
        let plugin_root = location.staged_folder(plugin);
        let roles_folder = installed_roles_folder(location, &plugin.name);
        let mut installed_roles = Vec::new();
        for FileBelow { path, from_folder: name, file } in tree::below(&files, &RelPath::of(ROLES_FOLDER)) {
            // Only generated files are roles. A TOML file that the author keeps in `agents/` is not.
            let is_role = name.ends_with(".toml") && !plugin.files.contains_key(path);
            if is_role {
                let role = with_plugin_root(file, &plugin_root).with_context(|| format!("cannot read {path}"))?;
                installed_roles.push((roles_folder.join(name), Entry::File(role)));
            }
        }
        Ok(Placement { plugin_root, files, outside: installed_roles })
    }

    fn marketplace(&self) -> Option<&dyn Marketplace> {
        Some(self)
    }

    fn other_copies(&self, location: &InstallLocation<'_>, plugin: &Plugin) -> Vec<Conflict> {
        let config = read_config(location);
        let our_id = plugin_id(location, &plugin.name);
        let mut conflicts = Vec::new();
        for (id, settings) in members(&config["plugins"]) {
            let has_same_name = id.split('@').next() == our_id.split('@').next();
            if has_same_name && *id != our_id && settings["enabled"] != false {
                let fix = format!("run `codex plugin remove {id}`");
                conflicts.push(Conflict::certain(format!("{id} is enabled too"), fix));
            }
        }
        conflicts
    }

    fn name_clashes(&self, location: &InstallLocation<'_>, plugin_root: &Path) -> Vec<Conflict> {
        let mut conflicts = server_clashes(location, plugin_root);
        conflicts.extend(role_clashes(location, plugin_root));
        conflicts
    }

    fn setting_that_disables_hooks(&self, location: &InstallLocation<'_>, _: &Path) -> Option<&'static str> {
        let are_disabled = read_config(location)["features"]["hooks"] == false;
        are_disabled.then_some("`hooks = false` under `[features]` in config.toml")
    }
}

impl Marketplace for Codex {
    fn source(&self, location: &InstallLocation<'_>) -> Option<String> {
        let config = read_config(location);
        config["marketplaces"][slug(&location.marketplace_name)]["source"].as_str().map(str::to_owned)
    }

    fn add(&self, location: &InstallLocation<'_>) -> Result<()> {
        // Codex refuses a CODEX_HOME that does not exist.
        let home = &location.home;
        std::fs::create_dir_all(home).with_context(|| format!("cannot create {}", home.display()))?;
        location.run_host(&["plugin", "marketplace", "add", &location.stage.to_string_lossy()])
    }

    fn remove(&self, location: &InstallLocation<'_>) -> Result<()> {
        location.run_host(&["plugin", "marketplace", "remove", &slug(&location.marketplace_name)])
    }

    /// An edit reaches Codex only when it copies the plugin again, so the cache is compared.
    fn has_current_plugin(&self, location: &InstallLocation<'_>, plugin: &str, installed: &Installed) -> bool {
        let version = installed.version.as_deref().unwrap_or(UNVERSIONED_FOLDER);
        let cache =
            location.home.join("plugins/cache").join(slug(&location.marketplace_name)).join(slug(plugin)).join(version);
        is_in_config(location, plugin) && have_same_files(&installed.root, &cache)
    }

    fn install_plugin(&self, location: &InstallLocation<'_>, plugin: &str) -> Result<()> {
        let id = plugin_id(location, plugin);
        let was_turned_off = read_config(location)["plugins"][&id]["enabled"] == false;
        // Codex 0.177.3 has no command that only updates, and `add` turns the plugin on.
        let outcome = location.run_host(&["plugin", "add", &id]);
        if was_turned_off {
            turn_off(location, &id)?;
        }
        outcome
    }

    fn uninstall_plugin(&self, location: &InstallLocation<'_>, plugin: &str) -> Result<()> {
        let is_users_marketplace = matches!(location.marketplace_owner(), MarketplaceOwner::User { .. });
        if is_users_marketplace || !is_in_config(location, plugin) {
            return Ok(());
        }
        location.run_host(&["plugin", "remove", &plugin_id(location, plugin)])
    }
}

/// Codex's id for the plugin: `NAME@MARKETPLACE`.
fn plugin_id(location: &InstallLocation<'_>, plugin: &str) -> String {
    format!("{}@{}", slug(plugin), slug(&location.marketplace_name))
}

/// Sets `enabled = false` for a plugin in the user's config, and leaves the rest of the file as it is.
fn turn_off(location: &InstallLocation<'_>, plugin_id: &str) -> Result<()> {
    let path = location.home.join(CONFIG_FILE);
    let mut config: DocumentMut = std::fs::read_to_string(&path)?.parse()?;
    if let Some(enabled) = config["plugins"][plugin_id]["enabled"].as_value_mut() {
        let comment = enabled.decor().clone();
        *enabled = false.into();
        *enabled.decor_mut() = comment;
    }
    // The config may be a link into the user's dotfiles, and the link must stay.
    let real_path = canonical(&path)?;
    tree::replace_content(&real_path, &tree::File::new(config.to_string()))
        .with_context(|| format!("cannot write {}", path.display()))
}

fn is_in_config(location: &InstallLocation<'_>, plugin: &str) -> bool {
    read_config(location)["plugins"].get(plugin_id(location, plugin)).is_some()
}

/// The folder in Codex's home that an install puts the plugin's roles into.
fn installed_roles_folder(location: &InstallLocation<'_>, plugin: &str) -> PathBuf {
    location.home.join(ROLES_FOLDER).join(slug(plugin))
}

/// Replaces `${CLAUDE_PLUGIN_ROOT}` in the role's instructions with `plugin_root`. The result is written as a TOML
/// value, so a quote in the path cannot break the file.
fn with_plugin_root(role: &File, plugin_root: &Path) -> Result<File> {
    let mut document: DocumentMut = role.text()?.parse()?;
    let instructions = document.get("developer_instructions").and_then(|item| item.as_str()).unwrap_or("");
    if instructions.contains(PLUGIN_ROOT) {
        let filled = instructions.replace(PLUGIN_ROOT, &plugin_root.to_string_lossy());
        document["developer_instructions"] = toml_edit::value(filled);
    }
    Ok(File::new(document.to_string()))
}

/// The user's MCP servers that have the same name as a server of the plugin.
fn server_clashes(location: &InstallLocation<'_>, plugin_root: &Path) -> Vec<Conflict> {
    let config = read_config(location);
    let our_servers = read_json(&plugin_root.join("mcp-codex.json"));
    let mut conflicts = Vec::new();
    for (name, _) in members(&our_servers["mcpServers"]) {
        if config["mcp_servers"].get(name).is_some() {
            let problem = format!("your server `{name}` hides the plugin's");
            conflicts.push(Conflict::certain(problem, "rename or remove yours in config.toml"));
        }
    }
    conflicts
}

/// The user's roles that have the same name as a role of the plugin.
fn role_clashes(location: &InstallLocation<'_>, plugin_root: &Path) -> Vec<Conflict> {
    let our_names: Vec<_> =
        paths_in(&plugin_root.join(ROLES_FOLDER)).iter().filter_map(|path| role_name(path)).collect();
    if our_names.is_empty() {
        return Vec::new();
    }
    let plugin_name = plugin_root.file_name().unwrap_or_default().to_string_lossy();
    let our_folder = installed_roles_folder(location, &plugin_name);
    let mut conflicts = Vec::new();
    for path in files_below(&location.home.join(ROLES_FOLDER)) {
        if !path.starts_with(&our_folder)
            && let Some(name) = role_name(&path)
            && our_names.contains(&name)
        {
            let problem = format!("{} also defines the role `{name}`", path.display());
            conflicts.push(Conflict::certain(problem, "remove that file; Codex drops one of the two"));
        }
    }
    conflicts
}

fn role_name(path: &Path) -> Option<String> {
    read_toml(path)["name"].as_str().map(str::to_owned)
}

/// Whether `copy` holds the files of `original`, and no others.
fn have_same_files(original: &Path, copy: &Path) -> bool {
    let mut count = 0;
    for path in files_below(original) {
        let Ok(relative) = path.strip_prefix(original) else { return false };
        if Entry::read(&path).ok() != Entry::read(&copy.join(relative)).ok() {
            return false;
        }
        count += 1;
    }
    files_below(copy).count() == count
}

/// The files at any depth below `folder`, also through links.
fn files_below(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder).follow_links(true).into_iter().filter_map(Result::ok);
    entries.filter(|entry| entry.file_type().is_file() && entry.file_name() != FINDER_FILE).map(DirEntry::into_path)
}

fn read_config(location: &InstallLocation<'_>) -> Value {
    read_toml(&location.home.join(CONFIG_FILE))
}

/// Reads a TOML file. One that is missing or malformed gives null.
fn read_toml(path: &Path) -> Value {
    let Ok(text) = std::fs::read_to_string(path) else { return Value::Null };
    toml_edit::de::from_str(&text).unwrap_or_default()
}
