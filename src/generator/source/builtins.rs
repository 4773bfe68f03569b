//! The table `[plugins.NAME.hooks]` in `fnd-gen.toml`, which chooses a plugin's built-in hooks.
//!
//! A hook is *wired* for a host if the build for that host includes the hook. A wired hook starts enabled, unless its
//! table says `default = "off"`. The user can change that later with a switch, which is an `FND_*` setting.
//!
//! The `builtins!` macro defines [`Builtins`], with a key for each hook in the list at the end of this file. Each key
//! holds a table of that hook's settings, and the `hook_table!` macro defines the table's type. Doc comments on these
//! types and keys become the text of the JSON Schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::protocol::Host;
use crate::protocol::policy::{Builtin, Watch};

// Whether a wired hook is enabled when the user has set no switch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Initial {
    #[default]
    On,
    /// Wired, and waiting for its switch.
    Off,
}

/// Defines the type of a hook's table: the keys `hosts` and `default`, which every hook has, and then the given keys.
/// Serde cannot both flatten a shared struct and refuse unknown keys, so each type must repeat the two shared keys.
macro_rules! hook_table {
    ($name:ident { $($(#[$doc:meta])* $field:ident: $kind:ty,)* }) => {
        #[derive(Debug, Default, Deserialize, JsonSchema)]
        #[serde(default, deny_unknown_fields, expecting = "a table such as {} or { default = \"off\" }")]
        pub(crate) struct $name {
            /// The hosts to wire it on. Default: all that can run it.
            hosts: Option<Vec<Host>>,
            default: Initial,
            $($(#[$doc])* pub(crate) $field: $kind,)*
        }

        impl $name {
            fn includes_host(&self, host: Host) -> bool {
                self.hosts.as_ref().is_none_or(|hosts| hosts.contains(&host))
            }
        }
    };
}

// The table of a hook that has no settings of its own.
hook_table!(Hook {});

hook_table!(Conventions {
    /// Subagents that write no code, beyond those whose tool lists say so.
    readers: Vec<String>,
});

hook_table!(GitGuard {
    /// On OpenCode and Kilo CLI, deny the plainest bypasses by permission rules while `fnd-hook` cannot run.
    backstop: bool,
});

hook_table!(McpFence {
    /// For each agent, the only MCP tools that it may call, on any server. `*` stands for any text.
    agents: BTreeMap<String, Vec<String>>,
});

hook_table!(SkillIndex {
    /// A program and its arguments, run in the plugin's folder. It prints the skills as `[{"name", "description"}]`.
    command: Option<Vec<String>>,
    /// The most skills that are listed. Default: 60.
    max: Option<usize>,
    // A command that reports the state of the current work item, such as a ticket. The hook runs it before tool calls,
    // and tells the model of a change.
    watch: Option<Watch>,
});

/// Defines [`Builtins`] from lines of the form `key: TableType => BuiltinVariant`.
macro_rules! builtins {
    ($($(#[$doc:meta])* $field:ident: $table:ident => $hook:ident,)*) => {
        /// A hook is wired only if it is named.
        #[derive(Debug, Default, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields, rename_all = "kebab-case")]
        pub(crate) struct Builtins {
            $($(#[$doc])* pub(crate) $field: Option<$table>,)*
        }

        impl Builtins {
            /// Every hook that is wired for `host`, including hooks that start disabled. The value is `true` for a hook
            /// that starts enabled.
            pub(crate) fn wired_for(&self, host: Host) -> BTreeMap<Builtin, bool> {
                let mut hooks = BTreeMap::new();
                $(
                    if let Some(table) = &self.$field
                        && table.includes_host(host)
                    {
                        let starts_enabled = table.default == Initial::On && !Builtin::$hook.uses_network();
                        hooks.insert(Builtin::$hook, starts_enabled);
                    }
                )*
                hooks
            }
        }
    };
}

impl Builtins {
    /// Whether `hook` is wired for `host` and also starts enabled.
    pub(crate) fn starts_enabled(&self, host: Host, hook: Builtin) -> bool {
        self.wired_for(host).get(&hook) == Some(&true)
    }
}

builtins! {
    /// Sends the session prose, the plugin's root and the project's profile.
    conventions: Conventions => Conventions,
    /// Names a Claude Code session after its ticket.
    session_title: Hook => SessionTitle,
    /// Refuses commands that skip or disarm git hooks.
    git_guard: GitGuard => GitGuard,
    /// Refuses AI attribution in commit messages.
    attribution_guard: Hook => AttributionGuard,
    /// Keeps browser tools' files out of the work tree.
    scratch_guard: Hook => ScratchGuard,
    /// Enforces agents' tool lists where the host itself does not.
    agent_fence: Hook => AgentFence,
    /// Lets an agent call only the MCP tools that are listed for it.
    mcp_fence: McpFence => McpFence,
    /// Refuses, or asks about, commands that destroy work or data.
    destructive_guard: Hook => DestructiveGuard,
    /// Keeps live keys out of files.
    secret_guard: Hook => SecretGuard,
    /// Asks before `.env` files, private keys and credentials are read.
    secret_read_guard: Hook => SecretReadGuard,
    /// Warns of migrations that cannot be taken back.
    migration_guard: Hook => MigrationGuard,
    /// Asks before edits to manifests, migrations, CI and auth logic.
    protect_changes: Hook => ProtectChanges,
    /// Gives the notes of a project's rules.
    rules: Hook => Rules,
    /// Saves the work tree before changes.
    checkpoint: Hook => Checkpoint,
    /// Tells an agent that repeats a failure to stop.
    loop_detector: Hook => LoopDetector,
    /// Asks for a check of changed code at a stop.
    quality_gate: Hook => QualityGate,
    /// Counts each session's blocks, gates and edits.
    scorecard: Hook => Scorecard,
    /// Sends a project's `.handoff` memory, and keeps it current.
    memory: Hook => Memory,
    /// Lists the skills with their descriptions, and notes changes to them.
    skill_index: SkillIndex => SkillIndex,
    /// Keeps a private journal of each session, with the ledger of failing checks and the feature's checklist.
    journal: Hook => Journal,
    /// Says where the last session stopped and what is open, and asks for a handoff note. It reads the journal.
    resume: Hook => Resume,
    /// Sends lessons, decisions, topic warnings, overrides, workflows and reminders when they apply.
    notes: Hook => Notes,
    /// Looks for new keys and forbidden patterns in the changed files at a stop.
    findings: Hook => Findings,
    /// Names the files that use a file, before it is edited.
    code_map: Hook => CodeMap,
    /// Says who else is in a file, and delivers messages. It reads the journal.
    presence: Hook => Presence,
    /// Lists the team's own skills.
    team_skills: Hook => TeamSkills,
    /// Asks the registry about a new package before it is installed. Only a user can turn it on.
    package_check: Hook => PackageCheck,
    /// Halts when the session's ticket is closed or changed. Only a user can turn it on.
    work_item: Hook => WorkItem,
    /// Shortens large MCP results, and saves the originals.
    mcp_slim: Hook => McpSlim,
    /// Shortens the long output of tests, builds, linters, installs and listings, and saves the originals.
    shell_slim: Hook => ShellSlim,
    /// Moves large JSON from a prompt to a file.
    prompt_json: Hook => PromptJson,
    /// Warns as the context window fills.
    context_monitor: Hook => ContextMonitor,
    /// Warns once when shell output has taken many tokens.
    bash_budget: Hook => BashBudget,
    /// Logs which saved originals are read.
    spill_access: Hook => SpillAccess,
    /// Shows the saving that one of the plugin's agents reports.
    reader_compression: Hook => ReaderCompression,
}
