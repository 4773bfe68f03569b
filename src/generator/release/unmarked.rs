//! Finds the files that a bump would leave with the old version, because no marker names them.
//! A marker is a `[[markers]]` entry of the config. It names a file, and may have a pattern such as `demo@{version}`.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use super::bump::Bump;
use super::changelog::CHANGELOG;
use super::history::History;
use super::other_manifests;
use crate::base::paths::canonical;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::source::Project;
use crate::generator::stamp::VERSION_SLOT;
use crate::generator::tree::{MAX_FILE_BYTES, Tree};

/// Warns of each file that seems to need a marker and has none. `stamped` has the files that the bump's build edits, by
/// their paths in the project.
pub(crate) fn unmarked_versions(project: &Project, bump: &Bump, stamped: &Tree) -> Result<Vec<Diagnostic>> {
    let Some(old_version) = bump.old_version.as_ref().filter(|old| **old != bump.new_version) else {
        return Ok(Vec::new());
    };
    let mut warnings = files_like_marked_ones(project, bump, stamped, old_version)?;
    warnings.extend(other_manifests::with_version(project, bump, old_version));
    Ok(warnings)
}

/// Say that a marker has the pattern `demo@{version}` and the old version is 1.2.0: any other tracked file with the text
/// `demo@1.2.0` then gets a warning.
fn files_like_marked_ones(
    project: &Project,
    bump: &Bump,
    stamped: &Tree,
    old_version: &str,
) -> Result<Vec<Diagnostic>> {
    let stamps = old_stamps(project, &bump.plugin, old_version);
    if stamps.is_empty() {
        return Ok(Vec::new());
    }
    let Some(history) = History::open(project)? else { return Ok(Vec::new()) };
    let mut paths: Vec<PathBuf> =
        history.repo.tracked_files()?.iter().map(|path| history.work_tree.join(path)).collect();
    // The output is built again, and a changelog is meant to name old versions.
    paths.retain(|path| !path.starts_with(&project.out) && !path.ends_with(CHANGELOG));
    let warnings = paths.par_iter().filter_map(|path| {
        let text = match stamped.get(project.display_path(path).as_str()).or(bump.edits.get(path)) {
            Some(edited) => edited.text().ok()?.to_owned(),
            None => read_text_file(path)?,
        };
        warning_for(project, path, &text, &stamps)
    });
    Ok(warnings.collect())
}

/// A marker's pattern with the old version filled in, such as `demo@1.2.0`.
struct OldStamp {
    text: String,
    /// The real path of the file that the marker names.
    marked_file: PathBuf,
}

fn old_stamps(project: &Project, plugin: &str, old_version: &str) -> Vec<OldStamp> {
    let mut stamps = Vec::new();
    for marker in &project.config.markers {
        if marker.plugin.as_ref().is_some_and(|name| name != plugin) {
            continue;
        }
        // A bare version may be that of anything, so it is not looked for in other files.
        let Some(pattern) = marker.pattern.as_ref().filter(|pattern| pattern.trim() != VERSION_SLOT) else { continue };
        let Ok(marked_file) = canonical(project.root.join(&*marker.file)) else { continue };
        stamps.push(OldStamp { text: pattern.replace(VERSION_SLOT, old_version), marked_file });
    }
    stamps
}

/// Warns of the first of the `stamps` that the file holds after the bump, and that no marker would update in this file.
fn warning_for(project: &Project, path: &Path, text: &str, stamps: &[OldStamp]) -> Option<Diagnostic> {
    for stamp in stamps {
        let is_marked_here = stamps.iter().any(|other| other.text == stamp.text && other.marked_file == path);
        if is_marked_here {
            continue;
        }
        let Some(span) = find_stamp(text, &stamp.text) else { continue };
        let warning = Diagnostic::warning("marker", format!("this still says `{}`", stamp.text))
            .file(project.display_path(path))
            .span(text, span)
            .fix("add a `[[markers]]` entry for the file, if it means the current version");
        return Some(warning);
    }
    None
}

/// Returns `None` for anything but a regular text file within the size limit.
fn read_text_file(path: &Path) -> Option<String> {
    let metadata = path.symlink_metadata().ok()?;
    if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES {
        return None;
    }
    fs::read_to_string(path).ok()
}

/// Finds the first `stamp` that no digit follows: `1.2.30` is not `1.2.3`.
fn find_stamp(text: &str, stamp: &str) -> Option<Range<usize>> {
    let mut spans = text.match_indices(stamp).map(|(start, _)| start..start + stamp.len());
    spans.find(|span| !text[span.end..].starts_with(|c: char| c.is_ascii_digit()))
}
