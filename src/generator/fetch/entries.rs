//! Picks entries from a marketplace's catalog, and reads where each one's plugin is.

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use super::address::{GitAddress, remote_url};
use crate::base::text::BYTE_ORDER_MARK;
use crate::generator::diagnostic::unknown_plugin;
use crate::generator::model::MANIFEST;
use crate::generator::tree::{RelPath, Tree};

/// A plugin in another repository.
pub(super) struct RemoteEntry {
    pub(super) address: GitAddress,
    pub(super) folder: RelPath,
}

pub(super) fn parse_json(bytes: &[u8]) -> Option<Value> {
    let text = std::str::from_utf8(bytes).ok()?;
    serde_json::from_str(text.trim_start_matches(BYTE_ORDER_MARK)).ok()
}

pub(super) fn entries_of(catalog: &Value) -> &[Value] {
    catalog["plugins"].as_array().map_or(&[], Vec::as_slice)
}

/// The folder of an entry's plugin in the marketplace's own repository, if the entry gives one.
pub(super) fn local_folder(catalog: &Value, entry: &Value) -> Option<RelPath> {
    let written = entry["source"].as_str()?;
    let is_bare_name = !written.contains('/') && written != ".";
    let base = if is_bare_name { catalog["metadata"]["pluginRoot"].as_str().unwrap_or("") } else { "" };
    RelPath::parse(base)?.resolve(written)
}

/// The entries that `names` mean. A name is an entry's, or that in the manifest of an entry's plugin.
pub(super) fn pick(catalog: &Value, names: &[String], files: &Tree) -> Result<Vec<Value>> {
    let name_in_manifest = |entry: &Value| {
        let manifest = files.get(&local_folder(catalog, entry)?.join(MANIFEST))?;
        Some(parse_json(&manifest.bytes)?["name"].take())
    };
    let entries = entries_of(catalog);
    let mut picked = Vec::new();
    for name in names {
        let by_entry = entries.iter().find(|entry| entry["name"] == **name);
        let Some(entry) =
            by_entry.or_else(|| entries.iter().find(|entry| name_in_manifest(entry).is_some_and(|own| own == **name)))
        else {
            let known = entries.iter().filter_map(|entry| entry["name"].as_str());
            bail!(unknown_plugin(name, &Vec::from_iter(known.map(|known| (known, known)))));
        };
        if !picked.contains(entry) {
            picked.push(entry.clone());
        }
    }
    Ok(picked)
}

impl RemoteEntry {
    /// Returns `None` for an entry whose `source` is a path, or a package.
    pub(super) fn read(entry: &Value) -> Result<Option<Self>> {
        let source = &entry["source"];
        let place = match source["source"].as_str() {
            Some("github") => source["repo"].as_str(),
            Some("url" | "git-subdir" | "git") => source["url"].as_str(),
            _ => None,
        };
        let Some(place) = place else { return Ok(None) };
        let url = if place.starts_with('/') { place.to_owned() } else { remote_url(place)? };
        let address = GitAddress::new(&url, source["sha"].as_str().or(source["ref"].as_str()))?;
        let path = source["path"].as_str().unwrap_or("");
        let Some(folder) = RelPath::parse(path) else { bail!("the path `{path}` leaves its repository") };
        ensure!(
            !folder.as_str().split('/').any(|name| name == ".git"),
            "the path `{path}` leads into git's own folder"
        );
        Ok(Some(Self { address, folder }))
    }
}
