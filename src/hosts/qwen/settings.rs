//! The keys of Qwen Code in `fnd-gen.toml`.

use crate::generator::source::host_settings::{BasicAgentSettings, HostSettings, NoSuchSetting};

pub(super) struct Qwen;

impl HostSettings for Qwen {
    const HOST_ID: &str = super::HOST.id;
    type ModelId = String;
    type Effort = NoSuchSetting;
    type Agent = BasicAgentSettings<String>;
}
