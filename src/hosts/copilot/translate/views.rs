//! What the templates in `templates/copilot/` see. A value that is absent is left out of the file.

use serde::Serialize;

use crate::generator::translate::agents::BasicAgent;
use crate::generator::translate::format::{Format, Nulls};
use crate::generator::translate::metadata::{FolderCatalog, Metadata};
use crate::generator::translate::server_views::ServerView;
use crate::generator::translate::skills::SkillWithInvocation;
use crate::generator::translate::view::View;
use crate::generator::translate::wiring::WiredEvent;
use crate::generator::{BuiltInTemplate, embed_templates};

pub(in crate::hosts) const TEMPLATES: &[BuiltInTemplate] = embed_templates![
    "copilot/agent.md" => Format::Frontmatter,
    "copilot/hooks.json" => Format::Json(Nulls::Dropped),
    "copilot/marketplace.json" => Format::Json(Nulls::Dropped),
    "copilot/mcp.json" => Format::Json(Nulls::Dropped),
    "copilot/plugin.json" => Format::Json(Nulls::Dropped),
    "copilot/rule.mdc" => Format::Frontmatter,
    "copilot/skill.md" => Format::Frontmatter,
];

#[derive(Serialize)]
pub(super) struct CatalogView<'a>(pub(super) FolderCatalog<'a>);

impl View for CatalogView<'_> {
    const TEMPLATE: &'static str = "copilot/marketplace.json";
    const NAME: &'static str = "catalog";
}

#[derive(Serialize)]
pub(super) struct Manifest<'a> {
    #[serde(flatten)]
    pub(super) metadata: Metadata<'a>,
    /// The skills' folders.
    pub(super) skills: Vec<String>,
    /// The agents' files.
    pub(super) agents: Vec<String>,
    pub(super) hooks_file: Option<String>,
}

impl View for Manifest<'_> {
    const TEMPLATE: &'static str = "copilot/plugin.json";
    const NAME: &'static str = "manifest";
}

#[derive(Serialize)]
pub(super) struct Skill<'a>(pub(super) SkillWithInvocation<'a>);

impl View for Skill<'_> {
    const TEMPLATE: &'static str = "copilot/skill.md";
    const NAME: &'static str = "skill";
}

#[derive(Serialize)]
pub(super) struct AgentView<'a> {
    #[serde(flatten)]
    pub(super) basic: BasicAgent<'a>,
    /// Without a list, the agent may use every tool.
    pub(super) tools: Option<Vec<String>>,
}

impl View for AgentView<'_> {
    const TEMPLATE: &'static str = "copilot/agent.md";
    const NAME: &'static str = "agent";
}

/// A piece of session prose.
#[derive(Serialize)]
pub(super) struct Rule {
    pub(super) name: String,
}

impl View for Rule {
    const TEMPLATE: &'static str = "copilot/rule.mdc";
    const NAME: &'static str = "rule";
}

#[derive(Serialize)]
pub(super) struct Wiring {
    pub(super) events: Vec<WiredEvent>,
}

impl View for Wiring {
    const TEMPLATE: &'static str = "copilot/hooks.json";
    const NAME: &'static str = "wiring";
}

#[derive(Serialize)]
pub(super) struct McpFile<'a> {
    pub(super) servers: Vec<ServerView<'a>>,
}

impl View for McpFile<'_> {
    const TEMPLATE: &'static str = "copilot/mcp.json";
    const NAME: &'static str = "mcp";
}
