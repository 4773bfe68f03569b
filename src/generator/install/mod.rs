//! Puts plugins into the hosts on this machine, and takes them out.
//!
//! No host's config file is edited here: a host that has plugin commands is asked to do that itself.

mod binary;
pub(crate) mod entry;
pub(crate) mod installer;
mod job;
pub(crate) mod receipt;
mod transaction;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub(crate) use binary::{PLATFORMS, Programs, find_program, platform, read_program};
pub(crate) use job::{Act, Job, Request};
pub(crate) use receipt::Receipt;
pub(crate) use transaction::apply;

use super::model::with_hash;
use super::rig::Machine;
use crate::protocol::Host;

/// One marketplace's place in one host of one user.
#[derive(Clone)]
pub(crate) struct InstallLocation<'a> {
    pub(crate) machine: &'a Machine,
    pub(crate) host: Host,
    pub(crate) catalog: String,
    /// The host's own folder.
    pub(crate) home: PathBuf,
    /// Where the plugins are kept with their binaries. The host is pointed here, so the checkout may move or go.
    pub(crate) stage: PathBuf,
}

impl<'a> InstallLocation<'a> {
    pub(crate) fn new(machine: &'a Machine, host: Host, catalog: &str) -> Result<Self> {
        let home = host_home(machine, host)?;
        // A user may have several homes for one host, and each gets its own copy.
        let name = with_hash(&super::model::slug(catalog), &format!("{catalog} {}", home.display()));
        Ok(Self {
            machine,
            host,
            catalog: catalog.to_owned(),
            stage: data_folder(machine)?.join(host.id()).join(name),
            home,
        })
    }

    /// The locations in `host` that have a receipt.
    pub(crate) fn installed(machine: &'a Machine, host: Host) -> Result<Vec<(Self, Receipt)>> {
        let entries =
            data_folder(machine)?.join(host.id()).read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let mut paths: Vec<_> =
            entries.filter(|path| path.extension().is_some_and(|ending| ending == "json")).collect();
        paths.sort();
        let mut locations = Vec::new();
        for path in paths {
            // A damaged receipt is reported by the run that needs it, and stops no other.
            let Ok(Some(receipt)) = Receipt::read(&path) else { continue };
            let location = Self::new(machine, host, &receipt.catalog)?;
            locations.extend((location.receipt_path() == path).then_some((location, receipt)));
        }
        Ok(locations)
    }

    fn receipt_path(&self) -> PathBuf {
        self.stage.with_extension("json")
    }

    pub(crate) fn receipt(&self) -> Result<Option<Receipt>> {
        Receipt::read(&self.receipt_path())
    }
}

pub(crate) fn data_folder(machine: &Machine) -> Result<PathBuf> {
    Ok(folder(machine, "XDG_DATA_HOME", ".local/share")?.join("fnd-gen"))
}

/// The folder in which `host` keeps the user's settings.
pub(crate) fn host_home(machine: &Machine, host: Host) -> Result<PathBuf> {
    let home = &host.facts().home;
    let base = match &home.variable {
        Some(variable) => folder(machine, variable, &home.default)?,
        None => folder(machine, "HOME", "")?.join(&home.default),
    };
    Ok(base.join(&home.subfolder).components().collect())
}

/// The user's own machine, with the hosts' online traffic switched off.
pub(crate) fn own_machine(project: &Path) -> Machine {
    let mut machine = Machine::own(project);
    keep_hosts_offline(&mut machine);
    machine
}

/// Sets each host's own switches for its online traffic.
pub(crate) fn keep_hosts_offline(machine: &mut Machine) {
    for host in Host::all() {
        for (name, value) in &host.facts().offline {
            machine.set_variable(name, value);
        }
    }
}

/// The folder that `variable` names, else `default` below the home folder.
pub(crate) fn folder(machine: &Machine, variable: &str, default: &str) -> Result<PathBuf> {
    let named = machine.variable(variable).map(|path| machine.project.join(path));
    let path = named.or_else(|| Some(Path::new(machine.variable("HOME")?).join(default))).context("HOME is not set")?;
    Ok(path.components().collect())
}
