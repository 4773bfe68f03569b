//! The keys of Kimi Code in `fnd-gen.toml`. Every agent runs on the session's model.

use crate::generator::source::host_settings::{BasicAgentSettings, HostSettings, NoSuchSetting};

pub(super) struct Kimi;

impl HostSettings for Kimi {
    const HOST_ID: &str = super::HOST.id;
    type ModelId = NoSuchSetting;
    type Effort = NoSuchSetting;
    type Agent = BasicAgentSettings<NoSuchSetting>;
}
