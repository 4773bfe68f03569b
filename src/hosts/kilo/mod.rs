//! Kilo CLI, a fork of OpenCode. It runs OpenCode's build of a plugin through a script that mends the differences.

#[cfg(feature = "generator")]
mod driver;
#[cfg(feature = "generator")]
mod project;
#[cfg(feature = "generator")]
mod settings;
#[cfg(feature = "generator")]
mod translate;
mod wire;

#[cfg(feature = "generator")]
use super::opencode;
#[cfg(feature = "generator")]
use crate::generator::{HostSupport, SettingsFormat};
use crate::protocol::HostDefinition;

pub(super) const HOST: HostDefinition =
    HostDefinition { id: "kilo", facts: include_str!("host.toml"), codec: &wire::Kilo };

#[cfg(feature = "generator")]
pub(super) const SUPPORT: HostSupport = HostSupport {
    host: HOST,
    settings: Some(SettingsFormat::of::<settings::Kilo>()),
    packaging: include_str!("packaging.toml"),
    translator: &translate::Kilo,
    project: Some(project::place),
    templates: translate::TEMPLATES,
    installer: &opencode::install::Opencode {
        script: translate::SCRIPT,
        other_config_folders: &[".kilo", ".kilocode"],
    },
    stand_in: &opencode::standin::Opencode { host_id: HOST.id },
    probe: Some(&opencode::probe::Opencode { driver: &driver::KILO }),
};
