//! Sets a plugin's version in the two files that can state it: its manifest, and its entry in the source's catalog.

use std::path::{Path, PathBuf};

use super::candidate::Candidate;
use super::error::{ReleaseError, refusal};
use crate::generator::model::{CATALOG, MANIFEST};
use crate::generator::source::Project;
use crate::generator::stamp::{add_version, set_key};
use crate::generator::tree::{File, Overlay};

/// Sets the version wherever it is stated. A plugin that states none gets it in its manifest, or else in its entry.
pub(super) fn manifest_edits(
    candidate: &Candidate<'_>,
    catalog: Option<&File>,
    version: &str,
) -> Result<Overlay, ReleaseError> {
    let project = candidate.project;
    let entry = candidate.plugin.listed_as();
    let manifest = candidate.plugin.files.get(MANIFEST);
    let manifest_path = candidate.folder().join(MANIFEST);
    let catalog_path = project.source.join(CATALOG);

    let mut edits = Overlay::new();
    if let Some(manifest) = manifest {
        edits.extend(replace_version(project, &manifest_path, manifest, "version", version));
    }
    if let Some(catalog) = catalog {
        let key = format!("plugins[name={entry}].version");
        edits.extend(replace_version(project, &catalog_path, catalog, &key, version));
    }
    if !edits.is_empty() {
        return Ok(edits);
    }

    let (path, edited) = match manifest {
        Some(manifest) => (&manifest_path, add_version(manifest, None, version)),
        None => (&catalog_path, catalog.and_then(|catalog| add_version(catalog, Some(entry), version))),
    };
    let Some(edited) = edited else {
        let error = refusal("the plugin has no manifest to hold a version", "run `fnd-gen init`");
        return Err(error.file(project.shown(&manifest_path)).into());
    };
    let real_path = path.canonicalize().map_err(anyhow::Error::from)?;
    Ok(Overlay::from([(real_path, edited)]))
}

/// Returns a file's real path and new content, if it states a version under `key`.
fn replace_version(project: &Project, path: &Path, file: &File, key: &str, version: &str) -> Option<(PathBuf, File)> {
    let real_path = path.canonicalize().ok()?;
    let edited = set_key(file, &project.shown(path), key, version).ok()?;
    Some((real_path, edited))
}
