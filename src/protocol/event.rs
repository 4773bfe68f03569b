//! What a hook is told, whichever host tells it.
//!
//! A host's codec turns its payload into an [`Event`]. Each event has a [`Phase`], and those about a tool also have a
//! [`ToolCall`], whose [`Action`] says what the tool does.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One call of a hook. A text that the host did not send is empty.
#[derive(Debug, Default)]
pub(crate) struct Event {
    pub(crate) phase: Phase,
    /// The host's id of the session.
    pub(crate) session: String,
    /// Where a shell command would run.
    pub(crate) cwd: PathBuf,
    /// The project's root, where the payload tells it apart from `cwd`.
    pub(crate) project: Option<PathBuf>,
    /// The path of the session's transcript.
    pub(crate) transcript: String,
    /// The host's name for the kind of subagent that the event is about or comes from. It is empty for the main agent.
    pub(crate) agent: String,
    pub(crate) agent_id: String,
    /// Why a session starts or ends, or a compaction runs, in Claude Code's words.
    pub(crate) cause: String,
    /// The name that the user gave the session.
    pub(crate) title: String,
    /// The user's prompt; at a stop, the model's last message.
    pub(crate) text: String,
    /// The slash command and its arguments as the user typed them, where `text` is what the host has made of them.
    pub(crate) typed_command: Option<String>,
    /// At a stop: whether a hook has already sent the model back to work.
    pub(crate) continued: bool,
    /// Whether Claude Code would have sent no such event, so that no hook is to run. An example is the stop of a turn
    /// that the user has interrupted.
    pub(crate) is_surplus: bool,
    /// The size of the model's context window, in tokens.
    pub(crate) window: Option<u64>,
    /// Whether the reply can replace the prompt even on a host whose hooks cannot. A plugin's TypeScript module in
    /// Claude Code can do that.
    pub(crate) can_replace_prompt: bool,
    /// The call, in each phase that has a tool.
    pub(crate) tool: Option<ToolCall>,
}

/// The tag that opens a prompt in which Claude Code reports a background agent's end.
pub(crate) const NOTIFICATION: &str = "<task-notification>";

impl Event {
    /// Whether the prompt is the host's, and not the person's.
    pub(crate) fn is_notification(&self) -> bool {
        self.text.starts_with(NOTIFICATION)
    }
}

/// A point in a session at which hooks run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Phase {
    #[default]
    SessionStart,
    Prompt,
    BeforeTool,
    AfterTool,
    ToolFailure,
    SubagentStart,
    SubagentStop,
    Compaction,
    Stop,
    SessionEnd,
}

impl Phase {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        [
            Self::SessionStart,
            Self::Prompt,
            Self::BeforeTool,
            Self::AfterTool,
            Self::ToolFailure,
            Self::SubagentStart,
            Self::SubagentStop,
            Self::Compaction,
            Self::Stop,
            Self::SessionEnd,
        ]
        .into_iter()
    }

    /// The phase's name on the command line of `fnd-hook run`, and in the trace log.
    pub(crate) fn id(self) -> &'static str {
        match self {
            Self::SessionStart => "session-start",
            Self::Prompt => "prompt",
            Self::BeforeTool => "before-tool",
            Self::AfterTool => "after-tool",
            Self::ToolFailure => "tool-failure",
            Self::SubagentStart => "subagent-start",
            Self::SubagentStop => "subagent-stop",
            Self::Compaction => "compaction",
            Self::Stop => "stop",
            Self::SessionEnd => "session-end",
        }
    }

    /// The name of Claude Code's event for this phase.
    pub(crate) fn claude_name(self) -> &'static str {
        match self {
            Self::SessionStart => "SessionStart",
            Self::Prompt => "UserPromptSubmit",
            Self::BeforeTool => "PreToolUse",
            Self::AfterTool => "PostToolUse",
            Self::ToolFailure => "PostToolUseFailure",
            Self::SubagentStart => "SubagentStart",
            Self::SubagentStop => "SubagentStop",
            Self::Compaction => "PreCompact",
            Self::Stop => "Stop",
            Self::SessionEnd => "SessionEnd",
        }
    }

    pub(crate) fn from_id(id: &str) -> Option<Self> {
        Self::all().find(|phase| phase.id() == id)
    }

    pub(crate) fn from_claude_name(name: &str) -> Option<Self> {
        Self::all().find(|phase| phase.claude_name() == name)
    }

    /// Whether the phase's events are about a tool call.
    pub(crate) fn has_tool(self) -> bool {
        matches!(self, Self::BeforeTool | Self::AfterTool | Self::ToolFailure)
    }

    /// Whether the main agent or a subagent is about to end its turn.
    pub(crate) fn is_stop(self) -> bool {
        matches!(self, Self::Stop | Self::SubagentStop)
    }
}

/// A call of a tool that the model is about to make, or has made.
#[derive(Debug)]
pub(crate) struct ToolCall {
    pub(crate) id: String,
    pub(crate) action: Action,
    /// The arguments as the host sent them.
    pub(crate) input: Value,
    /// The language of a shell command, if the tool has one of its own. Otherwise that depends on the system.
    pub(crate) dialect: Option<Dialect>,
    /// Whether a shell command goes on after the call has returned.
    pub(crate) is_background: bool,
    /// Whether a script of the model's makes the call, and gets its result.
    pub(crate) is_from_script: bool,
    /// A shell command's exit status, where the host reports it apart from the output.
    pub(crate) exit_status: Option<i64>,
    /// The result: text, or an MCP result's content blocks. For a failure, the error's text.
    pub(crate) output: Value,
}

impl ToolCall {
    /// A call that the model makes itself, and waits for.
    pub(crate) fn new(id: String, action: Action, input: Value, output: Value) -> Self {
        Self {
            id,
            action,
            input,
            dialect: None,
            is_background: false,
            is_from_script: false,
            exit_status: None,
            output,
        }
    }
}

/// The language of a shell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Dialect {
    #[default]
    Posix,
    Powershell,
    Cmd,
}

/// What a tool call does, in terms that are the same for every host.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Action {
    /// Runs a shell command.
    Shell { command: String },
    /// Changes files. A patch may change several.
    Edit(Vec<FileEdit>),
    /// Reads a file.
    Read { path: String },
    /// Calls an MCP tool. The server is as the host spells it; some hosts do not name it.
    Mcp { server: Option<String>, tool: String },
    /// Starts a subagent.
    Spawn { agent: String, prompt: String },
    /// Calls any other tool. `name` is Claude Code's name for the tool, if Claude Code has such a tool.
    Other { name: String },
}

/// A change to one file.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct FileEdit {
    pub(crate) path: String,
    /// The text that is replaced; `None` when the whole file is written.
    pub(crate) old: Option<String>,
    pub(crate) new: String,
}
