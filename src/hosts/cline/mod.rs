//! Cline CLI. It takes skills and servers from an Agent Plugin, hooks and prose from a plugin in JavaScript, and agents
//! and workflows from its home folder. One generated folder serves all three.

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
    HostDefinition { id: "cline", facts: include_str!("host.toml"), codec: &wire::Cline };

#[cfg(feature = "generator")]
pub(super) const SUPPORT: HostSupport = HostSupport {
    host: HOST,
    settings: Some(SettingsFormat::of::<settings::Cline>()),
    packaging: include_str!("packaging.toml"),
    translator: &translate::Cline,
    project: Some(project::place),
    templates: translate::TEMPLATES,
    installer: &install::Cline,
    stand_in: &standin::Cline,
    probe: Some(&probe::Cline),
};
