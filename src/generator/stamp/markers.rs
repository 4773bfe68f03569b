//! Writes ("stamps") a plugin's version into the user's files. Each marker, a `[[markers]]` entry of the config, names
//! a file and the place in it that states the version.

use std::fs;

use anyhow::{Context, Result};
use semver::Version;

use super::keys::set_key;
use super::pattern::set_pattern;
use crate::base::paths::canonical;
use crate::generator::diagnostic::{Cost, Diagnostic};
use crate::generator::source::config::Marker;
use crate::generator::source::{PluginSource, Project};
use crate::generator::tree::{File, RelPath, Tree};

/// Returns the new content of each marked file whose version is out of date, by its path from the project's root.
pub(crate) fn stamp_markers(
    project: &Project,
    plugins: &[PluginSource<'_>],
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Tree> {
    let mut edits = Tree::new();
    for marker in &project.config.markers {
        if marker.optional && !project.root.join(&*marker.file).exists() {
            continue;
        }
        let Stamp { path, version } = match Stamp::for_marker(project, marker, plugins) {
            Ok(stamp) => stamp,
            Err(error) => {
                diagnostics.push(error.costs(Cost::Nothing));
                continue;
            }
        };
        let file = latest_content(project, &edits, &path)?;
        match set_version(project, marker, &file, version) {
            Ok(stamped) if stamped == file => {}
            Ok(stamped) => {
                edits.insert(path, stamped);
            }
            Err(error) => diagnostics.push(error.costs(Cost::Nothing)),
        }
    }
    Ok(edits)
}

/// The file that a marker names, and the version that belongs in it.
struct Stamp<'a> {
    path: RelPath,
    version: &'a str,
}

impl<'a> Stamp<'a> {
    fn for_marker(project: &Project, marker: &Marker, plugins: &'a [PluginSource<'_>]) -> Result<Self, Diagnostic> {
        Ok(Self { path: marked_path(project, marker)?, version: marked_version(project, marker, plugins)? })
    }
}

/// Returns the path of the marker's file from the project's root, with symlinks resolved.
/// The file must lie in the project, and outside the output folder.
fn marked_path(project: &Project, marker: &Marker) -> Result<RelPath, Diagnostic> {
    let name: &str = &marker.file;
    let Some(real_path) = canonical(project.root.join(name)).ok().filter(|real_path| real_path.is_file()) else {
        let error = project.config_error(name, format!("`{name}` does not exist"));
        return Err(error.fix("name a file, relative to fnd-gen.toml"));
    };
    let from_project = real_path.strip_prefix(&project.root).ok().and_then(|path| RelPath::parse(path.to_str()?));
    let is_generated = real_path.starts_with(&project.out);
    match from_project {
        Some(path) if !is_generated => Ok(path),
        _ => {
            let error = project.config_error(name, format!("`{name}` is generated, or outside the project"));
            Err(error.fix("mark one of the project's own files"))
        }
    }
}

/// Returns the version of the marker's plugin, which must be a semantic one.
fn marked_version<'a>(
    project: &Project,
    marker: &Marker,
    plugins: &'a [PluginSource<'_>],
) -> Result<&'a str, Diagnostic> {
    let plugin = match (&marker.plugin, plugins) {
        (None, [only]) => only,
        (None, _) => {
            let error = project.config_error(&marker.file, "the marker does not say whose version it holds".into());
            return Err(error.fix("add `plugin = \"NAME\"`"));
        }
        (Some(name), _) => plugins.iter().find(|plugin| plugin.name == *name).ok_or_else(|| {
            project.config_error(&marker.file, format!("the source has no plugin `{name}`")).fix("correct the name")
        })?,
    };
    plugin.version().filter(|version| Version::parse(version).is_ok()).ok_or_else(|| {
        let error = project.config_error(&marker.file, format!("`{}` has no semantic version to stamp", plugin.name));
        error.fix("give its plugin.json a `version` such as \"1.0.0\"")
    })
}

/// Returns a file's newest content: from the `edits` of earlier markers, else from the edits that a bump has not
/// written yet (`project.overlay`), else from the disk.
pub(crate) fn latest_content(project: &Project, edits: &Tree, path: &RelPath) -> Result<File> {
    let real_path = path.under(&project.root);
    if let Some(edited) = edits.get(path).or(project.overlay.get(&real_path)) {
        return Ok(edited.clone());
    }
    let bytes = fs::read(&real_path).with_context(|| format!("cannot read {path}"))?;
    Ok(File::new(bytes))
}

fn set_version(project: &Project, marker: &Marker, file: &File, version: &str) -> Result<File, Diagnostic> {
    match (&marker.pattern, &marker.key) {
        (Some(pattern), None) => set_pattern(file, &marker.file, pattern, version, project.outgoing_version.as_deref()),
        (None, Some(key)) => set_key(file, &marker.file, key, version),
        _ => {
            let error = project.config_error(&marker.file, "a marker takes a `pattern` or a `key`".into());
            Err(error.fix("give one of the two"))
        }
    }
}
