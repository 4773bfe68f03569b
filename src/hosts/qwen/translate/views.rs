//! What the templates in `templates/qwen/` see. A value that is absent is left out of the file.

use serde::Serialize;

use crate::generator::translate::agent_tools::ToolLists;
use crate::generator::translate::agents::BasicAgent;
use crate::generator::translate::format::{Format, Nulls};
use crate::generator::translate::metadata::Metadata;
use crate::generator::translate::server_views::ServerView;
use crate::generator::translate::skills::SkillWithInvocation;
use crate::generator::translate::view::{FIELDS, View};
use crate::generator::translate::wiring::WiredEvent;
use crate::generator::tree::RelPath;
use crate::generator::{BuiltInTemplate, embed_templates};

pub(in crate::hosts) const TEMPLATES: &[BuiltInTemplate] = embed_templates![
    "qwen/agent.md" => Format::Frontmatter,
    "qwen/context.md" => Format::Text,
    "qwen/extension.json" => Format::Json(Nulls::Dropped),
    "qwen/skill.md" => Format::Frontmatter,
];

#[derive(Serialize)]
pub(super) struct Manifest<'a> {
    #[serde(flatten)]
    pub(super) metadata: Metadata<'a>,
    /// The files of the session prose.
    pub(super) context_files: Vec<RelPath>,
    pub(super) events: Vec<WiredEvent>,
    pub(super) servers: Vec<ServerView<'a>>,
}

impl View for Manifest<'_> {
    const TEMPLATE: &'static str = "qwen/extension.json";
    const NAME: &'static str = "manifest";
}

#[derive(Serialize)]
pub(super) struct Skill<'a>(pub(super) SkillWithInvocation<'a>);

impl View for Skill<'_> {
    const TEMPLATE: &'static str = "qwen/skill.md";
    const NAME: &'static str = "skill";
}

#[derive(Serialize)]
pub(super) struct AgentView<'a> {
    #[serde(flatten)]
    pub(super) basic: BasicAgent<'a>,
    pub(super) tools: ToolLists,
}

impl View for AgentView<'_> {
    const TEMPLATE: &'static str = "qwen/agent.md";
    const NAME: &'static str = "agent";
}

/// A piece of session prose. Its template needs only `body`.
#[derive(Serialize)]
pub(super) struct ContextFile {}

impl View for ContextFile {
    const TEMPLATE: &'static str = "qwen/context.md";
    const NAME: &'static str = FIELDS;
}
