//! Translates a plugin for OpenCode, as measured at 1.19.5. OpenCode has no plugin format for components. So
//! `plugin.js` lists them in a JSON object, the registry, and adds them to OpenCode's config when the host starts.
//!
//! The modules `prompts` (skills and commands), `agents`, `servers` and `hooks` each write any files that they need,
//! and return their part of the registry.

mod agents;
mod hooks;
mod permission;
mod prompts;
pub(in crate::hosts) mod servers;
pub(in crate::hosts) mod views;

use memchr::memmem;
use serde_json::Value;

pub(super) use self::views::TEMPLATES;
use self::views::{Instruction, Package, PromptFile, Registry};
use crate::generator::model::{Catalog, Object, slug};
use crate::generator::translate::names::with_colon;
use crate::generator::translate::npm_package::PACKAGE_FILE;
use crate::generator::translate::output::FILE_REPLACED;
use crate::generator::translate::prose::PluginRoot;
use crate::generator::translate::view::Content;
use crate::generator::translate::{Document, ListedPlugin, Naming, Output, Translator};
use crate::generator::tree::{self, RelPath};
use crate::protocol::PLUGIN_ROOT;

const SCRIPT: &str = "plugin.js";

pub(in crate::hosts) struct Opencode;

impl Translator for Opencode {
    fn naming(&self) -> Option<Naming> {
        Some(Naming { qualify: with_colon, sigil: "/", fills_placeholders: true, mcp_tool: Some(mcp_tool_name) })
    }

    fn catalog(&self, _: &Catalog, _: &[ListedPlugin<'_>]) -> Option<Content> {
        None
    }

    fn plugin(&self, out: &mut Output<'_>) {
        write_plugin(out, SCRIPT);
    }
}

/// `entry_script` is the one that the host is to load: [`SCRIPT`], or one that imports it.
pub(in crate::hosts) fn write_plugin(out: &mut Output<'_>, entry_script: &str) {
    let plugin = out.plugin;
    out.keep_plain_files();
    let prompts = prompts::write(out);
    let agents = plugin.agents.iter().map(|agent| agents::write(out, agent)).collect();
    let instructions = write_instructions(out);
    let registry = Registry {
        name: &plugin.name,
        version: plugin.version(),
        data_folder: plugin.data_folder(),
        reaches_root: out.documents.iter().any(names_plugin_root),
        has_bin: tree::is_folder(&plugin.files, &RelPath::of("bin")),
        skills: prompts.skills,
        commands: prompts.commands,
        agents,
        instructions,
        mcp_servers: servers::mcp_servers(out),
        language_servers: servers::language_servers(out),
        hooks: hooks::write(out),
        own_adapter: out.own_hooks().map(|path| path.dotted()),
    };
    out.write_file(SCRIPT, &registry);
    write_package(out, entry_script);
    let translated_keys = &["lspServers", "bin"];
    out.lose_plugin_parts(translated_keys);
}

fn write_package(out: &mut Output<'_>, entry_script: &str) {
    let mut package = out.npm_package("exports");
    let mut own_exports = match package.replaced.take() {
        Some(Value::Object(exports)) if exports.keys().all(|path| path.starts_with('.')) => exports,
        // Any other value is short for the export of the package itself.
        Some(main_export) => Object::from_iter([(".".to_owned(), main_export)]),
        None => Object::new(),
    };
    if own_exports.shift_remove("./server").is_some() && out.own_hooks().is_none() {
        out.lose(&FILE_REPLACED, &RelPath::of(PACKAGE_FILE), "exports");
    }
    out.write_file(PACKAGE_FILE, &Package { package, own_exports, script: RelPath::of(entry_script).dotted() });
}

/// Writes the session prose, which is the text that a plugin gives the model for a whole session, as instruction files.
/// OpenCode sends those files to the main agent and to subagents alike.
fn write_instructions(out: &mut Output<'_>) -> Vec<Instruction> {
    let mut instructions = Vec::new();
    for session_text in out.session_prose_for_files() {
        // OpenCode reads the file's name as a glob, so `slug` keeps characters such as `*` out of it.
        let file = RelPath::of(&format!("instructions/{}.md", slug(&session_text.name)));
        let prose = out.translate_prose(&session_text.body, &session_text.path, PluginRoot::Placeholder);
        let has_placeholders = prose.text.contains("${CLAUDE_");
        out.write_component(file.clone(), &session_text.path, &PromptFile {}, prose.into_body());
        instructions.push(Instruction { file, has_placeholders });
    }
    instructions
}

fn names_plugin_root(document: &Document) -> bool {
    memmem::find(document.body.as_bytes(), PLUGIN_ROOT.as_bytes()).is_some()
}

fn mcp_tool_name(server: &str, tool: &str) -> String {
    format!("{server}_{tool}").replace('.', "_")
}
