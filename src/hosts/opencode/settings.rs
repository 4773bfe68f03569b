//! OpenCode's keys in `fnd-gen.toml`. OpenCode refuses to start if one has a wrong value.

use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::generator::source::host_settings::HostSettings;

pub(super) struct Opencode;

impl HostSettings for Opencode {
    const HOST_ID: &str = super::HOST.id;
    type ModelId = OpencodeModel;
    type Effort = String;
    type Agent = OpencodeAgent;
}

// An agent's settings. This is a plain comment, because a doc comment would be published in the config's schema.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::hosts) struct OpencodeAgent {
    pub(super) description: Option<String>,
    pub(super) model: Option<OpencodeModel>,
    pub(super) variant: Option<String>,
    pub(super) mode: Option<OpencodeMode>,
    pub(super) color: Option<HexColor>,
    pub(super) temperature: Option<f64>,
    pub(super) top_p: Option<f64>,
    pub(super) steps: Option<NonZeroU32>,
    pub(super) hidden: Option<bool>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum OpencodeMode {
    Subagent,
    Primary,
    All,
}

/// `provider/model`.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub(in crate::hosts) struct OpencodeModel(String);

impl TryFrom<String> for OpencodeModel {
    type Error = String;

    fn try_from(id: String) -> Result<Self, String> {
        match id.split_once('/') {
            Some((provider, model)) if !provider.is_empty() && !model.is_empty() => Ok(Self(id)),
            _ => Err(format!("invalid model `{id}`, expected `provider/model`")),
        }
    }
}

/// `#rrggbb`.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub(super) struct HexColor(String);

impl TryFrom<String> for HexColor {
    type Error = String;

    fn try_from(color: String) -> Result<Self, String> {
        match color.strip_prefix('#') {
            Some(hex) if hex.len() == 6 && hex.bytes().all(|byte| byte.is_ascii_hexdigit()) => Ok(Self(color)),
            _ => Err(format!("invalid color `{color}`, expected `#rrggbb`")),
        }
    }
}
