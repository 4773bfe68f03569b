//! The record of what an install owns.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

pub(crate) const FORMAT: u64 = 1;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Receipt {
    pub(crate) format: u64,
    pub(crate) catalog: String,
    /// The source that was installed from.
    pub(crate) source: PathBuf,
    pub(crate) platform: String,
    /// Whether `--copy` was asked for. Updates keep it.
    pub(crate) copy: bool,
    pub(crate) plugins: BTreeMap<String, Installed>,
    pub(crate) files: BTreeMap<PathBuf, Owned>,
    /// The folders that the install made. They go once they are empty.
    pub(crate) folders: BTreeSet<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Installed {
    pub(crate) version: Option<String>,
    /// Its name in the source's catalog.
    pub(crate) entry: String,
    /// The folder that holds the plugin's files.
    pub(crate) root: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Owned {
    /// Empty for the catalog.
    pub(crate) plugin: String,
    /// The git object id of the content, or of a link's target. While an update is under way, of both the old and the new.
    pub(crate) hashes: Vec<String>,
}

impl Receipt {
    /// The plugins that `other` does not have, or lists under another name.
    pub(crate) fn plugins_not_in(&self, other: &Self) -> Vec<&str> {
        let is_gone = |(name, plugin): &(&String, &Installed)| {
            other.plugins.get(*name).is_none_or(|same| same.entry != plugin.entry)
        };
        self.plugins.iter().filter(is_gone).map(|(name, _)| name.as_str()).collect()
    }

    pub(crate) fn owns(&self, path: &Path) -> bool {
        self.files.contains_key(path)
    }

    pub(crate) fn names_any(&self, plugins: &[String]) -> bool {
        let plugins = self.own_names(plugins);
        self.files.values().any(|owned| plugins.contains(&owned.plugin))
    }

    /// Claude Code lists a plugin under its entry's name, so a user may give that one.
    pub(crate) fn own_names(&self, given: &[String]) -> Vec<String> {
        let own = |name: &String| {
            let listed = self.plugins.iter().find(|(_, plugin)| plugin.entry == *name);
            listed.filter(|_| !self.plugins.contains_key(name)).map_or(name, |(own, _)| own).clone()
        };
        given.iter().map(own).collect()
    }

    pub(crate) fn read(path: &Path) -> Result<Option<Self>> {
        let unreadable = || format!("cannot read the receipt {}", path.display());
        let damaged = || format!("{} (remove it, and install with `--force`)", unreadable());
        let value: serde_json::Value = match std::fs::read(path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
            bytes => serde_json::from_slice(&bytes.with_context(unreadable)?).with_context(damaged)?,
        };
        let format = value["format"].as_u64().with_context(damaged)?;
        ensure!(format <= FORMAT, "{}: it has format {format}; upgrade fnd-gen", unreadable());
        serde_json::from_value(value).map(Some).with_context(damaged)
    }
}
