//! Turns the model into each host's documents and losses. Nothing here touches the disk.
//!
//! A host implements [`Translator`]. For each plugin it gets an [`Output`], into which it writes a `view` of each file
//! that it needs, and a loss for each thing that it cannot do. The other modules add the steps that hosts share to
//! `Output`: `carry` for files, skills, models and servers, `prose` for text, `session` and `wiring` for hooks, and
//! `losses` for what most hosts lack.

pub(crate) mod carry;
pub(crate) mod format;
pub(crate) mod losses;
pub(crate) mod names;
pub(crate) mod output;
pub(crate) mod prose;
pub(crate) mod session;
pub(crate) mod view;
pub(crate) mod wiring;

use serde::Serialize;

pub(crate) use self::names::Names;
use self::output::LossReason;
pub(crate) use self::output::{Document, Output};
use self::view::Content;
use crate::generator::model::{CATALOG, Catalog, Kind, Loss, LossKind, Plugin};
use crate::generator::per_host::PerHost;
use crate::generator::tree::RelPath;
use crate::protocol::Host;

/// How one host's files are made from a source.
pub(crate) trait Translator: Sync {
    /// How the host names components. A host that reads the source as it is has no naming of its own.
    fn naming(&self) -> Option<Naming>;

    /// The content of the host's catalog, if it has one. `plugins` are the catalog's local entries, in their order.
    fn catalog(&self, catalog: &Catalog, plugins: &[ListedPlugin<'_>]) -> Option<Content>;

    /// Turns `out`, which starts as a copy of a plugin's files, into the host's plugin.
    fn plugin(&self, out: &mut Output<'_>);
}

/// How a host names and invokes a plugin's components.
#[derive(Clone, Copy)]
pub(crate) struct Naming {
    /// The host's name for a component, from the plugin's slug and the component's.
    pub(crate) qualify: fn(Kind, &str, &str) -> String,
    /// What a person types before a skill's name.
    pub(crate) sigil: char,
    /// Whether the plugin's and the project's folders are filled into prose when it is loaded.
    pub(crate) fills_placeholders: bool,
    /// The host's name for a tool, from the server's name and the tool's, where the host has a documented one.
    pub(crate) mcp_tool: Option<fn(&str, &str) -> String>,
}

/// A plugin, and where a catalog finds it.
pub(crate) struct ListedPlugin<'a> {
    pub(crate) plugin: &'a Plugin,
    /// The plugin's folder from the marketplace's root, starting with `./`.
    pub(crate) folder: String,
    /// A host that can follow a branch prefers this to the folder.
    pub(crate) on_branch: Option<BranchLocation<'a>>,
}

/// Where a plugin is on the dist branch.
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

const REMOTE_PLUGIN: LossReason = LossReason {
    kind: LossKind::RemotePlugin,
    effect: "The catalog entry points to another repository, whose files are not converted, so it is left out.",
    remedy: "Build that repository with fnd-gen, or copy the plugin into this one.",
};

/// A loss for each remote entry of the catalog. Only the native host can follow those.
pub(crate) fn catalog_losses(host: Host, catalog: &Catalog) -> Vec<Loss> {
    if host.is_native() {
        return Vec::new();
    }
    let remote_entries = catalog.entry_fields().filter(|(_, local_name)| local_name.is_none());
    let names = remote_entries.filter_map(|(entry, _)| entry.get("name")?.as_str());
    names.map(|name| REMOTE_PLUGIN.loss(host, name, CATALOG, "source")).collect()
}
