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

// An agent's settings. This is a plain comment, because a doc comment would be published in the config's schema.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CursorAgent {
    pub(super) description: Option<String>,
    pub(super) model: Option<String>,
    pub(super) readonly: Option<bool>,
    pub(super) is_background: Option<bool>,
}
