//! Reads one entry of a marketplace's catalog, and finds its plugin in the source.

use super::json::{JsonFile, Node};
use super::plugin_source::PluginSource;
use super::project::Project;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::MANIFEST;
use crate::generator::tree::{self, RelPath, SourceFiles};

/// One element of a catalog's `plugins`, with what was found in reading it.
pub(super) struct Entry<'a> {
    pub(super) node: Node<'a>,
    /// The folder that a local entry leads to, once symlinks are followed.
    pub(super) real_folder: Option<RelPath>,
    pub(super) found: Found<'a>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

/// What an entry leads to.
pub(super) enum Found<'a> {
    Plugin(Box<PluginSource<'a>>),
    /// A plugin in another repository or in a package, which is not built.
    Remote,
    /// The entry or its plugin's manifest has a mistake.
    Nothing,
}

/// What all entries of one catalog are read against.
pub(super) struct EntryReader<'s> {
    project: &'s Project,
    files: &'s SourceFiles,
    /// The catalog's `metadata.pluginRoot`. It applies to a bare name such as `p`, and not to `./p`.
    plugins_folder: RelPath,
}

impl<'s> EntryReader<'s> {
    pub(super) fn new(project: &'s Project, files: &'s SourceFiles, catalog_json: &Node<'_>) -> Self {
        let plugin_root = catalog_json.value["metadata"]["pluginRoot"].as_str();
        Self { project, files, plugins_folder: plugin_root.and_then(RelPath::parse).unwrap_or_default() }
    }

    pub(super) fn read<'a>(&self, node: Node<'a>) -> Entry<'a> {
        let mut entry = Entry { node: node.clone(), real_folder: None, found: Found::Nothing, diagnostics: Vec::new() };
        match self.local_folder(&node) {
            Ok(Some(folder)) => {
                entry.real_folder = Some(self.files.findings.real_path(&folder));
                let plugin = PluginSource::read(self.project, self.files, folder, Some(node), &mut entry.diagnostics);
                if let Some(plugin) = plugin {
                    entry.found = Found::Plugin(Box::new(plugin));
                }
            }
            Ok(None) => entry.found = Found::Remote,
            Err(error) => {
                entry.diagnostics.push(error);
                self.project.tolerate(&mut entry.diagnostics);
            }
        }
        entry
    }

    /// The folder of an entry's plugin in the source, or `None` if the plugin is remote.
    fn local_folder(&self, entry: &Node<'_>) -> Result<Option<RelPath>, Diagnostic> {
        let (Some(source), Some(name)) = (entry.get("source"), entry.text("name")) else {
            let error = entry.error("manifest", "the entry needs a `name` and a `source`");
            return Err(error.fix(r#"write {"name": "p", "source": "./plugins/p"}"#));
        };
        // A `source` that is not a path is an object that names a repository or a package.
        let Some(written) = source.value.as_str() else { return Ok(self.folder_of_own_repository(&source, name)) };
        let is_bare_name = !written.contains('/') && written != ".";
        let folder = if is_bare_name { self.plugins_folder.resolve(written) } else { RelPath::parse(written) };
        let Some(folder) = folder else {
            let error =
                source.error("path-escapes", format!("the plugin `{name}` is at `{written}`, outside the source"));
            return Err(error.fix("move the plugin below the marketplace's folder"));
        };
        // A link to a folder that holds the link has no files of its own, so its target is tried too.
        for candidate in [folder.clone(), self.files.findings.real_path(&folder)] {
            if tree::is_folder(&self.files.tree, &candidate) {
                return Ok(Some(candidate));
            }
        }
        Err(self.missing_folder_error(&source, name, &folder))
    }

    /// A catalog may list its own repository by address. Such an entry is recognised by a manifest of the entry's
    /// `name` where the entry would find it: at the root, or at the entry's `path`.
    fn folder_of_own_repository(&self, source: &Node<'_>, name: &str) -> Option<RelPath> {
        let folder = RelPath::parse(source.text("path").unwrap_or(""))?;
        let no_display_path = String::new();
        let manifest = JsonFile::parse(self.files.tree.get(&folder.join(MANIFEST))?, no_display_path).ok()?;
        (manifest.root().text("name") == Some(name)).then_some(folder)
    }

    fn missing_folder_error(&self, source: &Node<'_>, name: &str, folder: &RelPath) -> Diagnostic {
        let written = source.value.as_str().unwrap_or("");
        if folder.under(&self.project.source).is_dir() {
            let error = source.error("missing-file", format!("the plugin `{name}` has no files in `{written}`"));
            error
                .fix("for a submodule, run `git submodule update --init`; git-ignored or excluded files are not source")
        } else {
            let error =
                source.error("missing-file", format!("the source has no folder `{written}` for the plugin `{name}`"));
            error.fix("correct the path, or remove the entry")
        }
    }
}
