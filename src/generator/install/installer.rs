//! What a host implements so that plugins can be installed into it: an [`Installer`], and a [`Marketplace`] as well
//! if it installs plugins through its own commands.
//!
//! The stage is the folder where fnd-gen keeps installed plugins. A receipt is the record of them.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::entry::Entry;
use super::location::InstallLocation;
use super::receipt::{Installed, Receipt};
use crate::generator::model::Plugin;
use crate::generator::per_host::PerHost;
use crate::generator::translate::wiring::WiringPlace;
use crate::generator::tree::Tree;
use crate::protocol::Host;

/// Knows where a host wants a plugin's files, and what may keep the host from loading them. No method writes anything.
pub(crate) trait Installer: Sync {
    /// Says where `files`, the plugin's output for this host, belong. `receipt` has the options of the install.
    fn place(
        &self,
        location: &InstallLocation<'_>,
        plugin: &Plugin,
        files: Tree,
        receipt: &Receipt,
    ) -> Result<Placement>;

    /// Where the wiring is, if the hooks of a tool call may start `fnd-hook` without the launcher. That suits only a
    /// host which shows a command that cannot start, and lets the call go ahead.
    fn wiring_to_start_directly(&self) -> Option<WiringPlace<'static>> {
        None
    }

    /// The host's commands for plugins. A host that loads whatever is in the right folder has none.
    fn marketplace(&self) -> Option<&dyn Marketplace>;

    /// Whether this machine seems to have the host.
    fn is_host_present(&self, location: &InstallLocation<'_>) -> bool {
        location.machine.find(&location.host.facts().program).is_some()
    }

    /// Finds the copies of `plugin` that the host would load besides ours, or instead of it.
    fn other_copies(&self, location: &InstallLocation<'_>, plugin: &Plugin) -> Vec<Conflict>;

    /// Finds the user's own components that have the same name as a component of the plugin at `plugin_root`.
    fn name_clashes(&self, _location: &InstallLocation<'_>, _plugin_root: &Path) -> Vec<Conflict> {
        Vec::new()
    }

    /// Names the user's setting that turns off the hooks of the plugin at `plugin_root`, if one is set.
    fn setting_that_disables_hooks(
        &self,
        _location: &InstallLocation<'_>,
        _plugin_root: &Path,
    ) -> Option<&'static str> {
        None
    }
}

/// The commands and records of a host that installs plugins itself, from a marketplace.
///
/// The stage is that marketplace: the install writes a catalog there, at the path that `plugins.catalog` gives in the
/// host's `host.toml`. `--dry-run` calls `source` and `has_current_plugin`, so those two only read the host's files
/// and never start the host.
pub(crate) trait Marketplace {
    /// Whether the methods run the host's program, and do not just edit its files.
    fn runs_host(&self) -> bool {
        true
    }

    /// The folder or address that the host has on record for the marketplace `location.marketplace_name`, if it has one.
    fn source(&self, location: &InstallLocation<'_>) -> Option<String>;

    /// Has the host take the stage as a marketplace.
    fn add(&self, location: &InstallLocation<'_>) -> Result<()>;

    /// Has the host forget the marketplace.
    fn remove(&self, location: &InstallLocation<'_>) -> Result<()>;

    /// Whether the host has the plugin as it now is in the stage.
    fn has_current_plugin(&self, location: &InstallLocation<'_>, plugin: &str, installed: &Installed) -> bool;

    /// Has the host install the plugin from the stage, or update it. The marketplace has been added by then. An update
    /// must keep what the user has chosen in the host, such as turning the plugin off.
    fn install_plugin(&self, location: &InstallLocation<'_>, plugin: &str) -> Result<()>;

    /// Has the host forget the plugin. Does nothing if the host lacks the plugin, or has it from a marketplace that
    /// the user added.
    fn uninstall_plugin(&self, location: &InstallLocation<'_>, plugin: &str) -> Result<()>;
}

/// A plugin's files in their places.
pub(crate) struct Placement {
    /// The folder that holds the plugin.
    pub(crate) plugin_root: PathBuf,
    /// The files below `plugin_root`.
    pub(crate) files: Tree,
    /// The files and links that the host wants elsewhere, by their full paths.
    pub(crate) outside: Vec<(PathBuf, Entry)>,
}

/// Another copy of a plugin, or a user's component that has the same name as a component of the plugin.
pub(crate) struct Conflict {
    pub(crate) problem: String,
    pub(crate) fix: String,
    pub(crate) is_certain: bool,
}

impl Conflict {
    pub(crate) fn certain(problem: String, fix: impl Into<String>) -> Self {
        Self { problem, fix: fix.into(), is_certain: true }
    }

    /// The conflict with another copy of a plugin, which is in this folder.
    pub(crate) fn other_copy(folder: PathBuf) -> Self {
        Self::certain(format!("{} holds the plugin too", folder.display()), "remove that folder or link")
    }

    /// A conflict that depends on a setting which cannot be read from here.
    pub(crate) fn possible(problem: String, fix: impl Into<String>) -> Self {
        Self { problem, fix: fix.into(), is_certain: false }
    }
}

pub(crate) static INSTALLERS: PerHost<&dyn Installer> = PerHost::new();

pub(crate) fn installer(host: Host) -> &'static dyn Installer {
    INSTALLERS.get(host)
}
