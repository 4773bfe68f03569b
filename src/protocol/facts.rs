//! The keys of a host's `host.toml`: what is known of a host and needs no code.
//!
//! A key that is left out is `false` or empty, unless its type says that it is required.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::builtin::Builtin;
use super::event::Phase;
use super::policy::Audience;

/// The whole of one `host.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Facts {
    /// The host's name in sentences.
    pub(crate) title: String,
    /// The program that starts the host.
    pub(crate) program: String,
    /// The version that the real-host suite runs. A host that cannot be run has none.
    pub(crate) tested_version: Option<String>,
    /// Whether a project that names no `targets` builds for it. Releases have fixed this set, so a new host leaves
    /// it out.
    #[serde(default)]
    pub(crate) is_default_target: bool,
    /// The environment variables that switch off the host's own online traffic.
    #[serde(default)]
    pub(crate) offline: BTreeMap<String, String>,
    pub(crate) home: Home,
    #[serde(default)]
    pub(crate) plugins: PluginFormat,
    pub(crate) install: InstallSteps,
    pub(crate) hooks: HookFacts,
    pub(crate) tools: ToolNames,
    #[serde(default)]
    pub(crate) delivery: Delivery,
    #[serde(default)]
    pub(crate) prose: ProseChannels,
    #[serde(default)]
    pub(crate) agents: BuiltInAgents,
    #[serde(default)]
    pub(crate) attribution: Attribution,
}

/// Where the host keeps a user's settings: in `subfolder`, below the folder that `variable` names or else `default`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Home {
    pub(crate) variable: Option<String>,
    /// A path from the user's home folder.
    pub(crate) default: String,
    #[serde(default)]
    pub(crate) subfolder: String,
}

/// What the host looks for in a plugin and in a marketplace.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PluginFormat {
    /// The path of the catalog, from a marketplace's root.
    pub(crate) catalog: Option<String>,
    /// The folder of the host's manifest. A source's own folder of this name is left out of every translation.
    pub(crate) manifest_folder: Option<String>,
    /// Whether the host loads a plugin's `rules/*.mdc`.
    pub(crate) loads_rules: bool,
    /// Near how many characters it cuts a skill's description.
    pub(crate) description_limit: Option<usize>,
}

/// What is left for the person to do after `fnd-gen install`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct InstallSteps {
    pub(crate) next_step: String,
    /// What they must do besides, before a plugin's hooks run.
    pub(crate) step_for_hooks: Option<String>,
}

/// What the host tells its hooks, and what it lets them do.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct HookFacts {
    /// The host's name for each event that it has.
    pub(crate) events: BTreeMap<Phase, String>,
    /// Whether a shell command that fails is reported by the `after-tool` event.
    pub(crate) reports_failure_after_tool: bool,
    /// The causes of a session's start that it reports, in Claude Code's words.
    pub(crate) start_causes: Vec<String>,
    /// Whether it dependably puts a hook's question to the person.
    pub(crate) can_ask: bool,
    /// Whether a hook learns a shell command's exit status.
    pub(crate) reports_exit_status: bool,
    /// Whether a hook can replace the result of a tool that is not an MCP tool.
    pub(crate) replaces_any_result: bool,
    /// Whether it may lose the output of a hook that exits at once.
    pub(crate) loses_fast_output: bool,
    /// The built-in hooks that it cannot run. Asking for one is a loss.
    pub(crate) unsupported: Vec<Builtin>,
    /// The built-in hooks that are left out without a loss.
    pub(crate) needless: Vec<Builtin>,
}

/// The host's names for its tools. Each text is a regular expression, as in a hook's matcher.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ToolNames {
    pub(crate) shell: String,
    pub(crate) edit: String,
    pub(crate) read: String,
    pub(crate) search: String,
    pub(crate) spawn: String,
    /// Matches any MCP tool.
    pub(crate) mcp: String,
    /// Matches what stands before an MCP tool's own name.
    pub(crate) mcp_prefix: String,
    /// The tools that the host has beyond the shell, file and MCP tools, by Claude Code's names.
    #[serde(default)]
    pub(crate) others: Vec<String>,
    /// For an argument of Claude Code's tools, the other names that the host may have for it.
    #[serde(default)]
    pub(crate) arguments: BTreeMap<String, Vec<String>>,
}

/// How the host takes what a hook has shortened.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Delivery {
    /// Where a new result can only be text: the most bytes of it that arrive whole.
    pub(crate) text_limit: Option<usize>,
    /// Past about this many bytes, the host itself cuts an MCP result.
    pub(crate) host_limit: Option<usize>,
    /// Whether a note is a quiet line for the person, and not a warning or a message to the model.
    pub(crate) shows_notes: bool,
    /// Whether a hook can replace the user's prompt.
    pub(crate) rewrites_prompts: bool,
}

/// The host's ways to send session prose to the model.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ProseChannels {
    /// The audiences that its always-read files reach. It is empty if a plugin can have no such files.
    pub(crate) files_reach: Vec<Audience>,
    pub(crate) hooks_reach_subagents: bool,
    /// The most UTF-16 units that it takes from one hook.
    pub(crate) hook_cap: Option<usize>,
}

/// The subagents that come with the host.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct BuiltInAgents {
    /// Claude Code's name for each of them that has one there.
    pub(crate) claude_names: BTreeMap<String, String>,
    /// Those that write no code.
    pub(crate) readers: Vec<String>,
}

/// How the host signs the commits that it makes. `attribution-guard` refuses these on every host.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Attribution {
    /// In lower case. A name that people have too does not belong here.
    pub(crate) names: Vec<String>,
    pub(crate) addresses: Vec<String>,
}
