//! Finds the files besides the manifest that state a plugin's version, and makes a marker for each place.
//!
//! An equal version may be a coincidence, above all a first one such as 1.0.0. So a file further down gets a marker only
//! if more speaks for it. A file that gets none is named in a note.

use regex_lite::{Regex, escape};
use serde::Serialize;
use toml_edit::DocumentMut;

use super::host_parts::is_host_manifest;
use super::notes::{Note, Notes};
use crate::generator::model::{CATALOG, MANIFEST, Plugin};
use crate::generator::source::yaml::split_frontmatter;
use crate::generator::stamp::{VERSION_SLOT, keys_with_version, set_key, set_pattern};
use crate::generator::tree::{File, RelPath, Tree};

/// A larger file is data, and no manifest.
const MAX_SEARCHED_BYTES: usize = 1 << 20;
/// The versions with which tools start a new package.
const FIRST_VERSIONS: [&str; 4] = ["0.0.0", "0.0.1", "0.1.0", "1.0.0"];
/// What is in these folders describes other software, or a past state.
const SKIPPED_FOLDERS: [&str; 10] =
    ["node_modules", "vendor", "test", "tests", "__tests__", "fixtures", "testdata", "examples", "plans", "workflows"];
/// These are meant to name old versions.
const HISTORY_FILES: [&str; 5] = ["CHANGE", "RELEASE", "HISTORY", "NEWS", "UPGRAD"];
/// A version in these is likely that of an example, of a template for the user, or of a borrowed script.
const FOLDERS_WITH_SAMPLES: [&str; 4] = ["skills", "references", "templates", "docs"];
const STRUCTURED_ENDINGS: [&str; 4] = [".json", ".jsonc", ".toml", ".lock"];

/// One `[[markers]]` entry of the new config.
#[derive(Default, Serialize)]
pub(super) struct MarkerEntry {
    file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pattern: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    plugin: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    optional: bool,
}

/// `source` has all the files of the repository.
pub(super) fn find(plugins: &[&Plugin], source: &Tree, notes: &mut Notes) -> Vec<MarkerEntry> {
    let mut markers = Vec::new();
    let mut unmarked_files = Vec::new();
    for plugin in plugins {
        let Some(version) = plugin.version().filter(|version| semver::Version::parse(version).is_ok()) else {
            continue;
        };
        let search = Search { plugin, version, plugins, source };
        for (path, file) in source.iter().filter(|(path, file)| search.is_candidate(path, file)) {
            let found = search.markers_in(path, file);
            if found.is_empty() && search.owns(path) && !is_moved_by_bump(path) && !is_lock_file(path) {
                unmarked_files.push(path.to_string());
            }
            markers.extend(found);
        }
    }
    let mut marked_files: Vec<String> = markers.iter().map(|marker| marker.file.clone()).collect();
    marked_files.sort();
    marked_files.dedup();
    notes.taken_over.extend(Note::for_all(marked_files, "`bump` moves the version in these"));
    notes.left.extend(Note::for_all(unmarked_files, "these hold the same version; add a marker if it is the plugin's"));
    markers
}

/// The search for one plugin's version.
struct Search<'a> {
    plugin: &'a Plugin,
    version: &'a str,
    /// All plugins of the source.
    plugins: &'a [&'a Plugin],
    source: &'a Tree,
}

impl Search<'_> {
    fn is_candidate(&self, path: &RelPath, file: &File) -> bool {
        let is_skipped = path.as_str().split('/').any(|name| SKIPPED_FOLDERS.contains(&name))
            || HISTORY_FILES.iter().any(|start| path.name().starts_with(start));
        // A host's manifest counts even if it has fallen behind.
        let has_version = || is_host_manifest(path) || file.text().is_ok_and(|text| text.contains(self.version));
        !is_skipped && file.bytes.len() <= MAX_SEARCHED_BYTES && has_version()
    }

    /// Whether the file belongs to this plugin and to no other.
    fn owns(&self, path: &RelPath) -> bool {
        let holders = self.plugins.iter().filter(|plugin| plugin.origin.is_empty() || path.is_within(&plugin.origin));
        let nearest = holders.max_by_key(|plugin| plugin.origin.len());
        self.plugins.len() == 1 || nearest.is_some_and(|plugin| plugin.name == self.plugin.name)
    }

    fn markers_in(&self, path: &RelPath, file: &File) -> Vec<MarkerEntry> {
        let entry = || MarkerEntry {
            file: path.to_string(),
            plugin: (self.plugins.len() > 1).then(|| self.plugin.name.clone()),
            optional: is_host_manifest(path),
            ..MarkerEntry::default()
        };
        let is_structured = STRUCTURED_ENDINGS.iter().any(|ending| path.name().ends_with(ending));
        let keys = if is_structured { self.keys_in(path, file) } else { Vec::new() };
        // One pattern also reaches the places that no key does, as in the `packages` of an MCP server's `server.json`.
        let mentions = file.text().map_or(0, |text| text.matches(self.version).count());
        let needs_patterns = !is_structured || (!keys.is_empty() && mentions > keys.len() && !is_moved_by_bump(path));
        let patterns = if needs_patterns && !is_lock_file(path) { self.patterns_in(path, file) } else { Vec::new() };

        let by_key = keys.into_iter().map(|key| MarkerEntry { key: Some(key), ..entry() });
        by_key.chain(patterns.into_iter().map(|pattern| MarkerEntry { pattern: Some(pattern), ..entry() })).collect()
    }

    fn keys_in(&self, path: &RelPath, file: &File) -> Vec<String> {
        if is_host_manifest(path) && !is_moved_by_bump(path) && self.owns(path) && self.is_at_top(path) {
            return Vec::from_iter(
                set_key(file, path.as_str(), "version", self.version).ok().map(|_| "version".to_owned()),
            );
        }
        let locked = if is_lock_file(path) && self.owns(path) { locked_package(path, self.source) } else { None };
        let mut keys =
            keys_with_version(file, path.as_str(), locked.as_ref().unwrap_or(&self.plugin.name), self.version);
        let is_for_entry = |key: &String| key.contains('[');
        if is_moved_by_bump(path) {
            // Only the catalog's own version is left, which may well follow that of a lone plugin.
            keys.retain(|key| path.as_str() == CATALOG && !is_for_entry(key) && self.plugins.len() == 1);
        } else if !self.is_about_plugin(path, file) {
            keys.retain(|key| is_for_entry(key) && locked.is_none());
        }
        keys
    }

    /// A pattern counts only if every place that it matches has this version.
    fn patterns_in(&self, path: &RelPath, file: &File) -> Vec<String> {
        let Ok(text) = file.text() else { return Vec::new() };
        if !self.is_about_plugin(path, file) {
            return Vec::new();
        }
        let mut patterns = vec![VERSION_SLOT.to_owned()];
        for found in self.stamp_expression().captures_iter(text) {
            patterns.push(format!("{}{VERSION_SLOT}{}", &found["before"], &found["after"]));
        }
        patterns.sort();
        patterns.dedup();
        let no_old_version = None;
        patterns.retain(|pattern| {
            set_pattern(file, path.as_str(), pattern, self.version, no_old_version).is_ok_and(|set| set == *file)
        });
        patterns
    }

    /// Matches the usual ways to state a version: `__version__ = "1.2.3"`, `version: 1.2.3`, a badge's `version-1.2.3-`,
    /// and `demo@1.2.3` or `demo v1.2.3`.
    fn stamp_expression(&self) -> Regex {
        let assignment = r#"\b(?:_*|plugin_?)version_*["']?[ \t]*[:=][ \t]*["']?"#;
        let before = format!(r"{assignment}|\bversion-|\b{}[@ ]", escape(&self.plugin.name));
        let expression = format!(r#"(?i)(?<before>(?:{before})v?){}(?<after>["'-]?)"#, escape(self.version));
        Regex::new(&expression).expect("all that varies is escaped")
    }

    /// Whether a version in the file, if it is equal to the plugin's, can be taken for the plugin's.
    fn is_about_plugin(&self, path: &RelPath, file: &File) -> bool {
        let Ok(text) = file.text() else { return false };
        if !self.owns(path) || self.is_at_top(path) {
            return self.owns(path);
        }
        let is_distinct = !FIRST_VERSIONS.contains(&self.version);
        if path.name() == "SKILL.md" {
            return is_distinct
                && split_frontmatter(text).is_some_and(|(frontmatter, _)| frontmatter.contains(self.version));
        }
        let is_sample =
            path.name().ends_with(".md") || path.as_str().split('/').any(|name| FOLDERS_WITH_SAMPLES.contains(&name));
        !is_sample && (is_distinct || text.to_lowercase().contains(&self.plugin.name.to_lowercase()))
    }

    /// Whether the file is directly in the plugin's folder, or in one of the hidden folders there.
    fn is_at_top(&self, path: &RelPath) -> bool {
        let from_plugin = path.below(&RelPath::of(&self.plugin.origin)).unwrap_or(path.as_str());
        !from_plugin.contains('/') || (from_plugin.starts_with('.') && !from_plugin.contains("/skills/"))
    }
}

/// Claude Code's manifest and catalog need no marker.
fn is_moved_by_bump(path: &RelPath) -> bool {
    path.as_str().ends_with(MANIFEST) || path.as_str() == CATALOG
}

/// Such a file states the versions of many other packages.
fn is_lock_file(path: &RelPath) -> bool {
    path.name().ends_with(".lock") || path.name().contains("-lock.")
}

/// The name by which a lock file knows the project beside it.
fn locked_package(lock_file: &RelPath, source: &Tree) -> Option<String> {
    let (manifest, table) =
        if lock_file.name() == "Cargo.lock" { ("Cargo.toml", "package") } else { ("pyproject.toml", "project") };
    let document: DocumentMut = source.get(&lock_file.parent().join(manifest))?.text().ok()?.parse().ok()?;
    Some(document.get(table)?.get("name")?.as_str()?.to_owned())
}
