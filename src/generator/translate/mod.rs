//! Turns the model into each host's documents and losses. Nothing here touches the disk.

pub(crate) mod carry;
pub(crate) mod losses;
pub(crate) mod names;
pub(crate) mod output;
pub(crate) mod prose;
pub(crate) mod session;
pub(crate) mod wiring;

pub(crate) use names::Names;
pub(crate) use output::{Document, Output};

use self::output::LossReason;
use crate::generator::model::{Catalog, Kind, Loss, LossKind, Object, Plugin};
use crate::generator::per_host::PerHost;
use crate::generator::tree::RelPath;
use crate::protocol::Host;

/// What the generator needs to know of a host.
pub(crate) trait Translator: Sync {
    /// The catalog's template and content.
    fn catalog(
        &self,
        catalog: &Catalog,
        plugins: &[&Plugin],
        place: &dyn Fn(&Plugin) -> Place,
    ) -> Option<(&'static str, Object)>;

    /// How the host names components; `None` if it reads the source as it is.
    fn naming(&self) -> Option<Naming>;

    fn plugin(&self, out: &mut Output<'_>);
}

/// Where a catalog finds a plugin.
pub(crate) struct Place {
    /// From the marketplace's root.
    pub(crate) folder: RelPath,
    /// A `source` on the dist branch, for a host that can follow one.
    pub(crate) on_branch: Option<serde_json::Value>,
}

#[derive(Clone, Copy)]
pub(crate) struct Naming {
    /// The host's name for a component, from the plugin's slug and the component's.
    pub(crate) qualify: fn(Kind, &str, &str) -> String,
    /// What a person types before a skill's name.
    pub(crate) sigil: char,
    /// Whether the plugin's and the project's folders are filled into prose when it is loaded.
    pub(crate) fills_placeholders: bool,
    /// The name of a server's tool, where the host has a documented one.
    pub(crate) mcp_tool: Option<fn(&str, &str) -> String>,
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

pub(crate) fn catalog_losses(host: Host, catalog: &Catalog) -> Vec<Loss> {
    let remote = catalog.entry_fields().filter(|(_, local)| local.is_none() && !host.is_native());
    let names = remote.filter_map(|(entry, _)| entry.get("name")?.as_str());
    names.map(|name| REMOTE_PLUGIN.loss(host, name, crate::generator::model::CATALOG, "source")).collect()
}
