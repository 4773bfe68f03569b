//! Finds out whether each host will load the plugins. The doctor reads and asks, and changes nothing.
//!
//! Each check gives a row. The rows of `project` and `servers` hold for every host. For each host, `installed` compares
//! the install with the source, `hooks` sends an event to the installed hooks, and `ask_host` asks the host itself what
//! it has loaded. `trace` and `savings` make no rows: they sum up the runtime's logs. `team` has the rows for a
//! team's repository, in which nothing is installed.

mod ask_host;
mod hooks;
mod inputs;
mod installed;
mod project;
pub(crate) mod savings;
mod servers;
mod team;
pub(crate) mod trace;

use anyhow::Result;
use rayon::prelude::*;

pub(crate) use self::inputs::Doctor;
pub(crate) use self::team::TeamDoctor;
use super::row::{Check, Row};
use crate::generator::install::{InstallLocation, Programs};
use crate::protocol::Host;

impl Doctor<'_> {
    /// Runs every check. The rows about the project come first, and then those of each host.
    pub(crate) fn rows(&self) -> Result<Vec<Row>> {
        let mut rows = vec![project::platform_row(), project::source_row(&self.plan.diagnostics)];
        if self.plan.has_errors() {
            rows.push(Row::skip(Check::Install, "nothing else can be checked until the source builds"));
            return Ok(rows);
        }
        let (host_rows, build_rows) = rayon::join(|| self.rows_of_all_hosts(), || self.rows_of_build());
        rows.extend(build_rows?);
        rows.extend(host_rows?);
        Ok(rows)
    }

    fn rows_of_build(&self) -> Result<Vec<Row>> {
        let mut rows = project::output_rows(self)?;
        rows.extend(servers::rows(self));
        rows.extend(project::override_rows(&self.machine.project));
        Ok(rows)
    }

    fn rows_of_all_hosts(&self) -> Result<Vec<Row>> {
        // If a program such as `fnd-hook` cannot be read, its installed copy is just not compared with it.
        let programs = self.plan.read_programs(self.hosts, self.plugins, |_error| {});
        let rows_by_host: Vec<Vec<Row>> =
            self.hosts.par_iter().map(|&host| self.rows_of_host(host, &programs)).collect::<Result<_>>()?;
        Ok(rows_by_host.into_iter().flatten().collect())
    }

    fn rows_of_host(&self, host: Host, programs: &Programs) -> Result<Vec<Row>> {
        let location = InstallLocation::new(self.machine, host, &self.plan.marketplace_name)?;
        // The receipt records what fnd-gen has installed at this location.
        let rows = match location.receipt() {
            Ok(Some(receipt)) if !receipt.plugins.is_empty() => {
                let mut rows = installed::rows(self, &location, &receipt, programs)?;
                rows.extend(ask_host::rows(self, &location, &receipt));
                rows
            }
            Ok(_) => self.rows_without_install(&location, self.not_installed_row(&location)),
            Err(error) => {
                let fix = "restore that file, or remove it and install again with `--force`";
                self.rows_without_install(&location, Row::fail(Check::Install, format!("{error:#}"), fix))
            }
        };
        Ok(rows.into_iter().map(|row| row.with_host(host)).collect())
    }

    /// The rows of a host with no install to examine. `install_row` says why there is none.
    fn rows_without_install(&self, location: &InstallLocation<'_>, install_row: Row) -> Vec<Row> {
        let mut rows = vec![install_row];
        if self.expects_install || location.has_host() {
            rows.extend(hooks::output_folder_row(self, location.host));
        }
        rows
    }

    fn not_installed_row(&self, location: &InstallLocation<'_>) -> Row {
        let detail = "not installed by fnd-gen";
        let fix = installed::install_advice(location.host);
        if self.expects_install {
            Row::fail(Check::Install, detail, fix)
        } else if location.has_host() {
            Row::warn(Check::Install, detail, fix)
        } else {
            Row::skip(Check::Install, format!("{} is not on this machine", location.host.title()))
        }
    }
}
