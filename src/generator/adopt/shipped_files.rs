//! Finds the value of `include` for a plugin at a repository's root: its components, and all that they refer to.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::Value;

use super::host_parts::{HostParts, is_host_manifest};
use super::notes::{Note, Notes};
use crate::generator::model::{MANIFEST, Plugin};
use crate::generator::source::COMPONENT_ENTRIES;
use crate::generator::source::file_references::{files_at, references_in, references_in_value};
use crate::generator::tree::{RelPath, SourceFiles};

/// A licence may demand that these go with each copy.
const LEGAL_FILES: [&str; 4] = ["LICENSE", "LICENCE", "COPYING", "NOTICE"];
const JAVASCRIPT_ENDINGS: [&str; 4] = [".js", ".mjs", ".cjs", ".ts"];
const PACKAGE_FILE: &str = "package.json";
const LOCK_FILES: [&str; 3] = ["package-lock.json", "npm-shrinkwrap.json", "bun.lock"];

#[rustfmt::skip]
const FOLDERS_WITHOUT_CODE: [&str; 14] = [
    "docs", "doc", "website", "site", "examples", "test", "tests", "e2e", "evals", "benchmarks", "assets", "media", "images",
    "screenshots",
];
/// The standard's folders for a skill's further files.
const SKILL_FOLDERS: [&str; 3] = ["references", "scripts", "assets"];

/// In a command that is written as JSON, the plugin's folder with no path after it.
static BARE_PLUGIN_ROOT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"CLAUDE_PLUGIN_ROOT\}?/?\.?(\\")?[ ;&:"]"#).expect("the pattern is valid"));

/// Returns the globs for `include`. `parts` has an item for each plugin.
pub(super) fn find(plugins: &[&Plugin], parts: &[HostParts], source: &SourceFiles, notes: &mut Notes) -> Vec<String> {
    let existing: BTreeSet<RelPath> = source.tree.keys().cloned().collect();
    let mut search = Search { source, existing: &existing, shipped: BTreeSet::new() };
    for (plugin, host_parts) in plugins.iter().zip(parts) {
        if !plugin.origin.is_empty() {
            search.ship(RelPath::of(&plugin.origin));
            continue;
        }
        if let Some(file) = declaration_that_takes_whole_folder(plugin, &existing) {
            let detail =
                "a command here is given the plugin's whole folder, so all code ships; shorten `include` if you can";
            notes.left.push(Note::new(file.as_str(), detail));
            for path in existing.iter().filter(|path| may_be_code(path)) {
                search.ship(path.clone());
            }
        }
        for path in starting_points(plugin, &existing).into_iter().chain(host_parts.named_paths(&existing)) {
            search.ship(path);
        }
    }
    let entries = search.fewest_entries();
    notes.taken_over.extend(Note::for_all(entries.iter().map(RelPath::to_string).collect(), "these ship"));
    notes
        .left
        .extend(Note::for_all(search.unshipped_top_names(), "these do not ship, as no reference to them was found"));
    entries.iter().map(|path| globset::escape(path.as_str())).collect()
}

/// The file that declares a server or a hook which works in the plugin's folder in a way that names no file, as
/// `uv run --directory ${CLAUDE_PLUGIN_ROOT} server` does.
fn declaration_that_takes_whole_folder<'a>(plugin: &'a Plugin, existing: &BTreeSet<RelPath>) -> Option<&'a RelPath> {
    let servers = plugin.servers.iter().map(|server| (&server.declared_in, Value::from(server.transport.strings())));
    let hooks = plugin.hooks.handlers.iter().map(|hook| (&hook.declared_in, Value::from(hook.fields.clone())));
    let mut declarations = servers.chain(hooks);
    let found = declarations.find(|(_, command)| {
        BARE_PLUGIN_ROOT.is_match(&command.to_string()) && references_in_value(command, existing).is_empty()
    });
    found.map(|(file, _)| file)
}

fn may_be_code(path: &RelPath) -> bool {
    let top_name = path.top_name();
    // A Python project cannot be built without its README.
    let is_prose = top_name.ends_with(".md") && top_name != "README.md";
    !top_name.starts_with('.') && !is_prose && !FOLDERS_WITHOUT_CODE.contains(&top_name) && !is_host_manifest(path)
}

/// What a host loads, and what the manifest names.
fn starting_points(plugin: &Plugin, existing: &BTreeSet<RelPath>) -> Vec<RelPath> {
    let mut paths: Vec<RelPath> = COMPONENT_ENTRIES.map(RelPath::of).into();
    for path in plugin.component_paths() {
        let is_in_skill_folder = path.name().starts_with("SKILL.md") && !path.parent().is_root();
        paths.push(if is_in_skill_folder { path.parent() } else { path.clone() });
    }
    paths.extend(plugin.hook_and_server_files.iter().chain(&plugin.bundles).chain(&plugin.named_files).cloned());
    paths.extend(references_in_value(&plugin.fields.clone().into(), existing));
    if existing.contains("SKILL.md") {
        paths.extend(SKILL_FOLDERS.map(RelPath::of));
    }
    let is_legal = |path: &&RelPath| LEGAL_FILES.iter().any(|name| path.as_str().starts_with(name));
    paths.extend(existing.iter().filter(is_legal).cloned());
    paths
}

struct Search<'a> {
    source: &'a SourceFiles,
    /// The paths of the source's files.
    existing: &'a BTreeSet<RelPath>,
    shipped: BTreeSet<RelPath>,
}

impl Search<'_> {
    /// Adds a file or a folder, and then all that its files need.
    fn ship(&mut self, path: RelPath) {
        let mut pending = vec![path];
        while let Some(next) = pending.pop() {
            for file in files_at(self.existing, &next) {
                if self.shipped.insert(file.clone()) {
                    pending.extend(self.needs_of(file));
                }
            }
        }
    }

    fn needs_of(&self, path: &RelPath) -> Vec<RelPath> {
        let references = references_in(path, &self.source.tree[path], self.existing);
        let mut needs: Vec<RelPath> = references.into_iter().map(|reference| reference.target).collect();
        if JAVASCRIPT_ENDINGS.iter().any(|ending| path.name().ends_with(ending)) {
            needs.extend(self.package_files_for(path));
        }
        needs
    }

    /// The nearest `package.json` above a script, if it says how the script is read or what it imports.
    fn package_files_for(&self, script: &RelPath) -> Vec<RelPath> {
        let mut folder = script.parent();
        while !self.existing.contains(&folder.join(PACKAGE_FILE)) && !folder.is_root() {
            folder = folder.parent();
        }
        let text = self.source.tree.get(&folder.join(PACKAGE_FILE)).and_then(|file| file.text().ok());
        let package: Value = text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
        let has_dependencies = package["dependencies"].as_object().is_some_and(|names| !names.is_empty());
        // Packages that are committed are meant to be used as they are.
        let mut paths = vec![folder.join("node_modules")];
        if has_dependencies || package["type"] == "module" {
            paths.push(folder.join(PACKAGE_FILE));
        }
        if has_dependencies {
            paths.extend(LOCK_FILES.map(|name| folder.join(name)));
        }
        paths
    }

    /// The shipped files, with a folder in place of its files where all of them ship.
    fn fewest_entries(&self) -> BTreeSet<RelPath> {
        let unshipped = self.existing.difference(&self.shipped);
        let partly_shipped: BTreeSet<&str> = unshipped.flat_map(RelPath::folders).collect();
        let mut entries = BTreeSet::new();
        for file in self.shipped.iter().filter(|file| !is_always_shipped(file)) {
            let whole_folders = file.folders().filter(|folder| !partly_shipped.contains(folder));
            entries.insert(whole_folders.min_by_key(|folder| folder.len()).map_or_else(|| file.clone(), RelPath::of));
        }
        entries
    }

    /// The files and folders at the root of which nothing ships. Hidden ones are not worth naming, and a host's manifest
    /// has a note of its own.
    fn unshipped_top_names(&self) -> Vec<String> {
        let shipped: BTreeSet<&str> = self.shipped.iter().map(RelPath::top_name).collect();
        let all: BTreeSet<&str> =
            self.existing.iter().filter(|path| !is_host_manifest(path)).map(RelPath::top_name).collect();
        all.difference(&shipped).filter(|name| !name.starts_with('.')).map(|name| (*name).to_owned()).collect()
    }
}

/// The folder of the manifest ships whatever `include` says.
fn is_always_shipped(file: &RelPath) -> bool {
    file.top_name() == RelPath::of(MANIFEST).top_name()
}
