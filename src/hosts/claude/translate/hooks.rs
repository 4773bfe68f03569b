//! Claude Code's wiring of the built-in hooks: the entries in `hooks/hooks.json` that make it run `fnd-hook`.

use serde_json::Value;

use super::manifest::{HOOKS_FILE, stays_without_manifest};
use super::views::{Event, Handler, Wiring};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::Object;
use crate::generator::translate::output::Output;
use crate::generator::translate::view::present_members;
use crate::generator::translate::wiring::{HookLimits, WiredHook};
use crate::generator::tree::RelPath;

/// Adds the built-in hooks after the author's own, in the one file that Claude Code always loads.
pub(super) fn write(out: &mut Output<'_>) {
    let wired_hooks = out.wire_hooks(&HookLimits::NONE);
    if wired_hooks.is_empty() {
        return;
    }
    refuse_replacement_by_entry(out, &wired_hooks);
    let mut wiring = take_authors_wiring(out);
    for hook in wired_hooks {
        let command = out.hook_command("CLAUDE_PLUGIN_ROOT", &hook);
        let event = event_named(&mut wiring.events, hook.event);
        // If the author's value for this event is not a list, nothing can be appended to it.
        if event.own_groups.is_array() {
            for matcher in matchers(&hook) {
                event.handlers.push(Handler { matcher, command: command.clone(), timeout: hook.timeout_seconds });
            }
        }
    }
    out.write_file(HOOKS_FILE, &wiring);
}

/// The matchers that together select the hook's tools, and no tool twice.
///
/// A host that imports the plugin splits a matcher at each `|`, so each part must be a whole matcher. Claude Code takes
/// plain names exactly only if no part is a regular expression. So names and expressions get a matcher each.
fn matchers(hook: &WiredHook) -> Vec<Option<String>> {
    if hook.matcher.is_none() {
        return vec![None];
    }
    let (names, expressions): (Vec<_>, Vec<_>) =
        hook.tool_patterns.iter().cloned().partition(|pattern| pattern.chars().all(|c| c.is_ascii_alphanumeric()));
    let anchored = expressions.iter().map(|expression| format!("^{expression}$")).collect();
    [names, anchored].into_iter().filter(|parts| !parts.is_empty()).map(|parts| Some(parts.join("|"))).collect()
}

/// Reports an error if hooks in the plugin's catalog entry would displace the built-in hooks. For each event that the
/// entry has hooks for, Claude Code ignores `hooks/hooks.json`. Without a manifest, it then ignores the whole file.
fn refuse_replacement_by_entry(out: &mut Output<'_>, wired_hooks: &[WiredHook]) {
    let entry_events = &out.plugin.hooks.entry_events;
    let replaces_all = !entry_events.is_empty() && stays_without_manifest(out.plugin);
    let replaces_some = wired_hooks.iter().any(|hook| entry_events.contains(hook.event));
    if replaces_all || replaces_some {
        let error =
            Diagnostic::error("hooks", "on Claude Code the catalog entry's hooks would replace the built-in ones")
                .file(out.plugin.display_path(&RelPath::of(HOOKS_FILE)))
                .fix("move the entry's hooks into this file");
        out.diagnostics.push(error);
    }
}

/// Takes the author's hook file out of the files that ship as they are. Without one, the wiring starts empty.
fn take_authors_wiring(out: &mut Output<'_>) -> Wiring {
    let file = out.files.remove(HOOKS_FILE);
    let mut members: Object = file.and_then(|file| serde_json::from_str(file.text().ok()?).ok()).unwrap_or_default();
    // This takes the events out, and leaves a null that marks the position of `hooks` for the template.
    let authors_events = present_members(members.insert("hooks".into(), Value::Null));
    members.retain(|key, value| key == "hooks" || !value.is_null());
    let events = authors_events.into_iter().map(|(name, own_groups)| Event { name, own_groups, handlers: Vec::new() });
    Wiring { members, events: events.collect() }
}

/// The event of this name, which is added at the end if the author's file lacks it.
fn event_named<'a>(events: &'a mut Vec<Event>, name: &str) -> &'a mut Event {
    let index = events.iter().position(|event| event.name == name).unwrap_or(events.len());
    if index == events.len() {
        events.push(Event { name: name.to_owned(), own_groups: Value::Array(Vec::new()), handlers: Vec::new() });
    }
    &mut events[index]
}
