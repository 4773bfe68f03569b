//! What the templates in `templates/cursor/` see. A value that is absent is left out of the file.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::Value;

use crate::generator::model::Object;
use crate::generator::translate::carry::StandardSkill;
use crate::generator::translate::format::{Format, Nulls};
use crate::generator::translate::view::View;
use crate::generator::{BuiltInTemplate, embed_templates};

pub(in crate::hosts) const TEMPLATES: &[BuiltInTemplate] = embed_templates![
    "cursor/agent.md" => Format::Frontmatter,
    "cursor/command.md" => Format::Frontmatter,
    "cursor/hooks.json" => Format::Json(Nulls::Dropped),
    "cursor/marketplace.json" => Format::Json(Nulls::Dropped),
    "cursor/mcp.json" => Format::Json(Nulls::Dropped),
    "cursor/plugin.json" => Format::Json(Nulls::Dropped),
    "cursor/rule.mdc" => Format::Frontmatter,
    "cursor/skill.md" => Format::Frontmatter,
];

#[derive(Serialize)]
pub(super) struct CatalogView<'a> {
    pub(super) name: &'a str,
    pub(super) owner: Person<'a>,
    pub(super) description: Option<&'a str>,
    pub(super) plugins: Vec<CatalogEntry<'a>>,
}

impl View for CatalogView<'_> {
    const TEMPLATE: &'static str = "cursor/marketplace.json";
    const NAME: &'static str = "catalog";
}

/// Cursor's schema allows no version in an entry.
#[derive(Serialize)]
pub(super) struct CatalogEntry<'a> {
    pub(super) name: String,
    pub(super) folder: &'a str,
    pub(super) description: Option<&'a str>,
}

/// An owner or an author. Cursor's schemas allow no `url`.
#[derive(Serialize)]
pub(super) struct Person<'a> {
    pub(super) name: &'a str,
    pub(super) email: Option<&'a str>,
}

#[derive(Serialize)]
pub(super) struct Manifest<'a> {
    pub(super) name: String,
    pub(super) display_name: Option<&'a str>,
    pub(super) version: Option<&'a str>,
    pub(super) description: Option<&'a str>,
    pub(super) author: Option<Person<'a>>,
    pub(super) homepage: Option<&'a str>,
    pub(super) repository: Option<&'a str>,
    pub(super) license: Option<&'a str>,
    /// A list of strings, as is `tags`.
    pub(super) keywords: Option<&'a Value>,
    pub(super) category: Option<&'a str>,
    pub(super) tags: Option<&'a Value>,
    /// These four list the components' paths. An empty list keeps Cursor out of the default folder.
    pub(super) skills: Option<Vec<String>>,
    pub(super) commands: Option<Vec<String>>,
    pub(super) agents: Option<Vec<String>>,
    pub(super) rules: Option<Vec<String>>,
    pub(super) hooks_file: Option<String>,
    pub(super) mcp: McpDeclaration,
    /// The members that are kept from the author's own manifest for Cursor.
    pub(super) own_members: Object,
}

impl View for Manifest<'_> {
    const TEMPLATE: &'static str = "cursor/plugin.json";
    const NAME: &'static str = "manifest";
}

/// What the manifest says of MCP servers.
#[derive(Default, Serialize)]
pub(super) struct McpDeclaration {
    pub(super) file: Option<String>,
    /// Whether the plugin has no servers, and its source has a file that Cursor would by default read servers from.
    pub(super) hides_default_file: bool,
    pub(super) variables: Vec<Variable>,
    /// The names of the variables that have no default.
    pub(super) required_variables: Vec<String>,
}

/// A value that the user enters in Cursor's plugin settings.
#[derive(Serialize)]
pub(super) struct Variable {
    pub(super) name: String,
    pub(super) title: String,
    pub(super) description: Option<String>,
    pub(super) default: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Skill<'a> {
    #[serde(flatten)]
    pub(super) standard: StandardSkill<'a>,
    /// The globs that the skill applies to, as the author wrote them.
    pub(super) paths: Option<&'a Value>,
    pub(super) model_invocable: bool,
    pub(super) user_invocable: bool,
}

impl View for Skill<'_> {
    const TEMPLATE: &'static str = "cursor/skill.md";
    const NAME: &'static str = "skill";
}

#[derive(Serialize)]
pub(super) struct Command<'a> {
    pub(super) name: &'a str,
    pub(super) description: Cow<'a, str>,
}

impl View for Command<'_> {
    const TEMPLATE: &'static str = "cursor/command.md";
    const NAME: &'static str = "command";
}

#[derive(Serialize)]
pub(super) struct AgentView<'a> {
    pub(super) name: &'a str,
    pub(super) description: Cow<'a, str>,
    /// The model's id, with any effort in brackets after it.
    pub(super) model: Option<String>,
    pub(super) readonly: Option<bool>,
    pub(super) is_background: Option<bool>,
    /// `readonly` if the agent may only read. In a plugin, Cursor's loader acts on this key and ignores `readonly`.
    pub(super) permission_mode: Option<&'static str>,
    /// The agent's settings from `fnd-gen.toml` that the fields above have not used. The template writes them as they
    /// are.
    pub(super) added_settings: Object,
}

impl View for AgentView<'_> {
    const TEMPLATE: &'static str = "cursor/agent.md";
    const NAME: &'static str = "agent";
}

/// A rule that always applies. It holds text that the plugin gives the model for a whole session.
#[derive(Serialize)]
pub(super) struct Rule {
    pub(super) name: String,
}

impl View for Rule {
    const TEMPLATE: &'static str = "cursor/rule.mdc";
    const NAME: &'static str = "rule";
}

/// The hook file, which says which command runs on each event.
#[derive(Serialize)]
pub(super) struct Wiring {
    /// One for each event.
    pub(super) handlers: Vec<Handler>,
}

impl View for Wiring {
    const TEMPLATE: &'static str = "cursor/hooks.json";
    const NAME: &'static str = "wiring";
}

#[derive(Serialize)]
pub(super) struct Handler {
    pub(super) event: &'static str,
    pub(super) command: String,
    /// Without a matcher, the handler runs for every tool.
    pub(super) matcher: Option<String>,
    /// How many seconds the host waits for the hook.
    pub(super) timeout: u64,
}

#[derive(Serialize)]
pub(super) struct McpFile<'a> {
    pub(super) servers: Vec<&'a ServerView<'a>>,
}

impl View for McpFile<'_> {
    const TEMPLATE: &'static str = "cursor/mcp.json";
    const NAME: &'static str = "mcp";
}

#[derive(Serialize)]
pub(super) struct ServerView<'a> {
    pub(super) name: &'a str,
    /// The template sees this as either `local` or `remote`.
    #[serde(flatten)]
    pub(super) connection: Connection,
}

/// Every string in here has Cursor's placeholders.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Connection {
    Local { command: String, args: Vec<String>, env: Object },
    Remote { url: String, headers: Object, is_sse: bool },
}
