//! The trait that each host implements to be built for, and the table of those implementations.

use serde::Serialize;

use super::names::Naming;
use super::output::Output;
use super::view::Content;
use crate::generator::model::{Catalog, Plugin};
use crate::generator::per_host::PerHost;
use crate::generator::tree::RelPath;
use crate::protocol::Host;

/// How one host's files are made from a source.
pub(crate) trait Translator: Sync {
    /// How the host names components. `None` means that the host keeps Claude Code's names.
    fn naming(&self) -> Option<Naming>;

    /// The content of the file that lists a marketplace's plugins, or `None` if the host has no such file. `plugins`
    /// are the entries whose files are in the source, in the catalog's order.
    fn catalog(&self, catalog: &Catalog, plugins: &[ListedPlugin<'_>]) -> Option<Content>;

    /// Turns `out`, which starts as a copy of a plugin's files, into the host's plugin.
    fn plugin(&self, out: &mut Output<'_>);
}

/// A plugin, and where a catalog finds it.
pub(crate) struct ListedPlugin<'a> {
    pub(crate) plugin: &'a Plugin,
    /// The plugin's folder from the marketplace's root, starting with `./`.
    pub(crate) folder: String,
    /// A host that can install from a git branch lists this location in place of `folder`.
    pub(crate) on_branch: Option<BranchLocation<'a>>,
}

/// Where a plugin is on the dist branch, which is the git branch that holds the released plugins.
#[derive(Serialize)]
pub(crate) struct BranchLocation<'a> {
    pub(crate) url: &'a str,
    pub(crate) branch: &'a str,
    /// The plugin's folder from the branch's root.
    pub(crate) path: RelPath,
}

pub(crate) static TRANSLATORS: PerHost<&dyn Translator> = PerHost::new();

pub(crate) fn translator(host: Host) -> &'static dyn Translator {
    TRANSLATORS.get(host)
}
