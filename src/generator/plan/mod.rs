//! The whole build as a value: from a project to the files that should exist.
//!
//! [`Plan::of`] reads the source, has `load` make a model of each plugin and `host_files` translate and render it for
//! each host, and adds the reports. A loss is something that a host cannot do. `accounting` checks that each part of a
//! plugin is either in the output or named in a loss, and `acceptance` checks the losses against `[losses]` in
//! `fnd-gen.toml`. `edit` brings a plan up to date with one changed file. Nothing is written here.

mod acceptance;
mod accounting;
mod additions;
mod edit;
mod host_files;
mod install_lines;
mod load;
mod own_catalogs;

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

pub(crate) use self::acceptance::settle as accept_losses;
use self::host_files::HostBuild;
pub(crate) use self::host_files::plugin_folder;
pub(crate) use self::load::Loaded;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{Catalog, Loss, MANIFEST, Plugin};
use crate::generator::render::{self, Purpose, Templates};
use crate::generator::source::{self, Listing, Project};
use crate::generator::stamp::stamp_markers;
use crate::generator::tree::{Changes, Destination, File, RelPath, SourceFiles, Tree};
use crate::protocol::Host;
use crate::protocol::policy::{POLICY_FILE, PROGRAMS, Policy, launcher};

/// All that a build would write and report. With an error among the diagnostics, the files are incomplete and must not
/// be written.
#[derive(Default)]
pub(crate) struct Plan {
    /// The generated files, relative to the output folder.
    pub(crate) output: Tree,
    /// The catalogs at the project's root.
    project_files: Tree,
    /// The new content of the user's files in which a build keeps something current: a version, the install lines, or a
    /// catalog's sources.
    pub(crate) edits: Tree,
    /// The marketplace's name.
    pub(crate) marketplace_name: String,
    pub(crate) plugins: Vec<Loaded>,
    pub(crate) losses: Vec<Loss>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// What the plan was made from. It is `None` if the plan ended early.
    inputs: Option<Inputs>,
}

struct Inputs {
    files: SourceFiles,
    templates: Templates,
}

impl Plan {
    pub(crate) fn of(project: &Project, purpose: Purpose) -> Result<Self> {
        let mut plan = Self::default();
        // A refusal is a mistake that rules out any build, such as an unsafe output folder.
        match project.refusal() {
            Some(refusal) => plan.diagnostics.push(refusal),
            None => plan.read_and_render(project, purpose)?,
        }
        hide_lines_of_files_with_secrets(&mut plan.diagnostics);
        project.apply_lints(&mut plan.diagnostics);
        plan.diagnostics.sort();
        plan.diagnostics.dedup();
        Ok(plan)
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Whether the project has a template of its own in place of the built-in one of this `name`.
    pub(crate) fn overrides_template(&self, name: &str) -> bool {
        self.inputs.as_ref().is_some_and(|inputs| inputs.templates.is_changed_by_project(name))
    }

    /// Every plugin, as `host` sees it.
    pub(crate) fn all_plugins(&self, host: Host) -> Vec<&Plugin> {
        self.plugins.iter().map(|loaded| loaded.for_host(host)).collect()
    }

    /// The plugins that `--plugin` names, as `host` sees them. With no names, it is all of them.
    pub(crate) fn selected_plugins(&self, host: Host, names: &[String]) -> Vec<&Plugin> {
        let plugins = self.plugins.iter().map(|loaded| loaded.for_host(host));
        plugins.filter(|plugin| names.is_empty() || names.contains(&plugin.name)).collect()
    }

    /// Drops the warnings about files of plugins that are not in `names`. Errors stay.
    pub(crate) fn warn_only_of(&mut self, names: &[String]) {
        let named_folders = self.source_folders(names);
        let every_plugin = &[];
        let mut plugin_folders = self.source_folders(every_plugin);
        // A plugin at the project's root has an empty folder path. That folder also holds the config and the catalog,
        // whose warnings must stay.
        plugin_folders.retain(|folder| !folder.is_empty());
        self.diagnostics.retain(|found| {
            found.is_error() || is_in_any(&found.file, &named_folders) || !is_in_any(&found.file, &plugin_folders)
        });
    }

    /// Whether `host` calls `fnd-hook` for the plugin. The policy file, which tells `fnd-hook` what to run, must be
    /// read to know: a plugin that only ships `fnd-tools` has that file too.
    pub(crate) fn has_hooks(&self, host: Host, plugin: &Plugin) -> bool {
        let file = self.output.get(&plugin_folder(host, plugin).join(POLICY_FILE));
        let policy = file.and_then(|file| serde_json::from_slice::<Policy>(&file.bytes).ok());
        policy.is_some_and(|policy| !policy.hooks.is_empty() || !policy.handlers.is_empty())
    }

    /// Which of `fnd-hook` and `fnd-tools` the plugin needs on `host`, going by the launcher scripts that it has.
    pub(crate) fn programs(&self, host: Host, plugin: &Plugin) -> Vec<&'static str> {
        let folder = plugin_folder(host, plugin);
        if !self.output.contains_key(&folder.join(POLICY_FILE)) {
            return Vec::new();
        }
        PROGRAMS.into_iter().filter(|program| self.output.contains_key(&folder.join(&launcher(program)))).collect()
    }

    /// How the disk differs from this plan, for the files of `hosts` and for shared files such as the reports.
    pub(crate) fn changes(&self, project: &Project, hosts: &[Host]) -> Result<Changes> {
        let catalogs: Vec<_> =
            Host::all().filter_map(catalog_path).filter(|path| !project.is_own_catalog(path)).collect();
        let mut untouched = Vec::new();
        for skipped_host in project.targets().into_iter().filter(|target| !hosts.contains(target)) {
            untouched.push(skipped_host.id());
            untouched.extend(catalog_path(skipped_host));
        }
        Changes::plan(&Destination {
            project: &project.root,
            out: &project.out,
            output: &self.output,
            project_files: &self.project_files,
            project_paths: &catalogs,
            unlisted_project_files: &project.catalogs_of_uncommitted_build(),
            edits: &self.edits,
            untouched: &untouched,
        })
    }

    /// The folders of the named plugins in the project. With no names, every plugin's folder is returned.
    fn source_folders(&self, names: &[String]) -> Vec<String> {
        self.selected_plugins(Host::native(), names).iter().map(|plugin| plugin.origin.clone()).collect()
    }

    /// Goes as far as the source allows, and collects every mistake on the way.
    fn read_and_render(&mut self, project: &Project, purpose: Purpose) -> Result<()> {
        let (source_files, templates) = self.read_files(project, purpose)?;
        if source_files.tree.is_empty() && self.has_errors() {
            return Ok(());
        }
        let marketplace = match source::parse_marketplace(project, &source_files.tree) {
            Ok(marketplace) => marketplace,
            Err(error) => {
                self.diagnostics.push(error);
                return Ok(());
            }
        };
        let mut listing = source::read_catalog(project, &source_files, marketplace.as_ref(), &mut self.diagnostics);
        self.marketplace_name.clone_from(&listing.catalog.name);
        self.load_plugins(project, &mut listing, &templates)?;
        if self.plugins.is_empty() && !self.has_errors() {
            self.diagnostics.push(nothing_to_build(project));
            return Ok(());
        }

        self.diagnostics.extend(install_lines::local_address_warning(project));
        let files = self.render_hosts(project, &listing.catalog, &templates);
        // There can be very many files, so they are sorted into a tree while the reports are rendered.
        let (reports, output) = rayon::join(|| self.render_reports(project, &templates), || Tree::from_iter(files));
        self.output = output;
        self.output.extend(reports);
        if project.config.root_catalogs {
            self.project_files = self.render_root_catalogs(project, &listing.catalog, &templates);
            self.diagnostics.extend(own_catalogs::check(project, &listing.catalog));
            if !self.has_errors() {
                own_catalogs::repoint(project, &mut self.project_files, &mut self.edits)?;
            }
        }
        self.inputs = Some(Inputs { files: source_files, templates });
        Ok(())
    }

    /// Reads the source, and meanwhile reads and compiles the templates.
    fn read_files(&mut self, project: &Project, purpose: Purpose) -> Result<(SourceFiles, Templates)> {
        let mut template_diagnostics = Vec::new();
        let (files, templates) = rayon::join(
            || project.read_source(&mut self.diagnostics),
            || load::templates(project, purpose, &mut template_diagnostics),
        );
        self.diagnostics.extend(template_diagnostics);
        Ok((files?, templates?))
    }

    /// Brings the versions at the config's `[[markers]]` up to date, makes a model of each plugin, and checks the
    /// config against the models.
    fn load_plugins(&mut self, project: &Project, listing: &mut Listing<'_>, templates: &Templates) -> Result<()> {
        let Listing { catalog, plugins: sources } = listing;
        // A plugin whose manifest cannot be read has no known name, so the config's tables for that plugin cannot be
        // checked.
        let lacks_a_name = self.diagnostics.iter().any(|found| found.is_error() && found.file.ends_with(MANIFEST));
        self.edits = stamp_markers(project, sources, &mut self.diagnostics)?;
        self.diagnostics.extend(install_lines::keep_current(project, catalog, sources, templates, &mut self.edits)?);
        load::apply_stamps(project, &self.edits, sources);
        load::apply_stamps_to_catalog(project, &self.edits, catalog);

        let hosts = project.targets();
        let loaded: Vec<_> =
            sources.par_iter().map(|source| load::plugin(source, &hosts, project, templates)).collect();
        for (source, (plugin, diagnostics)) in sources.iter().zip(loaded) {
            match plugin {
                Some(plugin) => self.plugins.push(plugin),
                None => catalog.leave_out(&source.name),
            }
            self.diagnostics.extend(diagnostics);
        }
        self.add_left_out_warnings(project.left_out_warnings(sources)?);
        // The config of a source to install from also names the plugins that were not chosen.
        if !lacks_a_name && project.source_in_memory.is_none() {
            let plugins: Vec<_> = self.plugins.iter().map(|loaded| loaded.for_host(hosts[0])).collect();
            source::check_config(project, catalog, &plugins, &mut self.diagnostics);
        }
        Ok(())
    }

    /// Such a warning names the cause, so it replaces one that only says that the same line's file is missing.
    fn add_left_out_warnings(&mut self, warnings: Vec<Diagnostic>) {
        self.diagnostics.retain(|found| {
            !found.is_missing_reference() || !warnings.iter().any(|warning| warning.has_line_of(found))
        });
        self.diagnostics.extend(warnings);
    }

    /// Returns the files of every target, relative to the output folder, and notes their losses and diagnostics.
    fn render_hosts(&mut self, project: &Project, catalog: &Catalog, templates: &Templates) -> Vec<(RelPath, File)> {
        let plugins_and_catalogs: Vec<_> = project
            .targets()
            .into_par_iter()
            .flat_map(|host| HostBuild::new(host, catalog, &self.plugins, project, templates).render())
            .collect();
        let mut files = Vec::with_capacity(plugins_and_catalogs.iter().map(|rendered| rendered.files.len()).sum());
        for rendered in plugins_and_catalogs {
            files.extend(rendered.files);
            self.losses.extend(rendered.losses);
            self.diagnostics.extend(rendered.diagnostics);
        }
        files
    }

    /// Marks the losses that the config accepts, and returns `PORTABILITY.md` and `MODELS.md`.
    fn render_reports(&mut self, project: &Project, templates: &Templates) -> Tree {
        self.losses.par_sort_unstable();
        self.losses.dedup();
        acceptance::settle(&mut self.losses, &project.config.losses, &self.plugins, &mut self.diagnostics);

        let reports = [
            (render::PORTABILITY, render::portability(&project.targets(), &self.losses)),
            (render::MODELS, render::models(&project.config)),
        ];
        let mut files = Tree::new();
        for (path, content) in reports {
            match templates.project_file(content) {
                Ok(file) => {
                    files.insert(RelPath::of(path), file);
                }
                Err(error) => self.diagnostics.push(error),
            }
        }
        files
    }

    fn render_root_catalogs(&self, project: &Project, catalog: &Catalog, templates: &Templates) -> Tree {
        let hosts = project.targets().into_iter();
        hosts
            .filter_map(|host| HostBuild::new(host, catalog, &self.plugins, project, templates).root_catalog())
            .collect()
    }
}

fn nothing_to_build(project: &Project) -> Diagnostic {
    Diagnostic::error("no-plugin", "there is no plugin to build: each one is in another repository, or is left out")
        .file(project.shown_folder(&project.source))
        .fix("mend what the warnings name, or build the repository that holds the plugin")
}

/// A report must not repeat a secret, not even in the line that it quotes for another mistake.
fn hide_lines_of_files_with_secrets(diagnostics: &mut [Diagnostic]) {
    let secrets = diagnostics.iter().filter(|found| found.is_about_secret());
    let files: Vec<_> = secrets.map(|found| found.file.clone()).collect();
    for found in diagnostics.iter_mut().filter(|found| files.contains(&found.file)) {
        if let Some(place) = &mut found.place {
            place.hide_snippet();
        }
    }
}

fn is_in_any(file: &str, folders: &[String]) -> bool {
    folders.iter().any(|folder| Path::new(file).starts_with(folder))
}

fn catalog_path(host: Host) -> Option<&'static str> {
    host.facts().plugins.catalog.as_deref()
}
