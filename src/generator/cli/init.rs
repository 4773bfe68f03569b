//! `fnd-gen init`.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use serde_json::{Value, json};

use super::print::out;
use super::{Options, Status, report};
use crate::generator::diagnostic::suggestion;
use crate::generator::model::{CATALOG, MANIFEST, slug};
use crate::generator::render::{Purpose, Templates};
use crate::generator::source::config::CONFIG_FILE;
use crate::generator::source::{Locations, Project, parse_marketplace, read_catalog};
use crate::generator::tree::Tree;
use crate::protocol::policy::Builtin;

/// Known only to a released program.
const REPOSITORY: Option<&str> = option_env!("FND_GEN_REPOSITORY");

#[derive(Args)]
pub(super) struct Init {
    /// The new plugin's name [default: the folder's]
    name: Option<String>,
    /// Turn on these built-in hooks, separated by commas [default: git-guard in a new plugin]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = builtin)]
    hook: Vec<Builtin>,
    /// Also add a GitHub workflow that runs `fnd-gen check`
    #[arg(long)]
    ci: bool,
    /// Also add a GitHub workflow that publishes the dist branch on a release tag
    #[arg(long)]
    release: bool,
}

impl Init {
    /// Adds what is missing, and never touches a file that exists.
    pub(super) fn run(&self, options: &Options) -> Result<Status> {
        let name_is_plain = self.name.as_ref().is_none_or(|name| *name == slug(name));
        ensure!(
            name_is_plain,
            "a plugin's name is lower-case letters, digits and hyphens, such as `{}`",
            slug(self.name.as_deref().unwrap_or(""))
        );
        let locations: Locations = options.locations();
        std::fs::create_dir_all(&locations.directory)
            .with_context(|| format!("cannot create {}", locations.directory.display()))?;
        let Some(project) = report::open(options)? else { return Ok(Status::Finding) };
        ensure!(
            self.name.is_none() || !is_named(&project),
            "the plugin here has a name already; leave the name out to adopt it"
        );
        let is_wired = |hook: &Builtin| {
            let mut plugins = project.config.plugins.values();
            plugins.any(|plugin| project.targets().iter().any(|host| plugin.hooks.on(*host).contains_key(hook)))
        };
        ensure!(
            self.hook.iter().all(is_wired) || !project.root.join(CONFIG_FILE).exists(),
            "{CONFIG_FILE} exists, and `init` changes no file; add the hooks under `[plugins.NAME.hooks]` there"
        );
        let templates = Templates::new(&Tree::new(), "", Purpose::Write, &mut Vec::new());
        let mut created = Vec::new();
        for (path, template, fields) in
            self.files(&project, options)?.into_iter().filter(|(path, ..)| path.symlink_metadata().is_err())
        {
            let file = templates
                .standalone(template, fields.as_object().cloned().unwrap_or_default())
                .map_err(|error| anyhow!(error.message))?;
            create(&path, &file.bytes).with_context(|| format!("cannot write {}", path.display()))?;
            created.push(project.shown(&path));
        }
        if options.json {
            out!("{:#}", json!({"ok": true, "created": created}));
        } else if !options.quiet {
            created.iter().for_each(|path| out!("created {path}"));
            if REPOSITORY.is_none() && created.iter().any(|path| path.contains(".github/workflows/")) {
                out!(
                    "on GitHub, set the repository variable FND_GEN_REPOSITORY to the OWNER/NAME that releases fnd-gen"
                );
            }
            let next = Options {
                source: None,
                out: None,
                target: Vec::new(),
                directory: options.directory.clone(),
                ..*options
            }
            .command_line("build");
            out!("{}next: `{next}`", if created.is_empty() { "nothing to add; " } else { "" });
        }
        Ok(Status::Fine)
    }

    fn files(&self, project: &Project, options: &Options) -> Result<Vec<(PathBuf, &'static str, Value)>> {
        let is_new = !project.has_plugin();
        let is_placed = project.source != project.root || project.config.source.is_some();
        let source = if is_new && !is_placed { project.root.join("source-plugin") } else { project.source.clone() };
        let shown = |path: &Path| project.shown_folder(path);
        let targets = if options.target.is_empty() { project.targets() } else { options.target.clone() };
        let name = self.name.clone().unwrap_or_else(|| project.folder_name().trim_start_matches("claude-").to_owned());
        // Someone's own plugin gets no hook unasked.
        let hooks: BTreeSet<_> =
            self.hook.iter().copied().chain((is_new && self.hook.is_empty()).then_some(Builtin::GitGuard)).collect();
        let mut plugins = if is_named(project) { plugin_names(project)? } else { vec![name.clone()] };
        plugins.truncate(if hooks.is_empty() { 1 } else { usize::MAX });
        let keys: Vec<_> = plugins.iter().map(|name| toml_edit::Key::new(name).to_string()).collect();
        let mut settings = json!({"source": shown(&source), "out": shown(&project.out), "targets": targets});
        if source == project.root && (self.ci || self.release || source.join(".github").exists()) {
            // Otherwise an edit to a workflow would count as a change to the plugin.
            settings["exclude"] = json!(["/.github"]);
        }
        let config = json!({"settings": settings, "plugins": keys, "hooks": hooks, "release": self.release});
        let mut files = vec![(project.root.join(CONFIG_FILE), "init/fnd-gen.toml", config)];
        if !source.join(CATALOG).exists() {
            let author = git2::Config::open_default()
                .and_then(|git| git.get_string("user.name"))
                .unwrap_or_else(|_| name.clone());
            let manifest = json!({"name": name, "version": "0.1.0", "description": format!("The {name} plugin"), "author": {"name": author}});
            files.push((source.join(MANIFEST), "init/plugin.json", manifest));
        }
        if is_new {
            files.push((source.join("skills/hello/SKILL.md"), "init/skill.md", Value::Null));
        }
        // GitHub runs only the workflows at a repository's top.
        let top = project.root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&project.root);
        let folder = project.root.strip_prefix(top)?.to_string_lossy();
        ensure!(
            !(self.ci || self.release) || !folder.contains("${{"),
            "GitHub would evaluate the `${{{{` in `{folder}`"
        );
        let suffix = if folder.is_empty() { String::new() } else { format!("-{}", slug(&folder)) };
        let fields = json!({
            "folder": folder,
            "version": env!("CARGO_PKG_VERSION"),
            "repository": REPOSITORY,
            "tags": project.config.release.tag("*", "*"),
        });
        let workflows = [(self.ci, "fnd-gen", "init/workflow.yml"), (self.release, "release", "init/release.yml")];
        for (_, name, template) in workflows.into_iter().filter(|(is_wanted, ..)| *is_wanted) {
            files.push((top.join(format!(".github/workflows/{name}{suffix}.yml")), template, fields.clone()));
        }
        Ok(files)
    }
}

fn builtin(name: &str) -> Result<Builtin, String> {
    let known = Builtin::ALL.iter().map(|hook| hook.id());
    let fix =
        || suggestion(name, known.clone(), &format!("the hooks are {}", Vec::from_iter(known.clone()).join(", ")));
    Builtin::ALL.iter().copied().find(|hook| hook.id() == name).ok_or_else(fix)
}

fn is_named(project: &Project) -> bool {
    [MANIFEST, CATALOG].iter().any(|file| project.source.join(file).exists())
}

/// Mistakes in the source are left for `build` to report.
fn plugin_names(project: &Project) -> Result<Vec<String>> {
    let tree = project.read_source(&mut Vec::new())?;
    let marketplace = parse_marketplace(project, &tree).unwrap_or(None);
    let listing = read_catalog(project, &tree, marketplace.as_ref(), &mut Vec::new());
    Ok(listing.plugins.into_iter().map(|plugin| plugin.name).collect())
}

fn create(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    // The next run would keep half a file.
    std::fs::File::create_new(path)?.write_all(bytes).inspect_err(|_| drop(std::fs::remove_file(path)))
}
