//! Finds a plugin's wiring: the JSON in which it declares its MCP servers, hooks and language servers.
//!
//! Claude Code looks for all three alike: in a default file, in files that the manifest names, and in the manifest
//! itself. Each declaration goes to the reader of its kind.

use super::json::{JsonFile, Node};
use super::layout::declared_path;
use super::loader::Loader;
use super::{hooks, mcp};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::MANIFEST;
use crate::generator::tree::RelPath;

/// The file endings of a bundle, which is an MCP server packed into one archive.
const BUNDLE_ENDINGS: [&str; 2] = [".mcpb", ".dxt"];

/// One kind of declaration.
struct WiringKind {
    manifest_key: &'static str,
    default_file: &'static str,
    /// Adds one declaration to the plugin. The path is that of the file which holds it.
    read: fn(&mut Loader<'_>, &Node<'_>, &RelPath),
}

const KINDS: [WiringKind; 3] = [
    WiringKind { manifest_key: "mcpServers", default_file: ".mcp.json", read: mcp::read },
    WiringKind { manifest_key: "hooks", default_file: "hooks/hooks.json", read: hooks::read },
    WiringKind { manifest_key: "lspServers", default_file: ".lsp.json", read: read_language_servers },
];

/// Adds the servers and hooks to the plugin.
pub(super) fn read_all(loader: &mut Loader<'_>) {
    for kind in &KINDS {
        read_kind(loader, kind);
    }
}

/// Reads the default file, then each file that the manifest or the catalog entry names, and then each inline map in
/// those two. The order matters, because a later server replaces an earlier server of the same name.
fn read_kind(loader: &mut Loader<'_>, kind: &WiringKind) {
    let mut paths = vec![RelPath::of(kind.default_file)];
    let mut inline_maps = Vec::new();
    for node in loader.source.declared(kind.manifest_key) {
        let is_remote_bundle = node.value.as_str().is_some_and(|text| text.starts_with("https://"));
        if is_remote_bundle {
            // The bundle has no file in the plugin, so reports about it name the manifest.
            loader.plugin.bundles.push(RelPath::of(MANIFEST));
        } else if node.value.is_object() {
            inline_maps.push(node);
        } else {
            paths.extend(declared_path(&node, loader.files, loader.diagnostics));
        }
    }
    for path in paths {
        read_file(loader, kind, path);
    }
    for map in inline_maps {
        (kind.read)(loader, &map, &RelPath::of(MANIFEST));
    }
}

/// Reads the file at `path`, if it exists and has not been read yet.
fn read_file(loader: &mut Loader<'_>, kind: &WiringKind, path: RelPath) {
    let Some(file) = loader.files.get(&path) else { return };
    if loader.plugin.hook_and_server_files.contains(&path) {
        return;
    }
    if BUNDLE_ENDINGS.iter().any(|ending| path.as_str().ends_with(ending)) {
        loader.plugin.bundles.push(path);
        return;
    }
    let display_path = loader.plugin.display_path(&path);
    if file.has_bom() {
        let message = "Claude Code loads nothing from this file, because it starts with a byte order mark";
        loader
            .diagnostics
            .push(Diagnostic::warning("bom", message).file(&display_path).fix("save it as UTF-8 without a BOM"));
    }
    match JsonFile::parse(file, display_path) {
        Ok(json) => (kind.read)(loader, &json.root(), &path),
        Err(error) => loader.diagnostics.push(error),
    }
    loader.plugin.hook_and_server_files.push(path);
}

/// Language servers are kept as they are written.
fn read_language_servers(loader: &mut Loader<'_>, map: &Node<'_>, _file: &RelPath) {
    for (name, server) in map.members() {
        loader.plugin.language_servers.insert(name.to_owned(), server.value.clone());
    }
}
