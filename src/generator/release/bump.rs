//! Works out a bump: the next version, and the source files that state it. The build that follows carries the
//! version into the output and into the files that the config's `[[markers]]` name.

use std::path::PathBuf;

use super::candidate::Candidate;
use super::error::ReleaseError;
use super::manifests::manifest_edits;
use super::next_version::{VersionRequest, next_version};
use super::notes::ChangelogUpdate;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{CATALOG, MANIFEST, display_path};
use crate::generator::source::{Project, parse_marketplace, read_catalog};
use crate::generator::tree::{File, Overlay};

/// A change of one plugin's version. Nothing of it is on disk yet.
pub(crate) struct Bump {
    pub(crate) plugin: String,
    /// It is `None` if the plugin stated no version.
    pub(crate) old_version: Option<String>,
    pub(crate) new_version: String,
    /// The name of the release's tag, whether or not this run makes it.
    pub(crate) tag: String,
    /// Why `bump auto` chose the version. It is empty for any other request.
    pub(crate) reasons: Vec<String>,
    /// A warning about the changelog.
    pub(crate) warning: Option<Diagnostic>,
    /// The new content of the manifest, the catalog and the changelog.
    pub(crate) edits: Overlay,
    /// The plugin's folder, and the project's root if the project has no other plugin.
    pub(super) own_folders: Vec<PathBuf>,
    /// The real path of the plugin's changelog, even if the bump leaves it as it is.
    pub(super) changelog: Option<PathBuf>,
}

impl Bump {
    /// Reads the source, and works out the bump of the plugin of this `name`.
    /// Without a name, the source must have exactly one plugin.
    pub(crate) fn plan(project: &Project, name: Option<&str>, request: &VersionRequest) -> Result<Self, ReleaseError> {
        if let Some(refusal) = project.refusal() {
            return Err(refusal.into());
        }
        let mut diagnostics = Vec::new();
        let files = project.read_source(&mut diagnostics)?;
        stop_at_first_error(&diagnostics)?;
        let marketplace = parse_marketplace(project, &files.tree)?;
        let plugins = read_catalog(project, &files, marketplace.as_ref(), &mut diagnostics).plugins;
        stop_at_first_error(&diagnostics)?;

        let candidate = Candidate::choose(project, &plugins, name)?;
        Self::of_candidate(&candidate, files.tree.get(CATALOG), request)
    }

    fn of_candidate(
        candidate: &Candidate<'_>,
        catalog: Option<&File>,
        request: &VersionRequest,
    ) -> Result<Self, ReleaseError> {
        let plugin = candidate.plugin;
        let manifest_path = display_path(&plugin.origin, MANIFEST);
        let next = next_version(candidate, request).map_err(|error| error.in_file(manifest_path))?;
        let new_version = next.version.to_string();
        let tag = candidate.project.config.release.tag(&plugin.name, &new_version);

        let mut edits = manifest_edits(candidate, catalog, &new_version)?;
        let changelog = ChangelogUpdate::plan(candidate, &next.version, &tag)?;
        if let (Some(path), Some(edited)) = (&changelog.path, changelog.edited) {
            edits.insert(path.clone(), edited);
        }
        let mut own_folders = vec![candidate.folder()];
        if candidate.is_only_plugin && candidate.folder() != candidate.project.root {
            own_folders.push(candidate.project.root.clone());
        }
        Ok(Self {
            own_folders,
            plugin: plugin.name.clone(),
            old_version: plugin.version().map(str::to_owned),
            new_version,
            tag,
            reasons: next.reasons,
            warning: changelog.warning,
            edits,
            changelog: changelog.path,
        })
    }

    /// Names the release, as in `demo 1.2.0`.
    pub(crate) fn title(&self) -> String {
        format!("{} {}", self.plugin, self.new_version)
    }
}

fn stop_at_first_error(diagnostics: &[Diagnostic]) -> Result<(), Diagnostic> {
    match diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        Some(error) => Err(error.clone()),
        None => Ok(()),
    }
}
