//! What the templates in `templates/agent-plugins/` see. A value that is absent is left out of the file.

use serde::Serialize;

use crate::generator::translate::carry::StandardSkill;
use crate::generator::translate::format::{Format, Nulls};
use crate::generator::translate::metadata::Metadata;
use crate::generator::translate::server_views::ServerView;
use crate::generator::translate::view::View;
use crate::generator::{BuiltInTemplate, embed_templates};

pub(in crate::hosts) const TEMPLATES: &[BuiltInTemplate] = embed_templates![
    "agent-plugins/mcp.json" => Format::Json(Nulls::Dropped),
    "agent-plugins/plugin.json" => Format::Json(Nulls::Dropped),
    "agent-plugins/skill.md" => Format::Frontmatter,
];

#[derive(Serialize)]
pub(super) struct Manifest<'a>(pub(super) Metadata<'a>);

impl View for Manifest<'_> {
    const TEMPLATE: &'static str = "agent-plugins/plugin.json";
    const NAME: &'static str = "manifest";
}

#[derive(Serialize)]
pub(super) struct Skill<'a>(pub(super) StandardSkill<'a>);

impl View for Skill<'_> {
    const TEMPLATE: &'static str = "agent-plugins/skill.md";
    const NAME: &'static str = "skill";
}

#[derive(Serialize)]
pub(super) struct McpFile<'a> {
    pub(super) servers: Vec<ServerView<'a>>,
}

impl View for McpFile<'_> {
    const TEMPLATE: &'static str = "agent-plugins/mcp.json";
    const NAME: &'static str = "mcp";
}
