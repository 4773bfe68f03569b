//! Reads a project as leniently as Claude Code does, and names what a host would drop silently.

mod builtins;
mod bundled;
mod catalog;
mod components;
pub(crate) mod config;
mod config_errors;
mod frontmatter;
mod hooks;
pub(crate) mod host_settings;
mod json;
mod layout;
mod lints;
mod manifest;
mod mcp;
mod module;
pub(crate) mod overrides;
mod plugin;
mod project;
pub(crate) mod yaml;

pub(crate) use catalog::{PluginSource, parse_marketplace, read_catalog};
pub(crate) use config_errors::check_config;
pub(crate) use module::is_left_by_host;
pub(crate) use plugin::load_plugin;
pub(crate) use project::{Locations, Project};

use super::diagnostic::Diagnostic;
use super::tree::File;

/// A file as text, or the error that says why it is not.
pub(crate) fn text_of<'a>(file: &'a File, shown: &str) -> Result<&'a str, Diagnostic> {
    // UTF-16 without a byte order mark is valid UTF-8, with a NUL in each pair.
    let is_wide = file.bytes.iter().take(2).any(|byte| *byte == 0);
    if is_wide { Err(0) } else { file.text().map_err(|error| error.valid_up_to()) }.map_err(|length| {
        let valid = String::from_utf8_lossy(&file.bytes[..length]);
        Diagnostic::error("encoding", "the file is not UTF-8 text")
            .file(shown)
            .span(&valid, valid.len()..valid.len())
            .fix("save it as UTF-8; hosts do not read UTF-16 or a Windows code page")
    })
}

#[cfg(fuzzing)]
pub(crate) fn fuzz_frontmatter(text: &str) {
    if let Ok(read) = frontmatter::Markdown::parse(&File::new(text), String::new()) {
        read.fields.keys().for_each(|key| drop((read.string(key), read.flag(key), read.rules(key), read.words(key))));
        read.misspelt_keys(&["name", "description"], &mut Vec::new());
    }
}
