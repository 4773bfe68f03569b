//! The keys of Gemini CLI in `fnd-gen.toml`. Gemini drops an agent that has an unknown key.

use crate::generator::source::host_settings::{BasicAgentSettings, HostSettings, NoSuchSetting};

pub(super) struct Gemini;

impl HostSettings for Gemini {
    const HOST_ID: &str = super::HOST.id;
    type ModelId = String;
    type Effort = NoSuchSetting;
    type Agent = BasicAgentSettings<String>;
}
