//! Agent Plugins 1.0, the open standard, for the hosts that fnd-gen does not know. It has only skills and MCP servers,
//! and no program to run. Cline's build has this format too.

#[cfg(feature = "generator")]
mod install;
#[cfg(feature = "generator")]
mod settings;
#[cfg(feature = "generator")]
mod standin;
#[cfg(feature = "generator")]
pub(super) mod translate;
mod wire;

#[cfg(feature = "generator")]
use crate::generator::{HostSupport, SettingsFormat};
use crate::protocol::HostDefinition;

pub(super) const HOST: HostDefinition =
    HostDefinition { id: "agent-plugins", facts: include_str!("host.toml"), codec: &wire::AgentPlugins };

#[cfg(feature = "generator")]
pub(super) const SUPPORT: HostSupport = HostSupport {
    host: HOST,
    settings: Some(SettingsFormat::of::<settings::AgentPlugins>()),
    packaging: include_str!("packaging.toml"),
    translator: &translate::AgentPlugins,
    project: None,
    templates: translate::TEMPLATES,
    installer: &install::AgentPlugins,
    stand_in: &standin::AgentPlugins,
    probe: None,
};
