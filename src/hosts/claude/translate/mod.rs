//! Claude Code reads the source as it is, so its output is a copy. Only three files are generated: the catalog, a
//! manifest where the source has none, and `hooks/hooks.json` when built-in hooks are turned on.

pub(in crate::hosts) mod hooks;
mod manifest;
mod views;

use serde_json::Value;

pub(super) use self::views::TEMPLATES;
use self::views::{CatalogEntry, CatalogView};
use crate::generator::model::{Catalog, Object};
use crate::generator::translate::view::Content;
use crate::generator::translate::{ListedPlugin, Naming, Output, Translator};
use crate::protocol::Host;

pub(super) struct Claude;

impl Translator for Claude {
    fn naming(&self) -> Option<Naming> {
        None
    }

    fn catalog(&self, catalog: &Catalog, plugins: &[ListedPlugin<'_>]) -> Option<Content> {
        // `plugins` has one item for each local entry, in the catalog's order. A remote entry has no `local_name`.
        let mut local_plugins = plugins.iter();
        let mut entries = Vec::new();
        for (members, local_name) in catalog.entry_fields() {
            let listed = if local_name.is_some() { local_plugins.next() } else { None };
            entries.push(match listed {
                Some(listed) => local_entry(members.clone(), listed),
                None => CatalogEntry { members: members.clone(), folder: None, on_branch: None },
            });
        }
        Some(Content::of(&CatalogView { members: catalog_members(catalog), plugins: entries }))
    }

    fn plugin(&self, out: &mut Output<'_>) {
        out.drop_manifests_of(Host::translated());
        out.rewrite_references();
        manifest::write_if_missing(out);
        hooks::write(out);
    }
}

fn catalog_members(catalog: &Catalog) -> Object {
    let mut members = catalog.fields.clone();
    // The template writes the entries at this position.
    members.insert("plugins".into(), Value::Null);
    // `pluginRoot` is a prefix for the entries' paths, but the generated paths already start at the marketplace's root.
    if let Some(Value::Object(metadata)) = members.get_mut("metadata") {
        metadata.shift_remove("pluginRoot");
    }
    members
}

fn local_entry<'a>(mut members: Object, listed: &'a ListedPlugin<'a>) -> CatalogEntry<'a> {
    // The template writes the new source at this position.
    members.insert("source".into(), Value::Null);
    if let (Some(listed_version), Some(version)) = (members.get_mut("version"), listed.plugin.version()) {
        *listed_version = version.into();
    }
    CatalogEntry { members, folder: Some(&listed.folder), on_branch: listed.on_branch.as_ref() }
}
