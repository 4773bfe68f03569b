//! The user's environment: the folders that its variables name, and the switches that keep hosts offline.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::paths;
use crate::generator::rig::Machine;
use crate::protocol::Host;

/// The user's own environment, with the hosts' online traffic switched off. Programs start in the folder `project`.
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

/// The folder where fnd-gen keeps installed plugins, and its records of them: `~/.local/share/fnd-gen` by default.
pub(crate) fn data_folder(machine: &Machine) -> Result<PathBuf> {
    Ok(folder_from_variable(machine, "XDG_DATA_HOME", ".local/share")?.join("fnd-gen"))
}

/// The folder where fnd-gen keeps the repositories that it has fetched: `~/.cache/fnd-gen` by default.
pub(crate) fn cache_folder(machine: &Machine) -> Result<PathBuf> {
    Ok(folder_from_variable(machine, "XDG_CACHE_HOME", ".cache")?.join("fnd-gen"))
}

/// The folder in which `host` keeps the user's settings.
pub(crate) fn host_home(machine: &Machine, host: Host) -> Result<PathBuf> {
    let profile = host.facts().home.profile_variable.as_ref().and_then(|variable| machine.variable(variable));
    match profile {
        Some(folder) => Ok(tidy(&machine.project.join(folder))),
        None => host_home_without_profile(machine, host),
    }
}

/// The folder of the user's settings when no profile is chosen.
pub(crate) fn host_home_without_profile(machine: &Machine, host: Host) -> Result<PathBuf> {
    let home = &host.facts().home;
    let base = match &home.variable {
        Some(variable) => folder_from_variable(machine, variable, &home.default)?,
        None => user_home(machine)?.join(&home.default),
    };
    Ok(tidy(&base.join(&home.subfolder)))
}

pub(crate) fn user_home(machine: &Machine) -> Result<PathBuf> {
    Ok(tidy(&machine.project.join(machine.home()?)))
}

/// The folder that `variable` names, else `default` below the home folder.
fn folder_from_variable(machine: &Machine, variable: &str, default: &str) -> Result<PathBuf> {
    if let Some(named) = machine.variable(variable) {
        // A relative path leads from the folder in which the host would start.
        return Ok(tidy(&machine.project.join(named)));
    }
    Ok(tidy(&machine.home()?.join(default)))
}

/// Drops doubled and trailing slashes and `.`, so that a folder has one spelling.
fn tidy(path: &Path) -> PathBuf {
    paths::native(path.components().collect())
}
