//! Points the author's own root catalogs at the output. They keep their names and all their other keys, so that those who
//! have added the marketplace get the next release as an ordinary update.

use anyhow::Result;
use serde_json::Value;

use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{CATALOG, Catalog, EntryOutcome};
use crate::generator::source::Project;
use crate::generator::source::own_catalogs::with_source;
use crate::generator::source::packaging::packaging;
use crate::generator::stamp::latest_content;
use crate::generator::tree::{RelPath, Tree};

/// Takes the author's catalogs out of the `generated` root catalogs, and adds an edit for each that differs in a source.
pub(super) fn repoint(project: &Project, generated: &mut Tree, edits: &mut Tree) -> Result<()> {
    for host in &project.config.own_catalogs.hosts {
        let Some(path) = host.facts().plugins.catalog.as_deref().map(RelPath::of) else { continue };
        let Some(model) = generated.remove(&path) else { continue };
        // Such a catalog could only point at the output folder, which has no programs and may not be committed.
        if project.config.release.dist.is_some() && !packaging(*host).publish.catalog_follows_branch() {
            continue;
        }
        let model: Value = serde_json::from_slice(&model.bytes).unwrap_or_default();
        let old = latest_content(project, edits, &path)?;
        let mut new = old.clone();
        for entry in model["plugins"].as_array().into_iter().flatten() {
            new = with_source(&new, entry["name"].as_str().unwrap_or(""), &entry["source"]);
        }
        if new != old {
            edits.insert(path, new);
        }
    }
    Ok(())
}

/// The errors for a catalog that is missing, and for an entry whose folder would be forgotten once its `source` changes.
pub(super) fn check(project: &Project, catalog: &Catalog) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for path in project.own_catalogs().filter(|path| !project.root.join(path).is_file()) {
        let error = project.config_error("own-catalogs", format!("`{path}` does not exist"));
        errors.push(error.fix("take its host out of `hosts`, and `build` writes it"));
    }
    if project.source != project.root || !project.is_own_catalog(CATALOG) || catalog.is_made_up {
        return errors;
    }
    for (entry, outcome) in catalog.entries() {
        let name = entry["name"].as_str().unwrap_or("");
        if matches!(outcome, EntryOutcome::Built(_)) && !project.config.own_catalogs.folders.contains_key(name) {
            let error =
                project.config_error("own-catalogs", format!("the folder of the entry `{name}` is not recorded"));
            errors.push(
                error.fix(format!("add `{} = {}` under `[own-catalogs.folders]`", entry["name"], entry["source"])),
            );
        }
    }
    errors
}
