//! The list of a source's plugins.

use serde_json::Value;

use super::value::Object;

/// Where a marketplace keeps its catalog.
pub(crate) const CATALOG: &str = ".claude-plugin/marketplace.json";

/// A marketplace's catalog, or the one that is made up for a lone plugin.
#[derive(Debug)]
pub(crate) struct Catalog {
    pub(crate) name: String,
    /// The whole of `marketplace.json`.
    pub(crate) fields: Object,
    /// For each element of `plugins`, the name of the plugin that is built from it, or `None` if it is remote.
    pub(crate) entries: Vec<Option<String>>,
}

impl Catalog {
    /// Each entry's keys, with the name of the plugin that is built from it.
    pub(crate) fn entry_fields(&self) -> impl Iterator<Item = (&Object, Option<&str>)> {
        let listed: &[Value] = match self.fields.get("plugins") {
            Some(Value::Array(entries)) => entries,
            _ => &[],
        };
        listed.iter().zip(&self.entries).filter_map(|(entry, name)| Some((entry.as_object()?, name.as_deref())))
    }

    /// The catalog's description, which may stand at the top or under `metadata`.
    pub(crate) fn description(&self) -> Option<&Value> {
        self.fields.get("description").or_else(|| self.fields.get("metadata")?.get("description"))
    }
}
