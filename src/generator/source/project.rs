//! Finds a project: its root, its config, and where its source, output and templates are.
//!
//! [`Project`] has more methods in other files: `refusal.rs` says why a project cannot be built, `inputs.rs` reads its
//! files, and `levels.rs` decides which mistakes are errors.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};

use super::config::{BuildScope, CONFIG_FILE, Config, LOCK_FILE, LossPolicy, OwnCatalogs};
use super::encoding::text_of;
use super::output_folder::{self, DEFAULT_OUT};
use super::target::Target;
use crate::base::paths::{canonical, slashed};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::slug;
use crate::generator::tree::{File, JournalScope, Overlay, SourceFiles, Tree};
use crate::protocol::Host;

const DEFAULT_SOURCE: &str = "source-plugin";
const DEFAULT_TEMPLATES: &str = "templates";
/// A folder with none of these holds no plugin.
pub(super) const SIGNS_OF_A_PLUGIN: [&str; 9] =
    [".claude-plugin", "skills", "agents", "commands", "hooks", "output-styles", ".mcp.json", ".lsp.json", "SKILL.md"];

/// A project's folders and settings. All paths are absolute and free of symlinks.
pub(crate) struct Project {
    /// The folder of `fnd-gen.toml`, or the folder in which the command started if no config applies.
    pub(crate) root: PathBuf,
    pub(crate) source: PathBuf,
    pub(crate) out: PathBuf,
    pub(crate) templates: Option<PathBuf>,
    pub(crate) config: Config,
    /// Whether the source never heard of fnd-gen: no `fnd-gen.toml` describes it, and it is no `source-plugin` folder.
    pub(crate) is_foreign: bool,
    /// Whether the source is the one that the config describes, and not someone else's that `--source` names.
    pub(crate) builds_own_plugins: bool,
    /// The hosts that the config names, without any that `--target` adds for one run.
    pub(crate) configured_targets: Vec<Host>,
    /// Whether the project is a scratch copy of a commit, in which every file is one that git tracks.
    pub(crate) is_from_commit: bool,
    /// The files that `fnd-gen bump` is about to write. The project is read as if they were on disk already.
    pub(crate) overlay: Overlay,
    /// The version that `fnd-gen bump` is replacing. `None` in any other command.
    pub(crate) outgoing_version: Option<String>,
    /// The source's files, if they are not to be read from the disk. Such a project is built only in memory.
    pub(crate) source_in_memory: Option<SourceFiles>,
    pub(crate) templates_in_memory: Option<Tree>,
    pub(crate) config_text: String,
    /// The output folder that applies without `--out`. A build in it is not read as source, even with `--out`.
    pub(super) configured_out: PathBuf,
}

/// The folders named on the command line. `source` and `out` are relative to `directory`.
#[derive(Debug, Default)]
pub(crate) struct Locations {
    pub(crate) directory: PathBuf,
    pub(crate) source: Option<PathBuf>,
    pub(crate) out: Option<PathBuf>,
}

impl Project {
    /// Opens the project that a folder belongs to. The outer error is a failure of the machine, and the inner one a
    /// mistake in the config.
    pub(crate) fn open(locations: &Locations) -> Result<Result<Self, Diagnostic>> {
        let directory = &locations.directory;
        let start = canonical(directory).with_context(|| format!("cannot open {}", directory.display()))?;
        let root = project_root(&start);
        let config_file = read_config_file(root)?;
        Ok(Self::from_config(root, &config_file, &start, locations))
    }

    /// Opens someone else's project in exactly this folder, to install from. Its config may say how its plugins are
    /// built. It may not have anything outside the folder read, or anything written.
    pub(crate) fn to_install(folder: &Path) -> Result<Result<Self, Diagnostic>> {
        let leaves_folder = |name: &str| {
            let error = Diagnostic::error("path-escapes", format!("`{name}` leads out of the source's repository"));
            error.file(CONFIG_FILE).fix("ask its author to correct that")
        };
        if !real_path(&folder.join(CONFIG_FILE)).starts_with(folder) {
            return Ok(Err(leaves_folder(CONFIG_FILE)));
        }
        let mut project = match Self::from_config(folder, &read_config_file(folder)?, folder, &Locations::default()) {
            Ok(project) => project,
            Err(mistake) => return Ok(Err(mistake)),
        };
        for (name, path) in [("source", Some(&project.source)), ("templates", project.templates.as_ref())] {
            if path.is_some_and(|path| !real_path(path).starts_with(folder)) {
                return Ok(Err(leaves_folder(name)));
            }
        }
        project.is_foreign = true;
        project.builds_own_plugins = false;
        project.config.markers.clear();
        project.config.lints.clear();
        project.config.losses = LossPolicy::default();
        project.config.root_catalogs = false;
        project.config.release.readme = None;
        Ok(Ok(project))
    }

    /// Combines the config with the command line's `locations`, whose paths are relative to `start`.
    fn from_config(root: &Path, config_file: &File, start: &Path, locations: &Locations) -> Result<Self, Diagnostic> {
        let config_text = text_of(config_file, CONFIG_FILE)?;
        let mut config = Config::parse(config_text)?;
        let configured_source = configured_source(root, &config);
        let source = folder_from_flag(start, locations.source.as_deref(), &configured_source);
        let is_foreign_root = source == root && !root.join(CONFIG_FILE).exists();
        let configured_out = match &config.out {
            Some(out) => real_path(&root.join(&**out)),
            None if is_foreign_root => real_path(&output_folder::for_foreign_source(root)),
            None => real_path(&root.join(DEFAULT_OUT)),
        };
        let out = folder_from_flag(start, locations.out.as_deref(), &configured_out);

        // A config that names no source applies to whichever folder `--source` names.
        let is_source_overridden = config.source.is_some() && source != configured_source;
        if is_source_overridden {
            forget_own_plugins(&mut config);
        }
        // Catalogs in the project's root point at the configured build, so a build that overrides it leaves them alone.
        let wants_root_catalogs = config.root_catalogs || config.release.dist.is_some();
        config.root_catalogs = wants_root_catalogs && !is_source_overridden && out == configured_out;
        let has_config =
            (root.join(CONFIG_FILE).exists() && !is_source_overridden) || source.join(CONFIG_FILE).exists();
        Ok(Self {
            is_foreign: !has_config && !source.ends_with(DEFAULT_SOURCE),
            builds_own_plugins: has_config && !is_source_overridden,
            configured_targets: config.hosts(),
            is_from_commit: false,
            root: root.to_owned(),
            templates: templates_folder(root, &source, &config),
            source,
            out,
            config,
            overlay: Overlay::new(),
            outgoing_version: None,
            source_in_memory: None,
            templates_in_memory: None,
            config_text: config_text.to_owned(),
            configured_out,
        })
    }

    /// The hosts to build for, in the registry's order.
    pub(crate) fn targets(&self) -> Vec<Host> {
        self.config.hosts()
    }

    /// Builds for these targets too, in this run.
    pub(crate) fn add_targets(&mut self, more: &[Target]) {
        let present = self.targets().into_iter().map(Target::Host);
        self.config.targets = Some(present.chain(more.iter().copied()).collect());
    }

    /// The folders in which `fnd-gen bump` may write.
    pub(crate) fn journal_scope(&self) -> JournalScope<'_> {
        JournalScope { project: &self.root, source: &self.source, out: &self.out }
    }

    /// Makes `folder` the output folder, and returns the previous output folder. It also turns `root_catalogs` off,
    /// since those catalogs must point at the configured output folder.
    pub(crate) fn redirect(&mut self, folder: &Path) -> PathBuf {
        self.config.root_catalogs = false;
        std::mem::replace(&mut self.out, real_path(folder))
    }

    /// Whether the source folder holds anything of a plugin or a marketplace.
    pub(crate) fn has_plugin(&self) -> bool {
        SIGNS_OF_A_PLUGIN.iter().any(|sign| self.source.join(sign).exists())
    }

    /// Whether the source is a folder that was made to hold only the plugin, and not a whole repository.
    pub(super) fn has_dedicated_source(&self) -> bool {
        self.source.ends_with(DEFAULT_SOURCE)
    }

    /// The name for a plugin that has no manifest. It is the name of the source folder, or of that folder's parent if
    /// the source folder is `source-plugin`.
    pub(crate) fn folder_name(&self) -> String {
        let folder = if self.has_dedicated_source() { self.source.parent() } else { Some(self.source.as_path()) };
        let name = folder.and_then(Path::file_name).unwrap_or_default();
        slug(&name.to_string_lossy())
    }

    /// Whether a build writes each host's project files into the repository, and no plugin. The lock file counts, since
    /// a build must still clean up after the last request is taken out of the config.
    pub(crate) fn is_for_team(&self) -> bool {
        self.config.scope == BuildScope::Project
            || !self.config.install.is_empty()
            || self.root.join(LOCK_FILE).exists()
    }

    /// A path as reports name it: relative to the project if it lies inside.
    pub(crate) fn display_path(&self, path: &Path) -> String {
        slashed(path.strip_prefix(&self.root).unwrap_or(path))
    }

    /// A folder as reports name it, with `.` for the project itself.
    pub(crate) fn shown_folder(&self, path: &Path) -> String {
        let shown = self.display_path(path);
        if shown.is_empty() { ".".into() } else { shown }
    }

    /// A mistake in the config, shown at the first occurrence of `word` outside a comment.
    pub(crate) fn config_error(&self, word: &str, message: String) -> Diagnostic {
        let text = &self.config_text;
        let error = Diagnostic::error("config", message).file(CONFIG_FILE);
        match text.match_indices(word).find(|(at, _)| !is_in_comment_line(text, *at)) {
            Some((at, _)) => error.span(text, at..at + word.len()),
            None => error,
        }
    }
}

/// Whether this byte of a TOML text lies in a line that starts with `#`.
fn is_in_comment_line(text: &str, at: usize) -> bool {
    let line_so_far = text[..at].rsplit('\n').next().unwrap_or("");
    line_so_far.trim_start().starts_with('#')
}

/// The folder of the config that applies to `start`, or `start` itself if no config applies.
fn project_root(start: &Path) -> &Path {
    let Some(root) = nearest_folder_with_config(start) else { return start };
    // A config in a folder above a plugin applies only if the plugin lies in that config's source.
    let is_plugin = start.join(".claude-plugin").exists() || start.join(DEFAULT_SOURCE).exists();
    if is_plugin && is_outside_source(start, root) { start } else { root }
}

/// Looks for a config in `start` and the folders above it, up to the top of a repository.
fn nearest_folder_with_config(start: &Path) -> Option<&Path> {
    for folder in start.ancestors() {
        if folder.join(CONFIG_FILE).is_file() {
            return Some(folder);
        }
        if folder.join(".git").exists() {
            break;
        }
    }
    None
}

/// Whether `folder` lies outside the source that the config in `root` names. A broken config gives `false`, so that the
/// config is opened and its mistake is reported.
fn is_outside_source(folder: &Path, root: &Path) -> bool {
    let Ok(text) = fs::read_to_string(root.join(CONFIG_FILE)) else { return false };
    let Ok(config) = Config::parse(&text) else { return false };
    !folder.starts_with(configured_source(root, &config))
}

/// Reads the project's config. A missing one reads as empty.
fn read_config_file(root: &Path) -> Result<File> {
    let path = root.join(CONFIG_FILE);
    if !path.exists() {
        return Ok(File::new(""));
    }
    let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(File::new(bytes))
}

/// The source folder that applies without `--source`.
fn configured_source(root: &Path, config: &Config) -> PathBuf {
    let fallback = if root.join(DEFAULT_SOURCE).is_dir() { DEFAULT_SOURCE } else { "." };
    real_path(&root.join(config.source.as_deref().unwrap_or(fallback)))
}

/// The folder that a flag names, relative to `start`, or the `configured` folder if the flag is not given.
fn folder_from_flag(start: &Path, flag: Option<&Path>, configured: &Path) -> PathBuf {
    match flag {
        Some(path) => real_path(&start.join(path)),
        None => configured.to_owned(),
    }
}

/// Clears the settings that describe the project's own plugins, for when `--source` names someone else's.
fn forget_own_plugins(config: &mut Config) {
    config.markers.clear();
    config.plugins.clear();
    config.include = None;
    config.own_catalogs = OwnCatalogs::default();
    config.release.readme = None;
    config.losses = LossPolicy::default();
    config.lints.clear();
}

/// The configured folder of templates, or else the default one if it exists outside the source.
fn templates_folder(root: &Path, source: &Path, config: &Config) -> Option<PathBuf> {
    if let Some(configured) = config.templates.as_deref() {
        return Some(real_path(&root.join(configured)));
    }
    let folder = root.join(DEFAULT_TEMPLATES);
    if !folder.starts_with(source) && folder.is_dir() { Some(folder) } else { None }
}

/// Resolves `..` and symlinks as `canonical` does, in a path whose end may not exist yet.
pub(super) fn real_path(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            real.pop();
        } else {
            real.push(component);
        }
        if real.is_symlink()
            && let Ok(target) = canonical(&real)
        {
            real = target;
        }
    }
    real
}
