//! Pi. It has skills, and no hooks, subagents or session prose. A generated extension in JavaScript supplies those.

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

pub(super) const HOST: HostDefinition = HostDefinition { id: "pi", facts: include_str!("host.toml"), codec: &wire::Pi };

#[cfg(feature = "generator")]
pub(super) const SUPPORT: HostSupport = HostSupport {
    host: HOST,
    settings: Some(SettingsFormat::of::<settings::Pi>()),
    packaging: include_str!("packaging.toml"),
    translator: &translate::Pi,
    project: Some(project::place),
    templates: translate::TEMPLATES,
    installer: &install::Pi,
    stand_in: &standin::Pi,
    probe: Some(&probe::Pi),
};
