//! The built-in hooks, and the events that each needs.
//!
//! The generator makes the host call `fnd-hook` for the events in a hook's row of the table below. The runtime uses the
//! same row to pick the hooks for an event.

use serde::{Deserialize, Serialize};

use self::Tools::{All, Browser, Edit, Mcp, Read, Search, Shell, Spawn};
use super::event::Phase::{AfterTool, BeforeTool, Prompt, SessionEnd, SessionStart, Stop, SubagentStart, ToolFailure};
use super::event::{Action, Event, Phase};

/// Defines [`Builtin`] from a table, so that a hook's variant, id and events stand in one row.
macro_rules! builtins {
    ($($name:ident = $id:literal needs $needs:tt;)*) => {
        /// A hook that is part of `fnd-hook`. The variants are in the order in which the hooks run.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub(crate) enum Builtin {
            $(#[serde(rename = $id)] $name,)*
        }

        impl Builtin {
            pub(crate) const ALL: &[Self] = &[$(Self::$name,)*];

            /// The hook's name in config, policies and traces.
            pub(crate) fn id(self) -> &'static str {
                match self { $(Self::$name => $id,)* }
            }

            /// The events that the hook can act on.
            pub(crate) fn needs(self) -> &'static [(Phase, Tools)] {
                match self { $(Self::$name => &$needs,)* }
            }
        }
    };
}

builtins! {
    Conventions = "conventions" needs [(SessionStart, All), (SubagentStart, All)];
    SessionTitle = "session-title" needs [(SessionStart, All), (Prompt, All)];
    GitGuard = "git-guard" needs [(BeforeTool, Shell), (BeforeTool, Edit)];
    AttributionGuard = "attribution-guard" needs [(BeforeTool, Shell), (BeforeTool, Edit)];
    ScratchGuard = "scratch-guard" needs [(BeforeTool, Browser), (BeforeTool, Shell), (BeforeTool, Edit)];
    AgentFence = "agent-fence" needs [(BeforeTool, All)];
    McpFence = "mcp-fence" needs [(BeforeTool, Mcp)];
    DestructiveGuard = "destructive-guard" needs [(BeforeTool, Shell), (BeforeTool, Mcp), (BeforeTool, Edit)];
    SecretGuard = "secret-guard" needs [(BeforeTool, Edit), (BeforeTool, Shell)];
    SecretReadGuard = "secret-read-guard" needs [
        (BeforeTool, Read), (BeforeTool, Search), (BeforeTool, Shell), (BeforeTool, Mcp), (BeforeTool, Edit),
    ];
    PackageCheck = "package-check" needs [(BeforeTool, Shell)];
    ProtectChanges = "protect-changes" needs [(BeforeTool, Edit), (BeforeTool, Shell)];
    MigrationGuard = "migration-guard" needs [(BeforeTool, Edit), (BeforeTool, Shell)];
    Rules = "rules" needs [(BeforeTool, Edit), (BeforeTool, Shell), (Prompt, All)];
    SkillIndex = "skill-index" needs [(SessionStart, All), (Prompt, All), (BeforeTool, All)];
    TeamSkills = "team-skills" needs [(SessionStart, All), (Prompt, All)];
    WorkItem = "work-item" needs [(SessionStart, All), (Prompt, All), (BeforeTool, All)];
    Checkpoint = "checkpoint" needs [(BeforeTool, Edit), (BeforeTool, Shell)];
    LoopDetector = "loop-detector" needs [(BeforeTool, Edit), (AfterTool, Shell), (ToolFailure, Shell)];
    QualityGate = "quality-gate" needs [
        (SessionStart, All), (Prompt, All), (AfterTool, Edit), (AfterTool, Shell), (ToolFailure, Shell), (Stop, All),
    ];
    Memory = "memory" needs [(SessionStart, All), (BeforeTool, Edit), (Stop, All)];
    Resume = "resume" needs [(SessionStart, All), (Stop, All)];
    Findings = "findings" needs [(SessionStart, All), (Stop, All)];
    Notes = "notes" needs [(SessionStart, All), (Prompt, All), (BeforeTool, All), (Stop, All)];
    CodeMap = "code-map" needs [(SessionStart, All), (BeforeTool, Edit), (Stop, All)];
    Presence = "presence" needs [
        (SessionStart, All), (Prompt, All), (BeforeTool, Edit), (AfterTool, Edit), (AfterTool, Shell), (Stop, All),
    ];
    McpSlim = "mcp-slim" needs [(AfterTool, Mcp)];
    ShellSlim = "shell-slim" needs [(AfterTool, Shell), (ToolFailure, Shell)];
    PromptJson = "prompt-json" needs [(Prompt, All)];
    ContextMonitor = "context-monitor" needs [(Prompt, All), (Stop, All)];
    BashBudget = "bash-budget" needs [(AfterTool, Shell), (ToolFailure, Shell)];
    SpillAccess = "spill-access" needs [(BeforeTool, Shell), (BeforeTool, Read), (BeforeTool, Search)];
    ReaderCompression = "reader-compression" needs [(AfterTool, Spawn), (Prompt, All)];
    Scorecard = "scorecard" needs [
        (SessionStart, All), (BeforeTool, Edit), (BeforeTool, Shell), (BeforeTool, Mcp),
        (AfterTool, Edit), (AfterTool, Shell), (ToolFailure, Shell), (Stop, All),
    ];
    Journal = "journal" needs [
        (SessionStart, All), (Prompt, All), (BeforeTool, All), (AfterTool, All), (ToolFailure, Shell), (Stop, All),
        (SessionEnd, All),
    ];
}

impl Builtin {
    /// The hooks that may send the model back to work at a stop.
    pub(crate) const ASKING_AT_STOP: [Self; 6] =
        [Self::QualityGate, Self::Memory, Self::Resume, Self::Findings, Self::Notes, Self::Presence];

    /// Whether the hook acts on `event`. All of a plugin's hooks share one handler for each event, so `fnd-hook` also
    /// gets events that only other hooks need.
    pub(crate) fn wants(self, event: &Event) -> bool {
        let action = event.tool.as_ref().map(|tool| &tool.action);
        self.needs().iter().any(|(phase, tools)| *phase == event.phase && tools.include(action))
    }

    /// Whether the hook is a guard, to whose rules users can make exceptions. Each guard needs to see shell commands and
    /// edits, since the agent could make itself an exception with either.
    pub(crate) fn is_guard(self) -> bool {
        matches!(
            self,
            Self::GitGuard
                | Self::AttributionGuard
                | Self::ScratchGuard
                | Self::DestructiveGuard
                | Self::SecretGuard
                | Self::SecretReadGuard
                | Self::ProtectChanges
        )
    }

    /// Whether the hook only gives advice, so that a project may turn it off for its team.
    pub(crate) fn is_advice(self) -> bool {
        matches!(
            self,
            Self::Notes | Self::Resume | Self::CodeMap | Self::Presence | Self::TeamSkills | Self::LoopDetector
        )
    }

    /// Whether the hook asks an outside service, which only the user may turn on.
    pub(crate) fn uses_network(self) -> bool {
        matches!(self, Self::PackageCheck | Self::WorkItem)
    }

    /// Whether the hook starts `fnd-tools`, which the plugin must then have.
    #[cfg(feature = "generator")]
    pub(crate) fn starts_tools(self) -> bool {
        self.uses_network() || matches!(self, Self::CodeMap | Self::Presence)
    }

    /// Whether `FND_PROFILE=strict` turns the hook on, in a plugin that includes the hook but has it off by default.
    pub(crate) fn is_on_when_strict(self) -> bool {
        matches!(
            self,
            Self::DestructiveGuard
                | Self::SecretGuard
                | Self::SecretReadGuard
                | Self::ProtectChanges
                | Self::MigrationGuard
                | Self::Rules
                | Self::Checkpoint
                | Self::LoopDetector
                | Self::QualityGate
                | Self::Scorecard
        )
    }

    /// The name of the switch that turns the hook on or off, such as `FND_GIT_GUARD`.
    pub(crate) fn switch(self) -> String {
        match self {
            Self::ContextMonitor => "FND_CTX_MONITOR".to_owned(),
            _ => format!("FND_{}", self.id().replace('-', "_").to_uppercase()),
        }
    }
}

/// Which tool calls a hook needs to see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tools {
    /// Every call; also the value for events that have no tool.
    All,
    Shell,
    Edit,
    Read,
    Search,
    /// The calls that start a subagent.
    Spawn,
    Mcp,
    /// The MCP tools of a browser that write files.
    Browser,
}

impl Tools {
    /// Whether a call with this action is among these. An event without a tool has no action.
    fn include(self, action: Option<&Action>) -> bool {
        match self {
            Self::All => true,
            Self::Shell => matches!(action, Some(Action::Shell { .. })),
            Self::Edit => matches!(action, Some(Action::Edit(_))),
            Self::Read => matches!(action, Some(Action::Read { .. })),
            Self::Search => matches!(action, Some(Action::Other { name }) if name == "Grep"),
            Self::Spawn => matches!(action, Some(Action::Spawn { .. })),
            Self::Mcp | Self::Browser => matches!(action, Some(Action::Mcp { .. })),
        }
    }
}
