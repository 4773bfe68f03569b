//! An author's own hooks, as Claude Code declares them.

use std::collections::BTreeSet;

use super::Object;
use crate::generator::tree::RelPath;

#[derive(Debug, Default)]
pub(crate) struct HookSet {
    pub(crate) handlers: Vec<Handler>,
    /// The events of the catalog entry's hooks, which replace others.
    pub(crate) entry_events: BTreeSet<String>,
    /// Files that declare function-hook modules.
    pub(crate) modules: Vec<RelPath>,
    /// The modules that they name.
    pub(crate) entries: Vec<RelPath>,
    /// The files that only those need.
    pub(crate) module_files: BTreeSet<RelPath>,
}

#[derive(Debug)]
pub(crate) struct Handler {
    pub(crate) declared_in: RelPath,
    /// Claude Code's event name.
    pub(crate) event: String,
    pub(crate) matcher: String,
    /// The handler object: `type`, `command`, `args`, `timeout` and so on.
    pub(crate) fields: Object,
}
