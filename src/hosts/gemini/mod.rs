//! Gemini CLI, which calls a plugin an extension. Its fork, Qwen Code, builds on parts of this folder.

#[cfg(feature = "generator")]
mod driver;
#[cfg(feature = "generator")]
pub(super) mod install;
#[cfg(feature = "generator")]
mod probe;
#[cfg(feature = "generator")]
pub(super) mod project;
#[cfg(feature = "generator")]
mod settings;
#[cfg(feature = "generator")]
pub(super) mod standin;
#[cfg(feature = "generator")]
pub(super) mod translate;
mod wire;

#[cfg(feature = "generator")]
use crate::generator::{HostSupport, SettingsFormat};
use crate::protocol::HostDefinition;

pub(super) const HOST: HostDefinition =
    HostDefinition { id: "gemini", facts: include_str!("host.toml"), codec: &wire::Gemini };

#[cfg(feature = "generator")]
pub(super) const SUPPORT: HostSupport = HostSupport {
    host: HOST,
    settings: Some(SettingsFormat::of::<settings::Gemini>()),
    packaging: include_str!("packaging.toml"),
    translator: &translate::Gemini,
    project: Some(project::place),
    templates: translate::TEMPLATES,
    installer: &install::Gemini,
    stand_in: &standin::Gemini,
    probe: Some(&probe::Gemini),
};
