//! Codex CLI. Its hooks speak a dialect of Claude Code's protocol.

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
    HostDefinition { id: "codex", facts: include_str!("host.toml"), codec: &wire::Codex };

#[cfg(feature = "generator")]
pub(super) const SUPPORT: HostSupport = HostSupport {
    host: HOST,
    settings: Some(SettingsFormat::of::<settings::Codex>()),
    packaging: include_str!("packaging.toml"),
    translator: &translate::Codex,
    project: Some(project::place),
    templates: translate::TEMPLATES,
    installer: &install::Codex,
    stand_in: &standin::Codex,
    probe: Some(&probe::Codex),
};
