//! The whole build as a value: from a project to the files that should exist.

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{Catalog, Loss, Plugin, shown};
use crate::generator::render::{self, Purpose, Templates};
use crate::generator::source::config::{DistBranch, LossPolicy, Unaccepted};
use crate::generator::source::{self, PluginSource, Project};
use crate::generator::stamp::stamp_markers;
use crate::generator::translate::{self, Names, Output};
use crate::generator::tree::{Changes, Destination, File, RelPath, Tree};
use crate::protocol::Host;
use crate::protocol::policy::{POLICY_FILE, PROGRAMS, Policy, launcher};

/// With an error among the diagnostics, the files are incomplete and must not be written.
#[derive(Default)]
pub(crate) struct Plan {
    /// Relative to the output folder.
    pub(crate) output: Tree,
    /// The catalogs at the project's root.
    project_files: Tree,
    /// The user's files with new version stamps.
    edits: Tree,
    /// The marketplace's name.
    pub(crate) catalog: String,
    pub(crate) plugins: Vec<Loaded>,
    pub(crate) losses: Vec<Loss>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

/// A plugin as each host sees it. Only one with `*.md.hbs` files has more than one view.
pub(crate) struct Loaded(Vec<(Host, Plugin)>);

impl Loaded {
    pub(crate) fn on(&self, host: Host) -> &Plugin {
        &self.0.iter().find(|(viewer, _)| *viewer == host).unwrap_or(&self.0[0]).1
    }
}

/// One plugin rendered for one host.
#[derive(Default)]
struct Rendered {
    files: Vec<(RelPath, File)>,
    losses: Vec<Loss>,
    diagnostics: Vec<Diagnostic>,
}

impl Plan {
    pub(crate) fn of(project: &Project, purpose: Purpose) -> Result<Self> {
        let mut plan = Self::default();
        match project.refusal() {
            Some(refusal) => plan.diagnostics.push(refusal),
            None => plan.fill(project, purpose)?,
        }
        // A report must not repeat a secret, not even beside another mistake.
        let secret: Vec<_> =
            plan.diagnostics.iter().filter(|found| found.code == "secret").map(|found| found.file.clone()).collect();
        for found in plan.diagnostics.iter_mut().filter(|found| secret.contains(&found.file)) {
            found.place.iter_mut().for_each(|place| (place.snippet, place.mark) = (String::new(), (0, 0)));
        }
        plan.diagnostics.sort();
        plan.diagnostics.dedup();
        Ok(plan)
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// The named plugins as `host` sees them; with no names, all.
    pub(crate) fn select(&self, host: Host, names: &[String]) -> Vec<&Plugin> {
        self.plugins
            .iter()
            .map(|loaded| loaded.on(host))
            .filter(|plugin| names.is_empty() || names.contains(&plugin.name))
            .collect()
    }

    /// Drops the warnings about the files of other plugins than the named ones.
    pub(crate) fn warn_only_of(&mut self, names: &[String]) {
        let folders = |names: &[String]| {
            Vec::from_iter(self.select(Host::native(), names).iter().map(|plugin| plugin.origin.clone()))
        };
        let (named, mut all) = (folders(names), folders(&[]));
        // A plugin at the project's root holds the config and the catalog too.
        all.retain(|folder| !folder.is_empty());
        let is_in = |folders: &[String], file: &str| folders.iter().any(|folder| Path::new(file).starts_with(folder));
        self.diagnostics.retain(|found| found.is_error() || is_in(&named, &found.file) || !is_in(&all, &found.file));
    }

    /// Whether `host` calls `fnd-hook` for the plugin. One that only ships `fnd-tools` has a policy too.
    pub(crate) fn has_hooks(&self, host: Host, plugin: &Plugin) -> bool {
        let file = self.output.get(&plugin_folder(host, plugin).join(POLICY_FILE));
        let policy = file.and_then(|file| serde_json::from_slice::<Policy>(&file.bytes).ok());
        policy.is_some_and(|policy| !policy.hooks.is_empty() || !policy.handlers.is_empty())
    }

    /// The native programs that the plugin needs on `host`.
    pub(crate) fn programs(&self, host: Host, plugin: &Plugin) -> Vec<&'static str> {
        let folder = plugin_folder(host, plugin);
        let has_policy = self.output.contains_key(&folder.join(POLICY_FILE));
        PROGRAMS
            .into_iter()
            .filter(|program| has_policy && self.output.contains_key(&folder.join(&launcher(program))))
            .collect()
    }

    /// How the disk differs from this plan, for the files of `hosts` and those of no host.
    pub(crate) fn changes(&self, project: &Project, hosts: &[Host]) -> Result<Changes> {
        let catalog = |host: &Host| host.facts().plugins.catalog.as_deref();
        let others = project.targets().into_iter().filter(|host| !hosts.contains(host));
        Changes::plan(&Destination {
            project: &project.root,
            out: &project.out,
            output: &self.output,
            project_files: &self.project_files,
            project_paths: &Host::all().filter_map(|host| catalog(&host)).collect::<Vec<_>>(),
            edits: &self.edits,
            untouched: &others.flat_map(|host| [host.id()].into_iter().chain(catalog(&host))).collect::<Vec<_>>(),
        })
    }

    fn fill(&mut self, project: &Project, purpose: Purpose) -> Result<()> {
        let mut found = Vec::new();
        let (tree, templates) =
            rayon::join(|| project.read_source(&mut self.diagnostics), || load_templates(project, purpose, &mut found));
        let (tree, templates) = (tree?, templates?);
        self.diagnostics.extend(found);
        if tree.is_empty() && self.has_errors() {
            return Ok(());
        }
        let Ok(marketplace) = source::parse_marketplace(project, &tree).map_err(|error| self.diagnostics.push(error))
        else {
            return Ok(());
        };
        let mut listing = source::read_catalog(project, &tree, marketplace.as_ref(), &mut self.diagnostics);
        self.catalog.clone_from(&listing.catalog.name);
        // A plugin whose manifest cannot be read has no name to hold the config against.
        let has_every_name =
            !self.diagnostics.iter().any(|found| found.is_error() && found.file.ends_with(super::model::MANIFEST));
        self.edits = stamp_markers(project, &listing.plugins, &mut self.diagnostics)?;
        restamp_sources(project, &self.edits, &mut listing.plugins);

        let hosts = project.targets();
        let loaded: Vec<_> =
            listing.plugins.par_iter().map(|source| load(source, &hosts, project, &templates)).collect();
        let (plugins, found): (Vec<_>, Vec<_>) = loaded.into_iter().unzip();
        self.diagnostics.extend(found.into_iter().flatten());
        if has_every_name {
            source::check_config(
                project,
                &plugins.iter().map(|loaded| loaded.on(hosts[0])).collect::<Vec<_>>(),
                &mut self.diagnostics,
            );
        }

        let mut files = Vec::new();
        for rendered in hosts
            .par_iter()
            .flat_map(|host| render_host(*host, &listing.catalog, &plugins, project, &templates))
            .collect::<Vec<_>>()
        {
            files.extend(rendered.files);
            self.losses.extend(rendered.losses);
            self.diagnostics.extend(rendered.diagnostics);
        }
        self.plugins = plugins;
        let report = || {
            self.settle_losses(&project.config.losses);
            let reports = [
                ("PORTABILITY.md", render::portability(&hosts, &self.losses)),
                ("MODELS.md", render::models(&project.config)),
            ];
            reports.map(|(name, fields)| templates.standalone(name, fields).map(|file| (RelPath::of(name), file)))
        };
        let (reports, output) = rayon::join(report, || files.into_iter().collect());
        self.output = output;
        for report in reports {
            self.output.extend(report.map_err(|error| self.diagnostics.push(error)));
        }
        if project.config.root_catalogs {
            let out = RelPath::of(&project.shown(&project.out));
            let catalogs = hosts.iter().filter_map(|host| {
                render_catalog(
                    *host,
                    &listing.catalog,
                    &self.plugins,
                    &out,
                    project.config.release.dist.as_ref(),
                    &templates,
                )?
                .ok()
            });
            self.project_files = catalogs.collect();
        }
        Ok(())
    }

    fn settle_losses(&mut self, policy: &LossPolicy) {
        self.losses.par_sort_unstable();
        self.losses.dedup();
        for loss in &mut self.losses {
            loss.accepted = policy.accept.iter().any(|rule| {
                rule.code == loss.code
                    && rule.host.is_none_or(|host| host == loss.host)
                    && rule.plugin.as_ref().is_none_or(|plugin| *plugin == loss.plugin)
                    && rule.file.as_ref().is_none_or(|file| {
                        RelPath::of(&loss.file).is_within(file.trim_end_matches(".hbs").trim_end_matches('/'))
                    })
            });
            if !loss.accepted && policy.unaccepted == Unaccepted::Fail {
                let plugin =
                    self.plugins.iter().map(|loaded| loaded.on(loss.host)).find(|plugin| plugin.name == loss.plugin);
                let accept = format!("{{ code = \"{}\", host = \"{}\" }}", loss.code.code(), loss.host);
                let error = Diagnostic::error("loss", format!("on {}: {}", loss.host.title(), loss.effect))
                    .file(shown(plugin.map_or("", |plugin| &plugin.origin), &loss.file))
                    .fix(format!("{} Or add {accept} to `accept` under `[losses]`.", loss.remedy));
                self.diagnostics.push(error);
            }
        }
    }
}

fn load_templates(project: &Project, purpose: Purpose, diagnostics: &mut Vec<Diagnostic>) -> Result<Templates> {
    let origin = project.templates.as_ref().map(|folder| project.shown(folder)).unwrap_or_default();
    Ok(Templates::new(&project.read_templates(diagnostics)?, &origin, purpose, diagnostics))
}

/// A marked file may be source too. It is rendered with its new stamp, so that one build is enough.
fn restamp_sources(project: &Project, edits: &Tree, plugins: &mut [PluginSource<'_>]) {
    for (path, edited) in edits {
        for plugin in plugins.iter_mut() {
            let real = path.under(&project.root);
            let inside = real.strip_prefix(plugin.folder.under(&project.source)).ok().and_then(|path| path.to_str());
            if let Some(file) = inside.and_then(|path| plugin.files.get_mut(path)) {
                file.bytes = edited.bytes.clone();
            }
        }
    }
}

fn load(
    source: &PluginSource<'_>,
    hosts: &[Host],
    project: &Project,
    templates: &Templates,
) -> (Loaded, Vec<Diagnostic>) {
    let mut diagnostics = Vec::new();
    let paths = source.templates();
    let viewers = if paths.is_empty() { &hosts[..1] } else { hosts };
    let view = |host: &Host| {
        let expanded = templates.expand(source, &paths, *host, &project.config, &mut diagnostics);
        let plugin = source::load_plugin(source, &expanded.files, &mut diagnostics);
        // A template that failed would make every reference to it a second error.
        if expanded.files.len() == paths.len() {
            expanded.check_references(source, &plugin, &mut diagnostics);
        }
        (*host, plugin)
    };
    (Loaded(viewers.iter().map(view).collect()), diagnostics)
}

fn render_host(
    host: Host,
    catalog: &Catalog,
    loaded: &[Loaded],
    project: &Project,
    templates: &Templates,
) -> Vec<Rendered> {
    let plugins: Vec<_> = loaded.iter().map(|loaded| loaded.on(host)).collect();
    let mut shared = Rendered { losses: translate::catalog_losses(host, catalog), ..Rendered::default() };
    let names = Names::assign(host, &plugins, &mut shared.diagnostics);
    let listed = render_catalog(host, catalog, loaded, &RelPath::default(), None, templates);
    shared.files.extend(listed.and_then(|listed| listed.map_err(|error| shared.diagnostics.push(error)).ok()));
    let render = |plugin: &&Plugin| {
        let Output { mut files, documents, losses, mut diagnostics, .. } =
            Output::of(host, plugin, &names, &project.config);
        let clash = |path: &RelPath| {
            Diagnostic::error("duplicate-name", format!("two files would both be `{path}` on {}", host.title()))
                .file(&plugin.origin)
                .fix("rename one of them")
        };
        for document in documents {
            match templates.document(host, plugin, document) {
                Ok((path, _)) if files.contains_key(&path) => diagnostics.push(clash(&path)),
                Ok((path, file)) => drop(files.insert(path, file)),
                Err(error) => diagnostics.push(error),
            }
        }
        let blocked = files.keys().filter_map(|path| path.folders().find(|folder| files.contains_key(*folder)));
        diagnostics.extend(blocked.map(|path| clash(&RelPath::of(path))));
        let folder = plugin_folder(host, plugin);
        Rendered {
            files: files.into_iter().map(|(path, file)| (folder.join(path.as_str()), file)).collect(),
            losses,
            diagnostics,
        }
    };
    plugins.par_iter().map(render).chain([shared]).collect()
}

/// `out` leads from the catalog's marketplace root to the output folder.
fn render_catalog(
    host: Host,
    catalog: &Catalog,
    loaded: &[Loaded],
    out: &RelPath,
    dist: Option<&DistBranch>,
    templates: &Templates,
) -> Option<Result<(RelPath, File), Diagnostic>> {
    let (target, plugins) =
        (translate::translator(host), loaded.iter().map(|loaded| loaded.on(host)).collect::<Vec<_>>());
    let place = |plugin: &Plugin| {
        let path = plugin_folder(host, plugin);
        let on_branch = dist
            .map(|dist| serde_json::json!({"source": "git-subdir", "url": dist.url, "path": path, "ref": dist.branch}));
        translate::Place { folder: out.join(path.as_str()), on_branch }
    };
    let (template, fields) = target.catalog(catalog, &plugins, &place)?;
    let path = RelPath::of(host.facts().plugins.catalog.as_deref()?);
    Some(templates.standalone(template, fields).map(|file| (path, file)))
}

/// Where a host's copy of a plugin is, from the output folder.
pub(crate) fn plugin_folder(host: Host, plugin: &Plugin) -> RelPath {
    RelPath::of(host.id()).join(&plugin.name)
}
