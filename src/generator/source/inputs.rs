//! Reads the files that a project is built from: its source and its templates.
//!
//! The source folder may also hold `fnd-gen.toml`, the templates and the output of earlier builds. [`Exclusions`] keeps
//! such files from being read as source.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::config::CONFIG_FILE;
use super::inclusions::Inclusions;
use super::own_catalogs;
use super::project::{Project, real_path};
use crate::base::paths::relative_text;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::display_path;
use crate::generator::tree::{self, Filter, OWNED_LIST, OwnedList, RelPath, SourceFiles, Tree};
use crate::protocol::Host;

impl Project {
    /// Reads the source's files. The mistakes among its findings are left to `read_catalog`, which knows whether a
    /// plugin contains them.
    pub(crate) fn read_source(&self, diagnostics: &mut Vec<Diagnostic>) -> Result<SourceFiles> {
        if let Some(files) = &self.source_in_memory {
            return Ok(files.clone());
        }
        let exclusions = Exclusions::for_project(self, diagnostics)?;
        let inclusions = Inclusions::for_project(self, diagnostics)?;
        let filter = Filter {
            is_excluded: &|path| exclusions.contains(path),
            is_passed_over: &|path| inclusions.as_ref().is_some_and(|inclusions| !inclusions.lets_through(path)),
            is_from_commit: self.is_from_commit,
        };
        let mut files = self.read_folder(&self.source, &filter, diagnostics)?;
        own_catalogs::restore_folders(self, &mut files.tree);
        Ok(files)
    }

    /// Lists the files that would be part of the source if the config had no `include`. The list is empty if the folder
    /// cannot be listed.
    pub(super) fn list_without_include(&self) -> Result<BTreeSet<RelPath>> {
        let mut ignored_diagnostics = Vec::new();
        let exclusions = Exclusions::for_project(self, &mut ignored_diagnostics)?;
        let filter = Filter {
            is_excluded: &|path| exclusions.contains(path),
            is_passed_over: &exclude_nothing,
            is_from_commit: self.is_from_commit,
        };
        let listing = tree::list_source(&self.source, &filter).unwrap_or_default();
        Ok(listing.files.into_iter().map(|(path, _real_path)| path).collect())
    }

    /// The root catalogs that a build wrote, in a fresh clone of a project whose output git ignores. The list that would
    /// name them lies in that output.
    pub(crate) fn catalogs_of_uncommitted_build(&self) -> Vec<&'static str> {
        let Some(unlisted) = UnlistedCatalogs::for_project(self) else { return Vec::new() };
        let list = format!("{}/{OWNED_LIST}", self.display_path(&self.configured_out));
        if !self.config.root_catalogs
            || tree::ignored_among(&self.root, &[&list]).is_none_or(|ignored| ignored.is_empty())
        {
            return Vec::new();
        }
        let catalogs = Host::all().filter_map(|host| host.facts().plugins.catalog.as_deref());
        catalogs.filter(|path| unlisted.contains(&RelPath::of(path))).collect()
    }

    /// Reads the author's template overrides and partials.
    pub(crate) fn read_templates(&self, diagnostics: &mut Vec<Diagnostic>) -> Result<Tree> {
        if let Some(files) = &self.templates_in_memory {
            return Ok(files.clone());
        }
        let Some(folder) = &self.templates else { return Ok(Tree::new()) };
        if !folder.is_dir() {
            let error = self.config_error("templates", "the templates folder does not exist".into());
            diagnostics.push(error.fix("create it, or remove the key"));
            return Ok(Tree::new());
        }
        let folder = real_path(folder);
        let filter = Filter {
            is_excluded: &exclude_nothing,
            is_passed_over: &exclude_nothing,
            is_from_commit: self.is_from_commit,
        };
        let SourceFiles { tree, findings } = self.read_folder(&folder, &filter, diagnostics)?;
        for mistake in findings.mistakes {
            let file = display_path(&self.display_path(&folder), &mistake.file);
            diagnostics.push(mistake.file(file));
        }
        Ok(tree)
    }

    /// Every file that a build reads, as far as they can be listed now. Mistakes are left for the build to report.
    pub(crate) fn inputs(&self) -> Vec<PathBuf> {
        let mut inputs = Vec::new();
        if let Some(folder) = &self.templates {
            inputs.extend(list_folder(folder, &exclude_nothing));
        }
        let mut ignored_diagnostics = Vec::new();
        if let Ok(exclusions) = Exclusions::for_project(self, &mut ignored_diagnostics) {
            inputs.extend(list_folder(&self.source, &|path| exclusions.contains(path)));
        }
        let files_with_version_markers = self.config.markers.iter().map(|marker| self.root.join(&*marker.file));
        inputs.extend(files_with_version_markers);
        inputs.push(self.root.join(self.config.release.readme_name()));
        inputs.push(self.root.join(CONFIG_FILE));
        inputs
    }

    /// Reads a folder. One that is past the limit is reported, and reads as empty.
    fn read_folder(
        &self,
        folder: &Path,
        filter: &Filter<'_>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<SourceFiles> {
        let mut files = tree::read_source(folder, filter, &self.overlay)?;
        if let Some(refusal) = files.findings.refusal.take() {
            diagnostics.push(refusal.file(self.display_path(folder)));
        }
        Ok(files)
    }
}

/// The files below a folder, or none if it cannot be listed. One behind a link is there under both of its paths.
fn list_folder(folder: &Path, is_excluded: &dyn Fn(&RelPath) -> bool) -> Vec<PathBuf> {
    let listing =
        tree::list_source(folder, &Filter { is_excluded, is_passed_over: &exclude_nothing, is_from_commit: false })
            .unwrap_or_default();
    let mut paths = Vec::new();
    for (path, real_path) in listing.files {
        let listed_path = path.under(folder);
        if listed_path != real_path {
            paths.push(listed_path);
        }
        paths.push(real_path);
    }
    paths
}

fn exclude_nothing(_: &RelPath) -> bool {
    false
}

/// What lies in the source folder and is not source.
struct Exclusions {
    /// The config's `exclude`.
    globs: GlobSet,
    /// The config, the templates and the output, relative to the source.
    generator_paths: Vec<RelPath>,
    unlisted_catalogs: Option<UnlistedCatalogs>,
}

impl Exclusions {
    fn for_project(project: &Project, diagnostics: &mut Vec<Diagnostic>) -> Result<Self> {
        Ok(Self {
            globs: exclude_globs(project, diagnostics)?,
            generator_paths: generator_paths(project)?,
            unlisted_catalogs: if project.source == project.root {
                UnlistedCatalogs::for_project(project)
            } else {
                None
            },
        })
    }

    fn contains(&self, path: &RelPath) -> bool {
        self.generator_paths.contains(path)
            || self.globs.is_match(path.as_str())
            || self.unlisted_catalogs.as_ref().is_some_and(|catalogs| catalogs.contains(path))
    }
}

/// Compiles the config's `exclude`. A bad pattern is reported and left out.
fn exclude_globs(project: &Project, diagnostics: &mut Vec<Diagnostic>) -> Result<GlobSet> {
    let mut globs = GlobSetBuilder::new();
    for written in &project.config.exclude {
        match GlobBuilder::new(&whole_path_glob(written)).literal_separator(true).build() {
            Ok(glob) => {
                globs.add(glob);
            }
            Err(cause) => {
                let error = project.config_error(written, format!("bad glob: {}", cause.kind()));
                diagnostics.push(error.fix("correct the pattern"));
            }
        }
    }
    Ok(globs.build()?)
}

/// Makes a glob that is matched against a whole path, relative to the source. As in `.gitignore`, a pattern with no `/`
/// before its end matches at any depth: `*.log` becomes `**/*.log`.
fn whole_path_glob(written: &str) -> String {
    let pattern = written.trim_end_matches('/');
    if pattern.contains('/') {
        pattern.trim_start_matches("./").trim_start_matches('/').to_owned()
    } else {
        format!("**/{pattern}")
    }
}

/// The config, the templates and what builds write, relative to the source. Paths outside the source are left out.
fn generator_paths(project: &Project) -> Result<Vec<RelPath>> {
    let mut paths = vec![project.out.clone(), project.root.join(CONFIG_FILE), project.source.join(CONFIG_FILE)];
    // With `--out`, the configured output folder may still hold an earlier build.
    if has_list_of_built_files(project) {
        paths.push(project.configured_out.clone());
    }
    paths.extend(project.templates.clone());
    if project.root.starts_with(&project.source) {
        let built_files = OwnedList::read(&project.configured_out)?;
        let built_catalogs = built_files.project.iter().filter(|path| !project.is_own_catalog(path.as_str()));
        paths.extend(built_catalogs.map(|path| path.under(&project.root)));
    }
    Ok(paths.iter().filter_map(|path| relative_to(path, &project.source)).collect())
}

/// Whether the configured output folder has the file in which a build lists what it wrote.
fn has_list_of_built_files(project: &Project) -> bool {
    project.configured_out.join(OWNED_LIST).exists()
}

fn relative_to(path: &Path, folder: &Path) -> Option<RelPath> {
    RelPath::parse(&relative_text(path, folder)?)
}

/// Recognises the `marketplace.json` files that a build wrote into the project's root (see `root-catalogs`), after the
/// output folder's list of built files was deleted. Such a catalog is recognised by its paths to the output.
struct UnlistedCatalogs {
    project_root: PathBuf,
    /// Texts that only a built catalog holds, such as `"./generated/claude/`.
    output_paths: Vec<String>,
    /// The author's own catalogs hold such texts too.
    own_catalogs: Vec<&'static str>,
}

impl UnlistedCatalogs {
    /// `None` if there is nothing to recognise, because the list of built files exists.
    fn for_project(project: &Project) -> Option<Self> {
        if has_list_of_built_files(project) {
            return None;
        }
        let out = project.display_path(&project.configured_out);
        let mut output_paths = Vec::new();
        for host_id in Host::all().map(Host::id) {
            output_paths.push(format!(r#""./{out}/{host_id}/"#));
            if project.config.release.dist.is_some() {
                output_paths.push(format!(r#""path": "{host_id}/"#));
            }
        }
        Some(Self { project_root: project.root.clone(), output_paths, own_catalogs: project.own_catalogs().collect() })
    }

    fn contains(&self, path: &RelPath) -> bool {
        let is_catalog = path.name().ends_with("marketplace.json")
            && Host::all().any(|host| host.facts().plugins.catalog.as_deref() == Some(path.as_str()));
        if !is_catalog || self.own_catalogs.contains(&path.as_str()) {
            return false;
        }
        let Ok(text) = fs::read_to_string(path.under(&self.project_root)) else { return false };
        self.output_paths.iter().any(|output_path| text.contains(output_path))
    }
}
