//! Makes up a manifest for a plugin that only its catalog entry defines, where that changes nothing for Claude Code.

use super::views::Manifest;
use crate::generator::model::{MANIFEST, Plugin};
use crate::generator::translate::Output;

/// Claude Code loads this file whether or not the manifest names it.
pub(super) const HOOKS_FILE: &str = "hooks/hooks.json";

/// Keys that belong in a manifest. A plugin whose catalog entry has any of them gets no generated manifest, because
/// Claude Code would read the entry differently beside one. For example, it would ignore the entry's servers.
#[rustfmt::skip]
const MANIFEST_KEYS: [&str; 10] = [
    "mcpServers", "lspServers", "userConfig", "channels", "settings", "dependencies", "outputStyles", "workflows",
    "experimental", "binaries",
];

/// The manifest takes only the entry's metadata. Components stay declared in the entry.
pub(super) fn write_if_missing(out: &mut Output<'_>) {
    if out.files.contains_key(MANIFEST) || stays_without_manifest(out.plugin) {
        return;
    }
    let entry = &out.plugin.fields;
    let manifest = Manifest {
        name: entry.get("name"),
        display_name: entry.get("displayName"),
        version: entry.get("version"),
        description: entry.get("description"),
        author: entry.get("author"),
        homepage: entry.get("homepage"),
        repository: entry.get("repository"),
        license: entry.get("license"),
        keywords: entry.get("keywords"),
    };
    out.write_file(MANIFEST, &manifest);
}

/// Whether the plugin has no manifest and must not get one, because a manifest would change how Claude Code reads the
/// catalog entry.
pub(super) fn stays_without_manifest(plugin: &Plugin) -> bool {
    if plugin.files.contains_key(MANIFEST) {
        return false;
    }
    // Claude Code 2.1.358 refuses a plugin that has both a manifest and a `strict: false` entry with components.
    let is_lax = plugin.fields.get("strict").is_some_and(|strict| *strict == false);
    // Without a manifest, the entry's hooks replace all of `hooks/hooks.json`. A manifest would bring that file back.
    let replaces_hooks = !plugin.hooks.entry_events.is_empty() && plugin.files.contains_key(HOOKS_FILE);
    is_lax || replaces_hooks || MANIFEST_KEYS.iter().any(|key| plugin.fields.contains_key(*key))
}
