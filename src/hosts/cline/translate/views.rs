//! What the templates in `templates/cline/` see. The manifest, the skills and the servers come from those in
//! `templates/agent-plugins/`. A value that is absent is left out of the file.

use serde::Serialize;

use crate::generator::translate::agents::BasicAgent;
use crate::generator::translate::format::{Format, Nulls};
use crate::generator::translate::npm_package::NpmPackage;
use crate::generator::translate::view::{FIELDS, View};
use crate::generator::translate::wiring::AdapterHooks;
use crate::generator::tree::RelPath;
use crate::generator::{BuiltInTemplate, embed_templates};

pub(in crate::hosts) const TEMPLATES: &[BuiltInTemplate] = embed_templates![
    "cline/agent.yml" => Format::Frontmatter,
    "cline/hooks.js" => Format::Text,
    "cline/package.js" => Format::Text,
    "cline/package.json" => Format::Json(Nulls::Kept),
    "cline/plugin.js" => Format::Text,
    "cline/registry.json" => Format::Json(Nulls::Dropped),
];

/// What the script and the installer need to know. Paths are relative to the plugin's folder.
#[derive(Serialize)]
pub(super) struct Registry<'a> {
    pub(super) name: String,
    pub(super) skills: Vec<SkillEntry<'a>>,
    pub(super) workflows: Vec<NamedFile<'a>>,
    pub(super) agents: Vec<NamedFile<'a>>,
    /// The files of the session prose.
    pub(super) instructions: Vec<RelPath>,
    pub(super) hooks: Option<AdapterHooks>,
}

impl View for Registry<'_> {
    const TEMPLATE: &'static str = "cline/registry.json";
    const NAME: &'static str = "registry";
}

#[derive(Serialize)]
pub(super) struct SkillEntry<'a> {
    pub(super) name: &'a str,
    pub(super) description: String,
}

#[derive(Serialize)]
pub(super) struct NamedFile<'a> {
    pub(super) name: &'a str,
    pub(super) file: RelPath,
}

#[derive(Serialize)]
pub(super) struct AgentView<'a> {
    #[serde(flatten)]
    pub(super) basic: BasicAgent<'a>,
    /// Without a list, the agent may use every tool.
    pub(super) tools: Option<Vec<String>>,
    pub(super) max_turns: Option<u64>,
}

impl View for AgentView<'_> {
    const TEMPLATE: &'static str = "cline/agent.yml";
    const NAME: &'static str = "agent";
}

/// The script that Cline loads.
#[derive(Serialize)]
pub(super) struct Script {
    pub(super) has_hooks: bool,
}

impl View for Script {
    const TEMPLATE: &'static str = "cline/plugin.js";
    const NAME: &'static str = "script";
}

/// The script that carries events to `fnd-hook`.
#[derive(Serialize)]
pub(super) struct HookAdapter {}

impl View for HookAdapter {
    const TEMPLATE: &'static str = "cline/hooks.js";
    const NAME: &'static str = FIELDS;
}

#[derive(Serialize)]
pub(super) struct Package(pub(super) NpmPackage);

impl View for Package {
    const TEMPLATE: &'static str = "cline/package.json";
    const NAME: &'static str = "package";
}

/// The script that Cline loads after `cline plugin install`.
#[derive(Serialize)]
pub(super) struct PackageScript {}

impl View for PackageScript {
    const TEMPLATE: &'static str = "cline/package.js";
    const NAME: &'static str = FIELDS;
}
