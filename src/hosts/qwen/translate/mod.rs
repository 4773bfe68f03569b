//! Translates a plugin for Qwen Code, as measured at 0.24.4.
//!
//! Qwen loads whatever is in `skills/` and `agents/`, and its manifest cannot say otherwise. So a plain file that would
//! load there is left out.

mod components;
mod hooks;
mod mcp;
mod views;

pub(super) use self::components::ROOT_IN_AGENTS;
use self::views::Manifest;
pub(super) use self::views::TEMPLATES;
use crate::generator::model::{Catalog, Kind};
use crate::generator::translate::agents::is_in_agents_folder;
use crate::generator::translate::metadata::Metadata;
use crate::generator::translate::names::{at_most, hyphenated, with_colon};
use crate::generator::translate::skills::is_in_skills_folder;
use crate::generator::translate::view::Content;
use crate::generator::translate::{ListedPlugin, Naming, Output, Translator};

pub(super) const MANIFEST_FILE: &str = "qwen-extension.json";

/// Qwen drops an agent with a longer name.
const MAX_AGENT_NAME: usize = 50;

pub(super) struct Qwen;

impl Translator for Qwen {
    fn naming(&self) -> Option<Naming> {
        Some(Naming {
            qualify,
            sigil: "/",
            fills_placeholders: false,
            mcp_tool: Some(|server, tool| format!("mcp__{server}__{tool}")),
        })
    }

    /// Qwen reads only Claude Code's catalog, and converts whatever that lists.
    fn catalog(&self, _: &Catalog, _: &[ListedPlugin<'_>]) -> Option<Content> {
        None
    }

    fn plugin(&self, out: &mut Output<'_>) {
        let plugin = out.plugin;
        out.keep_plain_files();
        for prompt in &plugin.prompts {
            components::write_skill(out, prompt);
        }
        for agent in &plugin.agents {
            components::write_agent(out, agent);
        }
        let manifest = Manifest {
            metadata: Metadata::of(plugin),
            context_files: components::write_context(out),
            events: hooks::wire(out),
            servers: out.server_views(mcp::connection),
        };
        out.write_file(MANIFEST_FILE, &manifest);

        out.restore_named_skills();
        // Qwen takes its default context file if the manifest lists none.
        let loads_default_context = manifest.context_files.is_empty();
        out.drop_files_that_would_load(|path| {
            let is_workflow = path.is_within("workflows") && path.name().ends_with(".js");
            is_workflow
                || is_in_skills_folder(path)
                || is_in_agents_folder(path)
                || (loads_default_context && path.as_str() == "QWEN.md")
        });
        let no_translated_keys = &[];
        out.lose_plugin_parts(no_translated_keys);
    }
}

/// Qwen puts the plugin's name before a skill's, and not before an agent's.
fn qualify(kind: Kind, plugin: &str, local: &str) -> String {
    if kind == Kind::Agent {
        at_most(MAX_AGENT_NAME, hyphenated(plugin, local))
    } else {
        with_colon(kind, plugin, local)
    }
}
