//! `fnd-gen install` and `fnd-gen update` with `--scope project`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::arguments::{Install, Update};
use super::consent::{self, Offer, Release, announcer};
use crate::base::paths::canonical;
use crate::generator::cli::options::Options;
use crate::generator::cli::status::Status;
use crate::generator::cli::team::Team;
use crate::generator::cli::{pipeline, print};
use crate::generator::fetch::{Address, FetchRequest, Revision};
use crate::generator::install::{cache_folder, own_machine};
use crate::generator::source::Project;
use crate::generator::source::config::{CONFIG_FILE, InstallRequest, LOCK_FILE};
use crate::generator::source::target::Target;
use crate::generator::team::{LockedPlugin, PluginCopy, hosts_with_project_files};
use crate::protocol::Host;

/// What becomes of the commits in the lock file.
#[derive(Clone, Copy, PartialEq)]
enum Pins {
    Kept,
    /// A branch moves on, and a tag must not have moved.
    OnlyTagsKept,
    Dropped,
}

impl Pins {
    fn for_new_version(is_forced: bool) -> Self {
        if is_forced { Self::Dropped } else { Self::OnlyTagsKept }
    }
}

impl Install {
    pub(super) fn install_for_team(&self, address: &str, options: &Options) -> Result<Status> {
        let working_folder = canonical(&options.locations().directory)?;
        let address = Address::parse(address, &working_folder)?;
        let Some(project) = open_repository(&working_folder, options)? else { return Ok(Status::Finding) };
        let Some(mut team) = Team::open(project, self.flags.access(), options)? else { return Ok(Status::Finding) };
        if !options.target.is_empty() {
            team.add_targets(&Target::hosts_of(&options.target));
        } else if !team.project.root.join(CONFIG_FILE).exists() {
            team.add_targets(&hosts_with_project_files());
        }

        let request = InstallRequest { source: for_config(&address, &team.project.root), only: self.kinds() };
        let pins = Pins::for_new_version(self.flags.force);
        let Some(copies) = fetch_copies(&team, &request, &self.plugins.plugin, pins, options)? else {
            return Ok(Status::Finding);
        };
        let mut offers = Vec::new();
        let mut names = Vec::new();
        for (name, copy) in copies {
            names.push(name.clone());
            offers.push(Offer::new(&name, release_of(&copy.locked), None));
            team.add(name, copy);
        }
        let Some(plan) = team.plan(options)? else { return Ok(Status::Finding) };
        let mut losses = plan.losses.clone();
        losses.retain(|loss| names.contains(&loss.plugin));
        consent::ask(&offers, &losses, self.yes || self.flags.dry_run, options)?;
        team.finish(&plan, options)
    }

    /// Brings the repository to what its config and its lock file say. Only a plugin whose copy differs is fetched.
    pub(super) fn install_locked(&self, project: Project, options: &Options) -> Result<Status> {
        let Some(mut team) = Team::open(project, self.flags.access(), options)? else { return Ok(Status::Finding) };
        team.add_targets(&Target::hosts_of(&options.target));
        let mut missing = team.project.config.install.clone();
        missing.retain(|name, _| !team.copies.contains_key(name));

        let mut offers = Vec::new();
        for (name, request) in missing {
            let locked = team.lock_file.plugins.get(&name).filter(|locked| locked.is_for(&request)).cloned();
            let pins = if locked.is_some() { Pins::Kept } else { Pins::Dropped };
            let Some(copy) = fetch_copy(&team, &name, &request, pins, options)? else { return Ok(Status::Finding) };
            match locked {
                Some(locked) => ensure!(
                    locked.hash == copy.locked.hash,
                    "`{name}` from {} does not have the hash in {LOCK_FILE}; if you trust its source, run `fnd-gen update --plugin {name}`",
                    request.source
                ),
                None => offers.push(Offer::new(&name, release_of(&copy.locked), None)),
            }
            team.add(name, copy);
        }
        let Some(plan) = team.plan(options)? else { return Ok(Status::Finding) };
        let no_losses = &[];
        consent::ask(&offers, no_losses, self.yes || self.flags.dry_run, options)?;
        team.finish(&plan, options)
    }
}

impl Update {
    pub(super) fn update_for_team(&self, project: Project, options: &Options) -> Result<Status> {
        let Some(mut team) = Team::open(project, self.flags.access(), options)? else { return Ok(Status::Finding) };
        let mut requests: BTreeMap<String, InstallRequest> = team.project.config.install.clone();
        for name in &self.plugins.plugin {
            ensure!(requests.contains_key(name), "no plugin `{name}` is installed in this repository");
        }
        requests.retain(|name, _| self.plugins.plugin.is_empty() || self.plugins.plugin.contains(name));

        let mut offers = Vec::new();
        for (name, request) in requests {
            let pins = Pins::for_new_version(self.flags.force);
            let Some(copy) = fetch_copy(&team, &name, &request, pins, options)? else { return Ok(Status::Finding) };
            offers.push(Offer::new(&name, release_of(&copy.locked), team.lock_file.plugins.get(&name).map(release_of)));
            team.add(name, copy);
        }
        let Some(plan) = team.plan(options)? else { return Ok(Status::Finding) };
        let no_losses = &[];
        consent::ask(&offers, no_losses, self.yes || self.flags.dry_run, options)?;
        team.finish(&plan, options)
    }
}

/// Hosts look for project files at the top of a repository, so without a config that is where they go.
fn open_repository(working_folder: &Path, options: &Options) -> Result<Option<Project>> {
    let Some(project) = pipeline::open(options)? else { return Ok(None) };
    if !project.root.join(CONFIG_FILE).exists() {
        let top = working_folder.ancestors().find(|folder| folder.join(".git").exists());
        return pipeline::open_in(top.unwrap_or(working_folder), options);
    }
    let builds_plugin = !project.is_for_team()
        && (project.config.source.is_some() || (project.has_plugin() && !project.is_set_up_for_claude()));
    ensure!(!builds_plugin, "this repository's {CONFIG_FILE} builds a plugin, and cannot also describe project files");
    Ok(Some(project))
}

/// A folder is written from the repository's root, so that the address holds in other clones.
fn for_config(address: &Address, root: &Path) -> String {
    let Address::Folder(folder) = address else { return address.to_string() };
    let shared_parent = root.ancestors().find(|parent| folder.starts_with(parent)).unwrap_or(root);
    let steps_up = root.components().count() - shared_parent.components().count();
    let start: PathBuf = if steps_up == 0 { ".".into() } else { vec![".."; steps_up].iter().collect() };
    start.join(folder.strip_prefix(shared_parent).unwrap_or(folder)).display().to_string()
}

fn fetch_copy(
    team: &Team,
    name: &str,
    request: &InstallRequest,
    pins: Pins,
    options: &Options,
) -> Result<Option<PluginCopy>> {
    let Some(mut copies) = fetch_copies(team, request, &[name.to_owned()], pins, options)? else { return Ok(None) };
    Ok(copies.pop().map(|(_, copy)| copy))
}

/// Returns `None` once errors have been reported.
fn fetch_copies(
    team: &Team,
    request: &InstallRequest,
    names: &[String],
    pins: Pins,
    options: &Options,
) -> Result<Option<Vec<(String, PluginCopy)>>> {
    // Two plugins of one source may be locked at different commits.
    let locked = team
        .lock_file
        .plugins
        .iter()
        .filter(|(name, _)| pins != Pins::Dropped && (names.is_empty() || names.contains(name)));
    let earlier: Vec<Revision> = locked.flat_map(|(_, plugin)| plugin.origin.revisions.clone()).collect();
    let fetch_request = FetchRequest {
        address: &Address::parse(&request.source, &team.project.root)?,
        plugins: names,
        only: &request.only,
        hosts: &[Host::native()],
        earlier: &earlier,
        keeps_commits: pins == Pins::Kept,
        cache: &cache_folder(&own_machine(&team.project.root))?,
        shows_progress: print::has_terminal() && !options.quiet,
        announce: &announcer(options),
    };
    Ok(consent::fetch(&fetch_request, options)?.map(|fetched| PluginCopy::of_all(&fetched, &request.source)))
}

fn release_of(locked: &LockedPlugin) -> Release<'_> {
    Release { version: locked.version.as_deref(), origin: &locked.origin }
}
