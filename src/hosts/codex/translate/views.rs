//! What the templates in `templates/codex/` see. A value that is absent is left out of the file.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Number, Value};

use crate::generator::model::Object;
use crate::generator::translate::BranchLocation;
use crate::generator::translate::carry::StandardSkill;
use crate::generator::translate::format::{Format, Nulls};
use crate::generator::translate::view::View;
use crate::generator::{BuiltInTemplate, embed_templates};

pub(in crate::hosts) const TEMPLATES: &[BuiltInTemplate] = embed_templates![
    "codex/agent.toml" => Format::Toml,
    "codex/agents.sh" => Format::Executable,
    "codex/hooks.json" => Format::Json(Nulls::Dropped),
    "codex/marketplace.json" => Format::Json(Nulls::Dropped),
    "codex/mcp.json" => Format::Json(Nulls::Dropped),
    "codex/openai.yaml" => Format::Yaml,
    "codex/plugin.json" => Format::Json(Nulls::Dropped),
    "codex/skill.md" => Format::Frontmatter,
];

#[derive(Serialize)]
pub(super) struct CatalogView<'a> {
    pub(super) name: String,
    pub(super) plugins: Vec<CatalogEntry<'a>>,
}

impl View for CatalogView<'_> {
    const TEMPLATE: &'static str = "codex/marketplace.json";
    const NAME: &'static str = "catalog";
}

#[derive(Serialize)]
pub(super) struct CatalogEntry<'a> {
    pub(super) name: String,
    pub(super) folder: &'a str,
    /// Where the plugin is on the dist branch, which is used in place of `folder` if present.
    pub(super) on_branch: Option<&'a BranchLocation<'a>>,
    pub(super) category: Option<&'a str>,
}

#[derive(Serialize)]
pub(super) struct Manifest<'a> {
    pub(super) name: String,
    pub(super) display_name: &'a str,
    pub(super) version: Option<&'a str>,
    pub(super) description: Option<&'a str>,
    pub(super) author_name: Option<&'a str>,
    pub(super) homepage: Option<&'a str>,
    /// A list of strings.
    pub(super) keywords: Option<&'a Value>,
    pub(super) category: Option<&'a str>,
    /// The folders in which Codex looks for skills.
    pub(super) skills: Vec<String>,
    pub(super) hooks_file: Option<String>,
    pub(super) mcp_file: Option<String>,
    /// Whether the plugin ships a `commands` folder, whose files Codex would by default add as further skills.
    pub(super) hides_commands_folder: bool,
    /// The members that are kept from the author's own manifest for Codex, at its top level and in its `interface`.
    pub(super) own_members: Object,
    pub(super) own_interface: Object,
}

impl View for Manifest<'_> {
    const TEMPLATE: &'static str = "codex/plugin.json";
    const NAME: &'static str = "manifest";
}

#[derive(Serialize)]
pub(super) struct Skill<'a>(pub(super) StandardSkill<'a>);

impl View for Skill<'_> {
    const TEMPLATE: &'static str = "codex/skill.md";
    const NAME: &'static str = "skill";
}

/// The `agents/openai.yaml` that lets only the user invoke a skill.
#[derive(Serialize)]
pub(super) struct SkillSettings {
    /// The content of the author's own `agents/openai.yaml`, with `policy.allow_implicit_invocation` set to false.
    /// `None` if the skill has no such file.
    pub(super) own_with_policy: Option<Object>,
}

impl View for SkillSettings {
    const TEMPLATE: &'static str = "codex/openai.yaml";
    const NAME: &'static str = "settings";
}

/// An agent, which Codex calls a role.
#[derive(Serialize)]
pub(super) struct Role<'a> {
    pub(super) name: &'a str,
    pub(super) description: Cow<'a, str>,
    pub(super) model: Option<&'a str>,
    pub(super) effort: Option<&'a str>,
    pub(super) instructions: String,
    /// Whether each named feature of Codex is on.
    pub(super) features: Object,
    /// The agent's settings from `fnd-gen.toml` that the fields above have not used. The template writes them as they
    /// are.
    pub(super) added_settings: Object,
}

impl View for Role<'_> {
    const TEMPLATE: &'static str = "codex/agent.toml";
    const NAME: &'static str = "agent";
}

/// The hook file, which says which command runs on each event.
#[derive(Serialize)]
pub(super) struct Wiring {
    pub(super) events: Vec<Event>,
}

impl View for Wiring {
    const TEMPLATE: &'static str = "codex/hooks.json";
    const NAME: &'static str = "wiring";
}

#[derive(Serialize)]
pub(super) struct Event {
    pub(super) name: &'static str,
    /// The template puts each handler into a matcher group of its own.
    pub(super) handlers: Vec<Handler>,
}

#[derive(Serialize)]
pub(super) struct Handler {
    /// Without a matcher, the handler runs for every tool.
    pub(super) matcher: Option<String>,
    pub(super) command: String,
    pub(super) windows_command: Option<String>,
    /// How many seconds the host waits for the hook.
    pub(super) timeout: u64,
    /// Whether the handler gives the model the plugin's text for a session. The template then lifts Codex's size limit
    /// on context.
    pub(super) sends_prose: bool,
}

#[derive(Serialize)]
pub(super) struct McpFile<'a> {
    pub(super) servers: Vec<ServerView<'a>>,
}

impl View for McpFile<'_> {
    const TEMPLATE: &'static str = "codex/mcp.json";
    const NAME: &'static str = "mcp";
}

#[derive(Serialize)]
pub(super) struct ServerView<'a> {
    pub(super) name: &'a str,
    /// The template sees this as either `local` or `remote`.
    #[serde(flatten)]
    pub(super) connection: Connection,
    /// How long Codex waits for the server to start. Its default is 30 seconds.
    pub(super) startup_seconds: Option<Number>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Connection {
    Local(LocalServer),
    Remote(RemoteServer),
}

#[derive(Serialize)]
pub(super) struct LocalServer {
    pub(super) command: String,
    pub(super) args: Vec<String>,
    /// Whether the server uses `${CLAUDE_PLUGIN_ROOT}`, and so starts in the plugin's folder.
    pub(super) is_bundled: bool,
    /// The variables with fixed values.
    pub(super) env: Object,
    /// The names of the user's variables that Codex passes on.
    pub(super) forwarded_variables: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct RemoteServer {
    pub(super) url: String,
    #[serde(flatten)]
    pub(super) headers: Headers,
}

/// A remote server's headers, by the three ways in which Codex takes one.
#[derive(Default, Serialize)]
pub(super) struct Headers {
    pub(super) fixed_headers: Object,
    /// Maps a header's name to the environment variable that holds its value.
    pub(super) header_variables: Object,
    /// The variable that holds the token of `Authorization: Bearer`.
    pub(super) bearer_variable: Option<String>,
}

/// The script that copies the roles into Codex's home. Its names are slugs, so they need no quotes.
#[derive(Serialize)]
pub(super) struct AgentsScript<'a> {
    pub(super) plugin: String,
    pub(super) agents: Vec<&'a str>,
}

impl View for AgentsScript<'_> {
    const TEMPLATE: &'static str = "codex/agents.sh";
    const NAME: &'static str = "script";
}
