//! Claude Code reads the source as it is, so its output is a copy. Only three files are generated: the catalog, a
//! manifest where the source has none, and `hooks/hooks.json` when built-in hooks are turned on.

mod hooks;
mod manifest;
mod views;

use std::collections::HashMap;

use serde_json::Value;

pub(super) use self::views::TEMPLATES;
use self::views::{CatalogEntry, CatalogView};
use crate::generator::model::{Catalog, EntryOutcome, Object};
use crate::generator::translate::view::Content;
use crate::generator::translate::{ListedPlugin, Naming, Output, Translator};
use crate::protocol::Host;

pub(super) struct Claude;

impl Translator for Claude {
    fn naming(&self) -> Option<Naming> {
        None
    }

    fn catalog(&self, catalog: &Catalog, plugins: &[ListedPlugin<'_>]) -> Option<Content> {
        let by_name: HashMap<&String, &ListedPlugin<'_>> =
            plugins.iter().map(|listed| (&listed.plugin.name, listed)).collect();
        let mut entries = Vec::new();
        for (entry, outcome) in catalog.entries() {
            let members = entry.as_object().cloned().unwrap_or_default();
            match outcome {
                EntryOutcome::Built(name) => {
                    entries.extend(by_name.get(name).map(|listed| local_entry(members, listed)))
                }
                EntryOutcome::Remote => entries.push(CatalogEntry { members, folder: None, on_branch: None }),
                EntryOutcome::LeftOut => {}
            }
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
