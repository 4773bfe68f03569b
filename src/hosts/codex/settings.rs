//! Codex's keys in `fnd-gen.toml`. Codex drops a role that has any other.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::generator::source::host_settings::HostSettings;

pub(super) struct Codex;

impl HostSettings for Codex {
    const HOST_ID: &str = super::HOST.id;
    type ModelId = String;
    type Effort = CodexEffort;
    type Agent = CodexAgent;
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CodexAgent {
    description: Option<String>,
    model: Option<String>,
    model_reasoning_effort: Option<CodexEffort>,
    model_reasoning_summary: Option<CodexSummary>,
    model_verbosity: Option<CodexVerbosity>,
    features: Option<BTreeMap<String, bool>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum CodexEffort {
    None,
    Minimal,
    Low,
    Medium,
    High,
    Xhigh,
    Max,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum CodexSummary {
    Auto,
    Concise,
    Detailed,
    None,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum CodexVerbosity {
    Low,
    Medium,
    High,
}
