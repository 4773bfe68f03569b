//! Where a project's source, output and templates are.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::config::{CONFIG_FILE, Config, LossPolicy};
use super::text_of;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{shown, slug};
use crate::generator::tree::{self, Bounds, File, JOURNAL, OWNED_LIST, Overlay, Owned, RelPath, Tree};
use crate::protocol::Host;

const DEFAULT_SOURCE: &str = "source-plugin";
/// A folder with none of these holds no plugin.
const SIGNS_OF_A_PLUGIN: [&str; 9] =
    [".claude-plugin", "skills", "agents", "commands", "hooks", "output-styles", ".mcp.json", ".lsp.json", "SKILL.md"];

/// The folders named on the command line. `source` and `out` are relative to `directory`.
#[derive(Debug, Default)]
pub(crate) struct Locations {
    pub(crate) directory: PathBuf,
    pub(crate) source: Option<PathBuf>,
    pub(crate) out: Option<PathBuf>,
}

/// All paths are absolute and free of symlinks.
#[derive(Debug)]
pub(crate) struct Project {
    pub(crate) root: PathBuf,
    pub(crate) source: PathBuf,
    pub(crate) out: PathBuf,
    pub(crate) templates: Option<PathBuf>,
    pub(crate) config: Config,
    /// What a bump is about to write. The project is read as if it had.
    pub(crate) overlay: Overlay,
    pub(crate) outgoing_version: Option<String>,
    config_text: String,
    /// The output folder when no flag names another. It is never source.
    usual_out: PathBuf,
}

impl Project {
    /// The outer error is a failure of the machine, the inner one a mistake in the config.
    pub(crate) fn open(at: &Locations) -> Result<Result<Self, Diagnostic>> {
        let start = at.directory.canonicalize().with_context(|| format!("cannot open {}", at.directory.display()))?;
        let root = project_root(&start).to_owned();
        let path = root.join(CONFIG_FILE);
        let bytes = if path.exists() { std::fs::read(&path) } else { Ok(Vec::new()) };
        let file = File::new(bytes.with_context(|| format!("cannot read {}", path.display()))?);
        Ok(text_of(&file, CONFIG_FILE).and_then(|text| {
            let mut config = Config::parse(text)?;
            let usual_source = configured_source(&root, &config);
            let usual_out = resolve(&root.join(config.out.as_deref().unwrap_or("generated")));
            let source = at.source.as_ref().map_or(usual_source.clone(), |path| resolve(&start.join(path)));
            let out = at.out.as_ref().map_or(usual_out.clone(), |path| resolve(&start.join(path)));
            config.root_catalogs |= config.release.dist.is_some();
            if config.source.is_some() && source != usual_source {
                // These settings describe the project's own plugins, not the visitor.
                config.markers.clear();
                config.plugins.clear();
                (config.losses, config.root_catalogs) = (LossPolicy::default(), false);
            }
            config.root_catalogs &= out == usual_out;
            let templates = match config.templates.as_deref() {
                Some(folder) => Some(resolve(&root.join(folder))),
                None => Some(root.join("templates")).filter(|folder| !folder.starts_with(&source) && folder.is_dir()),
            };
            Ok(Self {
                root,
                source,
                out,
                templates,
                config,
                overlay: Overlay::new(),
                outgoing_version: None,
                config_text: text.to_owned(),
                usual_out,
            })
        }))
    }

    pub(crate) fn targets(&self) -> Vec<Host> {
        match &self.config.targets {
            Some(targets) => Host::all().filter(|host| targets.contains(host)).collect(),
            None => Host::all().filter(|host| host.facts().is_default_target).collect(),
        }
    }

    pub(crate) fn bounds(&self) -> Bounds<'_> {
        Bounds { project: &self.root, source: &self.source, out: &self.out }
    }

    /// Makes `folder` the output folder, and returns the one that was.
    pub(crate) fn redirect(&mut self, folder: &Path) -> PathBuf {
        self.config.root_catalogs = false;
        std::mem::replace(&mut self.out, resolve(folder))
    }

    /// A path as reports name it: relative to the project where it lies inside.
    pub(crate) fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy().into_owned()
    }

    /// The same, with `.` for the project itself.
    pub(crate) fn shown_folder(&self, path: &Path) -> String {
        Some(self.shown(path)).filter(|name| !name.is_empty()).unwrap_or_else(|| ".".into())
    }

    /// A mistake in the config, shown at the first occurrence of `word` outside a comment.
    pub(crate) fn config_error(&self, word: &str, message: String) -> Diagnostic {
        let (text, error) = (&self.config_text, Diagnostic::error("config", message).file(CONFIG_FILE));
        let is_live = |at: &usize| !text[..*at].rsplit('\n').next().unwrap_or("").trim_start().starts_with('#');
        match text.match_indices(word).map(|(at, _)| at).find(is_live) {
            Some(at) => error.span(text, at..at + word.len()),
            None => error,
        }
    }

    /// Why this project cannot be built at all, if it cannot.
    pub(crate) fn refusal(&self) -> Option<Diagnostic> {
        let folder = |path: &Path| self.shown_folder(path);
        let unsafe_out = |message| {
            Diagnostic::error("output-folder", message)
                .file(folder(&self.out))
                .fix("choose another folder with `out` or `--out`")
        };
        let holds_source_files = || {
            let mut entries = self.out.read_dir().into_iter().flatten().flatten();
            let is_output = |name: &str| name.starts_with('.') || Host::from_id(name).is_some();
            !self.out.join(OWNED_LIST).exists()
                && !self.out.join("PORTABILITY.md").exists()
                && entries.any(|entry| !is_output(&entry.file_name().to_string_lossy()))
        };
        if self.root.join(JOURNAL).exists() {
            let error = Diagnostic::error("release", "a bump was stopped part-way").file(JOURNAL);
            Some(error.fix("run `fnd-gen build`, which finishes or undoes it"))
        } else if !self.config.release.tag("", "\0").contains('\0') {
            Some(self.config_error("tag", "a tag must hold the version".into()).fix("write `{version}` in `tag`"))
        } else if !self.has_plugin() {
            let message = if self.source.is_dir() {
                "no plugin or marketplace is in this folder"
            } else {
                "the source folder does not exist"
            };
            let fix = "run `fnd-gen init`, or name the source with `--source`";
            Some(Diagnostic::error("no-plugin", message).file(folder(&self.source)).fix(fix))
        } else if self.source.starts_with(&self.out) || self.root.starts_with(&self.out) {
            Some(unsafe_out("the output folder holds the source or the project"))
        } else if self.out.is_file() {
            Some(unsafe_out("the output folder is a file"))
        } else if self.out.iter().any(|name| name == ".git") {
            Some(unsafe_out("the output folder is git's own"))
        } else if self.out.starts_with(&self.source)
            && (holds_source_files()
                || SIGNS_OF_A_PLUGIN.iter().any(|sign| self.out.starts_with(self.source.join(sign))))
        {
            Some(unsafe_out("the output folder is part of the source"))
        } else if self.config.root_catalogs && !self.out.starts_with(&self.root) {
            let error = self.config_error("root-catalogs", "catalogs cannot point outside the project".into());
            Some(error.fix("keep `out` inside the project, or turn `root-catalogs` off"))
        } else if self.targets().is_empty() {
            Some(self.config_error("targets", "`targets` is empty".into()).fix("name a host, or remove the key"))
        } else {
            None
        }
    }

    pub(crate) fn has_plugin(&self) -> bool {
        SIGNS_OF_A_PLUGIN.iter().any(|sign| self.source.join(sign).exists())
    }

    /// The name of a plugin that has no manifest.
    pub(crate) fn folder_name(&self) -> String {
        let folder = if self.source.ends_with(DEFAULT_SOURCE) { self.source.parent() } else { Some(&*self.source) };
        slug(&folder.and_then(Path::file_name).unwrap_or_default().to_string_lossy())
    }

    /// Every file that a build reads, as far as they can be listed now.
    pub(crate) fn inputs(&self) -> Vec<PathBuf> {
        let source = self.not_source(&mut Vec::new()).and_then(|excluded| tree::list_source(&self.source, &excluded));
        let templates = self.templates.iter().map(|folder| tree::list_source(folder, &|_| false));
        let listed = templates.chain([source]).flatten().flat_map(|(files, _)| files).map(|(_, real)| real);
        let marked = self.config.markers.iter().map(|marker| &*marker.file);
        listed.chain(marked.chain([CONFIG_FILE]).map(|file| self.root.join(file))).collect()
    }

    pub(crate) fn read_source(&self, diagnostics: &mut Vec<Diagnostic>) -> Result<Tree> {
        self.read_folder(&self.source, &self.not_source(diagnostics)?, diagnostics)
    }

    fn not_source(&self, diagnostics: &mut Vec<Diagnostic>) -> Result<impl Fn(&RelPath) -> bool + use<>> {
        let globs = self.exclusions(diagnostics)?;
        let mut never = vec![self.out.clone(), self.root.join(CONFIG_FILE), self.source.join(CONFIG_FILE)];
        never.extend(Some(self.usual_out.clone()).filter(|out| out.join(OWNED_LIST).exists()));
        never.extend(self.templates.clone());
        if self.root.starts_with(&self.source) {
            never.extend(Owned::read(&self.usual_out)?.project.iter().map(|path| path.under(&self.root)));
        }
        let never: Vec<_> =
            never.iter().filter_map(|path| RelPath::parse(path.strip_prefix(&self.source).ok()?.to_str()?)).collect();
        let is_root_catalog = self.root_catalog_test();
        Ok(move |path: &RelPath| never.contains(path) || globs.is_match(path.as_str()) || is_root_catalog(path))
    }

    /// Knows a generated root catalog by where it points, for when the list of owned files is gone.
    fn root_catalog_test(&self) -> impl Fn(&RelPath) -> bool + use<> {
        let root = (self.source == self.root && !self.usual_out.join(OWNED_LIST).exists()).then(|| self.root.clone());
        let mut openings = vec![format!("\"./{}/", self.shown(&self.usual_out))];
        openings.extend(self.config.release.dist.as_ref().map(|_| "\"path\": \"".to_owned()));
        move |path| {
            let root = root.as_ref().filter(|_| path.name() == "marketplace.json" && path.as_str().starts_with('.'));
            root.and_then(|root| std::fs::read_to_string(path.under(root)).ok()).is_some_and(|text| {
                openings
                    .iter()
                    .any(|opening| Host::all().any(|host| text.contains(&format!("{opening}{}/", host.id()))))
            })
        }
    }

    pub(crate) fn read_templates(&self, diagnostics: &mut Vec<Diagnostic>) -> Result<Tree> {
        match &self.templates {
            Some(folder) if folder.is_dir() => self.read_folder(&resolve(folder), &|_| false, diagnostics),
            Some(_) => {
                let error = self.config_error("templates", "the templates folder does not exist".into());
                diagnostics.push(error.fix("create it, or remove the key"));
                Ok(Tree::new())
            }
            None => Ok(Tree::new()),
        }
    }

    fn read_folder(
        &self,
        folder: &Path,
        excluded: &dyn Fn(&RelPath) -> bool,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Tree> {
        let (tree, found) = tree::read_source(folder, excluded, &self.overlay)?;
        let origin = self.shown(folder);
        diagnostics.extend(found.into_iter().map(|found| Diagnostic { file: shown(&origin, &found.file), ..found }));
        Ok(tree)
    }

    /// As in `.gitignore`, a pattern with no `/` before its end matches at any depth.
    fn exclusions(&self, diagnostics: &mut Vec<Diagnostic>) -> Result<GlobSet> {
        let mut set = GlobSetBuilder::new();
        for written in &self.config.exclude {
            let pattern = written.trim_end_matches('/');
            let anchored = pattern.trim_start_matches("./").trim_start_matches('/');
            let pattern = if pattern.contains('/') { anchored.to_owned() } else { format!("**/{pattern}") };
            match GlobBuilder::new(&pattern).literal_separator(true).build() {
                Ok(glob) => drop(set.add(glob)),
                Err(error) => diagnostics
                    .push(self.config_error(written, format!("bad glob: {}", error.kind())).fix("correct the pattern")),
            }
        }
        Ok(set.build()?)
    }
}

/// The source when no flag names another.
fn configured_source(root: &Path, config: &Config) -> PathBuf {
    let fallback = if root.join(DEFAULT_SOURCE).is_dir() { DEFAULT_SOURCE } else { "." };
    resolve(&root.join(config.source.as_deref().unwrap_or(fallback)))
}

/// The nearest folder with a config. The search stops at a repository's top, and a plugin
/// belongs to a config above it only if it is that config's source.
fn project_root(start: &Path) -> &Path {
    let mut left_repository = false;
    let mut folders =
        start.ancestors().take_while(|folder| !std::mem::replace(&mut left_repository, folder.join(".git").exists()));
    let is_plugin = start.join(".claude-plugin").exists() || start.join(DEFAULT_SOURCE).exists();
    let owns_start = |root: &&Path| {
        let config = std::fs::read_to_string(root.join(CONFIG_FILE)).ok().and_then(|text| Config::parse(&text).ok());
        config.is_none_or(|config| start.starts_with(configured_source(root, &config)))
    };
    folders
        .find(|folder| folder.join(CONFIG_FILE).is_file())
        .filter(|root| !is_plugin || owns_start(root))
        .unwrap_or(start)
}

/// Like `canonicalize`, for a path whose end may not exist yet.
fn resolve(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut real, component| {
        if component == Component::ParentDir {
            real.pop();
        } else {
            real.push(component);
        }
        if real.is_symlink() { real.canonicalize().unwrap_or(real) } else { real }
    })
}
