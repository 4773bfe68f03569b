//! Sets a plugin's version in the two files that can state it: its manifest (plugin.json), and its entry in the
//! source's catalog (marketplace.json).

use std::path::{Path, PathBuf};

use super::candidate::Candidate;
use super::error::{ReleaseError, refusal};
use crate::base::paths::canonical;
use crate::generator::model::{CATALOG, MANIFEST};
use crate::generator::source::Project;
use crate::generator::stamp::{add_version, set_key};
use crate::generator::tree::{File, Overlay};

/// Returns the new content of each of the two files that states a version. If neither does, the version is added to the
/// manifest, or to the catalog entry if the plugin has no manifest.
pub(super) fn manifest_edits(
    candidate: &Candidate<'_>,
    catalog: Option<&File>,
    version: &str,
) -> Result<Overlay, ReleaseError> {
    let project = candidate.project;
    let entry_name = candidate.plugin.listed_as();
    let manifest = candidate.plugin.files.get(MANIFEST);
    let manifest_path = candidate.folder().join(MANIFEST);
    let catalog_path = project.source.join(CATALOG);

    let mut edits = Overlay::new();
    if let Some(manifest) = manifest {
        edits.extend(replace_version(project, &manifest_path, manifest, "version", version));
    }
    if let Some(catalog) = catalog {
        let mut latest = catalog.clone();
        for name in candidate.plugin.other_entry_names.iter().map(String::as_str).chain([entry_name]) {
            let key = format!("plugins[name={name}].version");
            if let Some((real_path, edited)) = replace_version(project, &catalog_path, &latest, &key, version) {
                latest = edited.clone();
                edits.insert(real_path, edited);
            }
        }
    }
    if !edits.is_empty() {
        return Ok(edits);
    }

    let no_entry_name = None;
    let (path, edited) = match manifest {
        Some(manifest) => (&manifest_path, add_version(manifest, no_entry_name, version)),
        None => (&catalog_path, catalog.and_then(|catalog| add_version(catalog, Some(entry_name), version))),
    };
    let Some(edited) = edited else {
        let error = refusal("the plugin has no manifest to hold a version", "run `fnd-gen init`");
        return Err(error.file(project.display_path(&manifest_path)).into());
    };
    let real_path = canonical(path).map_err(anyhow::Error::from)?;
    Ok(Overlay::from([(real_path, edited)]))
}

/// Returns a file's real path and new content, if it states a version under `key`.
fn replace_version(project: &Project, path: &Path, file: &File, key: &str, version: &str) -> Option<(PathBuf, File)> {
    let real_path = canonical(path).ok()?;
    let edited = set_key(file, &project.display_path(path), key, version).ok()?;
    Some((real_path, edited))
}
