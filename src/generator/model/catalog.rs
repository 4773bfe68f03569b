//! The list of a source's plugins.

use serde_json::Value;

use super::value::Object;
use crate::protocol::Host;

/// Where a marketplace keeps its catalog.
pub(crate) const CATALOG: &str = ".claude-plugin/marketplace.json";

/// A marketplace's `marketplace.json`. A source that is a single plugin gets a generated catalog with one entry.
#[derive(Debug, Default)]
pub(crate) struct Catalog {
    pub(crate) name: String,
    /// The whole of `marketplace.json`.
    pub(crate) fields: Object,
    /// What becomes of each element of the file's `plugins` list, in order.
    pub(crate) outcomes: Vec<EntryOutcome>,
    /// Whether the source is a single plugin, so that this catalog was made up for it.
    pub(crate) is_made_up: bool,
    /// The other hosts for which the author has written a catalog by hand.
    pub(crate) hosts_with_own_catalog: Vec<Host>,
}

/// What a build makes of one entry of a catalog.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum EntryOutcome {
    /// The entry lists the built plugin of this name. Several entries may list the same plugin.
    Built(String),
    /// The entry points to another repository or to a package.
    Remote,
    /// The entry or its plugin has a mistake, which was reported.
    LeftOut,
}

impl Catalog {
    /// Each element of `plugins`, with what becomes of it.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&Value, &EntryOutcome)> {
        let listed: &[Value] = match self.fields.get("plugins") {
            Some(Value::Array(entries)) => entries,
            _ => &[],
        };
        listed.iter().zip(&self.outcomes)
    }

    /// Marks each entry of the plugin as left out.
    pub(crate) fn leave_out(&mut self, plugin: &str) {
        for outcome in &mut self.outcomes {
            if matches!(outcome, EntryOutcome::Built(name) if name == plugin) {
                *outcome = EntryOutcome::LeftOut;
            }
        }
    }

    /// The catalog's description, which may stand at the top level of the file or under `metadata`.
    pub(crate) fn description(&self) -> Option<&Value> {
        self.fields.get("description").or_else(|| self.fields.get("metadata")?.get("description"))
    }
}
