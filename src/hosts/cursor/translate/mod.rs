//! Translates a plugin for Cursor. What is known of Cursor comes from its documentation, its schemas and the
//! behaviour of its SDK's plugin loader. The editor and the CLI were not run.
//!
//! `components`, `hooks` and `mcp` write their files, and return what the manifest says of them.

mod components;
mod hooks;
mod manifest;
mod mcp;
mod views;

use serde_json::Value;

use self::manifest::person;
pub(super) use self::mcp::{SERVERS_FILE, USER_HOME};
pub(super) use self::views::TEMPLATES;
use self::views::{CatalogEntry, CatalogView, Person};
use crate::generator::model::{Catalog, slug};
use crate::generator::translate::names::hyphenated;
use crate::generator::translate::view::Content;
use crate::generator::translate::{ListedPlugin, Naming, Output, Translator};

pub(super) struct Cursor;

impl Translator for Cursor {
    fn naming(&self) -> Option<Naming> {
        Some(Naming {
            qualify: |_, plugin, local| hyphenated(plugin, local),
            sigil: "/",
            fills_placeholders: false,
            mcp_tool: None,
        })
    }

    fn catalog(&self, catalog: &Catalog, plugins: &[ListedPlugin<'_>]) -> Option<Content> {
        let owner = catalog.fields.get("owner").and_then(person);
        Some(Content::of(&CatalogView {
            name: &catalog.name,
            owner: owner.unwrap_or(Person { name: &catalog.name, email: None }),
            description: catalog.description().and_then(Value::as_str),
            plugins: plugins.iter().map(catalog_entry).collect(),
        }))
    }

    fn plugin(&self, out: &mut Output<'_>) {
        out.keep_plain_files();
        let components = components::write(out);
        let hooks_file = hooks::write(out);
        let mcp = mcp::write(out);
        manifest::write(out, &components, hooks_file, mcp);
        let no_translated_keys = &[];
        out.lose_plugin_parts(no_translated_keys);
    }
}

fn catalog_entry<'a>(listed: &'a ListedPlugin<'_>) -> CatalogEntry<'a> {
    let plugin = listed.plugin;
    CatalogEntry { name: slug(&plugin.name), folder: &listed.folder, description: plugin.text("description") }
}
