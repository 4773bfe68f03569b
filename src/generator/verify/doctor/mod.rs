//! Will this host load the plugin? The doctor reads and asks, and changes nothing.

mod installed;
mod probes;
mod project;
pub(crate) mod report;
pub(crate) mod trace;

use anyhow::Result;
use rayon::prelude::*;

use super::Row;
use crate::generator::install::{InstallLocation, Programs};
use crate::generator::model::Plugin;
use crate::generator::plan::Plan;
use crate::generator::rig::Machine;
use crate::generator::source::Project;
use crate::protocol::Host;

pub(crate) struct Doctor<'a> {
    pub(crate) project: &'a Project,
    pub(crate) plan: &'a Plan,
    pub(crate) machine: &'a Machine,
    pub(crate) hosts: &'a [Host],
    /// Empty for all.
    pub(crate) plugins: &'a [String],
    /// Whether the user named the hosts or plugins, and so expects them to be installed.
    pub(crate) named: bool,
    pub(crate) probe: bool,
}

impl Doctor<'_> {
    pub(crate) fn rows(&self) -> Result<Vec<Row>> {
        let mut rows = vec![project::platform(), project::source(self.plan)];
        if self.plan.has_errors() {
            rows.push(Row::skip("install", "nothing else can be checked until the source builds"));
            return Ok(rows);
        }
        let on_hosts = || {
            let programs = self.plan.read_programs(self.hosts, self.plugins, drop);
            self.hosts.par_iter().map(|host| self.on_host(*host, &programs)).collect::<Result<Vec<_>>>()
        };
        let (on_hosts, output) = rayon::join(on_hosts, || self.output());
        rows.extend(output?);
        rows.extend(on_hosts?.into_iter().flatten());
        Ok(rows)
    }

    fn selected(&self, host: Host) -> Vec<&Plugin> {
        self.plan.select(host, self.plugins)
    }

    fn on_host(&self, host: Host, programs: &Programs) -> Result<Vec<Row>> {
        let location = InstallLocation::new(self.machine, host, &self.plan.catalog)?;
        let install = format!("run `fnd-gen install --target {host}`");
        let mut rows = match location.receipt() {
            Err(error) => vec![Row::fail(
                "install",
                format!("{error:#}"),
                "restore that file, or remove it and install again with `--force`",
            )],
            Ok(Some(receipt)) if !receipt.plugins.is_empty() => {
                let mut rows = self.installed(&location, &receipt, programs)?;
                rows.extend(self.ask_host(&location, &receipt));
                rows
            }
            Ok(_) if self.named => vec![Row::fail("install", "not installed by fnd-gen", install)],
            Ok(_) if location.has_host() => vec![Row::warn("install", "not installed by fnd-gen", install)],
            Ok(_) => vec![Row::skip("install", format!("{} is not on this machine", host.title()))],
        };
        if rows.len() == 1 && (self.named || location.has_host()) {
            rows.extend(self.hooks_without_install(host));
        }
        Ok(rows.into_iter().map(|row| row.on(host)).collect())
    }
}
