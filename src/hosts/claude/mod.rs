//! Claude Code. The source is in its format, so other hosts build on parts of this folder.

#[cfg(feature = "generator")]
mod driver;
#[cfg(feature = "generator")]
pub(super) mod install;
#[cfg(feature = "generator")]
mod probe;
#[cfg(feature = "generator")]
mod project;
#[cfg(feature = "generator")]
pub(super) mod standin;
#[cfg(feature = "generator")]
mod translate;
pub(super) mod wire;

#[cfg(feature = "generator")]
use crate::generator::HostSupport;
use crate::protocol::HostDefinition;

pub(super) const HOST: HostDefinition =
    HostDefinition { id: "claude", facts: include_str!("host.toml"), codec: &wire::Claude };

#[cfg(feature = "generator")]
pub(super) const SUPPORT: HostSupport = HostSupport {
    host: HOST,
    settings: None,
    packaging: include_str!("packaging.toml"),
    translator: &translate::Claude,
    project: Some(project::place),
    templates: translate::TEMPLATES,
    installer: &install::Claude,
    stand_in: &standin::Claude,
    probe: Some(&probe::Claude),
};
