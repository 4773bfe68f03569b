//! Finds the plugins of a source. A source is either a marketplace that lists plugins, or a single plugin.
//!
//! Each listed plugin borrows its entry from the parsed `marketplace.json`. So the caller first calls
//! [`parse_marketplace`], and keeps the result while it uses the plugins.
//!
//! Throughout, `source_origin` is the source's folder relative to the project. It starts the paths in diagnostics.

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde_json::json;

use super::json::{JsonFile, Node};
use super::manifest;
use super::plugin_source::PluginSource;
use super::project::Project;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{CATALOG, Catalog, MANIFEST, Object, display_path, slug};
use crate::generator::tree::{self, RelPath, Tree};

/// A catalog with the files of each local plugin.
pub(crate) struct Listing<'a> {
    pub(crate) catalog: Catalog,
    pub(crate) plugins: Vec<PluginSource<'a>>,
}

/// Parses the source's `marketplace.json`, if it has one.
pub(crate) fn parse_marketplace(project: &Project, tree: &Tree) -> Result<Option<JsonFile>, Diagnostic> {
    let Some(file) = tree.get(CATALOG) else { return Ok(None) };
    let source_origin = project.display_path(&project.source);
    JsonFile::parse(file, display_path(&source_origin, CATALOG)).map(Some)
}

/// Lists the plugins in the source's `tree`. `marketplace` is what [`parse_marketplace`] returned.
pub(crate) fn read_catalog<'a>(
    project: &Project,
    tree: &Tree,
    marketplace: Option<&'a JsonFile>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Listing<'a> {
    let source_origin = project.display_path(&project.source);
    match marketplace {
        Some(file) => read_marketplace(&file.root(), tree, &source_origin, diagnostics),
        None => read_lone_plugin(project, tree, &source_origin, diagnostics),
    }
}

/// Reads a source that is one plugin.
fn read_lone_plugin<'a>(
    project: &Project,
    tree: &Tree,
    source_origin: &str,
    diagnostics: &mut Vec<Diagnostic>,
) -> Listing<'a> {
    let folder_name = project.folder_name();
    if !tree.contains_key(MANIFEST) {
        let message = format!("the plugin has no manifest, so it is named `{folder_name}` after its folder");
        let fix = "run `fnd-gen init`; otherwise a checkout under another name builds other output";
        diagnostics
            .push(Diagnostic::warning("no-manifest", message).file(display_path(source_origin, MANIFEST)).fix(fix));
    }
    let source_root = RelPath::default();
    let no_catalog_entry = None;
    let plugin = PluginSource::read(tree, source_origin, source_root, no_catalog_entry, &folder_name, diagnostics);
    Listing { catalog: catalog_of_one(&plugin), plugins: vec![plugin] }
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
    if let Some(description) = plugin.fields.get("description") {
        fields.insert("description".into(), description.clone());
        entry["description"] = description.clone();
    }
    fields.insert("plugins".into(), json!([entry]));
    Catalog { name, fields, plugin_names: vec![Some(plugin.name.clone())] }
}

/// Reads a source that is a marketplace. `catalog_json` is the whole of its `marketplace.json`.
fn read_marketplace<'a>(
    catalog_json: &Node<'a>,
    tree: &Tree,
    source_origin: &str,
    diagnostics: &mut Vec<Diagnostic>,
) -> Listing<'a> {
    manifest::check_catalog(catalog_json, diagnostics);
    let mut catalog = Catalog {
        name: catalog_json.text("name").unwrap_or("").to_owned(),
        fields: catalog_json.value.as_object().cloned().unwrap_or_default(),
        plugin_names: Vec::new(),
    };
    let mut plugins = Vec::new();
    let mut taken_names = TakenNames::default();
    for entry in read_entries(catalog_json, tree, source_origin) {
        let duplicate = taken_names.claim(&entry).err();
        diagnostics.extend(entry.diagnostics);
        catalog.plugin_names.push(entry.plugin.as_ref().map(|plugin| plugin.name.clone()));
        match duplicate {
            Some(error) => diagnostics.push(error),
            None => plugins.extend(entry.plugin),
        }
    }
    warn_of_unlisted_plugins(tree, &plugins, source_origin, diagnostics);
    Listing { catalog, plugins }
}

/// One element of a catalog's `plugins`, with what was found in reading it.
struct Entry<'a> {
    node: Node<'a>,
    /// The entry's plugin, unless it is remote or its folder is wrong.
    plugin: Option<PluginSource<'a>>,
    diagnostics: Vec<Diagnostic>,
}

/// Reads the catalog's entries in parallel, and returns them in order.
fn read_entries<'a>(catalog_json: &Node<'a>, tree: &Tree, source_origin: &str) -> Vec<Entry<'a>> {
    if !catalog_json.value["plugins"].is_array() {
        return Vec::new();
    }
    let plugins_folder =
        catalog_json.value["metadata"]["pluginRoot"].as_str().and_then(RelPath::parse).unwrap_or_default();
    catalog_json
        .values_under("plugins")
        .into_par_iter()
        .map(|node| read_entry(node, &plugins_folder, tree, source_origin))
        .collect()
}

fn read_entry<'a>(node: Node<'a>, plugins_folder: &RelPath, tree: &Tree, source_origin: &str) -> Entry<'a> {
    let mut diagnostics = Vec::new();
    let mut plugin = None;
    match local_folder(&node, plugins_folder, tree) {
        Ok(Some(folder)) => {
            let entry_name = node.text("name").unwrap_or("");
            plugin =
                Some(PluginSource::read(tree, source_origin, folder, Some(node.clone()), entry_name, &mut diagnostics));
        }
        // A remote plugin is not built.
        Ok(None) => {}
        Err(error) => diagnostics.push(error),
    }
    Entry { node, plugin, diagnostics }
}

/// The folder of an entry's plugin in the source, or `None` if the plugin is remote.
fn local_folder(entry: &Node<'_>, plugins_folder: &RelPath, tree: &Tree) -> Result<Option<RelPath>, Diagnostic> {
    let (Some(source), Some(_name)) = (entry.get("source"), entry.text("name")) else {
        let error = entry.error("manifest", "the entry needs a `name` and a `source`");
        return Err(error.fix(r#"write {"name": "p", "source": "./plugins/p"}"#));
    };
    // A `source` that is not a path is an object that names a repository or a package.
    let Some(written) = source.value.as_str() else { return Ok(None) };
    // `plugins_folder` is the catalog's `metadata.pluginRoot`. It applies to a bare name such as `p`, and not to `./p`.
    let is_bare_name = !written.contains('/') && written != ".";
    let folder = if is_bare_name { plugins_folder.resolve(written) } else { RelPath::parse(written) };
    let Some(folder) = folder else {
        let error = source.error("path-escapes", format!("`{written}` leaves the source"));
        return Err(error.fix("move the plugin below the marketplace's folder"));
    };
    if !tree::is_folder(tree, &folder) {
        let error = source.error("missing-file", format!("the source has no folder `{written}`"));
        return Err(error.fix("correct the path; a git-ignored or excluded folder is not source"));
    }
    Ok(Some(folder))
}

/// The names that earlier entries have taken. Two entries clash if their names are equal, or if their plugins' names
/// give the same slug, as `My_Plugin` and `my-plugin` do.
#[derive(Default)]
struct TakenNames<'a> {
    entry_names: BTreeSet<Option<&'a str>>,
    plugin_slugs: BTreeSet<String>,
}

impl<'a> TakenNames<'a> {
    /// Records an entry's names, and fails if an earlier entry has either of them.
    fn claim(&mut self, entry: &Entry<'a>) -> Result<(), Diagnostic> {
        let entry_name = entry.node.text("name");
        let is_new_entry = self.entry_names.insert(entry_name);
        let is_new_plugin = match &entry.plugin {
            Some(plugin) => self.plugin_slugs.insert(slug(&plugin.name)),
            None => true,
        };
        if is_new_entry && is_new_plugin {
            return Ok(());
        }
        let name = match &entry.plugin {
            Some(plugin) => plugin.name.as_str(),
            None => entry_name.unwrap_or(""),
        };
        let place = entry.node.get("name").unwrap_or_else(|| entry.node.clone());
        let error = place.error("duplicate-name", format!("two plugins are named `{name}`"));
        Err(error.fix("rename one; case and punctuation do not tell names apart on every host"))
    }
}

/// Warns of each manifest that lies in no listed plugin's folder.
fn warn_of_unlisted_plugins(
    tree: &Tree,
    plugins: &[PluginSource<'_>],
    source_origin: &str,
    diagnostics: &mut Vec<Diagnostic>,
) {
    // A plugin at the source's root holds every file.
    if plugins.iter().any(|plugin| plugin.folder.is_root()) {
        return;
    }
    let listed: BTreeSet<&str> = plugins.iter().map(|plugin| plugin.folder.as_str()).collect();
    for path in tree.keys().filter(|path| path.as_str().ends_with(MANIFEST)) {
        if path.folders().any(|folder| listed.contains(folder)) {
            continue;
        }
        let warning =
            Diagnostic::warning("unlisted-plugin", "the catalog does not list this plugin, so it is not built")
                .file(display_path(source_origin, path.as_str()))
                .fix(format!("add an entry to {CATALOG}, or leave the folder out with `exclude`"));
        diagnostics.push(warning);
    }
}
