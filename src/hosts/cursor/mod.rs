//! Cursor. It cannot run without an account, so there is no `probe` through which `doctor` and `smoke` could start it.

#[cfg(feature = "generator")]
mod install;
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
    HostDefinition { id: "cursor", facts: include_str!("host.toml"), codec: &wire::Cursor };

#[cfg(feature = "generator")]
pub(super) const SUPPORT: HostSupport = HostSupport {
    host: HOST,
    settings: Some(SettingsFormat::of::<settings::Cursor>()),
    packaging: include_str!("packaging.toml"),
    translator: &translate::Cursor,
    project: Some(project::place),
    templates: translate::TEMPLATES,
    installer: &install::Cursor,
    stand_in: &standin::Cursor,
    probe: None,
};
