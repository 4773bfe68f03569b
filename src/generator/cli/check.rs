//! `fnd-gen check`: reports the drift, which is how the disk differs from a fresh build. It writes nothing.

use anyhow::Result;
use clap::Args;

use super::annotation::Annotation;
use super::changes::{print_change, print_diff};
use super::diagnostics;
use super::options::Options;
use super::pipeline::{self, Access, Compared};
use super::print::{self, ERROR, err, out};
use super::status::Status;
use super::team::{Team, team_project};
use crate::base::words::count;
use crate::generator::diagnostic::{Cost, Diagnostic, Severity};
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
        if let Some(project) = team_project(options)? {
            return Team::build(project, Access::Check, options);
        }
        let Some(mut compared) = pipeline::compare(options, Access::Check)? else { return Ok(Status::Finding) };
        self.add_own_findings(&mut compared, options)?;
        // The output folder lists the files that fnd-gen owns in `.fnd-gen-files`, which may be stale by itself.
        let stale_file_list = compared.changes.stale_list();
        let drift: Vec<_> = compared.changes.files.iter().chain(&stale_file_list).collect();
        let errors = compared.plan.diagnostics.iter().filter(|found| found.is_error()).count();
        let is_fine = drift.is_empty() && errors == 0;
        let status = Status::fine_if(is_fine);

        if options.json {
            print::json(&compared.report(status, drift));
        } else if !drift.is_empty() {
            print_drift(&compared, &drift, options);
        } else if errors > 0 {
            err!("{}: {}", ERROR.paint("error"), count(errors, "error"));
        } else if !options.quiet {
            out!("{} is up to date", compared.project.display_path(&compared.project.out));
        }
        compared.leak();
        Ok(status)
    }

    /// Adds what only `check` looks for to the plan's diagnostics. Those were printed earlier, so this prints the new ones.
    fn add_own_findings(&self, compared: &mut Compared, options: &Options) -> Result<()> {
        let project = &compared.project;
        let mut findings = Vec::new();
        if self.release {
            // These are only reported, so `[lints]` may lower any of them.
            let unreleased = unreleased_changes(project, &compared.plan, &compared.hosts)?;
            findings.extend(unreleased.into_iter().map(|finding| finding.costs(Cost::Nothing)));
        }
        if self.release || !project.is_foreign {
            let stale_entries = compared.plan.diagnostics.iter().filter(|found| found.is_stale_stamp());
            // Once `[lints]` has lowered such an error, it would only repeat the warning.
            findings.extend(stale_entries.map(stale_entry_error).filter(|error| project.lint_level(error).is_none()));
        }
        project.apply_lints(&mut findings);
        findings.sort();
        if !options.json {
            diagnostics::print(&findings, options);
        }
        compared.plan.diagnostics.extend(findings);
        Ok(())
    }
}

/// The error for a stale version in the source's `marketplace.json`. A build never edits that file, so the stale version
/// does not show as drift.
fn stale_entry_error(warning: &Diagnostic) -> Diagnostic {
    let error = Diagnostic::error("stamp", "the source states two versions of one plugin").costs(Cost::Nothing);
    error.file(&warning.file).fix("give the catalog's entry the manifest's version, or none")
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
