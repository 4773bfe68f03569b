//! Translates a plugin for Kimi Code, as measured at 2.1.0. The hooks and the servers stand in the manifest.

mod components;
mod hooks;
mod mcp;
mod views;

pub(super) use self::components::PROSE_FOLDER;
pub(super) use self::hooks::ROOT_VARIABLE;
pub(super) use self::views::TEMPLATES;
use self::views::{CatalogView, Manifest};
use crate::generator::model::{Catalog, Kind};
use crate::generator::translate::metadata::{FolderCatalog, Metadata};
use crate::generator::translate::names::hyphenated;
use crate::generator::translate::view::Content;
use crate::generator::translate::{ListedPlugin, Naming, Output, Translator};

pub(super) const MANIFEST_FILE: &str = ".kimi-plugin/plugin.json";
/// Kimi prefers a manifest of this name.
const OTHER_MANIFEST: &str = "kimi.plugin.json";

pub(super) struct Kimi;

impl Translator for Kimi {
    fn naming(&self) -> Option<Naming> {
        Some(Naming { qualify, sigil: "/skill:", fills_placeholders: false, mcp_tool: Some(mcp::tool_name) })
    }

    /// Kimi reads a catalog of folders only from the disk, and cannot follow a branch.
    fn catalog(&self, catalog: &Catalog, plugins: &[ListedPlugin<'_>]) -> Option<Content> {
        if plugins.iter().any(|listed| listed.on_branch.is_some()) {
            return None;
        }
        Some(Content::of(&CatalogView(FolderCatalog::of(catalog, plugins))))
    }

    fn plugin(&self, out: &mut Output<'_>) {
        let plugin = out.plugin;
        out.keep_plain_files();
        for agent in &plugin.agents {
            components::write_agent(out, agent);
        }
        let has_agents = !plugin.agents.is_empty();
        let manifest = Manifest {
            metadata: Metadata::of(plugin),
            skills: plugin.prompts.iter().map(|prompt| components::write_skill(out, prompt).dotted()).collect(),
            has_agents,
            prose_file: components::write_system_prompt(out),
            hooks: hooks::wire(out),
            servers: out.server_views(mcp::connection),
        };
        out.write_file(MANIFEST_FILE, &manifest);

        out.restore_named_skills();
        out.drop_files_that_would_load(|path| {
            let is_agent = has_agents && path.is_within("agents") && path.name().ends_with(".md");
            is_agent || path.as_str() == OTHER_MANIFEST
        });
        let no_translated_keys = &[];
        out.lose_plugin_parts(no_translated_keys);
    }
}

/// Kimi puts the plugin's name before a server's, and not before a skill's or an agent's.
fn qualify(kind: Kind, plugin: &str, local: &str) -> String {
    if kind == Kind::Server { format!("plugin-{plugin}:{local}") } else { hyphenated(plugin, local) }
}
