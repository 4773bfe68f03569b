//! An empty home folder in which any host can run, and which goes away afterwards.

use std::ffi::OsString;

use anyhow::Result;
use tempfile::TempDir;

use crate::base::paths::canonical;
use crate::generator::install::keep_hosts_offline;
use crate::generator::rig::Machine;
use crate::generator::verify::probe::probe;
use crate::protocol::Host;

/// Where the scratch homes are made. Some hosts refuse a home in the usual temporary folder.
const SCRATCH_PARENT: &str = "/var/tmp";

pub(super) struct ScratchHome {
    pub(super) machine: Machine,
    _folder: TempDir,
}

impl ScratchHome {
    /// `search_path` is the value of `PATH`.
    pub(super) fn new(search_path: OsString) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("fnd-smoke-").tempdir_in(SCRATCH_PARENT)?;
        let home = canonical(folder.path())?;
        let mut machine = Machine::scratch(&home, search_path)?;
        // A plugin's hook or server may start another host, so the home is made ready for all of them.
        keep_hosts_offline(&mut machine);
        for probe in Host::all().filter_map(probe) {
            probe.driver().prepare_home(&mut machine, &home)?;
        }
        Ok(Self { machine, _folder: folder })
    }
}
