//! The keys of a host's `host.toml`: what is known of a host and needs no code.
//!
//! A key is required unless it is an `Option` or has a serde default. An optional key that is left out is `false` or
//! empty.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::builtin::Builtin;
use super::event::{Dialect, Phase};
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
    /// Whether a project that names no `targets` builds for it. Released projects rely on the present set of default
    /// hosts, so a new host must not set this.
    #[serde(default)]
    pub(crate) is_default_target: bool,
    /// The environment variables that switch off the host's own online traffic.
    #[serde(default)]
    pub(crate) offline: BTreeMap<String, String>,
    pub(crate) home: Home,
    #[serde(default)]
    pub(crate) plugins: PluginFormat,
    pub(crate) install: InstallSteps,
    /// A host without hooks leaves out this table and `tools`.
    #[serde(default)]
    pub(crate) hooks: HookFacts,
    #[serde(default)]
    pub(crate) tools: ToolNames,
    #[serde(default)]
    pub(crate) delivery: Delivery,
    #[serde(default)]
    pub(crate) prose: ProseChannels,
    #[serde(default)]
    pub(crate) agents: BuiltInAgents,
    #[serde(default)]
    pub(crate) attribution: Attribution,
    #[serde(default)]
    pub(crate) windows: WindowsFacts,
    /// How its users let sandboxed commands write to one more folder, if its sandbox is on by default.
    pub(crate) writable_folder_setting: Option<String>,
    /// What a teammate must do before the host uses all of a repository's project files.
    pub(crate) teammates_step: Option<String>,
}

/// Where the host keeps a user's settings: `$variable/subfolder` if that environment variable is set, and otherwise
/// `~/default/subfolder`. A `profile_variable` wins over both.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Home {
    /// The environment variable that names the whole folder, by which a user keeps several sets of settings.
    pub(crate) profile_variable: Option<String>,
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
    /// The folder of the host's manifest, `plugin.json`. A source's own manifest there is left out of every translation.
    pub(crate) manifest_folder: Option<String>,
    /// Whether the host loads a plugin's `rules/*.mdc`.
    pub(crate) loads_rules: bool,
    /// Whether the host passes over a `SKILL.md` that lies inside another skill's folder, as Claude Code does.
    pub(crate) ignores_nested_skills: bool,
    /// Whether a plugin can say how long an MCP server may take to start.
    pub(crate) takes_server_startup_time: bool,
    /// Where the host clones a marketplace that is a git repository, from the host's own folder.
    pub(crate) marketplace_clones: Option<String>,
    /// The rough length, in characters, at which the host cuts a skill's description.
    pub(crate) description_limit: Option<usize>,
}

/// What is left for the person to do after `fnd-gen install`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct InstallSteps {
    pub(crate) next_step: String,
    /// What the person must also do before a plugin's hooks run.
    pub(crate) step_for_hooks: Option<String>,
}

/// What the host tells its hooks, and what it lets them do.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct HookFacts {
    /// The host's name for each event that it has.
    pub(crate) events: BTreeMap<Phase, String>,
    /// The events that call `fnd-hook` whenever a plugin has any hook. Only on these can the person learn that the
    /// hooks are off.
    pub(crate) always_wired: Vec<Phase>,
    /// Whether the event that stands for a session's start comes again and again. Only its first call then counts.
    pub(crate) repeats_session_start: bool,
    /// Whether a tool runs with its old arguments even if a hook gives it new ones.
    pub(crate) ignores_new_input: bool,
    /// Whether it drops a hook's context before a tool call, and takes context after one.
    pub(crate) takes_context_only_after_tool: bool,
    /// What does not work when this host runs a plugin that was built for another host. It is said at a session's start.
    pub(crate) import_gap: Option<String>,
    /// Whether a shell command that fails is reported by the `after-tool` event.
    pub(crate) reports_failure_after_tool: bool,
    /// The causes of a session's start that it reports, in Claude Code's words.
    pub(crate) start_causes: Vec<String>,
    /// The events on which it shows the person no message of a hook that lets it go on.
    pub(crate) drops_notes_at: Vec<Phase>,
    /// Whether a prompt's hook is told only the text that a slash command has turned into.
    pub(crate) hides_typed_commands: bool,
    /// Whether it dependably puts a hook's question to the person.
    pub(crate) can_ask: bool,
    /// Whether a hook learns a shell command's exit status.
    pub(crate) reports_exit_status: bool,
    /// Whether a hook can replace the result of a tool that is not an MCP tool.
    pub(crate) replaces_any_result: bool,
    /// Whether a hook can also replace the output of a shell command that has failed.
    pub(crate) replaces_failed_result: bool,
    /// Whether it may lose the output of a hook that exits at once.
    pub(crate) loses_fast_output: bool,
    /// The built-in hooks that it cannot run. A plugin that asks for such a hook gets a loss in its report.
    pub(crate) unsupported: Vec<Builtin>,
    /// The built-in hooks that are left out with no loss of their own, as when the host does the hook's job itself.
    pub(crate) needless: Vec<Builtin>,
}

impl HookFacts {
    /// Whether the host can run this built-in hook at all.
    pub(crate) fn supports(&self, hook: Builtin) -> bool {
        !self.events.is_empty() && !self.unsupported.contains(&hook)
    }
}

/// The host's names for its tools. Each text is a regular expression, as in a hook's matcher.
#[derive(Default, Deserialize)]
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
    /// The most bytes of a replaced result that reach the model uncut. It is set only for a host that takes nothing but
    /// text as a replacement.
    pub(crate) text_limit: Option<usize>,
    /// Past about this many bytes, the host itself cuts an MCP result.
    pub(crate) host_limit: Option<usize>,
    /// Whether the host shows a hook's note as a plain line to the person. Other hosts make it a warning, or a message
    /// to the model.
    pub(crate) shows_notes: bool,
    /// Whether the host's codec hands a note at a session's start to the model, for want of another way to the person.
    pub(crate) relays_start_notes: bool,
    /// Whether a hook can replace the user's prompt.
    pub(crate) rewrites_prompts: bool,
}

/// The host's ways to send session prose, the text that a plugin gives the model when a session or a subagent starts.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ProseChannels {
    /// Who gets the prose that is written to files which the host always reads. The list is empty if a plugin can have
    /// no such files.
    pub(crate) files_reach: Vec<Audience>,
    pub(crate) hooks_reach_subagents: bool,
    /// The most UTF-16 units that it takes from one hook.
    pub(crate) hook_cap: Option<usize>,
}

/// The subagents that come with the host.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct BuiltInAgents {
    /// From the host's name for a subagent to Claude Code's name, where Claude Code has the same subagent.
    pub(crate) claude_names: BTreeMap<String, String>,
    /// The subagents that write no code.
    pub(crate) readers: Vec<String>,
}

/// How the host signs the commits that it makes. `attribution-guard` refuses these on every host.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Attribution {
    /// The names that only an agent has, in lower case.
    pub(crate) names: Vec<String>,
    /// The names that people have too, in lower case.
    pub(crate) shared_names: Vec<String>,
    pub(crate) addresses: Vec<String>,
}

/// What is different on Windows. There, the dialect `posix` stands for Git Bash.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct WindowsFacts {
    /// The language of the commands that the model gives to its shell tool.
    pub(crate) tool_shell: Dialect,
    /// The shell that runs a hook's command. The other keys matter only if it is not `posix`.
    pub(crate) hook_shell: Dialect,
    /// The JSON file of a plugin that holds those commands.
    pub(crate) wiring_file: String,
    /// The environment variable in which a hook gets the plugin's folder.
    pub(crate) root_variable: String,
    /// Whether a handler has a key for its command on Windows. Otherwise only `install` can write that command.
    pub(crate) has_own_command: bool,
    /// The keys that `install` adds to each of our handlers.
    pub(crate) handler_keys: BTreeMap<String, String>,
}
