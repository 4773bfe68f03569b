//! Codex's manifest. It is made from Claude Code's, and keeps the other keys of one that the author wrote for Codex.

use serde_json::{Value, json};

use super::views::Manifest;
use crate::generator::model::{Object, slug};
use crate::generator::translate::Output;
use crate::generator::translate::own_manifest::OwnManifest;
use crate::generator::translate::view::present_members;
use crate::generator::tree::{self, RelPath};

/// The author's value for one of these is never kept. The source alone decides the version and what is loaded.
const SOURCE_KEYS: [&str; 6] = ["version", "skills", "commands", "agents", "hooks", "mcpServers"];

/// Writes the manifest, which lists the `skills` folders and names the files of the hooks and the servers.
pub(super) fn write(out: &mut Output<'_>, skills: Vec<String>, hooks_file: Option<String>, mcp_file: Option<String>) {
    let plugin = out.plugin;
    let mut own = OwnManifest::read(out);
    let own_interface = present_members(own.members.shift_remove("interface"));
    let own_display_name = own_interface.get("displayName").and_then(Value::as_str).map(str::to_owned);
    let mut manifest = Manifest {
        name: slug(&plugin.name),
        display_name: plugin.text("displayName").or(own_display_name.as_deref()).unwrap_or(&plugin.name),
        version: plugin.version(),
        description: plugin.text("description"),
        author_name: plugin.fields.get("author").and_then(|author| author["name"].as_str()),
        homepage: plugin.text("homepage"),
        keywords: plugin.strings("keywords"),
        category: plugin.text("category"),
        skills,
        hooks_file,
        mcp_file,
        hides_commands_folder: tree::is_folder(&out.files, &RelPath::of("commands")),
        own_members: Object::new(),
        own_interface: Object::new(),
    };
    // Codex ignores a key that it does not know, so any other key can be kept.
    let top_level = std::mem::take(&mut own.members);
    manifest.own_members =
        own.keep(top_level, &generated_top_level(&manifest), "", |key, _| !SOURCE_KEYS.contains(&key));
    manifest.own_interface = own.keep(own_interface, &generated_interface(&manifest), "interface.", |_, _| true);
    own.report(out);
    out.write_file(".codex-plugin/plugin.json", &manifest);
}

/// The members that the template writes, by Codex's names.
fn generated_top_level(manifest: &Manifest<'_>) -> Value {
    json!({
        "name": manifest.name,
        "version": manifest.version,
        "description": manifest.description,
        "keywords": manifest.keywords,
        "skills": manifest.skills,
        "hooks": manifest.hooks_file,
        "mcpServers": manifest.mcp_file,
    })
}

fn generated_interface(manifest: &Manifest<'_>) -> Value {
    json!({
        "displayName": manifest.display_name,
        "shortDescription": manifest.description,
        "developerName": manifest.author_name,
        "category": manifest.category,
        "websiteURL": manifest.homepage,
    })
}
