//! What a host cannot do with a plugin.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::protocol::Host;

/// One thing that works in the source and not, or not the same, on a host.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Loss {
    pub(crate) host: Host,
    pub(crate) code: LossKind,
    /// What the user will notice. Like the remedy, it names no file, so that repeats can be grouped.
    pub(crate) effect: &'static str,
    pub(crate) remedy: &'static str,
    pub(crate) plugin: String,
    /// The file's path, relative to the plugin.
    pub(crate) file: String,
    pub(crate) field: String,
    /// Whether `[losses]` in the config accepts it.
    pub(crate) accepted: bool,
}

/// The code by which a loss is reported and accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum LossKind {
    AgentTools,
    AllowedTools,
    Hooks,
    SessionProse,
    McpServer,
    McpVariable,
    McpFolder,
    Invocation,
    InlineShell,
    Placeholder,
    PluginRoot,
    Model,
    Effort,
    Color,
    Description,
    Field,
    UserConfig,
    Component,
    File,
    RemotePlugin,
}

impl LossKind {
    /// The code as the config and the reports spell it, such as `agent-tools`.
    pub(crate) fn code(self) -> String {
        match serde_json::to_value(self) {
            Ok(Value::String(code)) => code,
            _ => String::new(),
        }
    }
}
