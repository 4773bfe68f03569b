//! OpenCode. It has no plugin format for components or hooks, so a generated script registers them.
//!
//! Its fork, Kilo CLI, builds on most of this folder.

#[cfg(feature = "generator")]
pub(super) mod driver;
#[cfg(feature = "generator")]
pub(super) mod install;
#[cfg(feature = "generator")]
pub(super) mod probe;
#[cfg(feature = "generator")]
pub(super) mod project;
#[cfg(feature = "generator")]
mod registry;
#[cfg(feature = "generator")]
pub(super) mod settings;
#[cfg(feature = "generator")]
pub(super) mod standin;
#[cfg(feature = "generator")]
pub(super) mod translate;
pub(super) mod wire;

#[cfg(feature = "generator")]
use crate::generator::{HostSupport, SettingsFormat};
use crate::protocol::HostDefinition;

pub(super) const HOST: HostDefinition =
    HostDefinition { id: "opencode", facts: include_str!("host.toml"), codec: &wire::Opencode };

#[cfg(feature = "generator")]
pub(super) const SUPPORT: HostSupport = HostSupport {
    host: HOST,
    settings: Some(SettingsFormat::of::<settings::Opencode>()),
    packaging: include_str!("packaging.toml"),
    translator: &translate::Opencode,
    project: Some(project::place),
    templates: translate::TEMPLATES,
    installer: &install::OPENCODE,
    stand_in: &standin::Opencode { host_id: HOST.id },
    probe: Some(&probe::Opencode { driver: &driver::OPENCODE }),
};
