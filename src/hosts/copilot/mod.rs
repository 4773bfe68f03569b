//! GitHub Copilot CLI. Its plugins have Claude Code's layout, and its hooks have other keys and rules.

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
    HostDefinition { id: "copilot", facts: include_str!("host.toml"), codec: &wire::Copilot };

#[cfg(feature = "generator")]
pub(super) const SUPPORT: HostSupport = HostSupport {
    host: HOST,
    settings: Some(SettingsFormat::of::<settings::Copilot>()),
    packaging: include_str!("packaging.toml"),
    translator: &translate::Copilot,
    project: Some(project::place),
    templates: translate::TEMPLATES,
    installer: &install::Copilot,
    stand_in: &standin::Copilot,
    probe: Some(&probe::Copilot),
};
