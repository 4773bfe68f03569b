//! The file that tells `fnd-hook` what one plugin wants on one host.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(crate) use super::builtin::Builtin;
#[cfg(feature = "generator")]
pub(crate) use super::builtin::Tools;
use super::event::Phase;
use super::tools::ToolPolicy;

/// Raised whenever an older `fnd-hook` would misread a newer policy.
pub(crate) const FORMAT: u64 = 1;
pub(crate) const HOOK_PROGRAM: &str = "fnd-hook";
pub(crate) const TOOLS_PROGRAM: &str = "fnd-tools";
/// Each has a launcher of its name in `libexec/`, in the plugins that need it.
pub(crate) const PROGRAMS: [&str; 2] = [HOOK_PROGRAM, TOOLS_PROGRAM];
pub(crate) const LAUNCHER: &str = "libexec/fnd-hook";
pub(crate) const POLICY_FILE: &str = "libexec/fnd-policy.json";
/// The browser tools that take a file's path.
pub(crate) const BROWSER_TOOLS: [&str; 5] =
    ["take_screenshot", "browser_take_screenshot", "take_snapshot", "get_network_request", "browser_run_code_unsafe"];

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Policy {
    pub(crate) format: u64,
    pub(crate) plugin: String,
    /// The plugin's data folder, from the home folder.
    pub(crate) data: String,
    /// Each built-in hook that is wired, and whether it is on until its switch says otherwise.
    pub(crate) hooks: BTreeMap<Builtin, bool>,
    /// On a host that caps each handler's context: that cap, and the session-start handler of each hook that needs its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cap: Option<usize>,
    pub(crate) parts: BTreeMap<Builtin, usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) skill_index: Option<SkillIndex>,
    /// The plugin has a Claude Code hook module, which may ask what the hooks did.
    pub(crate) has_module: bool,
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Audience {
    Session,
    Subagents,
    CodeSubagents,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Prose {
    pub(crate) name: String,
    pub(crate) audience: Vec<Audience>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) switch: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) profile: Option<String>,
    /// Which of the session-start handlers sends it: hosts cap the context of each.
    pub(crate) part: usize,
    pub(crate) text: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SkillIndex {
    pub(crate) skills: Vec<Skill>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) command: Option<Vec<String>>,
    pub(crate) max: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) watch: Option<Watch>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Skill {
    pub(crate) name: String,
    #[serde(default)]
    pub(crate) description: String,
    /// Anything that differs when the skill's text does.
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

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct AgentPolicy {
    /// Claude Code's name for it.
    pub(crate) name: String,
    #[serde(rename = "fence")]
    pub(crate) tool_policy: ToolPolicy,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ServerPolicy {
    /// As in Claude Code's `mcp__NAME__tool`.
    pub(crate) name: String,
    /// The folder that the server was told to write its files to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) output: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct OptionPolicy {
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
    /// With arguments, no shell reads the command.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) args: Option<Vec<String>>,
    /// Claude Code's `if`: a rule such as `Bash(git *)`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) condition: Option<String>,
    pub(crate) seconds: f64,
    pub(crate) in_bash: bool,
    pub(crate) background: bool,
    pub(crate) blocks_on_failure: bool,
}

impl Policy {
    /// The most bytes that one hook sends at a session's start, also where the host would take more.
    pub(crate) fn context_cap(&self) -> usize {
        self.cap.unwrap_or(30_000).max(2000)
    }

    /// The plugin's own server of this name. Hosts differ in what becomes of `-` and `.` in a tool's name.
    pub(crate) fn server(&self, spelled: &str) -> Option<&ServerPolicy> {
        self.servers.iter().find(|(name, _)| same_server(name, spelled)).map(|(_, server)| server)
    }
}

/// Where a plugin has the launcher of one of the `PROGRAMS`.
pub(crate) fn launcher(program: &str) -> String {
    format!("libexec/{program}")
}

/// The variable that names another copy of a program, such as `FND_HOOK_BIN`.
pub(crate) fn program_variable(program: &str) -> String {
    format!("{}_BIN", program.to_uppercase().replace('-', "_"))
}

pub(crate) fn is_switch_name(name: &str) -> bool {
    name.starts_with("FND_")
        && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
}

pub(crate) fn same_server(a: &str, b: &str) -> bool {
    let plain = |byte: u8| if byte.is_ascii_alphanumeric() { byte } else { b'_' };
    a.bytes().map(plain).eq(b.bytes().map(plain))
}
