//! The keys of Agent Plugins in `fnd-gen.toml`. The standard has no agents, so only servers have settings.

use crate::generator::source::host_settings::{HostSettings, NoSuchSetting};

pub(super) struct AgentPlugins;

impl HostSettings for AgentPlugins {
    const HOST_ID: &str = super::HOST.id;
    type ModelId = NoSuchSetting;
    type Effort = NoSuchSetting;
    type Agent = NoSuchSetting;
}
