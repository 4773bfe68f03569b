//! The record of what an install owns. Only what it lists may be replaced or removed without `--force`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::entry::{self, Entry, means_absent};
use crate::generator::fetch::Origin;
use crate::generator::tree::File;

/// The version of the stored format that this program writes, and the newest that it reads.
pub(super) const FORMAT: u64 = 1;

/// What was installed in one location, which is one marketplace's place in one host. It is stored as JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Receipt {
    pub(crate) format: u64,
    /// The marketplace's name.
    pub(crate) catalog: String,
    /// The source that was installed from.
    pub(crate) source: PathBuf,
    /// The platform of the installed binaries.
    pub(crate) platform: String,
    /// Whether `--copy` was asked for. Updates keep it.
    pub(crate) copy: bool,
    /// The plugins, by their own names, which may differ from the names of their catalog entries.
    pub(crate) plugins: BTreeMap<String, Installed>,
    /// The installed files and links, by their full paths.
    pub(crate) files: BTreeMap<PathBuf, Owned>,
    /// The folders that the install made. They are removed once they are empty.
    pub(crate) folders: BTreeSet<PathBuf>,
    /// Whether the run that saved this had yet to change the files. If that run is over, it was killed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_unfinished: bool,
}

/// A plugin on the receipt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Installed {
    pub(crate) version: Option<String>,
    /// The name of its entry in the source's catalog (marketplace.json).
    pub(crate) entry: String,
    /// The folder that holds the plugin's files.
    pub(crate) root: PathBuf,
    /// Where `install SOURCE` got the plugin. One that was installed from its own project has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) origin: Option<Origin>,
}

/// A file or link on the receipt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Owned {
    /// The plugin that it belongs to. It is empty for the catalog.
    pub(crate) plugin: String,
    /// The hash of what was written. While an update is under way, both the old and the new hash are here.
    pub(crate) hashes: Vec<String>,
}

impl Receipt {
    /// Reads the receipt at `path`, if there is one.
    pub(super) fn read(path: &Path) -> Result<Option<Self>> {
        let unreadable = format!("cannot read the receipt {}", path.display());
        let damaged = format!("{unreadable} (remove it, and install with `--force`)");
        let bytes = match std::fs::read(path) {
            Ok(bytes) => bytes,
            Err(error) if means_absent(&error) => return Ok(None),
            Err(error) => return Err(error).context(unreadable),
        };
        // The format is looked at first, since a newer receipt may have another shape.
        let document: Value = serde_json::from_slice(&bytes).with_context(|| damaged.clone())?;
        let format = document["format"].as_u64().with_context(|| damaged.clone())?;
        ensure!(format <= FORMAT, "{unreadable}: it has format {format}; upgrade fnd-gen");
        serde_json::from_value(document).map(Some).context(damaged)
    }

    /// Writes the receipt. If it lists no file, the stored receipt is removed instead, with its folder if empty.
    pub(super) fn save(&self, path: &Path) -> Result<()> {
        if !self.files.is_empty() {
            let text = serde_json::to_string_pretty(self)? + "\n";
            return Entry::File(File::new(text)).write(path);
        }
        if path.exists() {
            entry::remove(path)?;
        }
        if let Some(folder) = path.parent() {
            std::fs::remove_dir(folder).ok();
        }
        Ok(())
    }

    /// This receipt, with the plugins, files and hashes of an `older` one added.
    pub(super) fn merged_with(&self, older: &Self) -> Self {
        let mut merged = Self { is_unfinished: true, ..self.clone() };
        for (name, plugin) in &older.plugins {
            merged.plugins.entry(name.clone()).or_insert_with(|| plugin.clone());
        }
        for (path, old_file) in &older.files {
            let file = merged.files.entry(path.clone()).or_insert_with(|| old_file.clone());
            let mut missing_hashes = old_file.hashes.clone();
            missing_hashes.retain(|hash| !file.hashes.contains(hash));
            file.hashes.extend(missing_hashes);
        }
        merged
    }

    /// The plugins that `other` does not have, or has with another catalog entry name.
    pub(super) fn plugins_not_in(&self, other: &Self) -> Vec<&str> {
        let mut names = Vec::new();
        for (name, plugin) in &self.plugins {
            let is_in_other = other.plugins.get(name).is_some_and(|namesake| namesake.entry == plugin.entry);
            if !is_in_other {
                names.push(name.as_str());
            }
        }
        names
    }

    /// Whether the source can still be told apart from a new one. A folder that is gone may have been moved.
    pub(crate) fn has_lasting_source(&self) -> bool {
        self.source.exists() || !self.source.is_absolute()
    }

    pub(crate) fn owns(&self, path: &Path) -> bool {
        self.files.contains_key(path)
    }

    /// Whether any file belongs to one of the plugins that the user named.
    pub(crate) fn has_files_of(&self, given_names: &[String]) -> bool {
        let plugins = self.plugin_names(given_names);
        self.files.values().any(|file| plugins.contains(&file.plugin))
    }

    /// Applies `plugin_name` to each name that the user gave.
    pub(crate) fn plugin_names(&self, given_names: &[String]) -> Vec<String> {
        given_names.iter().map(|given| self.plugin_name(given).to_owned()).collect()
    }

    /// Turns a name that the user gave into the plugin's own name. Claude Code lists a plugin under the name of its
    /// catalog entry, so the user may give the entry's name. An unknown name is returned as it is.
    fn plugin_name<'a>(&'a self, given: &'a str) -> &'a str {
        if self.plugins.contains_key(given) {
            return given;
        }
        match self.plugins.iter().find(|(_, plugin)| plugin.entry == given) {
            Some((own_name, _)) => own_name,
            None => given,
        }
    }
}
