//! The keys of Cline CLI in `fnd-gen.toml`.

use crate::generator::source::host_settings::{BasicAgentSettings, HostSettings, NoSuchSetting};

pub(super) struct Cline;

impl HostSettings for Cline {
    const HOST_ID: &str = super::HOST.id;
    type ModelId = String;
    type Effort = NoSuchSetting;
    type Agent = BasicAgentSettings<String>;
}
