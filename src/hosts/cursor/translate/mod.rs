//! Cursor. Its facts come from its documentation and schemas; it was not run.

mod components;
mod hooks;
mod mcp;

use serde_json::{Value, json};

use crate::generator::model::{Catalog, Object, Plugin, slug};
use crate::generator::translate::names::hyphenated;
use crate::generator::translate::output::object;
use crate::generator::translate::{Naming, Output, Place, Translator};
use crate::generator::tree::{self, RelPath};

pub(super) struct Cursor;

impl Translator for Cursor {
    /// The schema allows no version in an entry.
    fn catalog(
        &self,
        catalog: &Catalog,
        plugins: &[&Plugin],
        place: &dyn Fn(&Plugin) -> Place,
    ) -> Option<(&'static str, Object)> {
        let entry = |plugin: &&Plugin| {
            object(
                json!({"name": slug(&plugin.name), "source": place(plugin).folder.dotted(), "description": plugin.text("description")}),
            )
        };
        let fields = json!({
            "name": catalog.name,
            "owner": person(catalog.fields.get("owner")).unwrap_or_else(|| object(json!({"name": catalog.name}))),
            "metadata": catalog.description().filter(|text| text.is_string()).map(|text| json!({"description": text})),
            "plugins": plugins.iter().map(entry).collect::<Vec<_>>(),
        });
        Some(("cursor/marketplace.json", object(fields)))
    }

    fn naming(&self) -> Option<Naming> {
        Some(Naming {
            qualify: |_, plugin, local| hyphenated(plugin, local),
            sigil: '/',
            fills_placeholders: false,
            mcp_tool: None,
        })
    }

    fn plugin(&self, out: &mut Output<'_>) {
        let plugin = out.plugin;
        out.keep_plain_files();
        let (skills, commands) = components::prompts(out);
        let agents = plugin.agents.iter().map(|agent| components::agent(out, agent)).collect();
        let rules = components::rules(out);
        let address = |key: &str| {
            plugin.text(key).filter(|url| url.contains("://") && url.bytes().all(|byte| byte.is_ascii_graphic()))
        };
        let mut manifest = object(json!({
            "name": slug(&plugin.name),
            "displayName": plugin.text("displayName"),
            "version": plugin.version(),
            "description": plugin.text("description"),
            "author": person(plugin.fields.get("author")),
            "homepage": address("homepage"),
            "repository": address("repository"),
            "license": plugin.text("license"),
            "keywords": plugin.strings("keywords"),
            "category": plugin.text("category"),
            "tags": plugin.strings("tags"),
        }));
        // A list replaces the default folder, so a file that is only a file is not taken for a component.
        for (key, paths) in [("skills", skills), ("commands", commands), ("agents", agents), ("rules", rules)] {
            if !paths.is_empty() || tree::is_folder(&out.files, &RelPath::of(key)) {
                manifest.insert(key.into(), paths.iter().map(RelPath::dotted).collect());
            }
        }
        manifest.extend(hooks::write(out).map(|path| ("hooks".to_owned(), path.into())));
        manifest.extend(mcp::servers(out));
        out.write_data(".cursor-plugin/plugin.json", "cursor/plugin.json", manifest);
        out.lose_plugin_parts(&[]);
    }
}

/// The schemas allow a name and an email address, and no `url`.
fn person(person: Option<&Value>) -> Option<Object> {
    let name = person?["name"].as_str().filter(|name| !name.is_empty())?;
    let email = person?["email"].as_str().filter(|email| email.contains('@') && !email.contains(' '));
    Some(object(json!({"name": name, "email": email})))
}
