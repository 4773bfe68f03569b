//! The rows that `doctor` and `smoke` report: what was checked, how it went, and what to do about it.

use std::fmt::{self, Display};

use serde::{Serialize, Serializer};

use crate::base::words::list_at_most;
use crate::protocol::Host;

/// How many items of a list a row names.
const MAX_NAMED_ITEMS: usize = 3;

/// The outcome of one check.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Row {
    pub(crate) state: State,
    pub(crate) check: Check,
    /// `None` if the row is not about one host.
    pub(crate) host: Option<Host>,
    /// `None` if the row is not about one plugin.
    pub(crate) plugin: Option<String>,
    /// What was found, or why the check was skipped.
    pub(crate) detail: String,
    /// What to do about a warning or a failure.
    pub(crate) fix: Option<String>,
}

impl Row {
    fn new(state: State, check: Check, detail: impl Into<String>) -> Self {
        Self { state, check, host: None, plugin: None, detail: detail.into(), fix: None }
    }

    pub(super) fn pass(check: Check, detail: impl Into<String>) -> Self {
        Self::new(State::Pass, check, detail)
    }

    pub(super) fn skip(check: Check, reason: impl Into<String>) -> Self {
        Self::new(State::Skip, check, reason)
    }

    pub(super) fn warn(check: Check, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..Self::new(State::Warn, check, detail) }
    }

    pub(crate) fn fail(check: Check, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..Self::new(State::Fail, check, detail) }
    }

    pub(super) fn with_host(self, host: Host) -> Self {
        Self { host: Some(host), ..self }
    }

    pub(super) fn with_plugin(self, plugin: &str) -> Self {
        Self { plugin: Some(plugin.to_owned()), ..self }
    }
}

/// How a check or a scenario went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum State {
    Pass,
    Skip,
    Warn,
    Fail,
}

/// What a row is about. Each variant's comment says what holds when the check passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Check {
    /// The launcher, a plugin's script that starts `fnd-hook`, knows this platform, and the install was made for it.
    Platform,
    /// The source builds without a diagnostic.
    Source,
    /// The output folder equals a fresh build.
    Output,
    /// The source's version is in each built manifest, and wherever a build writes it into the user's own files.
    Versions,
    /// The built manifests are well formed.
    Manifests,
    /// Each MCP server's program is on `PATH`.
    McpCommands,
    /// Each variable that an MCP server needs is set.
    McpVariables,
    /// A file of this project changes a skill.
    Overrides,
    /// The plugins are installed, and the install is current.
    Install,
    /// `fnd-hook` answers through the plugin's launcher.
    Hooks,
    /// The host has no second copy of a plugin.
    Duplicates,
    /// Nothing else in the host has the name of one of the plugin's components.
    Names,
    /// The host runs, in the version that was tested.
    Host,
    /// The host lists the plugin, with no warning.
    Loaded,
    /// The user has trusted the plugin's hooks.
    Trust,
    /// The host has each model that the plugin names.
    Models,
    /// The host lists each skill and command.
    Skills,
    /// An agent runs with its own instructions.
    Subagent,
    /// Each MCP server answers the host's handshake.
    Mcp,
    /// The session prose, which the plugin adds to the start of a session, reaches the model once.
    Context,
    /// A hook stops a call that it should stop.
    Guard,
    /// A scenario goes on the real host as it expects.
    Scenario,
    /// The row stands for several checks that were skipped for one reason. Its `id` is empty.
    Several,
}

impl Check {
    /// The check's name, on the terminal and in JSON.
    pub(crate) fn id(self) -> &'static str {
        match self {
            Self::Platform => "platform",
            Self::Source => "source",
            Self::Output => "output",
            Self::Versions => "versions",
            Self::Manifests => "manifests",
            Self::McpCommands => "mcp-commands",
            Self::McpVariables => "mcp-variables",
            Self::Overrides => "overrides",
            Self::Install => "install",
            Self::Hooks => "hooks",
            Self::Duplicates => "duplicates",
            Self::Names => "names",
            Self::Host => "host",
            Self::Loaded => "loaded",
            Self::Trust => "trust",
            Self::Models => "models",
            Self::Skills => "skills",
            Self::Subagent => "subagent",
            Self::Mcp => "mcp",
            Self::Context => "context",
            Self::Guard => "guard",
            Self::Scenario => "scenario",
            Self::Several => "",
        }
    }

    /// Whether the check looks for a program or a secret that the machine must provide, and that no install brings
    /// along.
    pub(crate) fn depends_on_machine(self) -> bool {
        matches!(self, Self::McpCommands | Self::McpVariables)
    }
}

impl Display for Check {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.id())
    }
}

impl Serialize for Check {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id())
    }
}

/// Names the first few items for a row's detail, and counts the rest.
pub(super) fn some_of<T: Display>(items: &[T]) -> String {
    list_at_most(MAX_NAMED_ITEMS, items)
}
