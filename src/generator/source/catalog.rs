//! Finds the plugins of a source. A source is either a marketplace that lists plugins, or a single plugin.
//!
//! Each listed plugin borrows its entry from the parsed `marketplace.json`. So the caller first calls
//! [`parse_marketplace`], and keeps the result while it uses the plugins.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde_json::json;

use super::entry::{Entry, EntryReader, Found};
use super::json::{JsonFile, Node};
use super::manifest;
use super::plugin_source::PluginSource;
use super::project::Project;
use crate::generator::diagnostic::{Cost, Diagnostic};
use crate::generator::model::{CATALOG, Catalog, EntryOutcome, MANIFEST, Object, display_path, slug, with_hash};
use crate::generator::tree::{RelPath, SourceFiles, Tree};
use crate::protocol::Host;

const NAMES_MUST_DIFFER: &str = "rename one; case and punctuation do not tell names apart on every host";

/// A catalog with the files of each local plugin.
pub(crate) struct Listing<'a> {
    pub(crate) catalog: Catalog,
    pub(crate) plugins: Vec<PluginSource<'a>>,
}

/// Parses the source's `marketplace.json`, if it has one.
pub(crate) fn parse_marketplace(project: &Project, tree: &Tree) -> Result<Option<JsonFile>, Diagnostic> {
    let Some(file) = tree.get(CATALOG) else { return Ok(None) };
    JsonFile::parse(file, shown_path(project, CATALOG)).map(Some)
}

/// Lists the plugins among the source's `files`. `marketplace` is what [`parse_marketplace`] returned.
pub(crate) fn read_catalog<'a>(
    project: &Project,
    files: &SourceFiles,
    marketplace: Option<&'a JsonFile>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Listing<'a> {
    let mut listing = match marketplace {
        Some(file) => read_marketplace(project, files, &file.root(), diagnostics),
        None => read_lone_plugin(project, files, diagnostics),
    };
    listing.catalog.hosts_with_own_catalog =
        Host::translated().filter(|host| has_catalog(&files.tree, *host)).collect();
    listing
}

/// The path that diagnostics show for a file of the source.
fn shown_path(project: &Project, path: &str) -> String {
    display_path(&project.display_path(&project.source), path)
}

fn has_catalog(tree: &Tree, host: Host) -> bool {
    host.facts().plugins.catalog.as_deref().is_some_and(|path| tree.contains_key(path))
}

/// Reads a source that is one plugin.
fn read_lone_plugin<'a>(project: &Project, files: &SourceFiles, diagnostics: &mut Vec<Diagnostic>) -> Listing<'a> {
    if !files.tree.contains_key(MANIFEST) {
        let message =
            format!("the plugin has no manifest, so it is named `{}` after its folder", project.folder_name());
        let fix = "run `fnd-gen init`; otherwise a checkout under another name builds other output";
        diagnostics.push(Diagnostic::warning("no-manifest", message).file(shown_path(project, MANIFEST)).fix(fix));
    }
    let source_root = RelPath::default();
    let no_catalog_entry = None;
    match PluginSource::read(project, files, source_root, no_catalog_entry, diagnostics) {
        Some(plugin) => Listing { catalog: catalog_of_one(&plugin), plugins: vec![plugin] },
        None => Listing { catalog: Catalog::default(), plugins: Vec::new() },
    }
}

/// Makes up the catalog that lists a lone plugin.
fn catalog_of_one(plugin: &PluginSource<'_>) -> Catalog {
    let name = slug(&plugin.name);
    let owner = match plugin.fields.get("author") {
        Some(author) if author["name"].is_string() => author.clone(),
        _ => json!({"name": plugin.name}),
    };
    let mut entry = json!({"name": plugin.name, "source": "./"});
    let mut fields = Object::new();
    fields.insert("name".into(), json!(name));
    fields.insert("owner".into(), owner);
    if let Some(description) = plugin.fields.get("description").filter(|description| description.is_string()) {
        fields.insert("description".into(), description.clone());
        entry["description"] = description.clone();
    }
    fields.insert("plugins".into(), json!([entry]));
    let outcomes = vec![EntryOutcome::Built(plugin.name.clone())];
    Catalog { name, fields, outcomes, is_made_up: true, ..Catalog::default() }
}

/// Reads a source that is a marketplace. `catalog_json` is the whole of its `marketplace.json`.
fn read_marketplace<'a>(
    project: &Project,
    files: &SourceFiles,
    catalog_json: &Node<'a>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Listing<'a> {
    let mut mistakes = Vec::new();
    manifest::check_catalog(catalog_json, &mut mistakes);

    let mut plugins = ListedPlugins::default();
    let mut outcomes = Vec::new();
    let mut listed_folders = BTreeSet::new();
    for mut entry in read_entries(project, files, catalog_json) {
        diagnostics.append(&mut entry.diagnostics);
        listed_folders.extend(entry.real_folder.clone());
        outcomes.push(plugins.add(entry, &mut mistakes));
    }
    if project.source_in_memory.is_none() {
        mistakes.extend(unlisted_plugin_warnings(project, files, &listed_folders));
    }
    // No loss is added for these: the outcome of an entry says that it is left out.
    project.tolerate(&mut mistakes);
    diagnostics.extend(mistakes);

    let name = marketplace_name(project, catalog_json);
    let mut fields = catalog_json.value.as_object().cloned().unwrap_or_default();
    fields.insert("name".into(), name.clone().into());
    Listing { catalog: Catalog { name, fields, outcomes, ..Catalog::default() }, plugins: plugins.plugins }
}

/// The catalog's name, or a valid one in place of a name that `check_catalog` has reported.
fn marketplace_name(project: &Project, catalog_json: &Node<'_>) -> String {
    match catalog_json.text("name") {
        Some(name) if manifest::is_plain_name(name) => name.to_owned(),
        Some(name) if !name.is_empty() => slug(name),
        _ => project.folder_name(),
    }
}

/// Reads the catalog's entries in parallel, and returns them in order.
fn read_entries<'a>(project: &Project, files: &SourceFiles, catalog_json: &Node<'a>) -> Vec<Entry<'a>> {
    if !catalog_json.value["plugins"].is_array() {
        return Vec::new();
    }
    let reader = EntryReader::new(project, files, catalog_json);
    catalog_json.values_under("plugins").into_par_iter().map(|node| reader.read(node)).collect()
}

/// The plugins of the entries that have been read so far, and the names that those have taken.
#[derive(Default)]
struct ListedPlugins<'a> {
    plugins: Vec<PluginSource<'a>>,
    entry_names: BTreeSet<&'a str>,
    /// Each plugin's index and real folder, by the slug of its name. `My_Plugin` and `my-plugin` have the same slug.
    by_slug: BTreeMap<String, (usize, Option<RelPath>)>,
}

impl<'a> ListedPlugins<'a> {
    /// Adds an entry's plugin, unless an earlier entry lists it already.
    fn add(&mut self, entry: Entry<'a>, mistakes: &mut Vec<Diagnostic>) -> EntryOutcome {
        let Some(entry_name) = entry.node.text("name") else { return EntryOutcome::LeftOut };
        if !self.entry_names.insert(entry_name) {
            mistakes.push(duplicate_name_error(&entry.node, entry_name));
            return EntryOutcome::LeftOut;
        }
        let mut plugin = match entry.found {
            Found::Plugin(plugin) => *plugin,
            Found::Remote => return EntryOutcome::Remote,
            Found::Nothing => return EntryOutcome::LeftOut,
        };
        if let Some((index, folder)) = self.by_slug.get(&slug(&plugin.name)) {
            let earlier = &mut self.plugins[*index];
            if *folder == entry.real_folder && earlier.has_same_definition(&plugin) {
                earlier.other_entry_names.push(entry_name.to_owned());
                return EntryOutcome::Built(earlier.name.clone());
            }
            // Claude Code installs both plugins. Elsewhere they need two names.
            mistakes.push(duplicate_name_error(&entry.node, &plugin.name).costs(Cost::Nothing));
            plugin.name = self.free_name(entry_name);
        }
        self.by_slug.insert(slug(&plugin.name), (self.plugins.len(), entry.real_folder));
        let outcome = EntryOutcome::Built(plugin.name.clone());
        self.plugins.push(plugin);
        outcome
    }

    /// A name that no plugin has yet, made from an entry's name.
    fn free_name(&self, entry_name: &str) -> String {
        let name = slug(entry_name);
        if self.by_slug.contains_key(&name) { with_hash(&name, entry_name) } else { name }
    }
}

fn duplicate_name_error(entry: &Node<'_>, name: &str) -> Diagnostic {
    let place = entry.get("name").unwrap_or_else(|| entry.clone());
    place.error("duplicate-name", format!("two plugins are named `{name}`")).fix(NAMES_MUST_DIFFER)
}

/// Warns of each manifest that lies in none of the `listed_folders`, even once the symlinks to it are followed.
fn unlisted_plugin_warnings(
    project: &Project,
    files: &SourceFiles,
    listed_folders: &BTreeSet<RelPath>,
) -> Vec<Diagnostic> {
    // A plugin at the source's root holds every file.
    if listed_folders.contains(&RelPath::default()) {
        return Vec::new();
    }
    let mut warnings = Vec::new();
    for path in files.tree.keys().filter(|path| path.as_str().ends_with(MANIFEST)) {
        let real_path = files.findings.real_path(path);
        if !path.folders().chain(real_path.folders()).any(|folder| listed_folders.contains(folder)) {
            let warning =
                Diagnostic::warning("unlisted-plugin", "the catalog does not list this plugin, so it is not built")
                    .file(shown_path(project, path.as_str()))
                    .fix(format!("add an entry to {CATALOG}, or leave the folder out with `exclude`"));
            warnings.push(warning);
        }
    }
    warnings
}
