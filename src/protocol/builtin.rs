//! The built-in hooks, and the events that each needs.

use serde::{Deserialize, Serialize};

use self::Tools::*;
use super::event::Phase::{self, *};
use super::event::{Action, Event};

/// Which tool calls a hook needs to see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tools {
    /// Every call; also the value for events that have no tool.
    All,
    Shell,
    Edit,
    Read,
    Search,
    Spawn,
    Mcp,
    Browser,
}

macro_rules! builtins {
    ($($name:ident $id:literal $needs:tt)*) => {
        /// In the order in which they run.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub(crate) enum Builtin {
            $(#[serde(rename = $id)] $name,)*
        }

        impl Builtin {
            pub(crate) const ALL: &[Self] = &[$(Self::$name,)*];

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
    Conventions "conventions" [(SessionStart, All), (SubagentStart, All)]
    SessionTitle "session-title" [(SessionStart, All), (Prompt, All)]
    GitGuard "git-guard" [(BeforeTool, Shell)]
    AttributionGuard "attribution-guard" [(BeforeTool, Shell)]
    ScratchGuard "scratch-guard" [(BeforeTool, Browser)]
    AgentFence "agent-fence" [(BeforeTool, All)]
    DestructiveGuard "destructive-guard" [(BeforeTool, Shell), (BeforeTool, Mcp)]
    SecretGuard "secret-guard" [(BeforeTool, Edit), (BeforeTool, Shell)]
    ProtectChanges "protect-changes" [(BeforeTool, Edit), (BeforeTool, Shell)]
    MigrationGuard "migration-guard" [(BeforeTool, Edit), (BeforeTool, Shell)]
    Rules "rules" [(BeforeTool, Edit), (BeforeTool, Shell), (Prompt, All)]
    SkillIndex "skill-index" [(SessionStart, All), (Prompt, All), (BeforeTool, All)]
    Checkpoint "checkpoint" [(BeforeTool, Edit), (BeforeTool, Shell)]
    LoopDetector "loop-detector" [(BeforeTool, Edit), (AfterTool, Shell), (ToolFailure, Shell)]
    QualityGate "quality-gate" [(SessionStart, All), (AfterTool, Edit), (AfterTool, Shell), (ToolFailure, Shell), (Stop, All)]
    Memory "memory" [(SessionStart, All), (BeforeTool, Edit), (Stop, All)]
    McpSlim "mcp-slim" [(AfterTool, Mcp)]
    PromptJson "prompt-json" [(Prompt, All)]
    ContextMonitor "context-monitor" [(Prompt, All), (Stop, All)]
    BashBudget "bash-budget" [(AfterTool, Shell), (ToolFailure, Shell)]
    SpillAccess "spill-access" [(BeforeTool, Shell), (BeforeTool, Read), (BeforeTool, Search)]
    ReaderCompression "reader-compression" [(AfterTool, Spawn), (Prompt, All)]
    Scorecard "scorecard" [
        (SessionStart, All), (BeforeTool, Edit), (BeforeTool, Shell), (BeforeTool, Mcp), (AfterTool, Edit), (AfterTool, Shell),
        (ToolFailure, Shell), (Stop, All),
    ]
}

impl Builtin {
    /// One handler serves all of a plugin's hooks, so it also hears calls that this one has no need of.
    pub(crate) fn wants(self, event: &Event) -> bool {
        let is_of = |tools: &Tools| match (tools, event.tool.as_ref().map(|tool| &tool.action)) {
            (Search, Some(Action::Other { name })) => name == "Grep",
            pair => matches!(
                pair,
                (All, _)
                    | (Shell, Some(Action::Shell { .. }))
                    | (Edit, Some(Action::Edit(_)))
                    | (Read, Some(Action::Read { .. }))
                    | (Spawn, Some(Action::Spawn { .. }))
                    | (Mcp | Browser, Some(Action::Mcp { .. }))
            ),
        };
        self.needs().iter().any(|(phase, tools)| *phase == event.phase && is_of(tools))
    }

    /// Whether the `strict` profile turns it on, where it is wired and off.
    pub(crate) fn is_rail(self) -> bool {
        use Builtin::*;
        matches!(
            self,
            DestructiveGuard
                | SecretGuard
                | ProtectChanges
                | MigrationGuard
                | Rules
                | Checkpoint
                | LoopDetector
                | QualityGate
                | Scorecard
        )
    }

    pub(crate) fn switch(self) -> String {
        match self {
            Self::ContextMonitor => "FND_CTX_MONITOR".to_owned(),
            _ => format!("FND_{}", self.id().replace('-', "_").to_uppercase()),
        }
    }
}
