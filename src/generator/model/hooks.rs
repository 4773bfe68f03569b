//! An author's own hooks, as Claude Code declares them.

use std::collections::BTreeSet;

use super::value::Object;
use crate::generator::tree::RelPath;

/// All of a plugin's own hooks: handlers of events, and function-hook modules.
#[derive(Debug, Default)]
pub(crate) struct HookSet {
    pub(crate) handlers: Vec<Handler>,
    /// The events for which the catalog entry has hooks. Those replace the plugin's own.
    pub(crate) entry_events: BTreeSet<String>,
    /// The hook files that declare function-hook modules.
    pub(crate) modules: Vec<RelPath>,
    /// The entry points of the modules that those files declare.
    pub(crate) entries: Vec<RelPath>,
    /// The files that only the modules need.
    pub(crate) module_files: BTreeSet<RelPath>,
}

/// One thing to do at an event, such as a command to run.
#[derive(Debug)]
pub(crate) struct Handler {
    pub(crate) declared_in: RelPath,
    /// Claude Code's event name.
    pub(crate) event: String,
    /// The matcher of the handler's group. It is empty if the group has none.
    pub(crate) matcher: String,
    /// The handler object: `type`, `command`, `args`, `timeout` and so on.
    pub(crate) fields: Object,
}
