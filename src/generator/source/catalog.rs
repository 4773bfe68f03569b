//! Finds the plugins of a source: those a marketplace lists, or the one that the source is.

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde_json::{Value, json};

use super::json::{JsonFile, Node};
use super::{Project, layout, manifest};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{CATALOG, Catalog, MANIFEST, Object, shown, slug};
use crate::generator::tree::{self, RelPath, Tree};

/// A catalog with the files of each local plugin.
pub(crate) struct Listing<'a> {
    pub(crate) catalog: Catalog,
    pub(crate) plugins: Vec<PluginSource<'a>>,
}

/// A plugin whose components have not been read yet.
pub(crate) struct PluginSource<'a> {
    pub(crate) name: String,
    /// Relative to the source.
    pub(crate) folder: RelPath,
    /// Relative to the project, for diagnostics.
    pub(crate) origin: String,
    pub(crate) files: Tree,
    /// The manifest's keys over the catalog entry's.
    pub(crate) fields: Object,
    pub(super) manifest: Option<JsonFile>,
    pub(super) entry: Option<Node<'a>>,
}

impl PluginSource<'_> {
    /// What the manifest and the catalog entry each say under `key`, one value at a time.
    pub(super) fn declared(&self, key: &str) -> Vec<Node<'_>> {
        let manifest = self.manifest.as_ref().map(JsonFile::root);
        [manifest, self.entry.clone()]
            .iter()
            .flatten()
            .filter_map(|node| node.get(key))
            .flat_map(|node| node.one_or_many())
            .collect()
    }

    /// The name of its catalog entry.
    pub(crate) fn listed_as(&self) -> &str {
        self.entry.as_ref().and_then(|entry| entry.text("name")).unwrap_or(&self.name)
    }

    pub(crate) fn version(&self) -> Option<&str> {
        self.fields.get("version")?.as_str()
    }

    /// The `*.md.hbs` files that are components or references, and so are rendered.
    pub(crate) fn templates(&self) -> Vec<RelPath> {
        layout::templates(self)
    }
}

pub(crate) fn parse_marketplace(project: &Project, tree: &Tree) -> Result<Option<JsonFile>, Diagnostic> {
    tree.get(CATALOG).map(|file| JsonFile::parse(file, shown(&project.shown(&project.source), CATALOG))).transpose()
}

/// `marketplace` is the source's parsed catalog, if it has one.
pub(crate) fn read_catalog<'a>(
    project: &Project,
    tree: &Tree,
    marketplace: Option<&'a JsonFile>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Listing<'a> {
    let origin = project.shown(&project.source);
    match marketplace {
        Some(file) => listed_plugins(&file.root(), tree, &origin, diagnostics),
        None => lone_plugin(project, tree, &origin, diagnostics),
    }
}

fn lone_plugin<'a>(project: &Project, tree: &Tree, origin: &str, diagnostics: &mut Vec<Diagnostic>) -> Listing<'a> {
    let folder_name = project.folder_name();
    if !tree.contains_key(MANIFEST) {
        let message = format!("the plugin has no manifest, so it is named `{folder_name}` after its folder");
        let fix = "run `fnd-gen init`; otherwise a checkout under another name builds other output";
        diagnostics.push(Diagnostic::warning("no-manifest", message).file(shown(origin, MANIFEST)).fix(fix));
    }
    let plugin = plugin_source(tree, origin, RelPath::default(), None, &folder_name, diagnostics);
    let name = slug(&plugin.name);
    let owner = plugin.fields.get("author").filter(|author| author["name"].is_string());
    let mut entry = json!({"name": plugin.name, "source": "./"});
    let mut fields = json!({"name": name, "owner": owner.cloned().unwrap_or_else(|| json!({"name": plugin.name}))});
    if let Some(description) = plugin.fields.get("description") {
        (fields["description"], entry["description"]) = (description.clone(), description.clone());
    }
    fields["plugins"] = json!([entry]);
    let fields = fields.as_object().cloned().unwrap_or_default();
    Listing { catalog: Catalog { name, fields, entries: vec![Some(plugin.name.clone())] }, plugins: vec![plugin] }
}

fn listed_plugins<'a>(root: &Node<'a>, tree: &Tree, origin: &str, diagnostics: &mut Vec<Diagnostic>) -> Listing<'a> {
    manifest::check_catalog(root, diagnostics);
    let entries =
        root.get("plugins").filter(|list| list.value.is_array()).map(|list| list.one_or_many()).unwrap_or_default();
    let base = root.value["metadata"]["pluginRoot"].as_str().and_then(RelPath::parse).unwrap_or_default();
    let read: Vec<_> = entries
        .par_iter()
        .map(|entry| {
            let mut found = Vec::new();
            let plugin = local_folder(entry, &base, tree, &mut found).map(|folder| {
                plugin_source(tree, origin, folder, Some(entry.clone()), entry.text("name").unwrap_or(""), &mut found)
            });
            (plugin, found)
        })
        .collect();
    let fields = root.value.as_object().cloned().unwrap_or_default();
    let catalog = Catalog { name: root.text("name").unwrap_or("").to_owned(), fields, entries: Vec::new() };
    let mut listing = Listing { catalog, plugins: Vec::new() };
    let (mut entry_names, mut slugs) = (BTreeSet::new(), BTreeSet::new());
    for (entry, (plugin, found)) in entries.iter().zip(read) {
        diagnostics.extend(found);
        let is_new = entry_names.insert(entry.text("name"))
            & plugin.as_ref().is_none_or(|plugin| slugs.insert(slug(&plugin.name)));
        if !is_new {
            let name = plugin.as_ref().map_or(entry.text("name").unwrap_or(""), |plugin| &plugin.name);
            let error = entry
                .get("name")
                .unwrap_or(entry.clone())
                .error("duplicate-name", format!("two plugins are named `{name}`"));
            diagnostics.push(error.fix("rename one; case and punctuation do not tell names apart on every host"));
        }
        listing.catalog.entries.push(plugin.as_ref().map(|plugin| plugin.name.clone()));
        listing.plugins.extend(plugin.filter(|_| is_new));
    }
    diagnostics.extend(unlisted_plugins(tree, &listing.plugins, origin));
    listing
}

/// `None` for a remote entry, or after reporting a mistake.
fn local_folder(entry: &Node<'_>, base: &RelPath, tree: &Tree, diagnostics: &mut Vec<Diagnostic>) -> Option<RelPath> {
    let (Some(source), Some(_)) = (entry.get("source"), entry.text("name")) else {
        diagnostics.push(
            entry
                .error("manifest", "the entry needs a `name` and a `source`")
                .fix(r#"write {"name": "p", "source": "./plugins/p"}"#),
        );
        return None;
    };
    let written = source.value.as_str()?;
    // `metadata.pluginRoot` applies to a bare name only.
    let folder = if written.contains('/') || written == "." { RelPath::parse(written) } else { base.resolve(written) };
    let found = folder.as_ref().filter(|folder| tree::is_folder(tree, folder));
    if found.is_none() {
        diagnostics.push(match folder {
            Some(_) => source
                .error("missing-file", format!("the source has no folder `{written}`"))
                .fix("correct the path; a git-ignored or excluded folder is not source"),
            None => source
                .error("path-escapes", format!("`{written}` leaves the source"))
                .fix("move the plugin below the marketplace's folder"),
        });
    }
    found.cloned()
}

fn plugin_source<'a>(
    tree: &Tree,
    origin: &str,
    folder: RelPath,
    entry: Option<Node<'a>>,
    fallback_name: &str,
    diagnostics: &mut Vec<Diagnostic>,
) -> PluginSource<'a> {
    let origin = shown(origin, folder.as_str());
    let files = tree::subtree(tree, &folder);
    let parsed = files.get(MANIFEST).map(|file| JsonFile::parse(file, shown(&origin, MANIFEST)));
    let manifest = parsed.and_then(|parsed| parsed.map_err(|error| diagnostics.push(error)).ok());
    let root = manifest.as_ref().map(JsonFile::root);
    manifest::check_plugin(root.as_ref(), entry.as_ref(), diagnostics);
    let declared = [entry.as_ref(), root.as_ref()].into_iter().flatten().filter_map(|node| node.value.as_object());
    let mut fields: Object = declared.flatten().map(|(key, value)| (key.clone(), value.clone())).collect();
    let name = fields.get("name").and_then(Value::as_str).unwrap_or(fallback_name);
    // A bad name is an error already; a plain one in its place lets the other checks run.
    let name = if manifest::is_plain_name(name) { name.to_owned() } else { slug(name) };
    fields.insert("name".into(), name.clone().into());
    PluginSource { name, folder, origin, files, fields, manifest, entry }
}

fn unlisted_plugins(tree: &Tree, plugins: &[PluginSource<'_>], origin: &str) -> Vec<Diagnostic> {
    let listed: BTreeSet<&str> = plugins.iter().map(|plugin| plugin.folder.as_str()).collect();
    let is_unlisted = |path: &&RelPath| {
        path.as_str().ends_with(MANIFEST)
            && !listed.contains("")
            && !path.folders().any(|folder| listed.contains(folder))
    };
    let warning = |path: &RelPath| {
        Diagnostic::warning("unlisted-plugin", "the catalog does not list this plugin, so it is not built")
            .file(shown(origin, path.as_str()))
            .fix(format!("add an entry to {CATALOG}, or leave the folder out with `exclude`"))
    };
    tree.keys().filter(is_unlisted).map(warning).collect()
}
