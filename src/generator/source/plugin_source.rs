//! A plugin before it is loaded: its files, its manifest (`plugin.json`) and its entry in the marketplace's catalog.

use serde_json::Value;

use super::json::{JsonFile, Node};
use super::manifest;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{MANIFEST, Object, display_path, slug};
use crate::generator::tree::{self, RelPath, Tree};

/// A plugin whose components have not been read yet.
pub(crate) struct PluginSource<'a> {
    pub(crate) name: String,
    /// The plugin's folder relative to the source.
    pub(crate) folder: RelPath,
    /// The plugin's folder relative to the project, for diagnostics.
    pub(crate) origin: String,
    pub(crate) files: Tree,
    /// The keys of the manifest and of the catalog entry. Where both have a key, the manifest's value wins.
    pub(crate) fields: Object,
    /// `None` if the plugin has no manifest, or the manifest does not parse.
    pub(super) manifest: Option<JsonFile>,
    /// The plugin's element in `marketplace.json`. `None` if the source is a single plugin.
    pub(super) entry: Option<Node<'a>>,
}

impl<'a> PluginSource<'a> {
    /// Reads and checks the manifest of the plugin in `folder` of the source.
    ///
    /// `source_origin` is the source's folder relative to the project. `fallback_name` names the plugin if neither the
    /// manifest nor the entry does.
    pub(super) fn read(
        source_files: &Tree,
        source_origin: &str,
        folder: RelPath,
        entry: Option<Node<'a>>,
        fallback_name: &str,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let origin = display_path(source_origin, folder.as_str());
        let files = tree::subtree(source_files, &folder);
        let manifest = parse_manifest(&files, &origin, diagnostics);
        let manifest_json = manifest.as_ref().map(JsonFile::root);
        manifest::check_plugin(manifest_json.as_ref(), entry.as_ref(), diagnostics);

        let mut fields = Object::new();
        for node in entry.iter().chain(&manifest_json) {
            fields.extend(node.value.as_object().cloned().unwrap_or_default());
        }
        let name = fields.get("name").and_then(Value::as_str).unwrap_or(fallback_name);
        // `check_plugin` has reported an invalid name. A valid name in its place lets the remaining checks run.
        let name = if manifest::is_plain_name(name) { name.to_owned() } else { slug(name) };
        fields.insert("name".into(), name.clone().into());
        Self { name, folder, origin, files, fields, manifest, entry }
    }

    /// The values under `key` in the manifest, and then in the catalog entry. A list gives one value for each element.
    pub(super) fn declared(&self, key: &str) -> Vec<Node<'_>> {
        let mut values = Vec::new();
        if let Some(manifest) = &self.manifest {
            values.extend(manifest.root().values_under(key));
        }
        if let Some(entry) = &self.entry {
            values.extend(entry.values_under(key));
        }
        values
    }

    /// Whether the manifest or the catalog entry has any value under `key`.
    pub(super) fn declares(&self, key: &str) -> bool {
        !self.declared(key).is_empty()
    }

    /// The name of the plugin's catalog entry, or the plugin's name if it has no entry.
    pub(crate) fn listed_as(&self) -> &str {
        self.entry.as_ref().and_then(|entry| entry.text("name")).unwrap_or(&self.name)
    }

    pub(crate) fn version(&self) -> Option<&str> {
        self.fields.get("version")?.as_str()
    }
}

/// Parses the plugin's manifest, if it has one. One that does not parse is reported, and then counts as absent.
fn parse_manifest(files: &Tree, origin: &str, diagnostics: &mut Vec<Diagnostic>) -> Option<JsonFile> {
    match JsonFile::parse(files.get(MANIFEST)?, display_path(origin, MANIFEST)) {
        Ok(manifest) => Some(manifest),
        Err(error) => {
            diagnostics.push(error);
            None
        }
    }
}
