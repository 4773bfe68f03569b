//! `fnd-gen install SOURCE` and `fnd-gen update`, for one person.
//!
//! Nothing of a fetched plugin may run before its user starts a host. So the doctor, which sends the hooks an event, is
//! not called here.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::arguments::{Install, Update};
use super::consent::{self, Offer, Release, announcer};
use super::planner::{JobPlanner, found_hosts, next_steps, require_host_commands, require_programs};
use crate::base::paths::canonical;
use crate::base::words::list_at_most;
use crate::generator::cli::jobs::{self, JobFlags, JobsReport};
use crate::generator::cli::options::Options;
use crate::generator::cli::print::{self, out};
use crate::generator::cli::status::Status;
use crate::generator::fetch::{Address, FetchRequest, Fetched, Origin, Revision};
use crate::generator::install::{Installation, Installed, Job, cache_folder, own_machine};
use crate::generator::model::Loss;
use crate::generator::rig::Machine;
use crate::generator::source::config::ComponentKind;
use crate::generator::source::target::Target;
use crate::protocol::Host;

const MAX_NAMED_FILES: usize = 8;

/// The plugins of one source, and where they go.
struct Delivery {
    fetched: Fetched,
    /// What the receipts call the source.
    source: PathBuf,
    /// The names of each host's plugins. A host with no names gets all.
    hosts: BTreeMap<Host, Vec<String>>,
}

/// What `--json` prints.
#[derive(Default, Serialize)]
struct SourceReport {
    ok: bool,
    #[serde(flatten)]
    jobs: JobsReport,
    next: Vec<String>,
    plugins: Vec<Offer>,
    losses: Vec<Loss>,
}

impl Install {
    pub(super) fn install_for_user(&self, address: &str, options: &Options) -> Result<Status> {
        let machine = own_machine(&canonical(&options.locations().directory)?);
        let address = Address::parse(address, &machine.project)?;
        let hosts = if options.target.is_empty() {
            found_hosts(&machine, &options.named_or_all_hosts())?
        } else {
            Target::hosts_of(&options.target)
        };
        require_host_commands(&machine, &hosts)?;

        let installed = installed_plugins(&machine, &hosts)?;
        let earlier = if self.flags.force { Vec::new() } else { revisions_of(&installed) };
        let request = FetchRequest {
            address: &address,
            plugins: &self.plugins.plugin,
            only: &self.kinds(),
            hosts: &hosts,
            earlier: &earlier,
            keeps_commits: false,
            cache: &cache_folder(&machine)?,
            shows_progress: print::has_terminal() && !options.quiet,
            announce: &announcer(options),
        };
        let Some(fetched) = consent::fetch(&request, options)? else { return Ok(Status::Finding) };

        let plugins = fetched.plan.all_plugins(Host::native());
        let offers = plugins.iter().map(|plugin| {
            Offer::new(
                &plugin.name,
                Release { version: plugin.version(), origin: &fetched.origins[&plugin.name] },
                None,
            )
        });
        let report =
            SourceReport { plugins: offers.collect(), losses: fetched.plan.losses.clone(), ..SourceReport::default() };
        if !options.json && !options.quiet {
            out!("installing into {}", Vec::from_iter(hosts.iter().map(|host| host.id())).join(", "));
        }
        consent::ask(&report.plugins, &report.losses, self.yes || self.flags.dry_run, options)?;
        let delivery = Delivery::new(fetched, &address, hosts.into_iter().map(|host| (host, Vec::new())).collect());
        deliver(&[delivery], report, &machine, self.copy, &self.flags, options)
    }
}

impl Update {
    pub(super) fn update_for_user(&self, options: &Options) -> Result<Status> {
        let machine = own_machine(&canonical(&options.locations().directory)?);
        let mut report = SourceReport::default();
        let mut deliveries = Vec::new();
        for ((source, only), plugins) in self.installed_by_source(&machine, options)? {
            let address = Address::parse(&source, &machine.project)?;
            let mut hosts: BTreeMap<Host, Vec<String>> = BTreeMap::new();
            for plugin in &plugins {
                hosts.entry(plugin.host).or_default().push(plugin.name.clone());
            }
            let host_list = Vec::from_iter(hosts.keys().copied());
            require_host_commands(&machine, &host_list)?;
            let entries: BTreeSet<String> = plugins.iter().map(|plugin| plugin.entry.clone()).collect();
            let earlier = if self.flags.force { Vec::new() } else { revisions_of(&plugins) };
            let request = FetchRequest {
                address: &address,
                plugins: &Vec::from_iter(entries),
                only: &only,
                hosts: &host_list,
                earlier: &earlier,
                keeps_commits: false,
                cache: &cache_folder(&machine)?,
                shows_progress: print::has_terminal() && !options.quiet,
                announce: &announcer(options),
            };
            let Some(fetched) = consent::fetch(&request, options)? else { return Ok(Status::Finding) };
            report.plugins.extend(offers_for_update(&fetched, &plugins)?);
            report.losses.extend(fetched.plan.losses.iter().cloned());
            deliveries.push(Delivery::new(fetched, &address, hosts));
        }
        if deliveries.is_empty() && !options.json && !options.quiet {
            out!(
                "nothing was installed with `fnd-gen install SOURCE`; in a plugin's own project, `fnd-gen install` updates it"
            );
        }
        // The losses were shown at the install, and would bury what has changed.
        let no_losses = &[];
        consent::ask(&report.plugins, no_losses, self.yes || self.flags.dry_run, options)?;
        let no_new_copy = false;
        deliver(&deliveries, report, &machine, no_new_copy, &self.flags, options)
    }

    /// The fetched plugins that are to be updated, by their sources and their kinds of component.
    fn installed_by_source(
        &self,
        machine: &Machine,
        options: &Options,
    ) -> Result<BTreeMap<SourceAndKinds, Vec<InstalledPlugin>>> {
        let installed = installed_plugins(machine, &options.named_or_all_hosts())?;
        for given in &self.plugins.plugin {
            ensure!(
                installed.iter().any(|plugin| plugin.is_called(given)),
                "no plugin `{given}` was installed from a source; `fnd-gen list` shows them"
            );
        }
        let mut by_source: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for plugin in installed {
            let is_meant =
                self.plugins.plugin.is_empty() || self.plugins.plugin.iter().any(|given| plugin.is_called(given));
            if is_meant {
                by_source.entry((plugin.origin.source.clone(), plugin.origin.only.clone())).or_default().push(plugin);
            }
        }
        Ok(by_source)
    }
}

type SourceAndKinds = (String, Vec<ComponentKind>);

/// A plugin that one host has from a source.
struct InstalledPlugin {
    host: Host,
    name: String,
    /// The name of its entry in its catalog.
    entry: String,
    version: Option<String>,
    origin: Origin,
}

impl InstalledPlugin {
    fn is_called(&self, name: &str) -> bool {
        self.name == name || self.entry == name
    }
}

/// The plugins that came from a source.
fn installed_plugins(machine: &Machine, hosts: &[Host]) -> Result<Vec<InstalledPlugin>> {
    let mut plugins = Vec::new();
    for &host in hosts {
        for installation in Installation::find_all(machine, host)? {
            for (name, Installed { entry, version, origin, .. }) in installation.receipt.plugins {
                plugins.extend(origin.map(|origin| InstalledPlugin { host, name, entry, version, origin }));
            }
        }
    }
    Ok(plugins)
}

fn revisions_of(plugins: &[InstalledPlugin]) -> Vec<Revision> {
    plugins.iter().flat_map(|plugin| plugin.origin.revisions.clone()).collect()
}

/// The hosts may have a plugin at different commits. Each is compared with one that runs something else, if there is one.
fn offers_for_update(fetched: &Fetched, installed: &[InstalledPlugin]) -> Result<Vec<Offer>> {
    for InstalledPlugin { name, .. } in installed {
        ensure!(
            fetched.origins.contains_key(name),
            "the source no longer builds a plugin `{name}`; uninstall it, or install it anew"
        );
    }
    let mut offers = Vec::new();
    for plugin in fetched.plan.all_plugins(Host::native()) {
        let new = Release { version: plugin.version(), origin: &fetched.origins[&plugin.name] };
        let records = installed.iter().filter(|old| old.name == plugin.name);
        let releases = records.map(|old| Release { version: old.version.as_deref(), origin: &old.origin });
        let old = releases.max_by_key(|old| (old.origin.runs != new.origin.runs, old.origin != new.origin));
        offers.push(Offer::new(&plugin.name, new, old));
    }
    Ok(offers)
}

impl Delivery {
    fn new(fetched: Fetched, address: &Address, hosts: BTreeMap<Host, Vec<String>>) -> Self {
        // A folder goes by the same name as when it is installed from inside.
        let source =
            if matches!(address, Address::Folder(_)) { fetched.project.source.clone() } else { address.place() };
        Self { fetched, source, hosts }
    }
}

/// Carries the deliveries out one after the other, since two may change the same receipt.
fn deliver(
    deliveries: &[Delivery],
    mut report: SourceReport,
    machine: &Machine,
    copy: bool,
    flags: &JobFlags,
    options: &Options,
) -> Result<Status> {
    for Delivery { fetched, source, hosts } in deliveries {
        let every_plugin = &[];
        let programs = require_programs(&fetched.plan, &Vec::from_iter(hosts.keys().copied()), every_plugin)?;
        let lock = jobs::lock_installs(machine, flags)?;
        let planner = JobPlanner {
            plan: &fetched.plan,
            source,
            origins: Some(&fetched.origins),
            machine,
            programs: &programs,
            copy,
            force: flags.force,
        };
        let planned = planner.plan(hosts.iter().map(|(host, names)| (*host, names.as_slice())))?;
        if !options.json
            && !options.quiet
            && let Some(job) = planned.jobs.first()
        {
            print_changed_files(job);
        }
        let Some(outcome) = jobs::carry_out(planned.jobs, planned.refusals, flags, lock, options)? else {
            return Ok(Status::Finding);
        };
        if !flags.dry_run {
            report.next.extend(next_steps(&fetched.plan, every_plugin, &outcome.changed_hosts));
        }
        report.jobs.append(outcome.report);
    }
    report.ok = true;
    if options.json {
        print::json(&report);
    } else if !options.quiet {
        for step in BTreeSet::from_iter(&report.next) {
            out!("next, in {step}");
        }
    }
    Ok(Status::Fine)
}

/// Names what an update changes in each plugin, as one host has it.
fn print_changed_files(job: &Job<'_>) {
    for (name, plugin) in &job.old_receipt.plugins {
        let paths = job.changes.iter().filter_map(|change| change.path.strip_prefix(&plugin.root).ok());
        let files: Vec<_> = paths.map(|path| path.display()).collect();
        if !files.is_empty() {
            out!("changed in {name}: {}", list_at_most(MAX_NAMED_FILES, &files));
        }
    }
}
