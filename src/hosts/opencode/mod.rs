//! OpenCode. It has no plugin format for components or hooks, so a generated script registers them.

#[cfg(feature = "generator")]
mod driver;
#[cfg(feature = "generator")]
mod install;
#[cfg(feature = "generator")]
mod probe;
#[cfg(feature = "generator")]
mod registry;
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
    HostDefinition { id: "opencode", facts: include_str!("host.toml"), codec: &wire::Opencode };

#[cfg(feature = "generator")]
pub(super) const SUPPORT: HostSupport = HostSupport {
    host: HOST,
    settings: Some(SettingsFormat::of::<settings::Opencode>()),
    translator: &translate::Opencode,
    templates: translate::TEMPLATES,
    installer: &install::Opencode,
    stand_in: &standin::Opencode,
    probe: Some(&probe::Opencode),
};
