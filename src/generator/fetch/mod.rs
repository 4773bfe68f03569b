//! Gets someone else's plugins from a folder or a git repository, and builds them in memory.
//!
//! An `address` leads to a repository in the `cache`. `download` reads the chosen catalog `entries` from there, and
//! `kinds` applies `--only`. `runs` lists what the plugins would run. Nothing of theirs runs here, and nothing is written
//! outside the cache.

mod address;
mod cache;
mod download;
mod entries;
mod kinds;
mod runs;

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

pub(crate) use self::address::Address;
pub(crate) use self::cache::{Revision, forget_repository};
use self::download::Download;
pub(crate) use self::download::FetchRequest;
pub(crate) use self::runs::Runs;
use crate::generator::diagnostic::{Diagnostic, unknown_plugin};
use crate::generator::model::CATALOG;
use crate::generator::plan::Plan;
use crate::generator::render::Purpose;
use crate::generator::source::Project;
use crate::generator::source::config::ComponentKind;
use crate::generator::source::target::Target;
use crate::protocol::Host;

/// Where an installed plugin came from, and what the user agreed to. It is stored in receipts and in the lock file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// The address, as `install` takes it.
    pub(crate) source: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) only: Vec<ComponentKind>,
    /// The source's commit, and then that of the repository which its catalog points to. A folder has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) revisions: Vec<Revision>,
    pub(crate) runs: Runs,
}

/// The chosen plugins of a source, built for the chosen hosts.
pub(crate) struct Fetched {
    pub(crate) project: Project,
    /// It has no errors.
    pub(crate) plan: Plan,
    /// By the plugins' names.
    pub(crate) origins: BTreeMap<String, Origin>,
}

impl FetchRequest<'_> {
    /// The inner error holds the mistakes in the source that rule out an install.
    pub(crate) fn fetch(&self) -> Result<Result<Fetched, Vec<Diagnostic>>> {
        let Download { mut project, mut files, revision, followed } = match self.download()? {
            Ok(download) => download,
            Err(mistake) => return Ok(Err(vec![mistake])),
        };
        let is_marketplace = files.tree.contains_key(CATALOG);
        project.config.targets = Some(self.hosts.iter().copied().map(Target::Host).collect());
        if !self.only.is_empty() {
            project.source_in_memory = Some(files.clone());
            let whole = Plan::of(&project, Purpose::Compare)?;
            kinds::keep_only(self.only, &whole.all_plugins(Host::native()), &mut project, &mut files.tree);
        }
        project.source_in_memory = Some(files);
        let plan = Plan::of(&project, Purpose::Write)?;
        if plan.has_errors() {
            return Ok(Err(plan.diagnostics));
        }

        let mut origins = BTreeMap::new();
        for plugin in plan.all_plugins(Host::native()) {
            if !is_marketplace && let Some(name) = self.plugins.iter().find(|name| **name != plugin.name) {
                bail!(unknown_plugin(name, &[(&plugin.name, &plugin.name)]));
            }
            let origin = Origin {
                source: self.address.to_string(),
                only: self.only.to_vec(),
                revisions: revision.iter().chain(followed.get(&plugin.listed_as)).cloned().collect(),
                runs: Runs::of(plugin, &project),
            };
            origins.insert(plugin.name.clone(), origin);
        }
        Ok(Ok(Fetched { project, plan, origins }))
    }
}
