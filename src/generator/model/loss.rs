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
    /// What the user will notice. `effect` and `remedy` name no file, so that a report can group equal losses.
    pub(crate) effect: &'static str,
    /// What the author can do about the loss.
    pub(crate) remedy: &'static str,
    pub(crate) plugin: String,
    /// The file's path, relative to the plugin.
    pub(crate) file: String,
    /// The key in that file that is affected, such as `tools`. It is empty if the loss is not about one key.
    pub(crate) field: String,
    /// Whether `[losses]` in the config accepts the loss.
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
    Mistake,
    Permission,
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
