//! Quill, a host that does not exist. It has the smallest form of each part that a host needs, so it also serves as
//! the example for docs/adding-a-host.md.
//!
//! Quill loads a plugin from `~/.quill/packs/NAME/`. The manifest, `quill.json`, lists the agents and the hooks.
//! Quill's only hook event comes before a shell command.

mod install;
mod settings;
mod standin;
mod translate;
mod wire;

use crate::generator::{HostSupport, SettingsFormat};
use crate::protocol::HostDefinition;

pub(super) const HOST: HostDefinition =
    HostDefinition { id: "quill", facts: include_str!("host.toml"), codec: &wire::Quill };

pub(super) const SUPPORT: HostSupport = HostSupport {
    host: HOST,
    settings: Some(SettingsFormat::of::<settings::Quill>()),
    packaging: include_str!("packaging.toml"),
    translator: &translate::Quill,
    project: None,
    templates: translate::TEMPLATES,
    installer: &install::Quill,
    stand_in: &standin::Quill,
    probe: None,
};
