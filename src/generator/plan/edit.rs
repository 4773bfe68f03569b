//! Follows an edit of one source file, by building only the plugins that hold it.
//!
//! Each such plugin is built as it was and as it is. If the two differ in nothing but the content of files, then no other
//! plugin, catalog or report can differ either. Any other edit is left to a whole build.

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use super::Plan;
use super::host_files::HostBuild;
use super::load::{self, Loaded};
use crate::base::paths::relative_text;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::Catalog;
use crate::generator::render::Templates;
use crate::generator::source::{self, PluginSource, Project};
use crate::generator::tree::{self, File, RelPath, Tree};

impl Plan {
    /// Brings the plan up to date with the file at `edited`, and returns the generated files that have changed. With
    /// `None`, a whole build is needed, and this plan is of no further use. The file must be an input only as a
    /// part of the source: not also as the README, or through a marker.
    pub(crate) fn follow_edit(&mut self, project: &Project, edited: &Path) -> Result<Option<Tree>> {
        let Some(mut inputs) = self.inputs.take() else { return Ok(None) };
        let Some(path) = self.path_that_only_plugins_read(project, edited) else { return Ok(None) };
        let Some(file) = tree::read_again(&project.source, edited)? else { return Ok(None) };
        if !inputs.files.tree.contains_key(&path) {
            return Ok(None);
        }

        // The catalog and the manifests have not changed, so their mistakes are known already.
        let Ok(marketplace) = source::parse_marketplace(project, &inputs.files.tree) else { return Ok(None) };
        let listing = source::read_catalog(project, &inputs.files, marketplace.as_ref(), &mut Vec::new());
        let mut changed = Tree::new();
        for mut source in listing.plugins {
            let Some(in_plugin) = path.below(&source.folder) else { continue };
            let builder = PluginBuilder { project, catalog: &listing.catalog, templates: &inputs.templates };
            let Some(files) = self.rebuild(&builder, &mut source, RelPath::of(in_plugin), &file) else {
                return Ok(None);
            };
            changed.extend(files);
        }
        self.output.extend(changed.clone());
        inputs.files.tree.insert(path, file);
        self.inputs = Some(inputs);
        Ok(Some(changed))
    }

    /// The file's path in the source, unless a step that spans all plugins may read the file.
    fn path_that_only_plugins_read(&self, project: &Project, edited: &Path) -> Option<RelPath> {
        let path = RelPath::parse(&relative_text(edited, &project.source)?)?;
        let is_manifest_or_git_rule = path.name().ends_with(".json") || path.name().starts_with(".git");
        // With `include`, a build looks at what every file refers to.
        let has_whole_source_step = project.config.include.is_some() || !self.edits.is_empty();
        if is_manifest_or_git_rule || has_whole_source_step { None } else { Some(path) }
    }

    /// Gives the plugin's file at `path` new content, and returns the generated files that change with it.
    fn rebuild(
        &mut self,
        builder: &PluginBuilder<'_>,
        source: &mut PluginSource<'_>,
        path: RelPath,
        file: &File,
    ) -> Option<Tree> {
        let index = self.plugins.iter().position(|loaded| loaded.name() == source.name)?;
        let (_, mistakes_before) = builder.load(source)?;
        source.files.insert(path, file.clone());
        let (plugin, mistakes_after) = builder.load(source)?;
        if mistakes_before != mistakes_after {
            return None;
        }

        let hosts = builder.project.targets().into_par_iter();
        let on_each_host: Option<Vec<Tree>> = hosts
            .map(|host| {
                let build = HostBuild::new(host, builder.catalog, &self.plugins, builder.project, builder.templates);
                build.files_that_differ(self.plugins[index].for_host(host), plugin.for_host(host))
            })
            .collect();
        self.plugins[index] = plugin;
        Some(on_each_host?.into_iter().flatten().collect())
    }
}

/// What it takes to build one plugin of a project.
struct PluginBuilder<'a> {
    project: &'a Project,
    catalog: &'a Catalog,
    templates: &'a Templates,
}

impl PluginBuilder<'_> {
    /// Makes the plugin's model, and finds its mistakes. There is no result if one of them costs the whole plugin.
    fn load(&self, source: &PluginSource<'_>) -> Option<(Loaded, Vec<Diagnostic>)> {
        let hosts = self.project.targets();
        let (plugin, mut mistakes) = load::plugin(source, &hosts, self.project, self.templates);
        let plugin = plugin?;
        source::check_config(self.project, self.catalog, &[plugin.for_host(hosts[0])], &mut mistakes);
        Some((plugin, mistakes))
    }
}
