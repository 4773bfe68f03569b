//! Translates a plugin for Copilot CLI, as measured at 1.0.102.
//!
//! The manifest lists every skill and agent and names the hook file, so that Copilot loads nothing from Claude Code's
//! default places.

mod components;
mod hooks;
mod mcp;
mod views;

pub(super) use self::components::PROSE_FOLDER;
pub(super) use self::mcp::SERVERS_FILE;
pub(super) use self::views::TEMPLATES;
use self::views::{CatalogView, Manifest};
use crate::generator::model::Catalog;
use crate::generator::translate::metadata::{FolderCatalog, Metadata};
use crate::generator::translate::names::with_colon;
use crate::generator::translate::view::Content;
use crate::generator::translate::{ListedPlugin, Naming, Output, Translator};

/// Copilot looks here first, before `plugin.json` and Claude Code's manifest.
pub(super) const MANIFEST_FILE: &str = ".plugin/plugin.json";

pub(super) struct Copilot;

impl Translator for Copilot {
    fn naming(&self) -> Option<Naming> {
        Some(Naming {
            qualify: with_colon,
            sigil: "/",
            fills_placeholders: false,
            mcp_tool: Some(|server, tool| format!("{server}-{tool}")),
        })
    }

    fn catalog(&self, catalog: &Catalog, plugins: &[ListedPlugin<'_>]) -> Option<Content> {
        Some(Content::of(&CatalogView(FolderCatalog::of(catalog, plugins))))
    }

    fn plugin(&self, out: &mut Output<'_>) {
        let plugin = out.plugin;
        out.keep_plain_files();
        let manifest = Manifest {
            metadata: Metadata::of(plugin),
            skills: plugin.prompts.iter().map(|prompt| components::write_skill(out, prompt).dotted()).collect(),
            agents: plugin.agents.iter().map(|agent| components::write_agent(out, agent).dotted()).collect(),
            hooks_file: hooks::write(out),
        };
        components::write_rules(out);
        mcp::write(out);
        out.restore_named_skills();
        out.write_file(MANIFEST_FILE, &manifest);
        let translated_keys = &["rules"];
        out.lose_plugin_parts(translated_keys);
    }
}
