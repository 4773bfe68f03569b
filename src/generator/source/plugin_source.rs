//! A plugin before it is loaded: its files, its manifest (`plugin.json`) and its entry in the marketplace's catalog.

use serde_json::{Value, json};

use super::json::{JsonFile, Node};
use super::project::Project;
use super::{manifest, unread_files};
use crate::generator::diagnostic::{Cost, Diagnostic};
use crate::generator::model::{CATALOG, MANIFEST, Object, Omission, OmissionCause, display_path, slug};
use crate::generator::tree::{self, RelPath, SourceFiles, Tree};

/// The keys by which a catalog entry adds components to its plugin.
const COMPONENT_KEYS: [&str; 6] = ["skills", "commands", "agents", "hooks", "mcpServers", "lspServers"];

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
    /// The names of any later catalog entries that list this same plugin.
    pub(crate) other_entry_names: Vec<String>,
    /// What the mistakes in its files and its manifest have cost so far.
    pub(super) omissions: Vec<Omission>,
    /// `None` if the plugin has no manifest, or the manifest does not parse.
    pub(super) manifest: Option<JsonFile>,
    /// The plugin's element in `marketplace.json`. `None` if the source is a single plugin.
    pub(super) entry: Option<Node<'a>>,
}

impl<'a> PluginSource<'a> {
    /// Reads and checks the manifest of the plugin in `folder` of the source. Returns `None` if the plugin is left out.
    pub(super) fn read(
        project: &Project,
        source_files: &SourceFiles,
        folder: RelPath,
        entry: Option<Node<'a>>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Self> {
        let origin = display_path(&project.display_path(&project.source), folder.as_str());
        let files = tree::subtree(&source_files.tree, &folder);
        let listed_path = entry.as_ref().and_then(|entry| RelPath::parse(entry.text("source")?));
        let mut mistakes = unread_files::report(source_files, &folder, &origin, listed_path);
        let manifest = parse_manifest(&files, &origin, &mut mistakes);
        let manifest_json = manifest.as_ref().map(JsonFile::root);
        manifest::check_plugin(manifest_json.as_ref(), entry.as_ref(), &mut mistakes);

        let mut fields = merged_fields(entry.as_ref(), manifest_json.as_ref());
        let name = plugin_name(project, &fields);
        fields.insert("name".into(), name.clone().into());
        let mut plugin = Self {
            name,
            folder,
            origin,
            files,
            fields,
            other_entry_names: Vec::new(),
            omissions: Vec::new(),
            manifest,
            entry,
        };
        plugin.omissions = plugin.settle(project, mistakes, diagnostics)?;
        Some(plugin)
    }

    /// Sets the levels of the `mistakes` that were found in this plugin, and adds them to `diagnostics`. Returns the
    /// parts that they cost, or `None` if one of them costs the whole plugin.
    pub(crate) fn settle(
        &self,
        project: &Project,
        mut mistakes: Vec<Diagnostic>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Vec<Omission>> {
        let tolerated = project.tolerate(&mut mistakes);
        for mistake in mistakes.iter_mut().filter(|mistake| !mistake.is_error() && mistake.cost == Cost::Plugin) {
            mistake.message += &format!("; Claude Code loads nothing of `{}`, so it is left out", self.listed_as());
        }
        diagnostics.extend(mistakes);
        if tolerated.iter().any(|mistake| mistake.cost == Cost::Plugin) {
            return None;
        }
        let broken_parts = tolerated.iter().filter(|mistake| mistake.cost == Cost::Part);
        Some(broken_parts.map(|mistake| self.omission_for(mistake)).collect())
    }

    fn omission_for(&self, mistake: &Diagnostic) -> Omission {
        let file = match mistake.file.strip_prefix(&self.origin) {
            Some(in_plugin) => in_plugin.trim_start_matches('/'),
            // Outside the plugin's folder, only its catalog entry is read.
            None => CATALOG,
        };
        let field = mistake.place.as_ref().map(|place| format!("line {}", place.line)).unwrap_or_default();
        Omission { cause: OmissionCause::Mistake, file: file.to_owned(), field }
    }

    /// Whether another catalog entry for the same folder gives the plugin the same name and components.
    pub(super) fn has_same_definition(&self, other: &Self) -> bool {
        self.name == other.name && COMPONENT_KEYS.iter().all(|key| self.entry_value(key) == other.entry_value(key))
    }

    fn entry_value(&self, key: &str) -> Option<&Value> {
        self.entry.as_ref()?.value.get(key)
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
            diagnostics.push(error.costs(Cost::Plugin));
            None
        }
    }
}

/// The keys of the entry and the manifest, with two of the mistakes that `check_plugin` reports mended for other hosts.
fn merged_fields(entry: Option<&Node<'_>>, manifest: Option<&Node<'_>>) -> Object {
    let mut fields = Object::new();
    for node in entry.into_iter().chain(manifest) {
        fields.extend(node.value.as_object().cloned().unwrap_or_default());
    }
    if let Some(author) = fields.get_mut("author")
        && author.is_string()
    {
        *author = json!({"name": author});
    }
    if fields.get("version").and_then(Value::as_str).is_some_and(|version| !manifest::is_usable_version(version)) {
        fields.shift_remove("version");
    }
    fields
}

/// The name in the plugin's `fields`, or else its folder's. `check_plugin` reports a name that is not valid, and a
/// valid one takes its place.
fn plugin_name(project: &Project, fields: &Object) -> String {
    match fields.get("name").and_then(Value::as_str) {
        Some(name) if manifest::is_plain_name(name) => name.to_owned(),
        Some(name) => slug(name),
        None => project.folder_name(),
    }
}
