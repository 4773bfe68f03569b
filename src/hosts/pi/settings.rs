//! The keys of Pi in `fnd-gen.toml`.

use crate::generator::source::host_settings::{BasicAgentSettings, HostSettings};

pub(super) struct Pi;

impl HostSettings for Pi {
    const HOST_ID: &str = super::HOST.id;
    type ModelId = String;
    type Effort = String;
    type Agent = BasicAgentSettings<String>;
}
