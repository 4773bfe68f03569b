//! The files of a checkout, as git lists them and as an import may name them. Every path starts at the checkout's root.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use serde_json::Value;

use crate::base::hash::digest;
use crate::project::checkout;
use crate::tools::git::{listed_files, require_checkout};
use crate::tools::slashed_paths::folders_above;

/// The files that say how imports resolve.
const CONFIG_ENDINGS: [&str; 3] = [".json", "go.mod", "Cargo.toml"];

pub(super) struct Listing {
    root: PathBuf,
    /// The entries of git's index: a mode, a blob id and a stage, and after a tab the path.
    index: Vec<String>,
    /// The files that are new, edited or deleted, compared with the index.
    pub(super) changed: BTreeSet<String>,
    added: Vec<String>,
}

impl Listing {
    pub(super) fn of(root: &Path) -> Result<Self> {
        require_checkout(root)?;
        let ((index, edited), added) = rayon::join(
            || (listed_files(root, &["--stage"]), listed_files(root, &["--modified"])),
            || listed_files(root, &["--others", "--exclude-standard"]),
        );
        let added = added?;
        Ok(Self {
            root: root.to_owned(),
            index: index?,
            changed: edited?.into_iter().chain(added.clone()).collect(),
            added,
        })
    }

    /// Each path in the index with its blob id.
    fn indexed_files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.index.iter().filter_map(|entry| {
            let (details, path) = entry.split_once('\t')?;
            Some((path, details.split(' ').nth(1)?))
        })
    }

    pub(super) fn unchanged_files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.indexed_files().filter(|(path, _)| !self.changed.contains(*path))
    }

    /// It stays the same for as long as each unchanged file's imports lead to the same files.
    pub(super) fn stamp(&self) -> String {
        let configs = self.changed.iter().filter(|path| CONFIG_ENDINGS.iter().any(|ending| path.ends_with(ending)));
        let config_times: Vec<_> =
            configs.map(|path| self.root.join(path).metadata().and_then(|file| file.modified()).ok()).collect();
        digest(&format!("{} {} {config_times:?}", self.index.concat(), self.added.join("\0")))
    }
}

pub(super) struct Files<'a> {
    root: &'a Path,
    /// Without a list, the disk is asked, which is quicker for a few files.
    listed: Option<HashSet<&'a str>>,
    configs: Mutex<HashMap<String, Arc<Value>>>,
}

impl<'a> Files<'a> {
    pub(super) fn listed(root: &'a Path, listing: &'a Listing) -> Self {
        let paths = listing.indexed_files().map(|(path, _)| path).chain(listing.added.iter().map(String::as_str));
        Self { listed: Some(paths.collect()), ..Self::on_disk(root) }
    }

    pub(super) fn on_disk(root: &'a Path) -> Self {
        Self { root, listed: None, configs: Mutex::default() }
    }

    pub(super) fn has(&self, path: &str) -> bool {
        match &self.listed {
            Some(paths) => paths.contains(path),
            None => self.root.join(path).is_file(),
        }
    }

    /// The first file that `start` names with one of these endings.
    pub(super) fn with_ending(&self, start: &str, endings: &[&str]) -> Option<String> {
        endings.iter().map(|ending| format!("{start}{ending}")).find(|path| self.has(path))
    }

    /// The nearest file of one of these names, in the folder of `path` or above.
    pub(super) fn nearest(&self, path: &str, names: &[&str]) -> Option<String> {
        folders_above(path).find_map(|folder| self.with_ending(folder, names))
    }

    /// A configuration file as `parse` reads it, which happens only once. One that cannot be read is null.
    pub(super) fn config(&self, path: &str, parse: fn(&str) -> Option<Value>) -> Arc<Value> {
        let mut configs = self.configs.lock().unwrap_or_else(PoisonError::into_inner);
        let read = || checkout::read(self.root, &self.root.join(path)).ok().and_then(|text| parse(&text));
        Arc::clone(configs.entry(path.to_owned()).or_insert_with(|| Arc::new(read().unwrap_or_default())))
    }
}
