//! Codex's keys in `fnd-gen.toml`. Codex drops an agent whose file has an unknown key, so only these keys are accepted.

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

// An agent's settings. This is a plain comment, because a doc comment would be published in the config's schema.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CodexAgent {
    pub(super) description: Option<String>,
    pub(super) model: Option<String>,
    pub(super) model_reasoning_effort: Option<CodexEffort>,
    pub(super) model_reasoning_summary: Option<CodexSummary>,
    pub(super) model_verbosity: Option<CodexVerbosity>,
    pub(super) features: Option<BTreeMap<String, bool>>,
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

impl From<CodexEffort> for &str {
    fn from(effort: CodexEffort) -> Self {
        match effort {
            CodexEffort::None => "none",
            CodexEffort::Minimal => "minimal",
            CodexEffort::Low => "low",
            CodexEffort::Medium => "medium",
            CodexEffort::High => "high",
            CodexEffort::Xhigh => "xhigh",
            CodexEffort::Max => "max",
        }
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum CodexSummary {
    Auto,
    Concise,
    Detailed,
    None,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum CodexVerbosity {
    Low,
    Medium,
    High,
}
