//! `fnd-gen init`: starts a new plugin, or adopts the one that is here.
//!
//! It lists the files that a project needs, each as a template of `templates/init/` with its fields, and creates
//! those that are missing. It never touches a file that exists.

mod report;
mod starter_file;
mod workflows;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde::Serialize;
use serde_json::Map;

use self::report::InitReport;
use self::starter_file::{StarterFile, create_missing};
use self::workflows::Workflow;
use super::options::Options;
use super::pipeline;
use super::print::out;
use super::status::Status;
use crate::generator::adopt::{Adoption, Note, Notes, Publication};
use crate::generator::diagnostic::suggestion;
use crate::generator::model::{CATALOG, MANIFEST, slug};
use crate::generator::source::config::{BuildScope, CONFIG_FILE};
use crate::generator::source::target::Target;
use crate::generator::source::{Project, parse_marketplace, read_catalog};
use crate::generator::team::hosts_with_project_files;
use crate::protocol::Host;
use crate::protocol::policy::Builtin;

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

const RELEASE_TABLE_ADVICE: &str = "to send users to the published branch, add `[release]` with \
    `dist = { url = \"YOUR_REPOSITORY\", branch = \"dist\" }` and `readme = \"README.md\"`";

const NO_ADDRESS_ADVICE: &str = "it has no `[release]`, as this folder is not the top of a repository whose `origin` is \
    on a server; add such an origin, delete the file and run `init --release` again, or fill in the comment at its end";

impl Init {
    pub(super) fn run(&self, options: &Options) -> Result<Status> {
        self.require_valid_name()?;
        let folder = options.locations().directory;
        fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        let Some(project) = pipeline::open(options)? else { return Ok(Status::Finding) };
        self.refuse_edits(&project)?;
        let workflows = self.workflow_files(&project)?;
        if self.is_for_team(&project) {
            return self.set_up_team(&project, workflows, options);
        }

        let diagnostics =
            if project.has_plugin() { Vec::new() } else { Vec::from_iter(project.project_folder_warning()) };
        let plugin = self.starter_plugin(&project);
        let mut created = create_missing(plugin.files()?, &project)?;
        let mut adoption = adopt(&project, options)?;
        if !project.root.join(CONFIG_FILE).exists() {
            let config = self.config_file(&project, &plugin, &mut adoption, options)?;
            created.splice(0..0, create_missing(vec![config], &project)?);
        } else if self.release && project.config.release.dist.is_none() {
            adoption.notes.left.push(Note::new(CONFIG_FILE, RELEASE_TABLE_ADVICE));
        }
        created.extend(create_missing(workflows, &project)?);
        InitReport { ok: true, created, diagnostics, notes: adoption.notes }.print(options);
        Ok(Status::Fine)
    }

    /// A name asks for a new plugin, whatever the folder holds.
    fn is_for_team(&self, project: &Project) -> bool {
        let has_config = project.root.join(CONFIG_FILE).exists();
        project.is_for_team() || (!has_config && self.name.is_none() && project.is_set_up_for_claude())
    }

    fn set_up_team(&self, project: &Project, workflows: Vec<StarterFile>, options: &Options) -> Result<Status> {
        ensure!(!self.release, "a repository's project files have no releases; to start a plugin here, give it a name");
        let targets =
            if options.target.is_empty() { hosts_with_project_files() } else { Target::hosts_of(&options.target) };
        let had_config = project.root.join(CONFIG_FILE).exists();
        let fields = TeamFields { targets, hooks: self.hook.iter().copied().collect() };
        let config = StarterFile::new(project.root.join(CONFIG_FILE), "init/project.toml", &fields)?;
        let created = create_missing([config].into_iter().chain(workflows).collect(), project)?;
        if !options.json && !options.quiet {
            if !had_config {
                out!("this repository is set up for Claude Code, so its files are the source");
                out!("`fnd-gen init NAME` starts a plugin instead");
            } else if project.config.scope != BuildScope::Project {
                out!(
                    "to carry your own .claude/ to the other hosts, put `scope = \"project\"` at the top of {CONFIG_FILE}"
                );
            }
        }
        InitReport { ok: true, created, diagnostics: Vec::new(), notes: Notes::default() }.print(options);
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

    fn config_file(
        &self,
        project: &Project,
        plugin: &StarterPlugin,
        adoption: &mut Adoption,
        options: &Options,
    ) -> Result<StarterFile> {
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
        let settings = self.settings(project, &plugin.source, adoption, options);
        let publication = if self.release { Publication::of(project, &mut adoption.notes) } else { None };
        if self.release && publication.is_none() {
            adoption.notes.left.push(Note::new(CONFIG_FILE, NO_ADDRESS_ADVICE));
        }
        let chosen_hosts = Target::hosts_of(&settings.targets);
        let fields = ConfigFields {
            settings,
            other_targets: Host::all().filter(|host| !chosen_hosts.contains(host)).collect(),
            plugins: names.iter().map(|name| toml_edit::Key::new(name).to_string()).collect(),
            hooks,
            release: self.release,
            adoption,
            publication,
        };
        StarterFile::new(project.root.join(CONFIG_FILE), "init/fnd-gen.toml", &fields)
    }

    fn settings(&self, project: &Project, source: &Path, adoption: &Adoption, options: &Options) -> Settings {
        let mut exclude = Vec::new();
        // If the source is the whole project, `.github` lies inside it. An edit to a workflow must not change the
        // plugin.
        let has_workflows = self.ci || self.release || source.join(".github").exists();
        if source == project.root && has_workflows && adoption.include.is_empty() {
            exclude.push("/.github");
        }
        let hosts: BTreeSet<Host> = project.targets().into_iter().chain(adoption.hosts.iter().copied()).collect();
        let default_targets = hosts.into_iter().map(Target::Host).collect();
        Settings {
            source: project.shown_folder(source),
            out: project.shown_folder(&project.out),
            targets: if options.target.is_empty() { default_targets } else { options.target.clone() },
            exclude,
        }
    }

    /// Lists the workflows that `--ci` and `--release` ask for.
    fn workflow_files(&self, project: &Project) -> Result<Vec<StarterFile>> {
        let mut files = Vec::new();
        if self.ci {
            files.push(Workflow::Check.file(project)?);
        }
        if self.release {
            files.push(Workflow::Release.file(project)?);
        }
        Ok(files)
    }
}

/// Finds what a new config must say about a plugin that the project's own folder holds. Otherwise that is nothing.
fn adopt(project: &Project, options: &Options) -> Result<Adoption> {
    if project.source != project.root || !project.has_plugin() || project.root.join(CONFIG_FILE).exists() {
        return Ok(Adoption::default());
    }
    // The adoption changes the targets of its project, so it gets one of its own.
    pipeline::open(options)?.map_or_else(|| Ok(Adoption::default()), Adoption::of)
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
    /// Lists the files that the plugin should have, whether or not they exist.
    fn files(&self) -> Result<Vec<StarterFile>> {
        let mut files = Vec::new();
        if !self.source.join(CATALOG).exists() {
            files.push(self.manifest_file()?);
        }
        if self.is_new {
            files.push(StarterFile::new(self.source.join("skills/hello/SKILL.md"), "init/skill.md", &Map::new())?);
        }
        Ok(files)
    }

    fn manifest_file(&self) -> Result<StarterFile> {
        let fields = ManifestFields {
            name: &self.name,
            version: "0.1.0",
            description: format!("The {} plugin", self.name),
            author: Author { name: git_user_name().unwrap_or_else(|| self.name.clone()) },
        };
        StarterFile::new(self.source.join(MANIFEST), "init/plugin.json", &fields)
    }
}

/// The fields of the config's template.
#[derive(Serialize)]
struct ConfigFields<'a> {
    settings: Settings,
    /// The hosts that `settings` does not list.
    other_targets: Vec<Host>,
    /// The plugins' names, written as TOML keys.
    plugins: Vec<String>,
    hooks: BTreeSet<Builtin>,
    /// Whether `--release` was given.
    release: bool,
    adoption: &'a Adoption,
    publication: Option<Publication>,
}

/// The fields of the config's template for a repository with project files.
#[derive(Serialize)]
struct TeamFields {
    targets: Vec<Host>,
    hooks: BTreeSet<Builtin>,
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
