//! Kimi Code. It has a plugin format of its own, and reads a hook's reply on only three events.

#[cfg(feature = "generator")]
mod driver;
#[cfg(feature = "generator")]
mod install;
#[cfg(feature = "generator")]
mod probe;
#[cfg(feature = "generator")]
mod project;
#[cfg(feature = "generator")]
mod settings;
#[cfg(feature = "generator")]
mod standin;
#[cfg(feature = "generator")]
mod translate;
mod wire;

#[cfg(feature = "generator")]
use crate::generator::{HostSupport, SettingsFormat};
use crate::protocol::HostDefinition;

pub(super) const HOST: HostDefinition =
    HostDefinition { id: "kimi", facts: include_str!("host.toml"), codec: &wire::Kimi };

#[cfg(feature = "generator")]
pub(super) const SUPPORT: HostSupport = HostSupport {
    host: HOST,
    settings: Some(SettingsFormat::of::<settings::Kimi>()),
    packaging: include_str!("packaging.toml"),
    translator: &translate::Kimi,
    project: Some(project::place),
    templates: translate::TEMPLATES,
    installer: &install::Kimi,
    stand_in: &standin::Kimi,
    probe: Some(&probe::Kimi),
};
