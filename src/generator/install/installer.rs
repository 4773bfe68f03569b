//! Where each host wants a plugin, and how it is told.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::InstallLocation;
use super::entry::Entry;
use super::receipt::{Installed, Receipt};
use crate::generator::model::Plugin;
use crate::generator::per_host::PerHost;
use crate::generator::tree::Tree;
use crate::protocol::Host;

/// A plugin's files in their places.
pub(crate) struct Placed {
    pub(crate) root: PathBuf,
    pub(crate) files: Tree,
    pub(crate) outside: Vec<(PathBuf, Entry)>,
}

/// Another copy of a plugin, or a name of the user's that meets one of the plugin's.
pub(crate) struct Conflict {
    pub(crate) what: String,
    pub(crate) fix: String,
    /// False where a setting that cannot be read from here decides.
    pub(crate) is_certain: bool,
}

impl Conflict {
    pub(crate) fn new(what: String, fix: impl Into<String>) -> Self {
        Self { what, fix: fix.into(), is_certain: true }
    }
}

pub(crate) trait Installer: Sync {
    fn place(&self, location: &InstallLocation<'_>, plugin: &Plugin, files: Tree, receipt: &Receipt) -> Result<Placed>;

    /// Whether this machine seems to have the host.
    fn is_present(&self, location: &InstallLocation<'_>) -> bool {
        location.machine.find(&location.host.facts().program).is_some()
    }

    /// Copies of `plugin` that the host would load besides, or instead of, the one at `root`.
    fn other_copies(&self, location: &InstallLocation<'_>, plugin: &Plugin, root: &Path) -> Vec<Conflict>;

    /// The user's own components that have the names of the plugin's, whose files are at `root`.
    fn name_clashes(&self, _: &InstallLocation<'_>, _root: &Path) -> Vec<Conflict> {
        Vec::new()
    }

    /// The user's setting that turns every hook off, if it is set.
    fn hooks_switched_off(&self, _: &InstallLocation<'_>) -> Option<&'static str> {
        None
    }

    /// The rest is for hosts that install through their own commands, from a catalog at this path in the stage.
    fn staged_catalog(&self) -> Option<&'static str> {
        None
    }

    /// Where the host's marketplace of this name comes from, if it has one.
    fn marketplace_source(&self, _: &InstallLocation<'_>) -> Option<String> {
        None
    }

    fn is_registered(&self, _: &InstallLocation<'_>, _plugin: &str, _: &Installed) -> bool {
        true
    }

    fn register(&self, _: &InstallLocation<'_>, _plugin: &str) -> Result<()> {
        Ok(())
    }

    fn unregister(&self, _: &InstallLocation<'_>, _plugin: &str) -> Result<()> {
        Ok(())
    }

    fn remove_marketplace(&self, _: &InstallLocation<'_>) -> Result<()> {
        Ok(())
    }
}

pub(crate) static INSTALLERS: PerHost<&dyn Installer> = PerHost::new();

pub(crate) fn installer(host: Host) -> &'static dyn Installer {
    INSTALLERS.get(host)
}

impl InstallLocation<'_> {
    pub(crate) fn has_host(&self) -> bool {
        installer(self.host).is_present(self)
    }

    /// Has the host forget `plugins`, and the marketplace too unless it has others `left`.
    /// The plugins go first: on some hosts, removing the marketplace alone would leave their hooks loaded.
    pub(crate) fn unregister(&self, plugins: &[&str], left: &Receipt) -> Result<()> {
        let installer = installer(self.host);
        plugins.iter().try_for_each(|plugin| installer.unregister(self, plugin))?;
        if left.plugins.is_empty() && self.is_our_marketplace() { installer.remove_marketplace(self) } else { Ok(()) }
    }

    /// Whether the host installs through its own commands.
    pub(crate) fn keeps_a_record(&self) -> bool {
        installer(self.host).staged_catalog().is_some()
    }

    /// A marketplace of the same name that the user added themselves.
    pub(crate) fn foreign_marketplace(&self) -> Option<String> {
        let is_ours = |source: &String| {
            Path::new(source) == self.stage || self.stage.canonicalize().is_ok_and(|real| real == Path::new(source))
        };
        installer(self.host).marketplace_source(self).filter(|source| !is_ours(source))
    }

    pub(crate) fn is_our_marketplace(&self) -> bool {
        installer(self.host).marketplace_source(self).is_some() && self.foreign_marketplace().is_none()
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Result<()> {
        self.machine.output(self.machine.command(&self.host.facts().program).args(arguments)).map(drop)
    }
}

pub(crate) fn read_json(path: &Path) -> serde_json::Value {
    std::fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}
