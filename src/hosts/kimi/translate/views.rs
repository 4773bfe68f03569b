//! What the templates in `templates/kimi/` see. A value that is absent is left out of the file.

use serde::Serialize;

use crate::generator::translate::agent_tools::ToolLists;
use crate::generator::translate::format::{Format, Nulls};
use crate::generator::translate::metadata::{FolderCatalog, Metadata};
use crate::generator::translate::server_views::ServerView;
use crate::generator::translate::skills::SkillWithInvocation;
use crate::generator::translate::view::View;
use crate::generator::{BuiltInTemplate, embed_templates};

pub(in crate::hosts) const TEMPLATES: &[BuiltInTemplate] = embed_templates![
    "kimi/agent.md" => Format::Frontmatter,
    "kimi/marketplace.json" => Format::Json(Nulls::Dropped),
    "kimi/plugin.json" => Format::Json(Nulls::Dropped),
    "kimi/skill.md" => Format::Frontmatter,
    "kimi/system.md" => Format::Text,
];

#[derive(Serialize)]
pub(super) struct CatalogView<'a>(pub(super) FolderCatalog<'a>);

impl View for CatalogView<'_> {
    const TEMPLATE: &'static str = "kimi/marketplace.json";
    const NAME: &'static str = "catalog";
}

#[derive(Serialize)]
pub(super) struct Manifest<'a> {
    #[serde(flatten)]
    pub(super) metadata: Metadata<'a>,
    /// The skills' folders.
    pub(super) skills: Vec<String>,
    pub(super) has_agents: bool,
    /// The file of the session prose.
    pub(super) prose_file: Option<String>,
    pub(super) hooks: Vec<Hook>,
    pub(super) servers: Vec<ServerView<'a>>,
}

impl View for Manifest<'_> {
    const TEMPLATE: &'static str = "kimi/plugin.json";
    const NAME: &'static str = "manifest";
}

#[derive(Serialize)]
pub(super) struct Hook {
    pub(super) event: &'static str,
    /// Without a matcher, the hook runs for every tool.
    pub(super) matcher: Option<String>,
    pub(super) command: String,
    pub(super) timeout_seconds: u64,
}

#[derive(Serialize)]
pub(super) struct Skill<'a> {
    #[serde(flatten)]
    pub(super) with_invocation: SkillWithInvocation<'a>,
    /// The names of the positional arguments.
    pub(super) arguments: &'a [String],
}

impl View for Skill<'_> {
    const TEMPLATE: &'static str = "kimi/skill.md";
    const NAME: &'static str = "skill";
}

#[derive(Serialize)]
pub(super) struct AgentView<'a> {
    pub(super) name: &'a str,
    pub(super) description: String,
    pub(super) tools: ToolLists,
    /// Whether the agent must be told which skills there are.
    pub(super) may_use_skills: bool,
}

impl View for AgentView<'_> {
    const TEMPLATE: &'static str = "kimi/agent.md";
    const NAME: &'static str = "agent";
}

#[derive(Serialize)]
pub(super) struct SystemPrompt<'a> {
    pub(super) pieces: Vec<ProsePiece<'a>>,
}

impl View for SystemPrompt<'_> {
    const TEMPLATE: &'static str = "kimi/system.md";
    const NAME: &'static str = "prose";
}

#[derive(Serialize)]
pub(super) struct ProsePiece<'a> {
    pub(super) name: &'a str,
    pub(super) text: String,
}
