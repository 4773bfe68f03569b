//! Cursor's keys in `fnd-gen.toml`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::generator::source::host_settings::HostSettings;

pub(super) struct Cursor;

impl HostSettings for Cursor {
    const HOST_ID: &str = super::HOST.id;
    type ModelId = String;
    type Effort = String;
    type Agent = CursorAgent;
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CursorAgent {
    description: Option<String>,
    model: Option<String>,
    readonly: Option<bool>,
    is_background: Option<bool>,
}
