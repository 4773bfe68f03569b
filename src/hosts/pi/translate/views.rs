//! What the templates in `templates/pi/` see. A value that is absent is left out of the file.

use serde::Serialize;

use crate::generator::translate::agent_tools::ToolLists;
use crate::generator::translate::agents::BasicAgent;
use crate::generator::translate::format::{Format, Nulls};
use crate::generator::translate::npm_package::NpmPackage;
use crate::generator::translate::skills::SkillWithInvocation;
use crate::generator::translate::view::{FIELDS, View};
use crate::generator::translate::wiring::AdapterHooks;
use crate::generator::tree::RelPath;
use crate::generator::{BuiltInTemplate, embed_templates};
use crate::hosts::opencode::translate::views::McpServer;

pub(in crate::hosts) const TEMPLATES: &[BuiltInTemplate] = embed_templates![
    "pi/extension.js" => Format::Text,
    "pi/hooks.js" => Format::Text,
    "pi/package.json" => Format::Json(Nulls::Kept),
    "pi/registry.json" => Format::Json(Nulls::Dropped),
    "pi/skill.md" => Format::Frontmatter,
];

#[derive(Serialize)]
pub(super) struct Package {
    #[serde(flatten)]
    pub(super) package: NpmPackage,
    /// The extension that the author wrote for Pi.
    pub(super) own_extension: Option<String>,
}

impl View for Package {
    const TEMPLATE: &'static str = "pi/package.json";
    const NAME: &'static str = "package";
}

/// All that the extension registers with Pi. Paths are relative to the plugin's folder.
#[derive(Serialize)]
pub(super) struct Registry<'a> {
    pub(super) name: String,
    pub(super) version: Option<&'a str>,
    /// Where the plugin may keep data, relative to the user's home folder.
    pub(super) data_folder: String,
    pub(super) skills: Vec<RelPath>,
    pub(super) agents: Vec<AgentEntry<'a>>,
    /// The files of the session prose.
    pub(super) instructions: Vec<RelPath>,
    pub(super) mcp_servers: Vec<McpServer<'a>>,
    pub(super) hooks: Option<AdapterHooks>,
}

impl View for Registry<'_> {
    const TEMPLATE: &'static str = "pi/registry.json";
    const NAME: &'static str = "registry";
}

#[derive(Serialize)]
pub(super) struct AgentEntry<'a> {
    #[serde(flatten)]
    pub(super) basic: BasicAgent<'a>,
    pub(super) file: RelPath,
    pub(super) tools: ToolLists,
}

#[derive(Serialize)]
pub(super) struct Skill<'a>(pub(super) SkillWithInvocation<'a>);

impl View for Skill<'_> {
    const TEMPLATE: &'static str = "pi/skill.md";
    const NAME: &'static str = "skill";
}

/// The script that Pi loads.
#[derive(Serialize)]
pub(super) struct Extension {
    pub(super) has_hooks: bool,
}

impl View for Extension {
    const TEMPLATE: &'static str = "pi/extension.js";
    const NAME: &'static str = "extension";
}

/// The script that carries events to `fnd-hook`.
#[derive(Serialize)]
pub(super) struct HookAdapter {}

impl View for HookAdapter {
    const TEMPLATE: &'static str = "pi/hooks.js";
    const NAME: &'static str = FIELDS;
}
