//! Checks of `plugin.json` and `marketplace.json`.

use serde_json::Value;

use super::json::Node;
use crate::generator::diagnostic::Diagnostic;

#[rustfmt::skip]
const PLUGIN_KEYS: [&str; 30] = [
    "$schema", "name", "displayName", "version", "description", "author", "homepage", "repository", "license",
    "keywords", "icon", "metadata", "defaultEnabled", "dependencies", "settings", "userConfig", "skills", "commands",
    "agents", "hooks", "mcpServers", "lspServers", "outputStyles", "workflows", "channels", "experimental", "binaries",
    "types", "category", "tags",
];
const CATALOG_KEYS: [&str; 8] =
    ["$schema", "name", "owner", "description", "version", "metadata", "plugins", "renames"];
const RESERVED_PREFIXES: [&str; 3] = ["claude-", "anthropic-", "cc-plugin-"];

/// Whether the name can be a folder, and stand before the `:` of a component's name.
pub(super) fn is_plain_name(name: &str) -> bool {
    (1..=128).contains(&name.len())
        && name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
}

pub(super) fn check_catalog(root: &Node<'_>, diagnostics: &mut Vec<Diagnostic>) {
    root.misspelt_keys(&CATALOG_KEYS, diagnostics);
    check_name(root, diagnostics);
    if !root.value["plugins"].is_array() {
        diagnostics.push(
            root.error("manifest", "the catalog has no `plugins` list")
                .fix("list each plugin with its `name` and `source`"),
        );
    }
    if !root.value["owner"]["name"].is_string() {
        let warning = root.warning("manifest", "Claude Code refuses a catalog without an `owner`");
        diagnostics.push(warning.fix(r#"add "owner": {"name": "..."}"#));
    }
}

pub(super) fn check_plugin(manifest: Option<&Node<'_>>, entry: Option<&Node<'_>>, diagnostics: &mut Vec<Diagnostic>) {
    if let Some(named) = manifest.or(entry) {
        check_name(named, diagnostics);
        check_version(manifest.and_then(|node| node.get("version")).or_else(|| entry?.get("version")), diagnostics);
    }
    check_declarations(manifest, entry, diagnostics);
    let Some(manifest) = manifest else { return };
    manifest.misspelt_keys(&PLUGIN_KEYS, diagnostics);
    if let Some(name) = manifest.get("name").filter(|name| {
        RESERVED_PREFIXES.iter().any(|prefix| name.value.as_str().is_some_and(|name| name.starts_with(prefix)))
    }) {
        diagnostics.push(
            name.warning("manifest", "Claude Code reserves the start of this name")
                .fix("rename the plugin, unless it is Anthropic's own"),
        );
    }
    if let Some(author) = manifest.get("author").filter(|author| !author.value.is_object()) {
        diagnostics
            .push(author.error("manifest", "`author` must be an object").fix(r#"write "author": {"name": "..."}"#));
    }
    for key in ["description", "displayName", "homepage", "license"] {
        let wrong = manifest.get(key).filter(|node| !node.value.is_string());
        diagnostics
            .extend(wrong.map(|node| {
                node.error("manifest", format!("`{key}` must be a string")).fix("put it in double quotes")
            }));
    }
    let listed = entry.and_then(|entry| entry.get("version"));
    if let (Some(listed), Some(version)) = (listed, manifest.text("version"))
        && listed.value != version
    {
        let warning = listed.warning("stamp", format!("the entry's version differs from the manifest's, {version}"));
        diagnostics.push(warning.fix("correct or remove the entry's `version`; `check` fails until then"));
    }
}

/// Forms that Claude Code does not load. The other hosts get what was meant.
fn check_declarations(manifest: Option<&Node<'_>>, entry: Option<&Node<'_>>, diagnostics: &mut Vec<Diagnostic>) {
    let mut warn = |node: Option<Node<'_>>, message: &str, fix: &str| {
        diagnostics.extend(node.map(|node| node.warning("manifest", format!("Claude Code {message}")).fix(fix)));
    };
    let listed = |key: &str| entry.and_then(|entry| entry.get(key));
    let to_manifest = "move it to the plugin's plugin.json";
    let has_components = ["skills", "commands", "agents", "hooks"].iter().any(|key| listed(key).is_some());
    warn(
        listed("strict").filter(|strict| *strict.value == false && has_components && manifest.is_some()),
        "refuses a plugin with a manifest whose `strict: false` entry names components",
        "remove `strict`",
    );
    warn(
        listed("mcpServers").filter(|_| manifest.is_some()),
        "ignores an entry's servers when the plugin has a manifest",
        to_manifest,
    );
    warn(
        listed("hooks").filter(|hooks| !hooks.value.is_object()),
        "reads only inline hooks from an entry",
        to_manifest,
    );
    for node in manifest.into_iter().chain(entry) {
        for key in ["hooks", "mcpServers"] {
            let inner = node.get(key).and_then(|map| map.get(key));
            warn(inner, "does not load an inline map with a file's wrapper", &format!("remove the inner `{key}`"));
        }
        for path in node.get("skills").iter().flat_map(Node::one_or_many) {
            let is_file = path.value.as_str().is_some_and(|path| path.ends_with("/SKILL.md"));
            warn(is_file.then_some(path), "does not load a skill by its file's path", "name its folder");
        }
    }
}

fn check_name(node: &Node<'_>, diagnostics: &mut Vec<Diagnostic>) {
    if !node.text("name").is_some_and(is_plain_name) {
        let error = match node.get("name") {
            Some(name) => name.error("manifest", "no host accepts this name"),
            None => node.error("manifest", "`name` is missing"),
        };
        diagnostics.push(error.fix(r#"use lower-case letters, digits and hyphens, as in "name": "my-plugin""#));
    }
}

fn check_version(version: Option<Node<'_>>, diagnostics: &mut Vec<Diagnostic>) {
    let Some(version) = version else { return };
    // Codex names a folder after the version.
    let is_portable = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_alphanumeric())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || ".+_-".contains(c))
    };
    let fix = r#"write a semantic version, such as "1.0.0""#;
    match version.value {
        Value::String(text) if semver::Version::parse(text).is_ok() => {}
        Value::String(text) if is_portable(text) => {
            diagnostics.push(version.warning("version", "this is not a semantic version").fix(fix))
        }
        _ => diagnostics.push(version.error("version", "hosts refuse this version").fix(fix)),
    }
}
