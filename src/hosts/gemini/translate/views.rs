//! What the templates in `templates/gemini/` see. A value that is absent is left out of the file.

use serde::Serialize;

use crate::generator::translate::agents::BasicAgent;
use crate::generator::translate::carry::StandardSkill;
use crate::generator::translate::format::{Format, Nulls};
use crate::generator::translate::metadata::Metadata;
use crate::generator::translate::server_views::ServerView;
use crate::generator::translate::view::{FIELDS, View};
use crate::generator::translate::wiring::WiredEvent;
use crate::generator::tree::RelPath;
use crate::generator::{BuiltInTemplate, embed_templates};

pub(in crate::hosts) const TEMPLATES: &[BuiltInTemplate] = embed_templates![
    "gemini/agent.md" => Format::Frontmatter,
    "gemini/command.toml" => Format::Toml,
    "gemini/context.md" => Format::Text,
    "gemini/extension.json" => Format::Json(Nulls::Dropped),
    "gemini/hooks.json" => Format::Json(Nulls::Dropped),
    "gemini/policy.toml" => Format::Toml,
    "gemini/shared-files.md" => Format::Frontmatter,
    "gemini/skill.md" => Format::Frontmatter,
];

#[derive(Serialize)]
pub(super) struct Manifest<'a> {
    #[serde(flatten)]
    pub(super) metadata: Metadata<'a>,
    /// The files of the session prose.
    pub(super) context_files: Vec<RelPath>,
    pub(super) servers: Vec<ServerView<'a>>,
}

impl View for Manifest<'_> {
    const TEMPLATE: &'static str = "gemini/extension.json";
    const NAME: &'static str = "manifest";
}

#[derive(Serialize)]
pub(super) struct Skill<'a>(pub(super) StandardSkill<'a>);

impl View for Skill<'_> {
    const TEMPLATE: &'static str = "gemini/skill.md";
    const NAME: &'static str = "skill";
}

/// The skill whose folder holds the copies of the shared documents.
#[derive(Serialize)]
pub(super) struct SharedFilesSkill<'a> {
    pub(super) name: &'a str,
}

impl View for SharedFilesSkill<'_> {
    const TEMPLATE: &'static str = "gemini/shared-files.md";
    const NAME: &'static str = "skill";
}

#[derive(Serialize)]
pub(super) struct Command {
    pub(super) description: String,
    pub(super) prompt: String,
}

impl View for Command {
    const TEMPLATE: &'static str = "gemini/command.toml";
    const NAME: &'static str = "command";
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
    const TEMPLATE: &'static str = "gemini/agent.md";
    const NAME: &'static str = "agent";
}

#[derive(Serialize)]
pub(super) struct Policy<'a> {
    pub(super) denials: Vec<Denial<'a>>,
}

impl View for Policy<'_> {
    const TEMPLATE: &'static str = "gemini/policy.toml";
    const NAME: &'static str = "policy";
}

/// The tools that one agent may not use.
#[derive(Serialize)]
pub(super) struct Denial<'a> {
    pub(super) agent: &'a str,
    pub(super) tools: Vec<String>,
}

/// A piece of session prose. Its template needs only `body`.
#[derive(Serialize)]
pub(super) struct ContextFile {}

impl View for ContextFile {
    const TEMPLATE: &'static str = "gemini/context.md";
    const NAME: &'static str = FIELDS;
}

#[derive(Serialize)]
pub(super) struct Wiring {
    pub(super) events: Vec<WiredEvent>,
}

impl View for Wiring {
    const TEMPLATE: &'static str = "gemini/hooks.json";
    const NAME: &'static str = "wiring";
}
