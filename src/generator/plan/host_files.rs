//! Translates and renders a marketplace for one host: its catalog and each of its plugins.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::load::Loaded;
use super::{accounting, additions};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{Catalog, Kind, Loss, Plugin};
use crate::generator::render::Templates;
use crate::generator::source::Project;
use crate::generator::source::config::DistBranch;
use crate::generator::translate::output::{FILE_REPLACED, WHOLE_FILE};
use crate::generator::translate::{self, BranchLocation, ListedPlugin, Names, Output};
use crate::generator::tree::{self, File, RelPath, Tree};
use crate::protocol::Host;

/// What it takes to render a marketplace for one host.
pub(super) struct HostBuild<'a> {
    host: Host,
    catalog: &'a Catalog,
    plugins: Vec<&'a Plugin>,
    project: &'a Project,
    templates: &'a Templates,
}

/// One plugin, or the catalog, rendered for one host.
#[derive(Default)]
pub(super) struct Rendered {
    /// Their paths are relative to the output folder.
    pub(super) files: Vec<(RelPath, File)>,
    pub(super) losses: Vec<Loss>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

impl<'a> HostBuild<'a> {
    pub(super) fn new(
        host: Host,
        catalog: &'a Catalog,
        plugins: &'a [Loaded],
        project: &'a Project,
        templates: &'a Templates,
    ) -> Self {
        let plugins = plugins.iter().map(|loaded| loaded.for_host(host)).collect();
        Self { host, catalog, plugins, project, templates }
    }

    /// Renders each plugin and the catalog, for the output folder.
    pub(super) fn render(&self) -> Vec<Rendered> {
        let mut shared = Rendered { losses: translate::catalog_losses(self.host, self.catalog), ..Rendered::default() };
        let names = Names::assign(self.host, &self.plugins, &mut shared.diagnostics);
        // This catalog is in the output folder itself, and lists the plugins by their folders.
        let (path_to_output, no_dist_branch) = (RelPath::default(), None);
        match self.catalog_file(&path_to_output, no_dist_branch) {
            Ok(catalog) => shared.files.extend(catalog),
            Err(error) => shared.diagnostics.push(error),
        }
        let mut rendered: Vec<_> = self.plugins.par_iter().map(|plugin| self.render_plugin(plugin, &names)).collect();
        rendered.push(shared);
        rendered
    }

    /// Renders two states of one plugin, and returns the files whose content differs. It is `None` if they differ in
    /// anything else: in their components' names, which other plugins may use, or in their losses, mistakes or paths.
    pub(super) fn files_that_differ(&self, before: &Plugin, after: &Plugin) -> Option<Tree> {
        if components_of(before) != components_of(after) {
            return None;
        }
        let names = Names::assign(self.host, &self.plugins, &mut Vec::new());
        let old = self.render_plugin(before, &names);
        let new = self.render_plugin(after, &names);
        let has_same_paths = old.files.iter().map(|(path, _)| path).eq(new.files.iter().map(|(path, _)| path));
        if !has_same_paths || old.losses != new.losses || old.diagnostics != new.diagnostics {
            return None;
        }
        let pairs = old.files.into_iter().zip(new.files);
        Some(pairs.filter(|(old, new)| old != new).map(|(_, new)| new).collect())
    }

    /// Renders the catalog for the project's root. A mistake in its template is left to `render` to report.
    pub(super) fn root_catalog(&self) -> Option<(RelPath, File)> {
        let path_to_output = RelPath::of(&self.project.display_path(&self.project.out));
        self.catalog_file(&path_to_output, self.project.config.release.dist.as_ref()).ok()?
    }

    /// The host's catalog, if it has one. `path_to_output` leads from the marketplace's root to the output folder.
    /// `dist` is the git branch that holds the released plugins, if the catalog is to point there.
    fn catalog_file(
        &self,
        path_to_output: &RelPath,
        dist: Option<&DistBranch>,
    ) -> Result<Option<(RelPath, File)>, Diagnostic> {
        let Some(path) = &self.host.facts().plugins.catalog else { return Ok(None) };
        let mut listed = Vec::new();
        for plugin in &self.plugins {
            let path = plugin_folder(self.host, plugin);
            let folder = path_to_output.join(path.as_str()).dotted();
            let on_branch = dist.map(|dist| BranchLocation { url: &dist.url, branch: &dist.branch, path });
            listed.push(ListedPlugin { plugin, folder, on_branch });
        }
        let Some(content) = translate::translator(self.host).catalog(self.catalog, &listed) else { return Ok(None) };
        Ok(Some((RelPath::of(path), self.templates.project_file(content)?)))
    }

    fn render_plugin(&self, plugin: &Plugin, names: &Names) -> Rendered {
        let mut out = Output::new(self.host, plugin, names, &self.project.config);
        translate::translator(self.host).plugin(&mut out);
        out.lose_omissions();
        let mut mistakes = settle_path_clashes(&mut out);
        mistakes.extend(accounting::check(&mut out));
        // Each of these mistakes has its loss already.
        self.project.tolerate(&mut mistakes);
        out.drop_unneeded_originals();

        let Output { mut files, documents, losses, mut diagnostics, .. } = out;
        diagnostics.extend(mistakes);
        for document in documents {
            match self.templates.document(self.host, plugin, document) {
                Ok((path, file)) => {
                    files.insert(path, file);
                }
                Err(error) => diagnostics.push(error),
            }
        }
        additions::apply(self.host, plugin, self.project.config.plugin(&plugin.name), &mut files);
        let folder = plugin_folder(self.host, plugin);
        let files = files.into_iter().map(|(path, file)| (folder.join(path.as_str()), file)).collect();
        Rendered { files, losses, diagnostics }
    }
}

/// The kind, name and file of each component of the plugin that a host gives a name.
fn components_of(plugin: &Plugin) -> Vec<(Kind, &String, &RelPath)> {
    let prompts = plugin.prompts.iter().map(|prompt| (prompt.kind, &prompt.name, &prompt.path));
    let agents = plugin.agents.iter().map(|agent| (Kind::Agent, &agent.name, &agent.path));
    let servers = plugin.servers.iter().map(|server| (Kind::Server, &server.name, &server.declared_in));
    prompts.chain(agents).chain(servers).collect()
}

/// Finds the paths that two files need, or a file and a folder. The first document keeps such a path. What else wanted
/// it is left out, with a loss and with an error that is returned.
fn settle_path_clashes(out: &mut Output<'_>) -> Vec<Diagnostic> {
    let mut clashes: Vec<(RelPath, RelPath)> = Vec::new();
    let mut document_paths = BTreeSet::new();
    for document in out.documents.extract_if(.., |document| !document_paths.insert(document.path.clone())) {
        clashes.push((document.path, document.source));
    }
    for path in &document_paths {
        let file_at_folder = path.folders().filter(|folder| out.files.contains_key(*folder)).map(RelPath::of);
        let files_below = tree::below(&out.files, path).map(|found| found.path.clone());
        let file_at_path = out.files.contains_key(path).then(|| path.clone());
        clashes.extend(file_at_folder.chain(files_below).chain(file_at_path).map(|file| (file.clone(), file)));
    }
    let mut errors = Vec::new();
    for (path, left_out) in clashes {
        out.files.remove(&path);
        out.lose(&FILE_REPLACED, &left_out, WHOLE_FILE);
        let error =
            Diagnostic::error("duplicate-name", format!("two files would both be `{path}` on {}", out.host.title()));
        errors.push(error.file(&out.plugin.origin).fix("rename one of them"));
    }
    errors
}

/// Where a host's copy of a plugin is, from the output folder.
pub(crate) fn plugin_folder(host: Host, plugin: &Plugin) -> RelPath {
    RelPath::of(host.id()).join(&plugin.name)
}
