//! `fnd-gen.toml`. The JSON Schema is generated from these types, doc comments included.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::builtins::Builtins;
use super::config_errors::unreadable;
use super::host_settings;
use super::overrides::{AgentOverrides, ModelRow, ServerOverrides};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::LossKind;
use crate::protocol::Host;
use crate::protocol::policy::Profile;

pub(crate) const CONFIG_FILE: &str = "fnd-gen.toml";

/// The settings of an fnd-gen project. Paths are relative to this file.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "fnd-gen.toml")]
pub(crate) struct Config {
    /// The format of this file. Default: 1.
    #[serde(rename = "format")]
    #[schemars(with = "Option<u64>")]
    _format: crate::protocol::TomlFormat,
    /// The Claude Code plugin or marketplace. Default: `source-plugin` if it exists, else this folder.
    pub(crate) source: Option<TypedPath>,
    /// The output folder. Default: `generated`.
    pub(crate) out: Option<TypedPath>,
    /// The hosts to build for. Default: all four.
    pub(crate) targets: Option<Vec<Host>>,
    /// Also write the catalogs beside this file, for `marketplace add owner/repo`.
    pub(crate) root_catalogs: bool,
    /// Globs of files and folders in the source that are not part of it.
    pub(crate) exclude: Vec<TypedPath>,
    /// The folder of template overrides and partials. Default: `templates`, unless that lies in the source.
    pub(crate) templates: Option<TypedPath>,
    /// What a Claude Code model alias or id means on each other host.
    pub(crate) models: BTreeMap<String, ModelRow>,
    /// Version stamps in text files.
    pub(crate) markers: Vec<Marker>,
    pub(crate) release: Release,
    pub(crate) losses: LossPolicy,
    /// Settings for one plugin, by its name.
    pub(crate) plugins: BTreeMap<String, PluginConfig>,
}

/// What a shell or Windows would read another way is refused: taken literally, it names the wrong file in silence.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, description = "")]
pub(crate) struct TypedPath(String);

impl TryFrom<String> for TypedPath {
    type Error = &'static str;

    fn try_from(path: String) -> Result<Self, Self::Error> {
        // In a glob, one may escape a bracket.
        let has_backslash = path.split('\\').skip(1).any(|rest| !rest.starts_with(['[', ']', '{', '}']));
        if path == "~" || path.starts_with("~/") {
            Err("`~` does not stand for the home folder here")
        } else if has_backslash || path.contains(char::is_control) {
            Err("the path holds a backslash")
        } else {
            Ok(Self(path))
        }
    }
}

impl std::ops::Deref for TypedPath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a `[[markers]]` table")]
pub(crate) struct Marker {
    pub(crate) file: TypedPath,
    /// Literal text with `{version}` where the version stands. No match is an error.
    pub(crate) pattern: Option<String>,
    /// In place of `pattern`, for TOML or JSON: a path such as `package.version` or `package[name=demo].version`.
    pub(crate) key: Option<String>,
    /// Whose version, when the source has several plugins.
    pub(crate) plugin: Option<String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub(crate) struct Release {
    /// A release's git tag. Default: `{plugin}--v{version}`.
    tag: Option<String>,
    /// Where `fnd-gen dist --branch` is published. Catalogs beside this file then install from there.
    pub(crate) dist: Option<DistBranch>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { url = \"https://...\", branch = \"dist\" }")]
pub(crate) struct DistBranch {
    /// The repository, as `git clone` takes it.
    pub(crate) url: String,
    pub(crate) branch: String,
}

impl Release {
    pub(crate) fn tag(&self, plugin: &str, version: &str) -> String {
        self.tag.as_deref().unwrap_or("{plugin}--v{version}").replace("{plugin}", plugin).replace("{version}", version)
    }
}

/// What to do about things that a host cannot do.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub(crate) struct LossPolicy {
    pub(crate) unaccepted: Unaccepted,
    pub(crate) accept: Vec<Acceptance>,
}

#[derive(Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Unaccepted {
    /// List the loss and carry on.
    #[default]
    Report,
    /// Treat the loss as an error.
    Fail,
}

/// Accepts the losses that match every key given.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { code = \"color\" }")]
pub(crate) struct Acceptance {
    pub(crate) code: LossKind,
    pub(crate) host: Option<Host>,
    pub(crate) plugin: Option<String>,
    /// A file or folder, relative to the plugin.
    pub(crate) file: Option<TypedPath>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
pub(crate) struct PluginConfig {
    /// The built-in hooks to wire.
    pub(crate) hooks: Builtins,
    /// Ship `fnd-tools`, the runners of the `fnd` plugin, with this plugin.
    pub(crate) tools: bool,
    /// Kinds of project, for prose with a `profile`. The first that matches wins.
    pub(crate) profiles: Vec<Profile>,
    /// Per-host settings for an agent, by its name.
    pub(crate) agents: BTreeMap<String, AgentOverrides>,
    /// Per-host settings for an MCP server, by its name.
    pub(crate) mcp: BTreeMap<String, ServerOverrides>,
    /// The servers that Cursor's `mcp.pruned.json` keeps, most important first.
    pub(crate) mcp_priority: Vec<String>,
}

impl Config {
    pub(crate) fn parse(text: &str) -> Result<Self, Diagnostic> {
        let config = toml_edit::de::from_str(text).map_err(|error| unreadable(text, &error))?;
        host_settings::check(text).map_err(|error| unreadable(text, &error))?;
        Ok(config)
    }

    pub(crate) fn plugin(&self, name: &str) -> &PluginConfig {
        static DEFAULT: std::sync::LazyLock<PluginConfig> = std::sync::LazyLock::new(PluginConfig::default);
        self.plugins.get(name).unwrap_or(&DEFAULT)
    }
}
