//! Translates a plugin for Cursor. What is known of Cursor comes from its documentation and schemas; it was not run.
//!
//! `components`, `hooks` and `mcp` write their files, and return what the manifest says of them.

mod components;
mod hooks;
mod mcp;
mod views;

use serde_json::Value;

pub(super) use self::views::TEMPLATES;
use self::views::{CatalogEntry, CatalogView, Manifest, Person};
use crate::generator::model::{Catalog, slug};
use crate::generator::translate::names::hyphenated;
use crate::generator::translate::view::Content;
use crate::generator::translate::{ListedPlugin, Naming, Output, Translator};
use crate::generator::tree::{self, RelPath};

pub(super) struct Cursor;

impl Translator for Cursor {
    fn naming(&self) -> Option<Naming> {
        Some(Naming {
            qualify: |_, plugin, local| hyphenated(plugin, local),
            sigil: '/',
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
        let plugin = out.plugin;
        out.keep_plain_files();
        let components = components::write(out);
        let manifest = Manifest {
            name: slug(&plugin.name),
            display_name: plugin.text("displayName"),
            version: plugin.version(),
            description: plugin.text("description"),
            author: plugin.fields.get("author").and_then(person),
            homepage: plugin.text("homepage").filter(|text| is_url(text)),
            repository: plugin.text("repository").filter(|text| is_url(text)),
            license: plugin.text("license"),
            keywords: plugin.strings("keywords"),
            category: plugin.text("category"),
            tags: plugin.strings("tags"),
            skills: path_list(out, "skills", &components.skills),
            commands: path_list(out, "commands", &components.commands),
            agents: path_list(out, "agents", &components.agents),
            rules: path_list(out, "rules", &components.rules),
            hooks_file: hooks::write(out),
            mcp: mcp::write(out),
        };
        out.write_file(".cursor-plugin/plugin.json", &manifest);
        let no_translated_keys = &[];
        out.lose_plugin_parts(no_translated_keys);
    }
}

fn catalog_entry<'a>(listed: &'a ListedPlugin<'_>) -> CatalogEntry<'a> {
    let plugin = listed.plugin;
    CatalogEntry { name: slug(&plugin.name), folder: &listed.folder, description: plugin.text("description") }
}

/// The manifest's list of one kind of component, or `None` to leave the key out. Without a list, Cursor takes the files
/// in `default_folder` for components. So if that folder exists, even an empty list must be written.
fn path_list(out: &Output<'_>, default_folder: &str, paths: &[RelPath]) -> Option<Vec<String>> {
    if paths.is_empty() && !tree::is_folder(&out.files, &RelPath::of(default_folder)) {
        return None;
    }
    Some(paths.iter().map(RelPath::dotted).collect())
}

/// As much of an owner or an author as Cursor's schemas accept.
fn person(person: &Value) -> Option<Person<'_>> {
    let name = person["name"].as_str().filter(|name| !name.is_empty())?;
    let email = person["email"].as_str().filter(|email| email.contains('@') && !email.contains(' '));
    Some(Person { name, email })
}

fn is_url(text: &str) -> bool {
    text.contains("://") && text.bytes().all(|byte| byte.is_ascii_graphic())
}
