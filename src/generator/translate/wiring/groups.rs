//! The view of a hook file that has Claude Code's shape: a list of matcher groups for each event.

use serde::Serialize;

use super::events::WiredHook;
use crate::generator::translate::output::Output;

#[derive(Serialize)]
pub(crate) struct WiredEvent {
    name: &'static str,
    /// The template puts each handler into a matcher group of its own.
    handlers: Vec<WiredHandler>,
}

#[derive(Serialize)]
struct WiredHandler {
    /// Without a matcher, the handler runs for every tool.
    matcher: Option<String>,
    command: String,
    /// The command on Windows, if the host has a key for it.
    windows_command: Option<String>,
    /// How long the host waits for the hook, in the two units that hosts use.
    timeout_seconds: u64,
    timeout_milliseconds: u64,
}

impl Output<'_> {
    /// Groups the result of [`Self::wire_hooks`] by event. `root_variable` is as in [`Self::hook_command`].
    pub(crate) fn wired_events(&self, root_variable: &str, wired_hooks: Vec<WiredHook>) -> Vec<WiredEvent> {
        let mut events: Vec<WiredEvent> = Vec::new();
        for hook in wired_hooks {
            let handler = WiredHandler {
                command: self.hook_command(root_variable, &hook),
                windows_command: self.windows_command(&hook),
                matcher: hook.matcher,
                timeout_seconds: hook.timeout_seconds,
                timeout_milliseconds: hook.timeout_seconds * 1000,
            };
            match events.iter_mut().find(|event| event.name == hook.event) {
                Some(event) => event.handlers.push(handler),
                None => events.push(WiredEvent { name: hook.event, handlers: vec![handler] }),
            }
        }
        events
    }
}
