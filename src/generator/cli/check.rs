//! `fnd-gen check`: reports the drift, which is how the disk differs from a fresh build. It writes nothing.

use anyhow::Result;
use clap::Args;

use super::annotation::Annotation;
use super::changes::{print_change, print_diff};
use super::diagnostics;
use super::options::Options;
use super::pipeline::{self, Access, Compared};
use super::print::{self, out};
use super::status::Status;
use crate::base::words::count;
use crate::generator::diagnostic::{Diagnostic, Severity};
use crate::generator::release::unreleased_changes;
use crate::generator::tree::Change;

#[derive(Args)]
pub(super) struct Check {
    /// Also fail if a plugin differs from its release tag and still has that release's version
    #[arg(long)]
    release: bool,
}

impl Check {
    pub(super) fn run(&self, options: &Options) -> Result<Status> {
        let Some(mut compared) = pipeline::compare(options, Access::Check)? else { return Ok(Status::Finding) };
        if self.release {
            check_releases(&mut compared, options)?;
        }
        // The output folder lists the files that fnd-gen owns in `.fnd-gen-files`, which may be stale by itself.
        let stale_file_list = compared.changes.stale_list();
        let drift: Vec<_> = compared.changes.files.iter().chain(&stale_file_list).collect();
        let is_fine = drift.is_empty() && !compared.plan.diagnostics.iter().any(fails_check);
        let status = Status::fine_if(is_fine);

        if options.json {
            print::json(&compared.report(status, drift));
        } else if !drift.is_empty() {
            print_drift(&compared, &drift, options);
        } else if is_fine && !options.quiet {
            out!("{} is up to date", compared.project.display_path(&compared.project.out));
        }
        compared.leak();
        Ok(status)
    }
}

/// Adds the findings of `--release` to the plan's diagnostics. Those were printed earlier, so this prints the new ones.
fn check_releases(compared: &mut Compared, options: &Options) -> Result<()> {
    let mut findings = unreleased_changes(&compared.project, &compared.plan, &compared.hosts)?;
    findings.sort();
    if !options.json {
        diagnostics::print(&findings, options);
    }
    compared.plan.diagnostics.extend(findings);
    Ok(())
}

/// Whether a diagnostic makes `check` fail: an error, or the warning of a stale version in the source's
/// `marketplace.json`. A build never edits that file, so the stale version does not show as drift.
fn fails_check(diagnostic: &Diagnostic) -> bool {
    diagnostic.is_error() || diagnostic.is_stale_stamp()
}

/// Prints each file that differs, and then the command that brings them up to date.
fn print_drift(compared: &Compared, drift: &[&Change], options: &Options) {
    let build_command = options.command_line("build");
    for change in drift {
        print_change(&compared.project, change);
        if !options.quiet {
            print_diff(&compared.project, change);
        }
        if options.annotates() {
            let annotation = Annotation {
                severity: Severity::Error,
                title: "drift",
                file: &compared.project.display_path(&change.path),
                place: None,
                message: format!("{}: run `{build_command}`", change.kind.word()),
            };
            annotation.print();
        }
    }
    let verb = if drift.len() == 1 { "differs" } else { "differ" };
    out!("{} {verb}; run `{build_command}`", count(drift.len(), "file"));
}
