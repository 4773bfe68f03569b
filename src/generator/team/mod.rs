//! Project scope: each host's project files, committed in a team's repository.
//!
//! There are two sources: what the team wrote for Claude Code (`own_setup`), and the `copies` of installed plugins, which
//! `unpack` turns into more of Claude Code's project files. Each such `setup` goes through `translate`, and each host's
//! `placement` says where the result belongs. `prose` writes `AGENTS.md`.
//!
//! All that is `wanted` is then compared with the `disk`. In a file that the team has written too, only our entries
//! (`shared_json`) or our block (`shared_text`) change. The `lock_file` records which those are, and `requests` edits the
//! config. Nothing is written here.

mod copies;
mod disk;
mod lock_file;
mod own_setup;
mod placement;
mod prose;
mod requests;
mod setup;
mod shared_json;
mod shared_text;
mod translate;
mod unpack;
mod wanted;

use std::collections::BTreeMap;

use anyhow::Result;

pub(crate) use self::copies::PluginCopy;
use self::copies::folder_of_copy;
use self::disk::Disk;
pub(crate) use self::lock_file::{LockFile, LockedPlugin};
pub(crate) use self::placement::{PROJECT_PLACES, Place, ProjectPlacement, SHARED_SKILLS};
pub(crate) use self::requests::with_requests;
pub(crate) use self::setup::SETTINGS as CLAUDE_SETTINGS;
use self::setup::{SERVERS, Setup};
use self::translate::Translation;
use self::unpack::Unpacker;
use self::wanted::Wanted;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{Kind, Loss};
use crate::generator::plan::accept_losses;
use crate::generator::render::{self, Purpose, Templates};
use crate::generator::source::Project;
use crate::generator::source::config::{BuildScope, CONFIG_FILE, Config, LOCK_FILE, PluginConfig};
use crate::generator::translate::{Names, Output};
use crate::generator::tree::{Change, ChangeKind, File, RelPath, Tree, ignored_among};
use crate::protocol::Host;
use crate::protocol::policy::PROJECT_SUPPORT_FOLDER;

/// What it takes to bring a repository's project files up to date.
pub(crate) struct TeamPlan {
    pub(crate) changes: Vec<Change>,
    pub(crate) losses: Vec<Loss>,
    /// With an error among these, nothing may be written.
    pub(crate) diagnostics: Vec<Diagnostic>,
}

/// The hosts that read project files, in the registry's order.
pub(crate) fn hosts_with_project_files() -> Vec<Host> {
    Host::all().filter(|host| PROJECT_PLACES.get(*host).is_some()).collect()
}

/// The project's targets. Claude Code is always among them, since some hosts read its files.
pub(crate) fn team_hosts(project: &Project) -> Vec<Host> {
    let mut hosts = hosts_with_project_files();
    hosts.retain(|host| host.is_native() || project.targets().contains(host));
    hosts
}

impl TeamPlan {
    /// `lock` is the lock file as it is now, and `copies` are the plugins that the repository is to have.
    pub(crate) fn of(
        project: &mut Project,
        lock: &LockFile,
        copies: &BTreeMap<String, PluginCopy>,
        may_overwrite: bool,
    ) -> Result<Self> {
        // Claude Code goes on past a mistake in a project's files, and so does the translation.
        project.is_foreign = true;
        project.source.clone_from(&project.root);
        let root = project.root.clone();
        let disk = Disk { root: &root, lock };
        let hosts = team_hosts(project);
        let mut wanted = Wanted::default();

        let mut setups = Vec::new();
        let mut prose_of_plugins = Vec::new();
        for (name, copy) in copies {
            let Some((setup, prose)) = unpack_copy(project, name, copy, &hosts, &mut wanted) else { continue };
            if setups.iter().any(|other: &Setup| other.name == setup.name) {
                return Ok(Self::refused(duplicate_plugin_error(name, &setup.name)));
            }
            setups.push(setup);
            prose_of_plugins.push(prose);
        }
        let has_own_setup = project.config.scope == BuildScope::Project;
        let own = if has_own_setup { Some(own_setup::read(&disk, &hosts, &mut wanted)?) } else { None };
        prose::add(&disk, own.as_ref(), prose_of_plugins.join("\n\n").trim(), &hosts, &mut wanted)?;

        let origin = project.templates.as_ref().map(|folder| project.display_path(folder)).unwrap_or_default();
        let templates = Templates::new(
            &project.read_templates(&mut wanted.diagnostics)?,
            &origin,
            Purpose::Write,
            &mut wanted.diagnostics,
        );
        let translation = Translation { project, hosts: &hosts, templates: &templates, disk: &disk };
        for setup in own.iter().chain(&setups) {
            translation.add(setup, &mut wanted);
        }
        if has_own_setup || !copies.is_empty() {
            add_support_files(project, &hosts, &templates, &mut wanted);
        }
        Self::against_disk(project, &disk, copies, wanted, may_overwrite)
    }

    fn refused(error: Diagnostic) -> Self {
        Self { changes: Vec::new(), losses: Vec::new(), diagnostics: vec![error] }
    }

    fn against_disk(
        project: &Project,
        disk: &Disk<'_>,
        copies: &BTreeMap<String, PluginCopy>,
        wanted: Wanted,
        may_overwrite: bool,
    ) -> Result<Self> {
        let mut comparison = disk.compare(&wanted, may_overwrite)?;
        comparison.lock.plugins = copies.iter().map(|(name, copy)| (name.clone(), copy.locked.clone())).collect();
        let mut changes = comparison.changes;
        let mut diagnostics =
            [wanted.diagnostics, comparison.diagnostics, ignored_file_warnings(project, &comparison.lock)].concat();
        if comparison.lock != *disk.lock {
            changes.push(Change {
                kind: ChangeKind::Changed,
                path: disk.root.join(LOCK_FILE),
                wanted: comparison.lock.to_file()?,
            });
        }
        project.apply_lints(&mut diagnostics);
        diagnostics.sort();
        diagnostics.dedup();
        Ok(Self { changes, losses: wanted.losses, diagnostics })
    }
}

/// Adds a plugin's copy and Claude Code's files for it, and gives the project the plugin's settings. Returns the plugin as
/// a set-up to translate, and its session prose.
fn unpack_copy(
    project: &mut Project,
    name: &str,
    copy: &PluginCopy,
    hosts: &[Host],
    wanted: &mut Wanted,
) -> Option<(Setup, String)> {
    let folder = folder_of_copy(name);
    let in_repository: Tree =
        copy.files.iter().map(|(path, file)| (folder.join(path.as_str()), file.clone())).collect();
    wanted.files.extend(in_repository.clone());

    // The plugin's own mistakes were shown when it was installed.
    let mut shown_diagnostics = Vec::new();
    let plugin = setup::load_plugin(project, copy.files.clone(), &mut shown_diagnostics)?;
    let names = Names::assign_by(unpack::NAMING, Host::native(), &[&plugin], &mut wanted.diagnostics);
    let mut out = Output::new(Host::native(), &plugin, &names, &project.config);
    let mut unpacker = Unpacker { out: &mut out, folder: &folder, copy: &in_repository };
    let mut setup = unpacker.setup();
    let prose = unpacker.prose();
    out.lose_omissions();
    for &host in hosts {
        wanted.losses.extend(out.losses.iter().map(|loss| Loss { host, ..loss.clone() }));
    }

    for (path, file) in &setup.files {
        wanted.add_file(path.clone(), file.clone());
    }
    wanted.add_hooks(CLAUDE_SETTINGS, &setup.hooks.clone().into());
    for (server, entry) in &setup.servers {
        wanted.add_member(SERVERS, &["mcpServers", server], entry.clone());
    }
    setup.files.extend(in_repository);

    // The team's own table for the plugin wins over its author's.
    if let Some(settings) = settings_in(copy, &plugin.name, &names) {
        project.config.plugins.entry(plugin.name.clone()).or_insert(settings);
    }
    Some((setup, prose))
}

fn duplicate_plugin_error(entry: &str, plugin: &str) -> Diagnostic {
    let message = format!("`{entry}` and another entry are both the plugin `{plugin}`");
    Diagnostic::error("duplicate-name", message).file(CONFIG_FILE).fix("install only one of them")
}

/// The author's settings for the plugin, by the names that its agents and servers have in the repository.
fn settings_in(copy: &PluginCopy, plugin: &str, names: &Names) -> Option<PluginConfig> {
    let mut settings = Config::parse(copy.files.get(CONFIG_FILE)?.text().ok()?).ok()?.plugins.remove(plugin)?;
    let new_name = |kind: Kind, name: &str| names.resolve(kind, plugin, name).to_owned();
    settings.agents = settings.agents.into_iter().map(|(name, agent)| (new_name(Kind::Agent, &name), agent)).collect();
    settings.mcp = settings.mcp.into_iter().map(|(name, server)| (new_name(Kind::Server, &name), server)).collect();
    // The prose is in the repository's instructions.
    settings.hooks.conventions = None;
    Some(settings)
}

/// Marks the accepted losses, and adds their report.
fn add_support_files(project: &Project, hosts: &[Host], templates: &Templates, wanted: &mut Wanted) {
    let folder = RelPath::of(PROJECT_SUPPORT_FOLDER);
    wanted.losses.sort();
    wanted.losses.dedup();
    let no_source_folders = &[];
    accept_losses(&mut wanted.losses, &project.config.losses, no_source_folders, &mut wanted.diagnostics);
    match templates.project_file(render::portability(hosts, &wanted.losses)) {
        Ok(report) => wanted.add_file(folder.join(render::PORTABILITY), report),
        Err(error) => wanted.diagnostics.push(error),
    }
    // A checkout must not convert line ends, or the hashes and the shell scripts would break.
    wanted.add_file(folder.join(".gitattributes"), File::new("* -text linguist-generated\n"));
}

/// A file that git ignores would be missing in a teammate's clone.
fn ignored_file_warnings(project: &Project, lock: &LockFile) -> Vec<Diagnostic> {
    let paths: Vec<&str> =
        lock.files.iter().chain(&lock.blocks).chain(lock.entries.keys()).map(String::as_str).collect();
    let ignored = ignored_among(&project.root, &paths);
    let warning = Diagnostic::warning("ignored-file", "git ignores this file, so your teammates will not get it");
    ignored
        .into_iter()
        .flatten()
        .map(|path| warning.clone().file(path).fix("take it out of .gitignore, or `git add --force` it"))
        .collect()
}
