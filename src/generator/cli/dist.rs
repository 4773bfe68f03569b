//! `fnd-gen dist`: checks that the output is up to date, adds the native programs,
//! and writes the result to a folder or a git branch.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use serde::Serialize;

use super::diagnostics;
use super::options::Options;
use super::pipeline::{self, Access, Compared};
use super::print::{self, out};
use super::status::Status;
use crate::base::paths::canonical;
use crate::base::text::shell_quote;
use crate::base::words::count;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::plan::Plan;
use crate::generator::release::{
    DIST_FOLDER, Distribution, Published, ReleaseError, git_would_add_dist, publish_to_branch,
};
use crate::generator::source::Project;
use crate::generator::tree::{Changes, Destination, Lock, Tree};

/// How many digits of a commit's id the summary shows.
const SHORT_ID_LENGTH: usize = 12;
const NAME_ANOTHER_FOLDER: &str = "name another folder with `--to`";

#[derive(Args)]
pub(super) struct Dist {
    /// The folder to write [default: dist, in the project]
    #[arg(long, value_name = "DIR")]
    to: Option<PathBuf>,
    /// Write one commit without parents to this branch instead; nothing is pushed
    #[arg(long, value_name = "NAME", conflicts_with = "to")]
    branch: Option<String>,
    /// A folder of programs named like fnd-hook-linux-aarch64; they win over this machine's
    #[arg(long, value_name = "DIR")]
    binaries: Option<PathBuf>,
}

impl Dist {
    pub(super) fn run(&self, options: &Options) -> Result<Status> {
        let Some(Compared { mut project, plan, hosts, changes, .. }) = pipeline::compare(options, Access::Check)?
        else {
            return Ok(Status::Finding);
        };
        if let Some(error) = stale_output_error(&project, &changes, options) {
            pipeline::fail(&[error], options);
            return Ok(Status::Finding);
        }
        let _progress = options.progress("assembling the distribution");
        let working_folder = canonical(&options.locations().directory)?;
        let binaries = self.binaries.as_ref().map(|folder| working_folder.join(folder));
        let distribution = Distribution::assemble(&plan, &hosts, binaries.as_deref())?;

        let outcome = match &self.branch {
            Some(branch) => write_branch(&project, &plan, &distribution, branch)?,
            None => {
                let folder = self.destination_folder(&project, &working_folder);
                write_folder(&mut project, &folder, &distribution.files)?
            }
        };
        match outcome {
            Outcome::Refused(errors) => {
                pipeline::fail(&errors, options);
                Ok(Status::Finding)
            }
            Outcome::Written(location) => {
                let warnings = self.warnings(&project, &distribution);
                if warnings.iter().any(Diagnostic::is_error) {
                    pipeline::fail(&warnings, options);
                    return Ok(Status::Finding);
                }
                print_result(&distribution, &location, &plan, &warnings, options);
                Ok(Status::Fine)
            }
        }
    }

    /// Returns the folder that `--to` names, or else the default one.
    fn destination_folder(&self, project: &Project, working_folder: &Path) -> PathBuf {
        match &self.to {
            Some(folder) => working_folder.join(folder),
            None => project.root.join(DIST_FOLDER),
        }
    }

    fn warnings(&self, project: &Project, distribution: &Distribution) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        let wrote_default_folder = self.branch.is_none() && self.to.is_none();
        // `write_folder` has pointed `project.out` at the folder that it wrote.
        if wrote_default_folder && git_would_add_dist(&project.out) {
            let message = "git does not ignore this folder, and it holds copies of the output";
            warnings.push(Diagnostic::warning("release", message).file(DIST_FOLDER).fix("add `/dist` to .gitignore"));
        }
        if !distribution.missing_platforms.is_empty() {
            let message = format!("there are no programs for {}", distribution.missing_platforms.join(", "));
            let fix = "give them with `--binaries DIR`, or users of those platforms need fnd-hook on PATH";
            warnings.push(Diagnostic::warning("release", message).fix(fix));
        }
        project.apply_lints(&mut warnings);
        warnings
    }
}

/// What came of writing the distribution.
enum Outcome {
    Written(Location),
    /// Nothing was written, because of these errors.
    Refused(Vec<Diagnostic>),
}

/// Where the distribution was written. The fields are keys of `dist --json`.
#[derive(Serialize)]
#[serde(untagged)]
enum Location {
    Branch { branch: String, commit: String, refs: Vec<String> },
    Folder { folder: String },
}

/// What `dist --json` prints.
#[derive(Serialize)]
struct DistReport<'a> {
    ok: bool,
    files: usize,
    /// The platforms for which the distribution has all its programs.
    platforms: &'a [&'a str],
    /// The platforms for which it lacks a program.
    missing: &'a [&'a str],
    #[serde(flatten)]
    location: &'a Location,
    diagnostics: Vec<&'a Diagnostic>,
}

/// Returns an error if a build would change any file.
fn stale_output_error(project: &Project, changes: &Changes, options: &Options) -> Option<Diagnostic> {
    let first_stale = changes.files.first()?;
    let message = format!("the output is stale: {} to build", count(changes.files.len(), "file"));
    let hint = if options.out.is_some() { "; to choose where `dist` writes, use `--to`" } else { "" };
    let fix = format!("run `{}`{hint}", options.command_line("build"));
    Some(Diagnostic::error("release", message).file(project.display_path(&first_stale.path)).fix(fix))
}

fn write_branch(project: &Project, plan: &Plan, distribution: &Distribution, branch: &str) -> Result<Outcome> {
    match publish_to_branch(distribution, project, plan, branch) {
        Ok(Published { commit, own_refs }) => {
            Ok(Outcome::Written(Location::Branch { branch: branch.to_owned(), commit, refs: own_refs }))
        }
        Err(ReleaseError::Finding(finding)) => Ok(Outcome::Refused(vec![finding])),
        Err(ReleaseError::Failure(error)) => Err(error),
    }
}

/// Makes `folder` the project's output folder, and writes `files` there under the same rules as a build.
fn write_folder(project: &mut Project, folder: &Path, files: &Tree) -> Result<Outcome> {
    let build_folder = project.redirect(folder);
    let overlaps_build = project.out.starts_with(&build_folder) || build_folder.starts_with(&project.out);
    ensure!(!overlaps_build, "`--to` must be apart from the output folder");
    if let Some(refusal) = project.refusal() {
        return Ok(Outcome::Refused(vec![refusal.fix(NAME_ANOTHER_FOLDER)]));
    }

    let lock = Lock::to_write(&project.out)?;
    // Unlike a build, `dist` writes nothing outside its folder and leaves out no host. So the last five are empty.
    let changes = Changes::plan(&Destination {
        project: &project.root,
        out: &project.out,
        output: files,
        project_files: &Tree::new(),
        project_paths: &[],
        unlisted_project_files: &[],
        edits: &Tree::new(),
        untouched: &[],
    })?;
    let errors = foreign_file_errors(project, &changes);
    if !errors.is_empty() {
        return Ok(Outcome::Refused(errors));
    }
    changes.apply(&lock)?;
    Ok(Outcome::Written(Location::Folder { folder: project.display_path(&project.out) }))
}

/// Returns an error for each file in the folder that `dist` did not write, since such a file would be published too.
fn foreign_file_errors(project: &Project, changes: &Changes) -> Vec<Diagnostic> {
    let in_the_way = changes.conflicts.iter().map(|conflict| &conflict.path);
    let mut errors = Vec::new();
    for path in in_the_way.chain(&changes.foreign) {
        let error = Diagnostic::error("not-ours", "`dist` did not write this file");
        errors.push(error.file(project.display_path(path)).fix(format!("move it away, or {NAME_ANOTHER_FOLDER}")));
    }
    errors
}

fn print_result(
    distribution: &Distribution,
    location: &Location,
    plan: &Plan,
    warnings: &[Diagnostic],
    options: &Options,
) {
    if options.json {
        let report = DistReport {
            ok: true,
            files: distribution.files.len(),
            platforms: &distribution.complete_platforms,
            missing: &distribution.missing_platforms,
            location,
            diagnostics: plan.diagnostics.iter().chain(warnings).collect(),
        };
        print::json(&report);
        return;
    }
    diagnostics::print(warnings, options);
    if !options.quiet {
        print_summary(distribution, location);
    }
}

fn print_summary(distribution: &Distribution, location: &Location) {
    let place = match location {
        Location::Branch { branch, commit, .. } => format!("branch {branch} at {}", &commit[..SHORT_ID_LENGTH]),
        Location::Folder { folder } => folder.clone(),
    };
    let files = count(distribution.files.len(), "file");
    if distribution.complete_platforms.is_empty() {
        out!("{place}: {files}");
    } else {
        out!("{place}: {files}, with programs for {}", distribution.complete_platforms.join(", "));
    }
    if let Location::Branch { branch, refs, .. } = location
        && !refs.is_empty()
    {
        out!("{}, for the hosts that install one plugin from a ref of its own", count(refs.len(), "more ref"));
        let refspecs = [branch.clone(), format!("refs/heads/{branch}--*"), format!("refs/tags/{branch}--*")];
        out!("next: `git push --force origin {}`", refspecs.map(|refspec| shell_quote(&refspec)).join(" "));
    }
}
