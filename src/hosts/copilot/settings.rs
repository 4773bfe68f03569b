//! The keys of Copilot CLI in `fnd-gen.toml`.

use crate::generator::source::host_settings::{BasicAgentSettings, HostSettings};

pub(super) struct Copilot;

impl HostSettings for Copilot {
    const HOST_ID: &str = super::HOST.id;
    type ModelId = String;
    type Effort = String;
    type Agent = BasicAgentSettings<String>;
}
