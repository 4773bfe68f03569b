//! What `fnd-gen` needs of a host, and how each part reaches the layer that uses it.

use super::install::installer::{INSTALLERS, Installer};
use super::render::{BuiltInTemplate, HOST_TEMPLATES};
use super::source::host_settings::{SETTINGS_FORMATS, SettingsFormat};
use super::translate::{TRANSLATORS, Translator};
use super::verify::probe::{PROBES, Probe};
use super::verify::scenario::stand_in::{STAND_INS, StandIn};
use crate::protocol::{HostDefinition, register_hosts};

/// One host, whole. Each folder in `src/hosts/` has one, and the compiler names any part that it lacks.
#[derive(Clone, Copy)]
pub(crate) struct HostSupport {
    /// Its id, facts and codec, which `fnd-hook` has too.
    pub(crate) host: HostDefinition,
    /// The types of its keys in `fnd-gen.toml`. The native host has none, since the source holds its settings.
    pub(crate) settings: Option<SettingsFormat>,
    /// Turns a plugin into the host's documents and losses.
    pub(crate) translator: &'static dyn Translator,
    /// The templates that lay those documents out.
    pub(crate) templates: &'static [BuiltInTemplate],
    pub(crate) installer: &'static dyn Installer,
    /// Plays the host for `fnd-gen test`.
    pub(crate) stand_in: &'static dyn StandIn,
    /// Lets `doctor` and `smoke` run the real host. `None` if it cannot run without an account.
    pub(crate) probe: Option<&'static dyn Probe>,
}

pub(super) fn register(hosts: &[HostSupport]) {
    let definitions: Vec<_> = hosts.iter().map(|support| support.host).collect();
    register_hosts(&definitions);
    SETTINGS_FORMATS.fill(hosts.iter().map(|support| support.settings));
    TRANSLATORS.fill(hosts.iter().map(|support| support.translator));
    HOST_TEMPLATES.fill(hosts.iter().map(|support| support.templates));
    INSTALLERS.fill(hosts.iter().map(|support| support.installer));
    STAND_INS.fill(hosts.iter().map(|support| support.stand_in));
    PROBES.fill(hosts.iter().map(|support| support.probe));
}
