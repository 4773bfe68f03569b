//! The keys of Kilo CLI in `fnd-gen.toml`, which are OpenCode's.

use crate::generator::source::host_settings::HostSettings;
use crate::hosts::opencode::settings::{OpencodeAgent, OpencodeModel};

pub(super) struct Kilo;

impl HostSettings for Kilo {
    const HOST_ID: &str = super::HOST.id;
    type ModelId = OpencodeModel;
    type Effort = String;
    type Agent = OpencodeAgent;
}
