//! Quill's keys in `fnd-gen.toml`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::generator::source::host_settings::HostSettings;

pub(super) struct Quill;

impl HostSettings for Quill {
    const HOST_ID: &str = super::HOST.id;
    type ModelId = String;
    type Effort = String;
    type Agent = QuillAgent;
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct QuillAgent {
    pub(super) ink: Option<Ink>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Ink {
    Black,
    Blue,
}
