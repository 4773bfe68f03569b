//! What the scripted model does in a session, in terms that hold for every host.

use serde_json::Value;

/// The task that every subagent is given, so that its requests can be told from the main agent's.
pub(crate) const SUBAGENT_TASK: &str = "FND-SUBAGENT-TASK";

/// The user's prompt, and the tool calls that the model makes in order. After the last call, the model says it is done.
#[derive(Clone, Debug)]
pub(crate) struct Script {
    pub(crate) prompt: String,
    /// The main agent's tool calls.
    pub(crate) main: Vec<Step>,
    /// The tool calls of a subagent that a `Step::Spawn` starts.
    pub(crate) subagent: Vec<Step>,
}

impl Script {
    /// A script in which only the main agent calls tools.
    pub(crate) fn new(prompt: &str, main: Vec<Step>) -> Self {
        Self { prompt: prompt.to_owned(), main, subagent: Vec::new() }
    }
}

/// One tool call. Each driver spells it as its host's model would.
#[derive(Clone, Debug)]
pub(crate) enum Step {
    /// Runs a shell command.
    Shell(String),
    /// Writes a new file.
    Write { path: String, content: String },
    /// Starts a subagent, and waits for it.
    Spawn { agent: String },
    /// Calls a tool of an MCP server.
    #[allow(dead_code, reason = "only the real-host suite knows a tool that is safe to call")]
    Mcp { server: String, tool: String, input: Value },
    /// Calls a tool of one host, by the host's own name for it.
    Tool { name: &'static str, input: Value },
}
