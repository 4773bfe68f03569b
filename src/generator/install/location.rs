//! Where an install keeps its files, and its receipt: the record of the plugins and files that it has installed.

use std::path::PathBuf;

use anyhow::Result;

use super::environment::{data_folder, host_home};
use super::host_files::paths_in;
use super::receipt::Receipt;
use crate::generator::model::{Plugin, slug, with_hash};
use crate::generator::plan::plugin_folder;
use crate::generator::rig::Machine;
use crate::protocol::Host;

const RECEIPT_EXTENSION: &str = "json";

/// One marketplace's place in one host of one user.
#[derive(Clone)]
pub(crate) struct InstallLocation<'a> {
    pub(crate) machine: &'a Machine,
    pub(crate) host: Host,
    /// The marketplace's name.
    pub(crate) marketplace_name: String,
    /// The folder of the host's user settings, such as `~/.claude`.
    pub(crate) home: PathBuf,
    /// The folder, in fnd-gen's data folder, where the plugins are kept with their binaries. The host is pointed here
    /// and not at the project, so the project may be moved or deleted.
    pub(crate) stage: PathBuf,
}

impl<'a> InstallLocation<'a> {
    pub(crate) fn new(machine: &'a Machine, host: Host, catalog: &str) -> Result<Self> {
        let home = host_home(machine, host)?;
        // A user may have several homes for one host, and each gets its own copy.
        let stage_name = with_hash(&slug(catalog), &format!("{catalog} {}", home.display()));
        let stage = data_folder(machine)?.join(host.id()).join(stage_name);
        Ok(Self { machine, host, marketplace_name: catalog.to_owned(), home, stage })
    }

    /// Reads the receipt, if anything was installed here.
    pub(crate) fn receipt(&self) -> Result<Option<Receipt>> {
        Receipt::read(&self.receipt_path())
    }

    pub(super) fn receipt_path(&self) -> PathBuf {
        self.stage.with_extension(RECEIPT_EXTENSION)
    }

    /// A plugin's folder in the stage, which is laid out like the output folder.
    pub(crate) fn staged_folder(&self, plugin: &Plugin) -> PathBuf {
        plugin_folder(self.host, plugin).under(&self.stage)
    }

    /// Runs the host's program, which must succeed.
    pub(crate) fn run_host(&self, arguments: &[&str]) -> Result<()> {
        let mut command = self.machine.command(&self.host.facts().program);
        self.machine.output(command.args(arguments))?;
        Ok(())
    }
}

/// A location that has been installed into, and its receipt.
pub(crate) struct Installation<'a> {
    pub(crate) location: InstallLocation<'a>,
    pub(crate) receipt: Receipt,
}

impl<'a> Installation<'a> {
    /// Finds all that is installed in the host's present home.
    pub(crate) fn find_all(machine: &'a Machine, host: Host) -> Result<Vec<Self>> {
        let mut receipt_paths = paths_in(&data_folder(machine)?.join(host.id()));
        receipt_paths.retain(|path| path.extension().is_some_and(|extension| extension == RECEIPT_EXTENSION));
        receipt_paths.sort();

        let mut installations = Vec::new();
        for path in receipt_paths {
            // A damaged receipt is skipped here. An install into that receipt's own location reports it.
            let Ok(Some(receipt)) = Receipt::read(&path) else { continue };
            let location = InstallLocation::new(machine, host, &receipt.catalog)?;
            let is_for_this_home = location.receipt_path() == path;
            if is_for_this_home {
                installations.push(Self { location, receipt });
            }
        }
        Ok(installations)
    }
}
