//! Claude Code reads the source as it is, so its output is a copy.

pub(in crate::hosts) mod hooks;

use serde_json::Value;

use crate::generator::model::{Catalog, MANIFEST, Object, Plugin};
use crate::generator::translate::{Naming, Output, Place, Translator};
use crate::protocol::Host;

/// What a made-up manifest takes from the catalog entry. Components stay declared there.
const METADATA_KEYS: [&str; 9] =
    ["name", "displayName", "version", "description", "author", "homepage", "repository", "license", "keywords"];

/// An entry with one of these stays the plugin's only manifest: beside another, Claude Code ignores its servers.
#[rustfmt::skip]
const MANIFEST_KEYS: [&str; 10] = [
    "mcpServers", "lspServers", "userConfig", "channels", "settings", "dependencies", "outputStyles", "workflows",
    "experimental", "binaries",
];

pub(super) struct Claude;

impl Translator for Claude {
    fn catalog(
        &self,
        catalog: &Catalog,
        plugins: &[&Plugin],
        place: &dyn Fn(&Plugin) -> Place,
    ) -> Option<(&'static str, Object)> {
        let mut local = plugins.iter();
        let entries = catalog.entry_fields().map(|(entry, name)| {
            let mut entry = entry.clone();
            if let Some(plugin) = name.and_then(|_| local.next()) {
                let Place { folder, on_branch } = place(plugin);
                entry.insert("source".into(), on_branch.unwrap_or_else(|| folder.dotted().into()));
                if let (Some(listed), Some(version)) = (entry.get_mut("version"), plugin.version()) {
                    *listed = version.into();
                }
            }
            Value::Object(entry)
        });
        let entries = entries.collect();
        let mut fields = catalog.fields.clone();
        fields.insert("plugins".into(), entries);
        if let Some(Value::Object(metadata)) = fields.get_mut("metadata") {
            metadata.shift_remove("pluginRoot");
        }
        Some(("claude/marketplace.json", fields))
    }

    fn naming(&self) -> Option<Naming> {
        None
    }

    fn plugin(&self, out: &mut Output<'_>) {
        out.drop_manifests_of(Host::translated());
        out.rewrite_references();
        if !out.files.contains_key(MANIFEST) && !stays_without_manifest(out.plugin) {
            let metadata =
                METADATA_KEYS.iter().filter_map(|key| Some(((*key).to_owned(), out.plugin.fields.get(*key)?.clone())));
            out.write_data(MANIFEST, "claude/plugin.json", metadata.collect::<Object>());
        }
        hooks::write(out);
    }
}

/// Whether the catalog entry is all that Claude Code gets, because it would read it differently beside a manifest.
fn stays_without_manifest(plugin: &Plugin) -> bool {
    // Claude Code 2.1.358 refuses a plugin that has both a manifest and a `strict: false` entry with components.
    let is_lax = plugin.fields.get("strict").is_some_and(|strict| *strict == false);
    // A manifest would bring back the hooks that the entry replaces.
    let replaces_hooks = !plugin.hooks.entry_events.is_empty() && plugin.files.contains_key(hooks::FILE);
    !plugin.files.contains_key(MANIFEST)
        && (is_lax || replaces_hooks || MANIFEST_KEYS.iter().any(|key| plugin.fields.contains_key(*key)))
}
