//! What the templates in `templates/opencode/` see. A value that is absent is left out of the file.

use std::borrow::Cow;
use std::num::NonZeroU64;

use serde::Serialize;
use serde_json::Value;

use crate::generator::model::Object;
use crate::generator::translate::carry::StandardSkill;
use crate::generator::translate::format::{Format, Nulls};
use crate::generator::translate::npm_package::NpmPackage;
use crate::generator::translate::view::{FIELDS, View};
use crate::generator::translate::wiring::AdapterHooks;
use crate::generator::tree::RelPath;
use crate::generator::{BuiltInTemplate, embed_templates};
use crate::hosts::opencode::registry::TEXT_BEFORE_REGISTRY;
use crate::hosts::opencode::settings::{HexColor, OpencodeMode};

pub(in crate::hosts) const TEMPLATES: &[BuiltInTemplate] = embed_templates![
    "opencode/hooks.js" => Format::Text,
    "opencode/package.json" => Format::Json(Nulls::Kept),
    "opencode/plugin.js" => SCRIPT_WITH_REGISTRY,
    "opencode/prompt.md" => Format::Text,
    "opencode/skill.md" => Format::Frontmatter,
];

/// Nulls are dropped from the registry, except inside a language server's `initialization`, which is the author's
/// value.
const SCRIPT_WITH_REGISTRY: Format =
    Format::Script { json_after: TEXT_BEFORE_REGISTRY, nulls: Nulls::KeptOnlyInside("initialization") };

#[derive(Serialize)]
pub(super) struct Skill<'a>(pub(super) StandardSkill<'a>);

impl View for Skill<'_> {
    const TEMPLATE: &'static str = "opencode/skill.md";
    const NAME: &'static str = "skill";
}

/// The text of a command, an agent or an instruction. Its template needs only `body`.
#[derive(Serialize)]
pub(super) struct PromptFile {}

impl View for PromptFile {
    const TEMPLATE: &'static str = "opencode/prompt.md";
    const NAME: &'static str = FIELDS;
}

/// The script that carries events to `fnd-hook`. It is the same for every plugin.
#[derive(Serialize)]
pub(super) struct HookAdapter {}

impl View for HookAdapter {
    const TEMPLATE: &'static str = "opencode/hooks.js";
    const NAME: &'static str = FIELDS;
}

/// All that `plugin.js` adds to OpenCode's config. Paths are relative to the plugin's folder.
#[derive(Serialize)]
pub(super) struct Registry<'a> {
    pub(super) name: &'a str,
    pub(super) version: Option<&'a str>,
    /// Where the plugin may keep data, relative to the user's home folder.
    pub(super) data_folder: String,
    /// Whether any prose names the plugin's folder, so that the model must be allowed into it.
    pub(super) reaches_root: bool,
    /// Whether the plugin has a `bin` folder for the shell's `PATH`.
    pub(super) has_bin: bool,
    pub(super) skills: Vec<SkillEntry<'a>>,
    pub(super) commands: Vec<CommandEntry<'a>>,
    pub(super) agents: Vec<AgentEntry<'a>>,
    pub(super) instructions: Vec<Instruction>,
    pub(super) mcp_servers: Vec<McpServer<'a>>,
    pub(super) language_servers: Vec<LanguageServer<'a>>,
    pub(super) hooks: Option<Hooks>,
    /// The script that the author wrote for this host, as an import names it.
    pub(super) own_adapter: Option<String>,
}

impl View for Registry<'_> {
    const TEMPLATE: &'static str = "opencode/plugin.js";
    const NAME: &'static str = "registry";
}

#[derive(Serialize)]
pub(super) struct SkillEntry<'a> {
    pub(super) name: &'a str,
    pub(super) folder: RelPath,
    /// Whether the model is denied the skill, so that only the user can invoke it.
    pub(super) is_hidden: bool,
}

#[derive(Default, Serialize)]
pub(super) struct CommandEntry<'a> {
    pub(super) name: &'a str,
    pub(super) description: String,
    /// A command without a file only tells the model to load the skill of the same name.
    pub(super) file: Option<RelPath>,
    /// The names of its positional arguments, if OpenCode is to fill those in. The list may be empty.
    pub(super) arguments: Option<&'a [String]>,
    /// Whether OpenCode runs its inline shell.
    pub(super) runs_shell: bool,
    pub(super) model: Option<&'a str>,
    /// Whether it runs in a subagent, which `agent` may name.
    pub(super) is_subtask: bool,
    pub(super) agent: Option<String>,
}

#[derive(Serialize)]
pub(super) struct AgentEntry<'a> {
    pub(super) name: &'a str,
    pub(super) file: RelPath,
    pub(super) description: Cow<'a, str>,
    pub(super) mode: OpencodeMode,
    pub(super) model: Option<&'a str>,
    /// The model's reasoning effort.
    pub(super) variant: Option<String>,
    pub(super) color: Option<HexColor>,
    /// The most turns that it may take.
    pub(super) steps: Option<NonZeroU64>,
    /// Its tool lists as OpenCode's rules. The later rule wins, so the order matters.
    pub(super) permission: Option<Object>,
    /// The agent's settings from `fnd-gen.toml` that the fields above have not used. The template writes them as they
    /// are.
    pub(super) added_settings: Object,
}

/// A file of session prose: text that the plugin gives the model for a whole session.
#[derive(Serialize)]
pub(super) struct Instruction {
    pub(super) file: RelPath,
    /// Whether the text has placeholders. If so, `plugin.js` fills them in and adds the text to the system prompt
    /// itself.
    pub(super) has_placeholders: bool,
}

#[derive(Serialize)]
pub(in crate::hosts) struct McpServer<'a> {
    pub(super) name: &'a str,
    /// The template sees this as either `local` or `remote`.
    #[serde(flatten)]
    pub(super) connection: Connection,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Connection {
    Local { command: Vec<Text>, env: Vec<NamedText> },
    Remote { url: Text, headers: Vec<NamedText> },
}

#[derive(Serialize)]
pub(super) struct LanguageServer<'a> {
    pub(super) name: String,
    /// The program and its arguments.
    pub(super) command: Vec<Text>,
    pub(super) extensions: Vec<String>,
    pub(super) env: Vec<NamedText>,
    pub(super) initialization: Option<&'a Value>,
}

/// An environment variable or a header.
#[derive(Serialize)]
pub(super) struct NamedText {
    pub(super) name: String,
    pub(super) value: Text,
}

/// One of a server's strings. If it has placeholders, it is a list of parts for `plugin.js` to join.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Text {
    Literal(String),
    Parts(Vec<Part>),
}

/// Plain text, or a placeholder that `plugin.js` resolves: a folder, or the environment variable named by `env`.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Part {
    Literal(String),
    Folder { folder: Folder },
    Variable { env: String, default: String },
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Folder {
    /// The plugin's folder.
    Root,
    Project,
    /// The folder in which the plugin may keep data.
    Data,
}

/// The table that the hook adapter reads.
#[derive(Serialize)]
pub(super) struct Hooks {
    #[serde(flatten)]
    pub(super) adapter: AdapterHooks,
    /// Whether permission rules stand in for `git-guard` if `fnd-hook` cannot run.
    pub(super) has_backstop: bool,
}

#[derive(Serialize)]
pub(super) struct Package {
    #[serde(flatten)]
    pub(super) package: NpmPackage,
    /// The exports of the author's own `package.json`, by their paths.
    pub(super) own_exports: Object,
    /// The script that the host loads.
    pub(super) script: String,
}

impl View for Package {
    const TEMPLATE: &'static str = "opencode/package.json";
    const NAME: &'static str = "package";
}
