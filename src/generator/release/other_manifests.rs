//! Finds the manifests of other tools and hosts, such as `package.json`, that state a plugin's version. A bump moves only
//! those that a `[[markers]]` entry of the config names, since an equal version may be a coincidence.

use std::fs;
use std::path::{Path, PathBuf};

use super::bump::Bump;
use crate::base::paths::canonical;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::install::host_files::paths_in;
use crate::generator::source::Project;
use crate::generator::stamp::keys_with_version;
use crate::generator::tree::{File, OwnedList};

/// A larger file is data, and no manifest.
const MAX_MANIFEST_BYTES: u64 = 1 << 20;

/// Warns of each manifest beside the plugin that would keep `old_version`, and gives the marker that would move it.
pub(super) fn with_version(project: &Project, bump: &Bump, old_version: &str) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for path in bump.own_folders.iter().flat_map(|folder| json_and_toml_files(folder)) {
        if is_updated_anyway(project, bump, &path) {
            continue;
        }
        let name = project.display_path(&path);
        let Ok(file) = fs::read(&path).map(File::new) else { continue };
        let keys = keys_with_version(&file, &name, &bump.plugin, old_version);
        warnings.extend(keys.first().map(|key| warning(project, bump, &name, key, old_version)));
    }
    warnings
}

/// The JSON and TOML files in `folder`, and in its hidden folders such as those of the hosts' manifests.
fn json_and_toml_files(folder: &Path) -> Vec<PathBuf> {
    let mut paths = paths_in(folder);
    for path in paths_in(folder) {
        if path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.')) {
            paths.extend(paths_in(&path));
        }
    }
    paths.retain(|path| {
        let is_small_file = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_MANIFEST_BYTES);
        is_small_file && path.extension().is_some_and(|extension| extension == "json" || extension == "toml")
    });
    paths
}

/// Whether the bump edits the file, a marker names it, or the build writes it.
fn is_updated_anyway(project: &Project, bump: &Bump, path: &Path) -> bool {
    let Ok(real_path) = canonical(path) else { return true };
    let mut marked_files =
        project.config.markers.iter().filter_map(|marker| canonical(project.root.join(&*marker.file)).ok());
    let built_files = OwnedList::read(&project.out).unwrap_or_default().project;
    bump.edits.contains_key(&real_path)
        || marked_files.any(|marked| marked == real_path)
        || built_files.iter().any(|built| built.under(&project.root) == real_path)
}

fn warning(project: &Project, bump: &Bump, file: &str, key: &str, old_version: &str) -> Diagnostic {
    let mut marker = format!("file = {}, key = {}", toml_edit::Value::from(file), toml_edit::Value::from(key));
    // The project's root counts among a plugin's folders only if there is no other plugin.
    if !bump.own_folders.contains(&project.root) {
        marker += &format!(", plugin = \"{}\"", bump.plugin);
    }
    Diagnostic::warning("marker", format!("`{file}` still has the version {old_version}"))
        .file(file)
        .fix(format!("to move it too, add a `[[markers]]` entry to fnd-gen.toml with {marker}"))
}
