//! Checks of `marketplace.json`, and of a plugin's `plugin.json` together with its catalog entry.

use serde_json::Value;

use super::json::Node;
use crate::generator::diagnostic::{Cost, Diagnostic};

#[rustfmt::skip]
const PLUGIN_KEYS: [&str; 30] = [
    "$schema", "name", "displayName", "version", "description", "author", "homepage", "repository", "license",
    "keywords", "icon", "metadata", "defaultEnabled", "dependencies", "settings", "userConfig", "skills", "commands",
    "agents", "hooks", "mcpServers", "lspServers", "outputStyles", "workflows", "channels", "experimental", "binaries",
    "types", "category", "tags",
];
const CATALOG_KEYS: [&str; 8] =
    ["$schema", "name", "owner", "description", "version", "metadata", "plugins", "renames"];
const STRING_KEYS: [&str; 4] = ["description", "displayName", "homepage", "license"];
const COMPONENT_KEYS: [&str; 4] = ["skills", "commands", "agents", "hooks"];
const RESERVED_PREFIXES: [&str; 3] = ["claude-", "anthropic-", "cc-plugin-"];
const MAX_NAME_BYTES: usize = 128;

/// Checks the top level of `marketplace.json`.
pub(super) fn check_catalog(catalog: &Node<'_>, diagnostics: &mut Vec<Diagnostic>) {
    catalog.warn_of_misspelt_keys(&CATALOG_KEYS, diagnostics);
    diagnostics.extend(check_name(catalog));
    if !catalog.value["plugins"].is_array() {
        let error = catalog.error("manifest", "the catalog has no `plugins` list");
        diagnostics.push(error.fix("list each plugin with its `name` and `source`"));
    }
    if !catalog.value["owner"]["name"].is_string() {
        let warning = catalog.warning("manifest", "Claude Code refuses a catalog without an `owner`");
        diagnostics.push(warning.fix(r#"add "owner": {"name": "..."}"#));
    }
}

/// Checks a plugin's manifest and its catalog entry. A plugin may lack either, or both.
pub(super) fn check_plugin(manifest: Option<&Node<'_>>, entry: Option<&Node<'_>>, diagnostics: &mut Vec<Diagnostic>) {
    if let Some(naming_node) = manifest.or(entry) {
        diagnostics.extend(check_name(naming_node));
    }
    let manifest_version = manifest.and_then(|manifest| manifest.get("version"));
    let entry_version = entry.and_then(|entry| entry.get("version"));
    if let Some(version) = manifest_version.as_ref().or(entry_version.as_ref()) {
        diagnostics.extend(check_version(version));
    }
    if let Some(entry) = entry {
        if manifest.is_some() {
            check_entry_beside_manifest(entry, diagnostics);
        }
        diagnostics.extend(check_entry_hooks(entry));
    }
    for node in manifest.into_iter().chain(entry) {
        check_component_forms(node, diagnostics);
    }
    if let Some(manifest) = manifest {
        manifest.warn_of_misspelt_keys(&PLUGIN_KEYS, diagnostics);
        diagnostics.extend(check_reserved_name(manifest));
        check_types(manifest, diagnostics);
        diagnostics.extend(entry_version.and_then(|version| check_versions_agree(manifest, &version)));
    }
}

/// Whether the name can be a folder's name, and the `plugin` in `plugin:skill`.
pub(super) fn is_plain_name(name: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&name.len())
        && name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
}

/// Checks the `name` of a catalog, a manifest or an entry.
fn check_name(node: &Node<'_>) -> Option<Diagnostic> {
    if node.text("name").is_some_and(is_plain_name) {
        return None;
    }
    let error = match node.get("name") {
        Some(name) => name.error("manifest", "not every host accepts this name"),
        None => node.error("manifest", "`name` is missing"),
    };
    // Claude Code takes any name that has no space. The build then goes on under the name's slug.
    let suits_claude = node.text("name").is_some_and(|name| !name.is_empty() && !name.contains(' '));
    let cost = if suits_claude { Cost::Nothing } else { Cost::Plugin };
    Some(error.costs(cost).fix(r#"use lower-case letters, digits and hyphens, as in "name": "my-plugin""#))
}

fn check_reserved_name(manifest: &Node<'_>) -> Option<Diagnostic> {
    let node = manifest.get("name")?;
    let name = node.value.as_str()?;
    if !RESERVED_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
        return None;
    }
    let warning = node.warning("manifest", "Claude Code reserves the start of this name");
    Some(warning.fix("rename the plugin, unless it is Anthropic's own"))
}

fn check_version(version: &Node<'_>) -> Option<Diagnostic> {
    let fix = r#"write a semantic version, such as "1.0.0""#;
    match version.value {
        Value::String(text) if semver::Version::parse(text).is_ok() => None,
        Value::String(text) if is_portable_version(text) => {
            Some(version.warning("version", "this is not a semantic version").fix(fix))
        }
        Value::String(_) => Some(version.error("version", "some hosts refuse this version").fix(fix)),
        _ => Some(version.error("version", "hosts refuse a version that is no string").costs(Cost::Plugin).fix(fix)),
    }
}

/// Whether every host takes this version.
pub(super) fn is_usable_version(version: &str) -> bool {
    semver::Version::parse(version).is_ok() || is_portable_version(version)
}

/// Whether the version can be a folder's name. Some hosts install a plugin into a folder named after its version.
fn is_portable_version(version: &str) -> bool {
    version.starts_with(|c: char| c.is_ascii_alphanumeric())
        && version.chars().all(|c| c.is_ascii_alphanumeric() || ".+_-".contains(c))
}

fn check_versions_agree(manifest: &Node<'_>, entry_version: &Node<'_>) -> Option<Diagnostic> {
    let version = manifest.text("version")?;
    if entry_version.value == version {
        return None;
    }
    let warning = entry_version.warning("stamp", format!("the entry's version differs from the manifest's, {version}"));
    Some(warning.fix("correct or remove the entry's `version`; the output has the manifest's"))
}

/// Checks the types of the manifest's descriptive keys.
fn check_types(manifest: &Node<'_>, diagnostics: &mut Vec<Diagnostic>) {
    if let Some(author) = manifest.get("author")
        && !author.value.is_object()
    {
        let error = author.error("manifest", "`author` must be an object").costs(Cost::Nothing);
        diagnostics.push(error.fix(r#"write "author": {"name": "..."}"#));
    }
    for key in STRING_KEYS {
        if let Some(node) = manifest.get(key)
            && !node.value.is_string()
        {
            let error = node.error("manifest", format!("`{key}` must be a string")).costs(Cost::Nothing);
            diagnostics.push(error.fix("put it in double quotes"));
        }
    }
}

// The checks below find forms that Claude Code does not load. They only warn, because fnd-gen understands these forms
// and still builds them for the other hosts.

const MOVE_TO_MANIFEST: &str = "move it to the plugin's plugin.json";

/// Checks the catalog entry of a plugin that also has a manifest. Claude Code then accepts less in the entry.
fn check_entry_beside_manifest(entry: &Node<'_>, diagnostics: &mut Vec<Diagnostic>) {
    let names_components = COMPONENT_KEYS.iter().any(|key| entry.get(key).is_some());
    if let Some(strict) = entry.get("strict")
        && *strict.value == false
        && names_components
    {
        let message = "Claude Code refuses a plugin with a manifest whose `strict: false` entry names components";
        diagnostics.push(strict.warning("manifest", message).fix("remove `strict`"));
    }
    if let Some(servers) = entry.get("mcpServers") {
        let message = "Claude Code ignores an entry's servers when the plugin has a manifest";
        diagnostics.push(servers.warning("manifest", message).fix(MOVE_TO_MANIFEST));
    }
}

/// The warning for an entry that gives its hooks by path.
fn check_entry_hooks(entry: &Node<'_>) -> Option<Diagnostic> {
    let hooks = entry.get("hooks")?;
    if hooks.value.is_object() {
        return None;
    }
    Some(hooks.warning("manifest", "Claude Code reads only inline hooks from an entry").fix(MOVE_TO_MANIFEST))
}

/// Warns of the wrong ways in which a manifest or an entry can name hooks, servers and skills.
fn check_component_forms(node: &Node<'_>, diagnostics: &mut Vec<Diagnostic>) {
    // `"hooks": {"hooks": ...}` repeats the wrapper that only a separate file should have.
    for key in ["hooks", "mcpServers"] {
        if let Some(inner) = node.get(key).and_then(|map| map.get(key)) {
            let warning = inner.warning("manifest", "Claude Code does not load an inline map with a file's wrapper");
            diagnostics.push(warning.fix(format!("remove the inner `{key}`")));
        }
    }
    for skill in node.values_under("skills") {
        if skill.value.as_str().is_some_and(|path| path.ends_with("/SKILL.md")) {
            let warning = skill.warning("manifest", "Claude Code does not load a skill by its file's path");
            diagnostics.push(warning.fix("name its folder"));
        }
    }
}
