//! `fnd-gen init`: starts a new plugin, or adopts the one that is here.
//!
//! It lists the files that a project needs, each as a template of `templates/init/` with its fields, and creates
//! those that are missing. It never touches a file that exists.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use serde::Serialize;
use serde_json::{Map, Value};

use super::options::Options;
use super::print::{self, out};
use super::status::Status;
use super::{diagnostics, pipeline};
use crate::generator::diagnostic::{Diagnostic, suggestion};
use crate::generator::model::{CATALOG, MANIFEST, slug};
use crate::generator::render::{Purpose, Templates};
use crate::generator::source::config::CONFIG_FILE;
use crate::generator::source::target::Target;
use crate::generator::source::{Project, parse_marketplace, read_catalog};
use crate::generator::tree::Tree;
use crate::protocol::Host;
use crate::protocol::policy::Builtin;

/// The GitHub repository from which workflows download `fnd-gen`. It is set only when a release is compiled.
const REPOSITORY: Option<&str> = option_env!("FND_GEN_REPOSITORY");
const WORKFLOWS_FOLDER: &str = ".github/workflows/";

#[derive(Args)]
pub(super) struct Init {
    /// The new plugin's name [default: the folder's]
    name: Option<String>,
    /// Turn on these built-in hooks, separated by commas [default: git-guard in a new plugin]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = parse_builtin)]
    hook: Vec<Builtin>,
    /// Also add a GitHub workflow that runs `fnd-gen check`
    #[arg(long)]
    ci: bool,
    /// Also add a GitHub workflow that publishes the dist branch on a release tag
    #[arg(long)]
    release: bool,
}

impl Init {
    pub(super) fn run(&self, options: &Options) -> Result<Status> {
        self.require_valid_name()?;
        let folder = options.locations().directory;
        fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        let Some(project) = pipeline::open(options)? else { return Ok(Status::Finding) };
        self.refuse_edits(&project)?;

        let files = self.starter_files(&project, options)?;
        let warnings = if project.has_plugin() { Vec::new() } else { Vec::from_iter(project.project_folder_warning()) };
        let created = create_missing(files, &project)?;
        if options.json {
            print::json(&InitReport { ok: true, created, diagnostics: warnings });
        } else if !options.quiet {
            diagnostics::print(&warnings, options);
            print_summary(&created, options);
        }
        Ok(Status::Fine)
    }

    fn require_valid_name(&self) -> Result<()> {
        let Some(name) = &self.name else { return Ok(()) };
        let valid_name = slug(name);
        ensure!(
            *name == valid_name,
            "a plugin's name is lower-case letters, digits and hyphens, such as `{valid_name}`"
        );
        Ok(())
    }

    /// Fails if the arguments ask for something that would take an edit to an existing file.
    fn refuse_edits(&self, project: &Project) -> Result<()> {
        let would_rename = self.name.is_some() && source_has_name(project);
        ensure!(!would_rename, "the plugin here has a name already; leave the name out to adopt it");

        let adds_hook = self.hook.iter().any(|hook| !is_turned_on(project, *hook));
        let would_edit_config = adds_hook && project.root.join(CONFIG_FILE).exists();
        ensure!(
            !would_edit_config,
            "{CONFIG_FILE} exists, and `init` changes no file; add the hooks under `[plugins.NAME.hooks]` there"
        );
        Ok(())
    }

    /// Lists the files that the project should have, whether or not they exist.
    fn starter_files(&self, project: &Project, options: &Options) -> Result<Vec<StarterFile>> {
        let plugin = self.starter_plugin(project);
        let mut files = vec![self.config_file(project, &plugin, options)?];
        if !plugin.source.join(CATALOG).exists() {
            files.push(plugin.manifest_file()?);
        }
        if plugin.is_new {
            files.push(plugin.example_skill_file());
        }
        files.extend(self.workflow_files(project)?);
        Ok(files)
    }

    fn starter_plugin(&self, project: &Project) -> StarterPlugin {
        let is_new = !project.has_plugin();
        let is_source_chosen = project.source != project.root || project.config.source.is_some();
        let source =
            if is_new && !is_source_chosen { project.root.join("source-plugin") } else { project.source.clone() };
        // Claude Code reserves plugin names that start with `claude-`, so a folder's name loses that prefix.
        let name = match &self.name {
            Some(name) => name.clone(),
            None => project.folder_name().trim_start_matches("claude-").to_owned(),
        };
        StarterPlugin { name, source, is_new }
    }

    fn config_file(&self, project: &Project, plugin: &StarterPlugin, options: &Options) -> Result<StarterFile> {
        let mut hooks: BTreeSet<_> = self.hook.iter().copied().collect();
        // Only a new plugin gets a hook by default. An adopted plugin gets just the hooks of `--hook`.
        if plugin.is_new && hooks.is_empty() {
            hooks.insert(Builtin::GitGuard);
        }
        let mut names = if source_has_name(project) { plugin_names(project)? } else { vec![plugin.name.clone()] };
        // Without hooks, the config shows a plugin's table only as a commented-out example. One example is enough.
        if hooks.is_empty() {
            names.truncate(1);
        }
        let settings = self.settings(project, &plugin.source, options);
        let chosen_hosts = Target::hosts_of(&settings.targets);
        let fields = ConfigFields {
            settings,
            other_targets: Host::all().filter(|host| !chosen_hosts.contains(host)).collect(),
            plugins: names.iter().map(|name| toml_edit::Key::new(name).to_string()).collect(),
            hooks,
            release: self.release,
        };
        StarterFile::new(project.root.join(CONFIG_FILE), "init/fnd-gen.toml", &fields)
    }

    fn settings(&self, project: &Project, source: &Path, options: &Options) -> Settings {
        let mut exclude = Vec::new();
        // If the source is the whole project, `.github` lies inside it. An edit to a workflow must not change the
        // plugin.
        if source == project.root && (self.adds_workflow() || source.join(".github").exists()) {
            exclude.push("/.github");
        }
        let default_targets = project.targets().into_iter().map(Target::Host).collect();
        Settings {
            source: project.shown_folder(source),
            out: project.shown_folder(&project.out),
            targets: if options.target.is_empty() { default_targets } else { options.target.clone() },
            exclude,
        }
    }

    fn adds_workflow(&self) -> bool {
        self.ci || self.release
    }

    /// Lists the workflows that `--ci` and `--release` ask for.
    fn workflow_files(&self, project: &Project) -> Result<Vec<StarterFile>> {
        if !self.adds_workflow() {
            return Ok(Vec::new());
        }
        // GitHub runs only the workflows at the root of a checkout, which several projects may share. So a project in
        // the subfolder `tools/a` gets `fnd-gen-tools-a.yml`.
        let checkout_root =
            project.root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&project.root);
        let folder = project.root.strip_prefix(checkout_root)?.to_string_lossy();
        ensure!(!folder.contains("${{"), "GitHub would evaluate the `${{{{` in `{folder}`");
        let suffix = if folder.is_empty() { String::new() } else { format!("-{}", slug(&folder)) };

        let (any_plugin, any_version) = ("*", "*");
        let fields = WorkflowFields {
            folder: &folder,
            version: env!("CARGO_PKG_VERSION"),
            repository: REPOSITORY,
            tags: project.config.release.tag(any_plugin, any_version),
        };
        let mut files = Vec::new();
        if self.ci {
            let path = checkout_root.join(format!("{WORKFLOWS_FOLDER}fnd-gen{suffix}.yml"));
            files.push(StarterFile::new(path, "init/workflow.yml", &fields)?);
        }
        if self.release {
            let path = checkout_root.join(format!("{WORKFLOWS_FOLDER}release{suffix}.yml"));
            files.push(StarterFile::new(path, "init/release.yml", &fields)?);
        }
        Ok(files)
    }
}

/// The plugin that `init` starts or adopts.
struct StarterPlugin {
    /// The name that it gets, unless the source has one already.
    name: String,
    /// The folder of its source.
    source: PathBuf,
    /// Whether `init` starts the plugin, because the source holds none to adopt.
    is_new: bool,
}

impl StarterPlugin {
    fn manifest_file(&self) -> Result<StarterFile> {
        let fields = ManifestFields {
            name: &self.name,
            version: "0.1.0",
            description: format!("The {} plugin", self.name),
            author: Author { name: git_user_name().unwrap_or_else(|| self.name.clone()) },
        };
        StarterFile::new(self.source.join(MANIFEST), "init/plugin.json", &fields)
    }

    fn example_skill_file(&self) -> StarterFile {
        StarterFile { path: self.source.join("skills/hello/SKILL.md"), template: "init/skill.md", fields: Map::new() }
    }
}

/// A file that `init` creates if it is missing.
struct StarterFile {
    path: PathBuf,
    template: &'static str,
    /// What the template sees as `fields`.
    fields: Map<String, Value>,
}

impl StarterFile {
    fn new(path: PathBuf, template: &'static str, fields: &impl Serialize) -> Result<Self> {
        let fields = serde_json::to_value(fields)?.as_object().cloned().unwrap_or_default();
        Ok(Self { path, template, fields })
    }
}

/// The fields of the config's template.
#[derive(Serialize)]
struct ConfigFields {
    settings: Settings,
    /// The hosts that `settings` does not list.
    other_targets: Vec<Host>,
    /// The plugins' names, written as TOML keys.
    plugins: Vec<String>,
    hooks: BTreeSet<Builtin>,
    /// Whether `--release` was given.
    release: bool,
}

/// The keys at the top of the config.
#[derive(Serialize)]
struct Settings {
    source: String,
    out: String,
    targets: Vec<Target>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    exclude: Vec<&'static str>,
}

/// The fields of the manifest's template.
#[derive(Serialize)]
struct ManifestFields<'a> {
    name: &'a str,
    version: &'a str,
    description: String,
    author: Author,
}

#[derive(Serialize)]
struct Author {
    name: String,
}

/// The fields of both workflows' templates.
#[derive(Serialize)]
struct WorkflowFields<'a> {
    /// The project's path from the root of its checkout. It is empty if the project is at that root.
    folder: &'a str,
    /// The version of `fnd-gen` that the workflow downloads.
    version: &'a str,
    repository: Option<&'a str>,
    /// A glob that matches every release tag.
    tags: String,
}

/// What `init --json` prints.
#[derive(Serialize)]
struct InitReport {
    ok: bool,
    created: Vec<String>,
    diagnostics: Vec<Diagnostic>,
}

/// Parses a value of `--hook`. The error says what to write instead.
fn parse_builtin(name: &str) -> Result<Builtin, String> {
    if let Some(hook) = Builtin::ALL.iter().find(|hook| hook.id() == name) {
        return Ok(*hook);
    }
    let ids: Vec<_> = Builtin::ALL.iter().map(|hook| hook.id()).collect();
    let all_hooks = format!("the hooks are {}", ids.join(", "));
    Err(suggestion(name, ids, &all_hooks))
}

/// Whether the source already names its plugins, in a `plugin.json` or a `marketplace.json`.
fn source_has_name(project: &Project) -> bool {
    [MANIFEST, CATALOG].iter().any(|file| project.source.join(file).exists())
}

/// Whether the config turns the hook on, for any plugin and any target.
fn is_turned_on(project: &Project, hook: Builtin) -> bool {
    let targets = project.targets();
    let mut plugins = project.config.plugins.values();
    plugins.any(|plugin| targets.iter().any(|host| plugin.hooks.wired_for(*host).contains_key(&hook)))
}

/// Reads the names of the source's plugins. Mistakes in the source are left for `build` to report.
fn plugin_names(project: &Project) -> Result<Vec<String>> {
    let mut ignored_diagnostics = Vec::new();
    let files = project.read_source(&mut ignored_diagnostics)?;
    let marketplace = parse_marketplace(project, &files.tree).unwrap_or(None);
    let listing = read_catalog(project, &files, marketplace.as_ref(), &mut ignored_diagnostics);
    Ok(listing.plugins.into_iter().map(|plugin| plugin.name).collect())
}

fn git_user_name() -> Option<String> {
    git2::Config::open_default().ok()?.get_string("user.name").ok()
}

/// Renders and writes the files that do not exist yet, and returns their paths as reports show them.
fn create_missing(files: Vec<StarterFile>, project: &Project) -> Result<Vec<String>> {
    let no_overrides = Tree::new();
    let no_overrides_folder = "";
    let mut ignored_diagnostics = Vec::new();
    let templates = Templates::new(&no_overrides, no_overrides_folder, Purpose::Write, &mut ignored_diagnostics);
    let mut created = Vec::new();
    for StarterFile { path, template, fields } in files {
        let exists = path.symlink_metadata().is_ok();
        if exists {
            continue;
        }
        let file = templates.standalone(template, fields).map_err(|error| anyhow!(error.message))?;
        create_file(&path, &file.bytes).with_context(|| format!("cannot write {}", path.display()))?;
        created.push(project.display_path(&path));
    }
    Ok(created)
}

/// Writes a new file. The next run would keep a half-written file, so a write that fails removes the file.
fn create_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let written = fs::File::create_new(path)?.write_all(bytes);
    if written.is_err() {
        fs::remove_file(path).ok();
    }
    written
}

/// Names the created files, and says what to do next.
fn print_summary(created: &[String], options: &Options) {
    for path in created {
        out!("created {path}");
    }
    let created_workflow = created.iter().any(|path| path.contains(WORKFLOWS_FOLDER));
    if created_workflow && REPOSITORY.is_none() {
        out!("on GitHub, set the repository variable FND_GEN_REPOSITORY to the OWNER/NAME that releases fnd-gen");
    }
    // The folders and the targets are in the config, so the next command needs only `-C`.
    let next_options = Options { directory: options.directory.clone(), ..Options::default() };
    let build_command = next_options.command_line("build");
    if created.is_empty() {
        out!("nothing to add; next: `{build_command}`");
    } else {
        out!("next: `{build_command}`");
    }
}
