//! OpenCode, as measured at 1.19.5. It has no plugin format for components, so `plugin.js` holds a
//! registry of them and adds it to the config when the host starts.

mod agents;
mod hooks;
mod prompts;
mod servers;

use serde_json::{Value, json};

use crate::generator::model::{Catalog, Object, Plugin, slug};
use crate::generator::translate::names::with_colon;
use crate::generator::translate::prose::Root;
use crate::generator::translate::{Naming, Output, Place, Translator};
use crate::generator::tree::{self, RelPath};
use crate::protocol::PLUGIN_ROOT;

pub(super) struct Opencode;

impl Translator for Opencode {
    fn catalog(&self, _: &Catalog, _: &[&Plugin], _: &dyn Fn(&Plugin) -> Place) -> Option<(&'static str, Object)> {
        None
    }

    fn naming(&self) -> Option<Naming> {
        let mcp_tool = |server: &str, tool: &str| format!("{server}_{tool}").replace('.', "_");
        Some(Naming { qualify: with_colon, sigil: '/', fills_placeholders: true, mcp_tool: Some(mcp_tool) })
    }

    fn plugin(&self, out: &mut Output<'_>) {
        let plugin = out.plugin;
        out.keep_plain_files();
        let (skills, commands) = prompts::register(out);
        let agents: Object = plugin.agents.iter().map(|agent| agents::register(out, agent)).collect();
        let instructions = instructions(out);
        let reaches_root = out
            .documents
            .iter()
            .any(|document| memchr::memmem::find(document.body.as_bytes(), PLUGIN_ROOT.as_bytes()).is_some());
        let registry = json!({
            "name": plugin.name,
            "version": plugin.version(),
            "data": plugin.data_folder(),
            "reachesRoot": reaches_root,
            "bin": tree::is_folder(&plugin.files, &RelPath::of("bin")),
            "skills": skills,
            "commands": commands,
            "agents": agents,
            "instructions": instructions,
            "mcp": servers::mcp(out),
            "lsp": servers::lsp(out),
            "hooks": hooks::write(out),
        });
        out.write_data("plugin.js", "opencode/plugin.js", registry);
        out.lose_plugin_parts(&["lspServers", "bin"]);
    }
}

/// OpenCode sends instructions to every agent, the main one and subagents alike.
fn instructions(out: &mut Output<'_>) -> Vec<Value> {
    let mut entries = Vec::new();
    for convention in out.file_prose() {
        // The host reads the file's name as a glob, so it must be plain.
        let path = RelPath::of(&format!("instructions/{}.md", slug(&convention.name)));
        let prose = out.prose(&convention.body, &convention.path, Root::Filled);
        entries.push(json!({"file": path, "fill": prose.text.contains("${CLAUDE_")}));
        out.write(path, "opencode/prompt.md", &convention.path, (), prose.into_body());
    }
    entries
}
