//! Claude Code's wiring of the built-in hooks.

use serde_json::{Value, json};

use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::Object;
use crate::generator::translate::output::{Output, object};
use crate::generator::translate::wiring::{HookLimits, WiredHook};
use crate::generator::tree::RelPath;

pub(super) const FILE: &str = "hooks/hooks.json";

const LIMITS: HookLimits = HookLimits { weaker: &[], limits: &[], start_risk: None };

/// Ours are added after the author's own hooks, in the one file that Claude Code always loads.
pub(super) fn write(out: &mut Output<'_>) {
    let wires = out.wire(&LIMITS);
    if wires.is_empty() {
        return;
    }
    let listed = &out.plugin.hooks.entry_events;
    let replaces_all = !listed.is_empty() && super::stays_without_manifest(out.plugin);
    if replaces_all || wires.iter().any(|wire| listed.contains(wire.event)) {
        let message = "on Claude Code the catalog entry's hooks would replace the built-in ones";
        let error = Diagnostic::error("hooks", message).file(out.plugin.shown(&RelPath::of(FILE)));
        out.diagnostics.push(error.fix("move the entry's hooks into this file"));
    }
    let own = out.files.remove(FILE).and_then(|file| serde_json::from_str::<Object>(file.text().ok()?).ok());
    let mut fields = own.unwrap_or_default();
    let mut events = object(fields.get("hooks"));
    for wire in &wires {
        // Unbraced, the variable is the shell's to expand, and a path is never read as code.
        add_group(&mut events, wire, handler(out, "$CLAUDE_PLUGIN_ROOT", wire));
    }
    fields.insert("hooks".into(), events.into());
    out.write_data(FILE, "claude/hooks.json", fields);
}

/// A handler in Claude Code's form, which Codex CLI reads too.
pub(in crate::hosts) fn handler(out: &Output<'_>, root: &str, wire: &WiredHook) -> Value {
    json!({"type": "command", "command": format!("{} || {}", out.launch(root, wire), out.fallback(wire)), "timeout": wire.seconds})
}

pub(in crate::hosts) fn add_group(events: &mut Object, wire: &WiredHook, handler: Value) {
    if let Value::Array(groups) = events.entry(wire.event).or_insert_with(|| json!([])) {
        groups.push(object(json!({"matcher": wire.matcher, "hooks": [handler]})).into());
    }
}
