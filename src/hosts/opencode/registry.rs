//! Reads the registry back from a generated `plugin.js`. OpenCode has no manifest, so the script lists the plugin's
//! components in a JSON object, which is called the registry.

use serde_json::Value;

/// The plugin's entry point.
pub(super) const SCRIPT: &str = "plugin.js";

/// In the script, the registry's JSON follows this text.
pub(super) const TEXT_BEFORE_REGISTRY: &str = "\nconst plugin = ";

/// The JSON that the script assigns to `plugin`.
pub(super) fn parse(script: &str) -> Option<Value> {
    let (_before, from_registry) = script.split_once(TEXT_BEFORE_REGISTRY)?;
    // The script goes on after the registry, so only the first value is read.
    serde_json::Deserializer::from_str(from_registry).into_iter().next()?.ok()
}
