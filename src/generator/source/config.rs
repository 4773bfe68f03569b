//! The types into which `fnd-gen.toml` is read. The hook tables are in `builtins.rs`, and the tables with a key for
//! each host are in `overrides.rs`.
//!
//! The JSON Schema is generated from these types, and their doc comments are its text. So a note that is meant only for
//! readers of the code is a `//` comment.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::builtins::Builtins;
use super::config_path::ConfigPath;
use super::overrides::{AgentOverrides, ManifestKeys, ModelRow, OwnHookFiles, ServerOverrides};
use super::target::Target;
use super::{config_errors, host_settings};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::LossKind;
use crate::protocol::policy::Profile;
use crate::protocol::{Host, TomlFormat};

pub(crate) const CONFIG_FILE: &str = "fnd-gen.toml";
pub(crate) const LOCK_FILE: &str = "fnd-gen.lock";
const DEFAULT_TAG: &str = "{plugin}--v{version}";

/// The settings of an fnd-gen project. Paths are relative to this file.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "fnd-gen.toml")]
pub(crate) struct Config {
    /// The format of this file. Default: 1.
    // Never read: deserializing the key is what refuses an unknown format.
    #[serde(rename = "format")]
    #[schemars(with = "Option<u64>")]
    _format: TomlFormat,
    /// What a build makes. Default: `plugin`.
    pub(crate) scope: BuildScope,
    /// The plugins that are installed into this repository, by their names in their catalogs.
    pub(crate) install: BTreeMap<String, InstallRequest>,
    /// The Claude Code plugin or marketplace. Default: `source-plugin` if it exists, else this folder.
    pub(crate) source: Option<ConfigPath>,
    /// The output folder. Default: `generated`.
    pub(crate) out: Option<ConfigPath>,
    /// The hosts to build for. Default: the first four.
    pub(crate) targets: Option<Vec<Target>>,
    /// Also write the catalogs beside this file, for `marketplace add owner/repo`.
    pub(crate) root_catalogs: bool,
    /// The catalogs beside this file that you write by hand.
    pub(crate) own_catalogs: OwnCatalogs,
    /// Globs of the files and folders that ship, from the source's root. Default: all of the source.
    pub(crate) include: Option<Vec<ConfigPath>>,
    /// Globs of files and folders in the source that are not part of it.
    pub(crate) exclude: Vec<ConfigPath>,
    /// The folder of template overrides and partials. Default: `templates`, unless that lies in the source.
    pub(crate) templates: Option<ConfigPath>,
    /// What a Claude Code model alias or id means on each other host.
    pub(crate) models: BTreeMap<String, ModelRow>,
    /// Version stamps in text files.
    pub(crate) markers: Vec<Marker>,
    pub(crate) release: Release,
    pub(crate) losses: LossPolicy,
    /// The level of a diagnostic, by its code.
    pub(crate) lints: BTreeMap<String, LintLevel>,
    /// Settings for one plugin, by its name.
    pub(crate) plugins: BTreeMap<String, PluginConfig>,
}

impl Config {
    /// Reads the text of a config, or explains the first mistake in it.
    pub(crate) fn parse(text: &str) -> Result<Self, Diagnostic> {
        Self::read_toml(text).map_err(|error| config_errors::explain(text, &error).file(CONFIG_FILE))
    }

    fn read_toml(text: &str) -> Result<Self, toml_edit::de::Error> {
        let config = toml_edit::de::from_str(text)?;
        // `Config` holds each host's settings as untyped values, so their types are checked in a pass of their own.
        host_settings::check(text)?;
        Ok(config)
    }

    /// The hosts to build for, in the registry's order.
    pub(crate) fn hosts(&self) -> Vec<Host> {
        match &self.targets {
            Some(targets) => Target::hosts_of(targets),
            None => Host::all().filter(|host| host.facts().is_default_target).collect(),
        }
    }

    /// A plugin's settings, which are the defaults if the config does not name it.
    pub(crate) fn plugin(&self, name: &str) -> &PluginConfig {
        static DEFAULT: LazyLock<PluginConfig> = LazyLock::new(PluginConfig::default);
        self.plugins.get(name).unwrap_or(&DEFAULT)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum BuildScope {
    /// A plugin for each host.
    #[default]
    Plugin,
    /// Each host's project files, from this repository's `.claude/`, `CLAUDE.md` and `.mcp.json`.
    Project,
}

// The table `[install.NAME]`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { source = \"owner/repo\" }")]
pub(crate) struct InstallRequest {
    /// A folder, `owner/repo` or a git URL, each with an optional `@ref`.
    pub(crate) source: String,
    /// The kinds of component to install. Default: all.
    #[serde(default)]
    pub(crate) only: Vec<ComponentKind>,
}

/// A kind of component that `--only` can pick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ComponentKind {
    Skills,
    Agents,
    Commands,
    Hooks,
    Mcp,
}

impl ComponentKind {
    pub(crate) const ALL: [Self; 5] = [Self::Skills, Self::Agents, Self::Commands, Self::Hooks, Self::Mcp];
}

// A place in one of the author's files that must hold the version.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a `[[markers]]` table")]
pub(crate) struct Marker {
    pub(crate) file: ConfigPath,
    /// Literal text with `{version}` where the version stands. No match is an error.
    pub(crate) pattern: Option<String>,
    /// In place of `pattern`, for TOML or JSON: a path such as `package.version` or `package[name=demo].version`.
    pub(crate) key: Option<String>,
    /// Whose version, when the source has several plugins.
    pub(crate) plugin: Option<String>,
    /// Whether the file may be missing, as one that you mean to delete.
    #[serde(default)]
    pub(crate) optional: bool,
}

/// Where the catalogs beside this file must point at the output, a build changes only each entry's `source` in these.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub(crate) struct OwnCatalogs {
    /// The hosts whose catalog is yours.
    pub(crate) hosts: Vec<Host>,
    /// The folder of each entry of Claude Code's catalog, by the entry's name. It stands in for the entry's `source`.
    pub(crate) folders: BTreeMap<String, String>,
}

// How releases are tagged and published.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub(crate) struct Release {
    /// A release's git tag. Default: `{plugin}--v{version}`.
    tag: Option<String>,
    /// Where `fnd-gen dist --branch` is published. Catalogs beside this file then install from there.
    pub(crate) dist: Option<DistBranch>,
    /// The Markdown file in which `build` keeps the install lines. Default: README.md, if it has the marked block.
    pub(crate) readme: Option<ConfigPath>,
}

impl Release {
    /// The file that has the block of install lines, if any has, relative to the project.
    pub(crate) fn readme_name(&self) -> &str {
        self.readme.as_deref().unwrap_or("README.md")
    }

    /// The name of the git tag for one version of a plugin.
    pub(crate) fn tag(&self, plugin: &str, version: &str) -> String {
        let pattern = self.tag.as_deref().unwrap_or(DEFAULT_TAG);
        pattern.replace("{plugin}", plugin).replace("{version}", version)
    }
}

// The git branch from which users install the built plugins.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { url = \"https://...\", branch = \"dist\" }")]
pub(crate) struct DistBranch {
    /// The repository's address on a server, such as `https://github.com/OWNER/REPO.git`.
    pub(crate) url: String,
    pub(crate) branch: String,
}

/// What to do about things that a host cannot do.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub(crate) struct LossPolicy {
    pub(crate) unaccepted: Unaccepted,
    pub(crate) accept: Vec<Acceptance>,
}

// What a build does about a loss that no entry of `accept` matches.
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
    pub(crate) file: Option<ConfigPath>,
}

// What a diagnostic is reported as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum LintLevel {
    /// Stop the command.
    Error,
    /// Report it and carry on.
    #[serde(alias = "warning")]
    Warn,
    /// Carry on without a word.
    Allow,
}

// The table `[plugins.NAME]`.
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
    /// Further keys for a host's manifest.
    pub(crate) manifest: ManifestKeys,
    /// A hook file or an adapter that you wrote for a host. It runs there in place of your Claude Code hooks.
    pub(crate) own_hooks: OwnHookFiles,
    /// The hosts on which skills and commands keep their names, without the plugin's name in front.
    pub(crate) unprefixed_skills: Vec<Host>,
    /// The servers that Cursor's `mcp.pruned.json` keeps, most important first.
    pub(crate) mcp_priority: Vec<String>,
}
