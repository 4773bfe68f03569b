//! The list of a source's plugins.

use serde_json::Value;

use super::value::Object;

/// Where a marketplace keeps its catalog.
pub(crate) const CATALOG: &str = ".claude-plugin/marketplace.json";

/// A marketplace's `marketplace.json`. A source that is a single plugin gets a generated catalog with one entry.
#[derive(Debug)]
pub(crate) struct Catalog {
    pub(crate) name: String,
    /// The whole of `marketplace.json`.
    pub(crate) fields: Object,
    /// For each element of the file's `plugins` list, in order, the name of the plugin that is built from that element.
    /// `None` means that no plugin is built: the element is remote, or has a mistake that was reported.
    pub(crate) plugin_names: Vec<Option<String>>,
}

impl Catalog {
    /// Each element of `plugins`, with the name of the plugin that is built from it, or `None` if it is remote.
    pub(crate) fn entry_fields(&self) -> impl Iterator<Item = (&Object, Option<&str>)> {
        let listed: &[Value] = match self.fields.get("plugins") {
            Some(Value::Array(entries)) => entries,
            _ => &[],
        };
        listed.iter().zip(&self.plugin_names).filter_map(|(entry, name)| Some((entry.as_object()?, name.as_deref())))
    }

    /// The catalog's description, which may stand at the top level of the file or under `metadata`.
    pub(crate) fn description(&self) -> Option<&Value> {
        self.fields.get("description").or_else(|| self.fields.get("metadata")?.get("description"))
    }
}
