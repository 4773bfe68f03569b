//! Works out the config for a repository that has a plugin already, and has been maintained for several hosts by hand.
//!
//! `host_parts` takes over the manifests, hook files and adapters that the author wrote for each host. `shipped_files`
//! finds what the plugin uses, `versions` finds the other files that state its version, and `publishing` finds the
//! repository's address and the catalogs that users have added. Each leaves `notes` for the author. Nothing is written.

mod host_parts;
mod notes;
mod publishing;
mod shipped_files;
mod versions;

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use self::host_parts::HostParts;
pub(crate) use self::notes::{Note, Notes};
pub(crate) use self::publishing::Publication;
use self::versions::MarkerEntry;
use crate::generator::model::Plugin;
use crate::generator::plan::Plan;
use crate::generator::render::Purpose;
use crate::generator::source::Project;
use crate::generator::source::target::Target;
use crate::generator::tree::SourceFiles;
use crate::protocol::Host;

/// What the new config takes over from the repository.
#[derive(Default, Serialize)]
pub(crate) struct Adoption {
    /// The hosts for which the author has written something.
    #[serde(skip)]
    pub(crate) hosts: BTreeSet<Host>,
    /// The value of `include`. It is empty if everything ships.
    pub(crate) include: Vec<String>,
    /// Each plugin that has something for another host.
    plugins: Vec<HostParts>,
    markers: Vec<MarkerEntry>,
    #[serde(skip)]
    pub(crate) notes: Notes,
}

impl Adoption {
    /// `project` has no config yet, and its source is its root. Mistakes in the source are left for `build` to report.
    pub(crate) fn of(mut project: Project) -> Result<Self> {
        // What each host's manifest would say without the author's shows which of the author's keys need to be kept.
        project.add_targets(&[Target::All]);
        let plan = Plan::of(&project, Purpose::Compare)?;
        let mut ignored_diagnostics = Vec::new();
        let source = project.read_source(&mut ignored_diagnostics)?;
        let plugins = plan.all_plugins(Host::native());

        let mut adoption = Self::default();
        let mut parts = plugins.iter().map(|plugin| HostParts::of(plugin, &plan)).collect::<Result<Vec<_>>>()?;
        adoption.choose_shipped_files(&plugins, &parts, &source);
        for plugin_parts in &mut parts {
            adoption.hosts.extend(&plugin_parts.hosts);
            adoption.notes.append(&mut plugin_parts.notes);
        }
        adoption.markers = versions::find(&plugins, &source.tree, &mut adoption.notes);
        parts.retain(HostParts::has_settings);
        adoption.plugins = parts;
        Ok(adoption)
    }

    /// Only a plugin at the repository's root lies among files that are not its own.
    fn choose_shipped_files(&mut self, plugins: &[&Plugin], parts: &[HostParts], source: &SourceFiles) {
        if plugins.iter().any(|plugin| plugin.origin.is_empty()) {
            self.include = shipped_files::find(plugins, parts, source, &mut self.notes);
        }
    }
}
