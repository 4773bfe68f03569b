//! Keeps a host's own record of its plugins in step with the stage, through its [`Marketplace`].
//! The stage is the folder where fnd-gen keeps the installed plugins, and the host adds that folder as a marketplace.
//!
//! A host without a marketplace keeps no record. There, every plugin counts as registered, and nothing is run.

use std::path::Path;

use anyhow::Result;

use super::installer::{Marketplace, installer};
use super::location::InstallLocation;
use super::receipt::{Installed, Receipt};
use crate::base::paths::canonical;
use crate::protocol::Host;

/// Who added the host's marketplace of a given name.
#[derive(PartialEq, Eq)]
pub(crate) enum MarketplaceOwner {
    /// The host has no such marketplace.
    Nobody,
    FndGen,
    /// The user added it themselves, from this folder or address.
    User {
        source: String,
    },
}

/// Whether the host installs plugins through its own commands, and keeps its own record of them.
pub(crate) fn installs_through_commands(host: Host) -> bool {
    installer(host).marketplace().is_some_and(Marketplace::runs_host)
}

impl InstallLocation<'_> {
    /// Whether this machine seems to have the host.
    pub(crate) fn has_host(&self) -> bool {
        installer(self.host).is_host_present(self)
    }

    /// Whether the host's own record can be changed, which may take the host's program.
    pub(super) fn can_change_record(&self) -> bool {
        !installs_through_commands(self.host) || self.has_host()
    }

    pub(crate) fn marketplace_owner(&self) -> MarketplaceOwner {
        let Some(source) = self.marketplace().and_then(|marketplace| marketplace.source(self)) else {
            return MarketplaceOwner::Nobody;
        };
        if self.is_stage(Path::new(&source)) { MarketplaceOwner::FndGen } else { MarketplaceOwner::User { source } }
    }

    /// The path of the catalog that the host installs from, such as `.claude-plugin/marketplace.json`. The path is the
    /// same in the stage and in the output. It is `None` for a host that keeps no record of plugins.
    pub(super) fn catalog_path(&self) -> Option<&'static str> {
        self.marketplace().and(self.host.facts().plugins.catalog.as_deref())
    }

    /// Whether the host has installed the plugin from the stage, and its copy is up to date.
    pub(super) fn is_registered(&self, plugin: &str, installed: &Installed) -> bool {
        let Some(marketplace) = self.marketplace() else { return true };
        self.marketplace_owner() == MarketplaceOwner::FndGen && marketplace.has_current_plugin(self, plugin, installed)
    }

    /// Has the host install or update a plugin from the stage.
    pub(super) fn register(&self, plugin: &str) -> Result<()> {
        let Some(marketplace) = self.marketplace() else { return Ok(()) };
        if self.marketplace_owner() != MarketplaceOwner::FndGen {
            marketplace.add(self)?;
        }
        marketplace.install_plugin(self, plugin)
    }

    /// Has the host forget `plugins`, and the marketplace too if the `remaining` receipt lists no plugin.
    pub(super) fn unregister(&self, plugins: &[&str], remaining: &Receipt) -> Result<()> {
        let Some(marketplace) = self.marketplace() else { return Ok(()) };
        // The plugins go first: on some hosts, removing the marketplace alone would leave their hooks loaded.
        for plugin in plugins {
            marketplace.uninstall_plugin(self, plugin)?;
        }
        if remaining.plugins.is_empty() && self.marketplace_owner() == MarketplaceOwner::FndGen {
            marketplace.remove(self)?;
        }
        Ok(())
    }

    fn marketplace(&self) -> Option<&'static dyn Marketplace> {
        installer(self.host).marketplace()
    }

    /// A host may record the stage's path as it was given, or with its links resolved.
    fn is_stage(&self, path: &Path) -> bool {
        path == self.stage || canonical(&self.stage).is_ok_and(|resolved| resolved == path)
    }
}
