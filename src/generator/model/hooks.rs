//! An author's own hooks, as Claude Code declares them.

use std::collections::BTreeSet;

use super::value::Object;
use crate::generator::tree::RelPath;

/// All hooks that a plugin's author wrote: handlers of events, and function-hook modules. Such a module is JavaScript
/// or TypeScript that Claude Code loads, and other hosts do not.
#[derive(Debug, Default)]
pub(crate) struct HookSet {
    pub(crate) handlers: Vec<DeclaredHandler>,
    /// The events for which the plugin's catalog entry declares hooks. For these events, the entry's hooks replace the
    /// hooks in the plugin's own files.
    pub(crate) entry_events: BTreeSet<String>,
    /// The JSON files that have a `modules` key, such as `hooks/hooks.json`.
    pub(crate) module_declarations: Vec<RelPath>,
    /// The scripts that the `modules` keys list.
    pub(crate) module_entry_points: Vec<RelPath>,
    /// The files that only the modules need.
    pub(crate) module_files: BTreeSet<RelPath>,
}

/// One thing to do at an event, such as a command to run.
#[derive(Debug)]
pub(crate) struct DeclaredHandler {
    pub(crate) declared_in: RelPath,
    /// Claude Code's event name.
    pub(crate) event: String,
    /// The pattern that limits when the handler runs, such as `Edit|Write`. It is empty if the author gave none.
    pub(crate) matcher: String,
    /// The handler object: `type`, `command`, `args`, `timeout` and so on.
    pub(crate) fields: Object,
}

impl DeclaredHandler {
    /// What reports call the handler: its event and its matcher, such as `PreToolUse Bash`.
    pub(crate) fn label(&self) -> String {
        format!("{} {}", self.event, self.matcher).trim_end().to_owned()
    }
}
