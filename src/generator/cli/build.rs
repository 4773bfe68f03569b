//! `fnd-gen build`: compares a fresh build with the disk, and writes what differs.

use anyhow::Result;
use clap::Args;

use super::changes::{print_change, print_written};
use super::options::Options;
use super::pipeline::{self, Access, Compared, Planned};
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
            return self.keep_building(options);
        }
        if let Some(project) = team_project(options)? {
            return Team::build(project, self.access(), options);
        }
        let Some(compared) = self.build_once(options)? else { return Ok(Status::Finding) };
        compared.leak();
        Ok(Status::Fine)
    }

    /// Builds whenever an input changes. The last build's plan is kept, so that most edits need only a part of a build.
    fn keep_building(&self, options: &Options) -> Result<Status> {
        let mut last_build: Option<Planned> = None;
        watch::forever(options, |only_edited_file| {
            // After a failure here, the whole build below either mends the output or reports the cause.
            if let (Some(last), Some(edited)) = (last_build.take(), only_edited_file)
                && let Ok(Some(compared)) = pipeline::write_after_edit(last, edited, options)
            {
                self.print_result(&compared, options);
                last_build = Some(compared.unlock());
            } else if let Some(project) = team_project(options)? {
                Team::build(project, self.access(), options)?;
            } else {
                last_build = self.build_once(options)?.map(Compared::unlock);
            }
            Ok(())
        })
    }

    /// Builds, and prints the result. Returns `None` once errors have been reported.
    fn build_once(&self, options: &Options) -> Result<Option<Compared>> {
        let Some(compared) = pipeline::compare(options, self.access())? else { return Ok(None) };
        if !self.dry_run {
            let _progress = options.progress("writing the output");
            compared.changes.apply(&compared.lock)?;
        }
        self.print_result(&compared, options);
        Ok(Some(compared))
    }

    fn print_result(&self, compared: &Compared, options: &Options) {
        if options.json {
            print::json(&compared.report(Status::Fine, &compared.changes.files));
            return;
        }
        compared.print_losses(options);
        self.print_changes(compared, options);
        if !options.quiet {
            self.print_summary(compared);
        }
    }

    fn access(&self) -> Access {
        Access::from_flags(self.dry_run, self.force)
    }

    /// Lists every change in a dry run. A real run names the user's own files in which it updated a version, and new
    /// files outside the output folder. It names the other generated files only with `--verbose`.
    fn print_changes(&self, compared: &Compared, options: &Options) {
        for change in &compared.changes.files {
            let is_new_outside = change.kind == ChangeKind::Missing && !change.path.starts_with(&compared.project.out);
            let is_notable = change.kind == ChangeKind::Stamp || is_new_outside;
            if self.dry_run {
                print_change(&compared.project, change);
            } else if options.verbose || (is_notable && !options.quiet) {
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
