//! The file that tells `fnd-hook` what one plugin wants on one host.
//!
//! The generator writes a [`Policy`] into each plugin, beside the launchers: the shell scripts that find and start
//! `fnd-hook` and `fnd-tools`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub(crate) use super::builtin::Builtin;
#[cfg(feature = "generator")]
pub(crate) use super::builtin::Tools;
use super::event::Phase;
use super::tools::ToolPolicy;

/// The version of the policy's format. It is raised whenever an older `fnd-hook` would misread a newer policy.
pub(crate) const FORMAT: u64 = 1;
pub(crate) const HOOK_PROGRAM: &str = "fnd-hook";
pub(crate) const TOOLS_PROGRAM: &str = "fnd-tools";
/// The programs that plugins call. Each has a launcher of its name in `libexec/`, in the plugins that need it.
pub(crate) const PROGRAMS: [&str; 2] = [HOOK_PROGRAM, TOOLS_PROGRAM];
/// The path of the launcher of `fnd-hook`, relative to a plugin's folder.
pub(crate) const LAUNCHER: &str = "libexec/fnd-hook";
/// The path of the policy, relative to a plugin's folder.
pub(crate) const POLICY_FILE: &str = "libexec/fnd-policy.json";
/// The variable in which `fnd-hook` is given the policy's path.
pub(crate) const POLICY_VARIABLE: &str = "FND_POLICY";
/// The last argument of a hook's command that starts `fnd-hook` without the launcher.
pub(crate) const STARTED_DIRECTLY: &str = "direct";
/// The browser tools that take a file's path: those of Chrome DevTools 1.13.0, and then those of Playwright 0.0.86.
pub(crate) const BROWSER_TOOLS: [&str; 20] = [
    "take_screenshot",
    "take_snapshot",
    "take_heapsnapshot",
    "get_network_request",
    "evaluate_script",
    "performance_start_trace",
    "performance_stop_trace",
    "screencast_start",
    "lighthouse_audit",
    "browser_take_screenshot",
    "browser_snapshot",
    "browser_evaluate",
    "browser_console_messages",
    "browser_find",
    "browser_network_request",
    "browser_network_requests",
    "browser_storage_state",
    "browser_start_video",
    "browser_pdf_save",
    "browser_run_code_unsafe",
];

const DEFAULT_CONTEXT_CAP: usize = 30_000;
const MIN_CONTEXT_CAP: usize = 2000;

/// The folder at a repository's root that holds what its project files rely on.
pub(crate) const PROJECT_SUPPORT_FOLDER: &str = ".fnd-gen";

/// Where a repository keeps one plugin's launcher and policy for one host.
#[cfg(feature = "generator")]
pub(crate) fn folder_in_project(host: super::Host, plugin_slug: &str) -> String {
    format!("{PROJECT_SUPPORT_FOLDER}/{host}/{plugin_slug}")
}

/// All that `fnd-hook` knows of a plugin.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Policy {
    pub(crate) format: u64,
    pub(crate) plugin: String,
    /// The manifest's version and repository, for `fnd-tools update-check`. Only a plugin with `fnd-tools` has them here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) repository: Option<String>,
    /// The plugin's data folder, relative to the user's home folder.
    pub(crate) data: String,
    /// Each built-in hook that the plugin includes, and whether it is on by default. Its `FND_*` switch overrides that.
    pub(crate) hooks: BTreeMap<Builtin, bool>,
    /// The most context that the host takes from one handler, if it has such a cap.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cap: Option<usize>,
    /// Under a cap, a session's start is split over several handlers, which are called parts. This gives the part's
    /// number for each hook that has a part to itself. The other hooks run in part 0.
    pub(crate) parts: BTreeMap<Builtin, usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) skill_index: Option<SkillIndex>,
    /// Whether the plugin has a TypeScript module that runs inside Claude Code, and that may ask what the hooks did.
    pub(crate) has_module: bool,
    /// Whether the plugin's folder is committed in a repository, below [`PROJECT_SUPPORT_FOLDER`].
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_in_project: bool,
    pub(crate) prose: Vec<Prose>,
    pub(crate) profiles: Vec<Profile>,
    /// Subagents that write no code, beyond those whose tool lists say so.
    pub(crate) readers: Vec<String>,
    /// The plugin's agents, by the host's names.
    pub(crate) agents: BTreeMap<String, AgentPolicy>,
    /// The plugin's MCP servers, by the host's names.
    pub(crate) servers: BTreeMap<String, ServerPolicy>,
    /// The `userConfig` options, by key.
    pub(crate) options: BTreeMap<String, OptionPolicy>,
    /// The author's own hooks. Claude Code runs them itself, so its policy has none.
    pub(crate) handlers: Vec<Handler>,
    /// What the user types for each of the plugin's skills and commands, and what they would type in Claude Code. It is
    /// there only for an author's hook on prompts.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) commands: BTreeMap<String, String>,
}

impl Policy {
    /// The most bytes that one hook sends at a session's start. A default limit applies even if the host has no cap.
    pub(crate) fn context_cap(&self) -> usize {
        self.cap.unwrap_or(DEFAULT_CONTEXT_CAP).max(MIN_CONTEXT_CAP)
    }

    /// The plugin's MCP server that the host calls `spelled` in a tool's name, if the plugin has that server.
    pub(crate) fn server(&self, spelled: &str) -> Option<&ServerPolicy> {
        self.servers.iter().find(|(name, _)| same_server(name, spelled)).map(|(_, server)| server)
    }
}

/// Who is sent a piece of prose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Audience {
    /// The main agent.
    Session,
    /// Every subagent.
    Subagents,
    /// The subagents that write code.
    CodeSubagents,
}

/// A piece of the plugin's text that a hook sends to the model when a session or a subagent starts.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Prose {
    pub(crate) name: String,
    pub(crate) audience: Vec<Audience>,
    /// The `FND_*` switch that turns it off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) switch: Option<String>,
    /// A kind of project. If there is one, the prose is sent only there and in `other_profiles`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) profile: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) other_profiles: Vec<String>,
    /// Which of the session-start handlers sends it: hosts cap the context of each.
    pub(crate) part: usize,
    pub(crate) text: String,
}

impl Prose {
    /// Whether it is sent in a project of this profile.
    pub(crate) fn is_for_profile(&self, profile: Option<&str>) -> bool {
        let mut named = self.profile.iter().chain(&self.other_profiles);
        self.profile.is_none() || named.any(|name| Some(name.as_str()) == profile)
    }
}

/// The settings of the `skill-index` hook.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SkillIndex {
    pub(crate) skills: Vec<Skill>,
    /// A program that lists skills, and its arguments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) command: Option<Vec<String>>,
    /// The most skills that the index shows.
    pub(crate) max: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) watch: Option<Watch>,
}

/// One entry of the skill index.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Skill {
    pub(crate) name: String,
    #[serde(default)]
    pub(crate) description: String,
    /// Any value that changes whenever the skill's text changes, such as a hash.
    #[serde(default)]
    pub(crate) version: serde_json::Value,
}

/// A watch on the current work item.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "generator", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Watch {
    /// A program and its arguments. It prints `{"id", "state", "version"}`, or nothing if there is no item.
    pub(crate) command: Vec<String>,
    /// The least time between two runs.
    #[serde(default = "a_minute")]
    pub(crate) seconds: u64,
}

fn a_minute() -> u64 {
    60
}

/// A kind of project. The first profile with a matching file is the project's.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "generator", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Profile {
    pub(crate) name: String,
    /// Paths from the project's root. `*` and `?` match within one name.
    pub(crate) files: Vec<String>,
}

/// One of the plugin's agents, with the tools that it may use.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct AgentPolicy {
    /// Claude Code's name for it.
    pub(crate) name: String,
    /// Its `ToolPolicy`. The lists of tools may be most of the file, and only this agent's own calls need them.
    pub(crate) fence: Box<RawValue>,
    /// Patterns for the only MCP tools that `mcp-fence` lets it call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) mcp_tools: Option<Vec<String>>,
}

impl AgentPolicy {
    /// A fence that cannot be read allows no tool.
    pub(crate) fn tool_policy(&self) -> ToolPolicy {
        serde_json::from_str(self.fence.get()).unwrap_or(ToolPolicy { allow: Some(Vec::new()), deny: Vec::new() })
    }
}

/// One of the plugin's MCP servers.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ServerPolicy {
    /// Claude Code's name for it, as in `mcp__NAME__tool`.
    pub(crate) name: String,
    /// The folder that the server was told to write its files to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) output: Option<String>,
}

/// One of the plugin's `userConfig` options.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct OptionPolicy {
    /// The environment variable that holds the option's value.
    pub(crate) variable: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) default: Option<String>,
}

/// A Claude Code command hook.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Handler {
    pub(crate) phase: Phase,
    pub(crate) matcher: String,
    pub(crate) command: String,
    /// The command's arguments. If there is such a list, no shell reads the command.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) args: Option<Vec<String>>,
    /// Claude Code's `if`: a rule such as `Bash(git *)`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) condition: Option<String>,
    /// The timeout.
    pub(crate) seconds: f64,
    /// Whether the hook asks for `bash` as its shell.
    pub(crate) in_bash: bool,
    /// Whether the hook is `async`, so that nothing waits for its answer.
    pub(crate) background: bool,
    /// Whether a failure of the hook counts as a refusal.
    pub(crate) blocks_on_failure: bool,
}

/// Where a plugin has the launcher of one of the `PROGRAMS`.
pub(crate) fn launcher(program: &str) -> String {
    format!("libexec/{program}")
}

/// The variable that names another copy of a program, such as `FND_HOOK_BIN`.
pub(crate) fn program_variable(program: &str) -> String {
    format!("{}_BIN", program.to_uppercase().replace('-', "_"))
}

/// Whether `name` has the form of a switch: `FND_`, then capitals, digits and underscores.
pub(crate) fn is_switch_name(name: &str) -> bool {
    name.starts_with("FND_")
        && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
}

/// Whether two names spell the same MCP server. Hosts differ in what becomes of `-` and `.` in a tool's name.
pub(crate) fn same_server(a: &str, b: &str) -> bool {
    a.bytes().map(punctuation_as_underscore).eq(b.bytes().map(punctuation_as_underscore))
}

fn punctuation_as_underscore(byte: u8) -> u8 {
    if byte.is_ascii_alphanumeric() { byte } else { b'_' }
}
