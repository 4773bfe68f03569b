//! Reads a project as leniently as Claude Code does, and names what a host would drop silently.
//!
//! Reading has three steps:
//!
//! 1. `project` finds the folders and reads the `config`. `refusal` says whether a build can start, and `inputs` reads
//!    the source's files.
//! 2. `catalog` finds the plugins among those files, each as a [`PluginSource`]. `entry` reads one entry of a
//!    marketplace.
//! 3. `plugin` loads one plugin into the model. `component_files` reads its Markdown, and `wiring` reads the JSON that
//!    declares its hooks and servers.
//!
//! `json`, `frontmatter` and `yaml` parse the formats, and can point a diagnostic at a value. A reader reports a
//! mistake and goes on with the rest. `levels` decides whether the mistake then stops the build.

mod builtins;
mod bulk;
mod bundled;
mod catalog;
mod component_files;
mod components;
pub(crate) mod config;
mod config_errors;
mod config_names;
mod config_path;
mod encoding;
mod entry;
pub(crate) mod file_references;
mod frontmatter;
mod hand_written;
mod hook_modules;
mod hooks;
pub(crate) mod host_settings;
mod inclusions;
mod inputs;
mod json;
mod known_keys;
mod layout;
mod left_out;
mod levels;
mod lints;
mod loader;
mod manifest;
mod mcp;
mod output_folder;
pub(crate) mod overrides;
pub(crate) mod own_catalogs;
pub(crate) mod packaging;
mod path_uses;
mod plugin;
mod plugin_source;
mod project;
mod project_folder;
mod prose_paths;
mod refusal;
pub(crate) mod scripts;
mod shell_words;
mod spelling;
mod stray_files;
pub(crate) mod target;
mod templates;
mod unread_files;
mod wiring;
pub(crate) mod yaml;

pub(crate) use catalog::{Listing, parse_marketplace, read_catalog};
pub(crate) use config_names::check_config;
pub(crate) use encoding::text_of;
#[cfg(fuzzing)]
pub(crate) use frontmatter::fuzz_frontmatter;
pub(crate) use hook_modules::is_left_by_host;
pub(crate) use inclusions::COMPONENT_ENTRIES;
pub(crate) use plugin::load_plugin;
pub(crate) use plugin_source::PluginSource;
pub(crate) use project::{Locations, Project};
