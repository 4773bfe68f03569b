//! `fnd-gen build`: compares a fresh build with the disk, and writes what differs.

use anyhow::Result;
use clap::Args;

use super::changes::{print_change, print_written};
use super::options::Options;
use super::pipeline::{self, Access, Compared};
use super::print::{self, out};
use super::status::Status;
use super::team::{Team, team_project};
use super::watch;
use crate::base::words::count;
use crate::generator::tree::ChangeKind;

#[derive(Args)]
pub(super) struct Build {
    /// List what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Build again whenever the source, the templates or the config change
    #[arg(long, conflicts_with = "dry_run")]
    watch: bool,
    /// Replace files in the output folder that fnd-gen did not write, where they are in the way
    #[arg(long, conflicts_with = "dry_run")]
    force: bool,
}

impl Build {
    pub(super) fn run(&self, options: &Options) -> Result<Status> {
        if self.watch {
            return watch::forever(options, || {
                // The result is dropped, which frees its lock on the output folder between builds.
                match team_project(options)? {
                    Some(project) => drop(Team::build(project, self.access(), options)?),
                    None => drop(self.build_once(options)?),
                }
                Ok(())
            });
        }
        if let Some(project) = team_project(options)? {
            return Team::build(project, self.access(), options);
        }
        let Some(compared) = self.build_once(options)? else { return Ok(Status::Finding) };
        compared.leak();
        Ok(Status::Fine)
    }

    /// Builds, and prints the result. Returns `None` once errors have been reported.
    fn build_once(&self, options: &Options) -> Result<Option<Compared>> {
        let Some(compared) = pipeline::compare(options, self.access())? else { return Ok(None) };
        if !self.dry_run {
            compared.changes.apply(&compared.lock)?;
        }
        if options.json {
            print::json(&compared.report(Status::Fine, &compared.changes.files));
        } else {
            compared.print_losses(options);
            self.print_changes(&compared, options);
            if !options.quiet {
                self.print_summary(&compared);
            }
        }
        Ok(Some(compared))
    }

    fn access(&self) -> Access {
        Access::from_flags(self.dry_run, self.force)
    }

    /// Lists every change in a dry run. A real run names the user's own files in which it updated a version, and names
    /// the generated files only with `--verbose`.
    fn print_changes(&self, compared: &Compared, options: &Options) {
        for change in &compared.changes.files {
            let is_users_file = change.kind == ChangeKind::Stamp;
            if self.dry_run {
                print_change(&compared.project, change);
            } else if options.verbose || (is_users_file && !options.quiet) {
                print_written(&compared.project, change);
            }
        }
    }

    fn print_summary(&self, compared: &Compared) {
        let folder = compared.project.display_path(&compared.project.out);
        let plugins = count(compared.plan.plugins.len(), "plugin");
        let hosts: Vec<_> = compared.hosts.iter().map(|host| host.id()).collect();
        out!("{folder}: {plugins} for {}; {}", hosts.join(", "), self.outcome(compared));
    }

    /// Says how many files the build writes and removes.
    fn outcome(&self, compared: &Compared) -> String {
        let changes = &compared.changes.files;
        if changes.is_empty() {
            return "nothing to change".to_owned();
        }
        let removed = changes.iter().filter(|change| change.wanted.is_none()).count();
        let written = count(changes.len() - removed, "file");
        if self.dry_run {
            format!("would write {written} and remove {removed}")
        } else {
            format!("wrote {written}, removed {removed}")
        }
    }
}
