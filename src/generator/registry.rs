//! What `fnd-gen` needs of a host, and how each part reaches the layer that uses it.

use super::install::installer::{INSTALLERS, Installer};
use super::render::{BuiltInTemplate, HOST_TEMPLATES};
use super::source::host_settings::{SETTINGS_FORMATS, SettingsFormat};
use super::source::packaging::PACKAGING_FILES;
use super::team::{PROJECT_PLACES, Place};
use super::translate::{TRANSLATORS, Translator};
use super::verify::probe::{PROBES, Probe};
use super::verify::scenario::stand_in::{STAND_INS, StandIn};
use crate::protocol::{HostDefinition, register_hosts};

/// All that `fnd-gen` needs of one host. Each folder in `src/hosts/` defines one `HostSupport`.
#[derive(Clone, Copy)]
pub(crate) struct HostSupport {
    /// The host's id, facts and codec. `fnd-hook` uses the same definition.
    pub(crate) host: HostDefinition,
    /// The types of the host's keys in `fnd-gen.toml`. `None` for Claude Code, whose settings are in the source.
    pub(crate) settings: Option<SettingsFormat>,
    /// The text of the host's `packaging.toml`.
    pub(crate) packaging: &'static str,
    /// Decides what the host's files will hold, and lists what the host cannot do.
    pub(crate) translator: &'static dyn Translator,
    /// The templates that write out the files which the translator has decided on.
    pub(crate) templates: &'static [BuiltInTemplate],
    pub(crate) installer: &'static dyn Installer,
    /// Says where a repository keeps the host's files. `None` for a host that reads no project files.
    pub(crate) project: Option<Place>,
    /// Plays the host for `fnd-gen test`.
    pub(crate) stand_in: &'static dyn StandIn,
    /// Lets `doctor` and `smoke` run the real host. `None` if the host cannot run without an account.
    pub(crate) probe: Option<&'static dyn Probe>,
}

/// Makes the hosts known to the program, and gives each layer its table of implementations.
pub(super) fn register(hosts: &[HostSupport]) {
    let definitions: Vec<_> = hosts.iter().map(|support| support.host).collect();
    register_hosts(&definitions);
    SETTINGS_FORMATS.set_once(hosts.iter().map(|support| support.settings));
    PACKAGING_FILES.set_once(hosts.iter().map(|support| support.packaging));
    TRANSLATORS.set_once(hosts.iter().map(|support| support.translator));
    HOST_TEMPLATES.set_once(hosts.iter().map(|support| support.templates));
    PROJECT_PLACES.set_once(hosts.iter().map(|support| support.project));
    INSTALLERS.set_once(hosts.iter().map(|support| support.installer));
    STAND_INS.set_once(hosts.iter().map(|support| support.stand_in));
    PROBES.set_once(hosts.iter().map(|support| support.probe));
}
