//! The wiring of a host whose hooks are JavaScript functions. A generated script, the adapter, passes the host's events
//! to `fnd-hook`. It learns which events to pass from a table.

use serde::Serialize;

use super::events::WiredHook;
use crate::generator::translate::output::Output;
use crate::generator::translate::view::{FIELDS, View};

/// The table that an adapter reads.
#[derive(Serialize)]
pub(crate) struct AdapterHooks {
    events: Vec<AdapterEvent>,
    /// What the user is told if `fnd-hook` cannot run.
    fallback_note: String,
}

#[derive(Serialize)]
struct AdapterEvent {
    name: &'static str,
    /// Without a matcher, the hook runs for every tool.
    matcher: Option<String>,
    /// How many seconds the host waits for the hook.
    timeout: u64,
}

/// The script by which an adapter starts `fnd-hook`. It is the same for every plugin.
#[derive(Serialize)]
pub(crate) struct HookCaller {}

impl HookCaller {
    pub(crate) const PATH: &str = "libexec/fnd-call.js";
}

impl View for HookCaller {
    const TEMPLATE: &'static str = "libexec/fnd-call.js";
    const NAME: &'static str = FIELDS;
}

impl Output<'_> {
    /// The adapter's table for the result of [`Self::wire_hooks`], or `None` if no hook is to run.
    pub(crate) fn adapter_hooks(&self, wired_hooks: Vec<WiredHook>) -> Option<AdapterHooks> {
        if wired_hooks.is_empty() {
            return None;
        }
        let events = wired_hooks.into_iter().map(|hook| AdapterEvent {
            name: hook.event,
            matcher: hook.matcher,
            timeout: hook.timeout_seconds,
        });
        Some(AdapterHooks { events: events.collect(), fallback_note: self.fallback_note() })
    }
}
