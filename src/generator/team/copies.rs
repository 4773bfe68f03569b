//! The copy of an installed plugin that a repository keeps. Each host's files are made from it, so a build and a check
//! need no network, and the plugin's hooks and servers find their scripts in a fresh clone.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;
use toml_edit::DocumentMut;

use super::lock_file::{LockFile, LockedPlugin};
use crate::base::hash::sha256;
use crate::generator::fetch::Fetched;
use crate::generator::install::Entry;
use crate::generator::model::{CATALOG, MANIFEST, Plugin, slug};
use crate::generator::plan::plugin_folder;
use crate::generator::source::config::{CONFIG_FILE, ComponentKind};
use crate::generator::tree::{self, File, RelPath, Tree};
use crate::protocol::Host;
use crate::protocol::policy::PROJECT_SUPPORT_FOLDER;

/// The keys of a catalog's entry that mean nothing in a manifest.
const ENTRY_KEYS: [&str; 2] = ["source", "strict"];

#[derive(Clone)]
pub(crate) struct PluginCopy {
    /// A Claude Code plugin. Its `fnd-gen.toml`, if it has one, holds only the plugin's own table.
    pub(super) files: Tree,
    pub(crate) locked: LockedPlugin,
}

impl PluginCopy {
    /// The copy of each fetched plugin, by its name in its catalog. `source` is the address as the config has it.
    pub(crate) fn of_all(fetched: &Fetched, source: &str) -> Vec<(String, Self)> {
        let mut copies = Vec::new();
        for plugin in fetched.plan.all_plugins(Host::native()) {
            let mut origin = fetched.origins[&plugin.name].clone();
            origin.source = source.to_owned();
            let files = files_of(fetched, plugin, &origin.only);
            let locked = LockedPlugin { version: plugin.version().map(str::to_owned), hash: hash_of(&files), origin };
            copies.push((plugin.listed_as.clone(), Self { files, locked }));
        }
        copies
    }

    /// Reads a copy from the repository. Returns `None` unless it is just as the lock file has it. Only the listed files
    /// count, since the plugin's scripts may leave others there.
    pub(crate) fn read(root: &Path, lock: &LockFile, name: &str) -> Result<Option<Self>> {
        let Some(locked) = lock.plugins.get(name) else { return Ok(None) };
        let mut files = Tree::new();
        for path in lock.files.iter().filter_map(|path| RelPath::parse(path)) {
            if let Some(in_copy) = path.below(&folder_of_copy(name))
                && let Some(Entry::File(file)) = Entry::read(&path.under(root))?
            {
                files.insert(RelPath::of(in_copy), file);
            }
        }
        Ok((hash_of(&files) == locked.hash).then(|| Self { files, locked: locked.clone() }))
    }
}

pub(super) fn folder_of_copy(name: &str) -> RelPath {
    RelPath::of(PROJECT_SUPPORT_FOLDER).join("plugins").join(&slug(name))
}

fn files_of(fetched: &Fetched, plugin: &Plugin, only: &[ComponentKind]) -> Tree {
    let mut files = plugin.files.clone();
    // Git would apply the plugin's own rules to the team's repository.
    files.retain(|path, _| ![".gitignore", ".gitattributes"].contains(&path.name()) && path.as_str() != CATALOG);
    let mut manifest = plugin.fields.clone();
    manifest.retain(|key, _| !ENTRY_KEYS.contains(&key.as_str()));
    files.insert(RelPath::of(MANIFEST), File::new(format!("{:#}\n", Value::from(manifest))));

    // The plugin's skills may call a launcher.
    let built = plugin_folder(Host::native(), plugin).join("libexec");
    for (path, file) in tree::subtree(&fetched.plan.output, &built) {
        files.insert(RelPath::of("libexec").join(path.as_str()), file);
    }
    if let Some(settings) = own_settings(&fetched.project.config_text, &plugin.name, only) {
        files.insert(RelPath::of(CONFIG_FILE), File::new(settings));
    }
    files
}

/// The plugin's table from its author's config, without what `--only` leaves out and what only a plugin can have.
fn own_settings(config: &str, plugin: &str, only: &[ComponentKind]) -> Option<String> {
    let mut document: DocumentMut = config.parse().ok()?;
    document.retain(|key, _| key == "plugins");
    let plugins = document.get_mut("plugins")?.as_table_like_mut()?;
    let mut table = plugins.remove(plugin)?;
    let has_hooks = only.is_empty() || only.contains(&ComponentKind::Hooks);
    for key in ["manifest", "own-hooks", "unprefixed-skills", "mcp-priority"]
        .into_iter()
        .chain((!has_hooks).then_some("hooks"))
    {
        table.as_table_like_mut()?.remove(key);
    }
    plugins.clear();
    plugins.insert(plugin, table);
    Some(document.to_string())
}

fn hash_of(files: &Tree) -> String {
    let lines: Vec<String> = files.iter().map(|(path, file)| format!("{} {path}\n", sha256(&file.bytes))).collect();
    sha256(lines.concat().as_bytes())
}
