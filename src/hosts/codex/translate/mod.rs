//! Translates a plugin for Codex CLI, as measured at 0.177.3.
//!
//! The modules `skills`, `hooks` and `mcp` write their files, and return the paths for the manifest. `roles` writes the
//! agents, which Codex calls roles. The manifest cannot list roles, so the installer copies them into Codex's home.

mod hooks;
mod local_server;
mod manifest;
mod mcp;
mod remote_server;
mod roles;
mod skills;
mod views;

pub(super) use self::mcp::SERVERS_FILE;
pub(super) use self::views::TEMPLATES;
use self::views::{CatalogEntry, CatalogView};
use crate::generator::model::{Catalog, slug};
use crate::generator::translate::names::with_colon;
use crate::generator::translate::view::Content;
use crate::generator::translate::{ListedPlugin, Naming, Output, Translator};

pub(super) struct Codex;

impl Translator for Codex {
    fn naming(&self) -> Option<Naming> {
        Some(Naming { qualify: with_colon, sigil: "$", fills_placeholders: false, mcp_tool: Some(mcp_tool_name) })
    }

    fn catalog(&self, catalog: &Catalog, plugins: &[ListedPlugin<'_>]) -> Option<Content> {
        let plugins = plugins.iter().map(catalog_entry).collect();
        Some(Content::of(&CatalogView { name: slug(&catalog.name), plugins }))
    }

    fn plugin(&self, out: &mut Output<'_>) {
        out.keep_plain_files();
        let skills = skills::write(out);
        roles::write(out);
        let hooks_file = hooks::write(out);
        let mcp_file = mcp::write(out);
        manifest::write(out, skills, hooks_file, mcp_file);
        let no_translated_keys = &[];
        out.lose_plugin_parts(no_translated_keys);
    }
}

fn catalog_entry<'a>(listed: &'a ListedPlugin<'a>) -> CatalogEntry<'a> {
    CatalogEntry {
        name: slug(&listed.plugin.name),
        folder: &listed.folder,
        on_branch: listed.on_branch.as_ref(),
        category: listed.plugin.text("category"),
    }
}

fn mcp_tool_name(server: &str, tool: &str) -> String {
    format!("mcp__{}__{tool}", server.replace('-', "_"))
}
