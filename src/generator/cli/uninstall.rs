//! `fnd-gen uninstall`.

use anyhow::{Result, bail};
use clap::Args;

use super::jobs::{self, Mode};
use super::print::out;
use super::{Options, Plugins, Status};
use crate::generator::install::own_machine;
use crate::generator::install::{InstallLocation, Job, Receipt};
use crate::generator::plan::Plan;
use crate::generator::render::Purpose;
use crate::generator::source::Project;
use crate::protocol::Host;

#[derive(Args)]
pub(super) struct Uninstall {
    #[command(flatten)]
    plugins: Plugins,
    #[command(flatten)]
    mode: Mode,
}

impl Uninstall {
    /// Works from the receipts alone, so that it needs no source that builds; with `--plugin`, no source at all.
    pub(super) fn run(&self, options: &Options) -> Result<Status> {
        let named = &self.plugins.plugin;
        let project = match Project::open(&options.locations())? {
            Err(mistake) if named.is_empty() => {
                bail!("{}: {}; `--plugin NAME` needs no config", mistake.file, mistake.message)
            }
            opened => opened.ok(),
        };
        let machine = own_machine(&options.locations().directory.canonicalize()?);
        let catalog = project
            .as_ref()
            .and_then(|project| Plan::of(project, Purpose::Compare).ok())
            .map(|plan| plan.catalog)
            .unwrap_or_default();
        let lock = self.mode.lock(&machine)?;
        let mut found = Vec::new();
        for host in Host::all().filter(|host| options.target.is_empty() || options.target.contains(host)) {
            // This project's own receipt must be readable.
            InstallLocation::new(&machine, host, &catalog)?.receipt()?;
            found.extend(
                InstallLocation::installed(&machine, host)?
                    .into_iter()
                    .filter(|(_, receipt)| named.is_empty() || receipt.names_any(named)),
            );
        }
        let is_ours = |receipt: &Receipt| {
            receipt.catalog == catalog || project.as_ref().is_some_and(|project| project.source == receipt.source)
        };
        if named.is_empty() || found.iter().any(|(_, receipt)| is_ours(receipt)) {
            found.retain(|(_, receipt)| is_ours(receipt));
        }
        let job = |(location, receipt): (_, Receipt)| {
            let going = receipt.own_names(named);
            Job::uninstall(location, receipt, |plugin| named.is_empty() || going.iter().any(|name| name == plugin))
        };
        let all: Vec<_> = found.into_iter().map(job).collect::<Result<_>>()?;
        if all.is_empty() && !options.json && !options.quiet {
            out!(
                "{}",
                if named.is_empty() {
                    "nothing is installed from here; `--plugin NAME` works from any folder"
                } else {
                    "no plugin of that name is installed"
                }
            );
        }
        let Some(done) = jobs::carry_out(all, Vec::new(), &self.mode, lock, options)? else {
            return Ok(Status::Finding);
        };
        if options.json {
            out!("{:#}", done.json);
        }
        Ok(if done.json["ok"] == true { Status::Fine } else { Status::Finding })
    }
}
