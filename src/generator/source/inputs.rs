//! Reads the files that a project is built from: its source and its templates.
//!
//! The source folder may also hold our own output and settings. [`Exclusions`] tells those from the source.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::config::CONFIG_FILE;
use super::project::{Project, real_path};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::shown;
use crate::generator::tree::{self, OWNED_LIST, Owned, RelPath, Tree};
use crate::protocol::Host;

impl Project {
    /// Reads the source's files.
    pub(crate) fn read_source(&self, diagnostics: &mut Vec<Diagnostic>) -> Result<Tree> {
        let exclusions = Exclusions::of(self, diagnostics)?;
        self.read_folder(&self.source, &|path| exclusions.contains(path), diagnostics)
    }

    /// Reads the author's template overrides and partials.
    pub(crate) fn read_templates(&self, diagnostics: &mut Vec<Diagnostic>) -> Result<Tree> {
        let Some(folder) = &self.templates else { return Ok(Tree::new()) };
        if !folder.is_dir() {
            let error = self.config_error("templates", "the templates folder does not exist".into());
            diagnostics.push(error.fix("create it, or remove the key"));
            return Ok(Tree::new());
        }
        self.read_folder(&real_path(folder), &exclude_nothing, diagnostics)
    }

    /// Every file that a build reads, as far as they can be listed now. Mistakes are left for the build to report.
    pub(crate) fn inputs(&self) -> Vec<PathBuf> {
        let mut inputs = Vec::new();
        if let Some(folder) = &self.templates {
            inputs.extend(list_folder(folder, &exclude_nothing));
        }
        if let Ok(exclusions) = Exclusions::of(self, &mut Vec::new()) {
            inputs.extend(list_folder(&self.source, &|path| exclusions.contains(path)));
        }
        inputs.extend(self.config.markers.iter().map(|marker| self.root.join(&*marker.file)));
        inputs.push(self.root.join(CONFIG_FILE));
        inputs
    }

    /// Reads a folder, and reports its mistakes by their paths from the project.
    fn read_folder(
        &self,
        folder: &Path,
        is_excluded: &dyn Fn(&RelPath) -> bool,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Tree> {
        let (tree, mistakes) = tree::read_source(folder, is_excluded, &self.overlay)?;
        let origin = self.shown(folder);
        for mistake in mistakes {
            let file = shown(&origin, &mistake.file);
            diagnostics.push(mistake.file(file));
        }
        Ok(tree)
    }
}

/// The real paths of the files below a folder, or none if it cannot be listed.
fn list_folder(folder: &Path, is_excluded: &dyn Fn(&RelPath) -> bool) -> Vec<PathBuf> {
    let Ok((files, _mistakes)) = tree::list_source(folder, is_excluded) else { return Vec::new() };
    files.into_iter().map(|(_path, real)| real).collect()
}

fn exclude_nothing(_: &RelPath) -> bool {
    false
}

/// What lies in the source folder and is not source.
struct Exclusions {
    /// The config's `exclude`.
    globs: GlobSet,
    /// Our own files and folders, relative to the source.
    own_paths: Vec<RelPath>,
    unlisted_catalogs: Option<UnlistedCatalogs>,
}

impl Exclusions {
    fn of(project: &Project, diagnostics: &mut Vec<Diagnostic>) -> Result<Self> {
        Ok(Self {
            globs: exclude_globs(project, diagnostics)?,
            own_paths: own_paths(project)?,
            unlisted_catalogs: UnlistedCatalogs::of(project),
        })
    }

    fn contains(&self, path: &RelPath) -> bool {
        self.own_paths.contains(path)
            || self.globs.is_match(path.as_str())
            || self.unlisted_catalogs.as_ref().is_some_and(|catalogs| catalogs.contains(path))
    }
}

/// Compiles the config's `exclude`. A bad pattern is reported and left out.
fn exclude_globs(project: &Project, diagnostics: &mut Vec<Diagnostic>) -> Result<GlobSet> {
    let mut globs = GlobSetBuilder::new();
    for written in &project.config.exclude {
        match GlobBuilder::new(&glob_from_root(written)).literal_separator(true).build() {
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

/// Makes a glob for whole paths. As in `.gitignore`, a pattern with no `/` before its end matches at any depth.
fn glob_from_root(written: &str) -> String {
    let pattern = written.trim_end_matches('/');
    if pattern.contains('/') {
        pattern.trim_start_matches("./").trim_start_matches('/').to_owned()
    } else {
        format!("**/{pattern}")
    }
}

/// The config, the templates and what builds write, as far as they lie in the source.
fn own_paths(project: &Project) -> Result<Vec<RelPath>> {
    let mut paths = vec![project.out.clone(), project.root.join(CONFIG_FILE), project.source.join(CONFIG_FILE)];
    if project.usual_out.join(OWNED_LIST).exists() {
        paths.push(project.usual_out.clone());
    }
    paths.extend(project.templates.clone());
    if project.root.starts_with(&project.source) {
        let owned = Owned::read(&project.usual_out)?;
        paths.extend(owned.project.iter().map(|path| path.under(&project.root)));
    }
    Ok(paths.iter().filter_map(|path| relative_to(path, &project.source)).collect())
}

fn relative_to(path: &Path, folder: &Path) -> Option<RelPath> {
    RelPath::parse(path.strip_prefix(folder).ok()?.to_str()?)
}

/// The root catalogs that a build wrote, when the list of owned files is gone. They are known by where they point.
struct UnlistedCatalogs {
    root: PathBuf,
    /// How the paths to a host's output start in such a catalog.
    output_paths: Vec<String>,
}

impl UnlistedCatalogs {
    /// There can be some only if the project's root is also its source.
    fn of(project: &Project) -> Option<Self> {
        if project.source != project.root || project.usual_out.join(OWNED_LIST).exists() {
            return None;
        }
        let out = project.shown(&project.usual_out);
        let mut output_paths = Vec::new();
        for host_id in Host::all().map(Host::id) {
            output_paths.push(format!(r#""./{out}/{host_id}/"#));
            if project.config.release.dist.is_some() {
                output_paths.push(format!(r#""path": "{host_id}/"#));
            }
        }
        Some(Self { root: project.root.clone(), output_paths })
    }

    fn contains(&self, path: &RelPath) -> bool {
        let is_catalog_in_hidden_folder = path.name() == "marketplace.json" && path.as_str().starts_with('.');
        if !is_catalog_in_hidden_folder {
            return false;
        }
        let Ok(text) = fs::read_to_string(path.under(&self.root)) else { return false };
        self.output_paths.iter().any(|output_path| text.contains(output_path))
    }
}
