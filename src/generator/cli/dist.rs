//! `fnd-gen dist`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;

use super::print::{count, out};
use super::report::{self, Access, Compared};
use super::{Options, Status, diagnostics};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::release::dist;
use crate::generator::source::Project;
use crate::generator::tree::{Changes, Destination, Lock, Tree};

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
        let Some(Compared { mut project, plan, hosts, changes, .. }) = report::compare(options, Access::Check)? else {
            return Ok(Status::Finding);
        };
        let fail = |errors: &[Diagnostic]| {
            report::fail(errors, options);
            Ok(Status::Finding)
        };
        if let Some(stale) = changes.files.first() {
            let error = Diagnostic::error(
                "release",
                format!("the output is stale: {} to build", count(changes.files.len(), "file")),
            );
            return fail(&[error.file(project.shown(&stale.path)).fix(format!(
                "run `{}`{}",
                options.command_line("build"),
                if options.out.is_some() { "; to choose where `dist` writes, use `--to`" } else { "" }
            ))]);
        }
        let start = options.locations().directory.canonicalize()?;
        let dist =
            dist::Dist::assemble(&plan, &hosts, self.binaries.as_ref().map(|folder| start.join(folder)).as_deref())?;
        let mut result =
            json!({"ok": true, "files": dist.files.len(), "platforms": dist.platforms, "missing": dist.missing});
        let mut warnings = Vec::new();
        let place = if let Some(branch) = &self.branch {
            let commit = match dist.commit(&project, &plan, branch)? {
                Ok(commit) => commit.to_string(),
                Err(error) => return fail(&[error]),
            };
            (result["branch"], result["commit"]) = (branch.as_str().into(), commit.as_str().into());
            format!("branch {branch} at {}", &commit[..12])
        } else {
            let folder = self.to.as_ref().map_or(project.root.join("dist"), |folder| start.join(folder));
            let built = project.redirect(&folder);
            ensure!(
                !project.out.starts_with(&built) && !built.starts_with(&project.out),
                "`--to` must be apart from the output folder"
            );
            let errors = write_folder(&project, &dist.files)?;
            if !errors.is_empty() {
                return fail(&errors);
            }
            if self.to.is_none() && dist::is_open_to_git(&project) {
                let warning = Diagnostic::warning(
                    "release",
                    "git does not ignore this folder, and it holds copies of the output",
                );
                warnings.push(warning.file("dist").fix("add `/dist` to .gitignore"));
            }
            result["folder"] = project.shown(&project.out).into();
            project.shown(&project.out)
        };
        if !dist.missing.is_empty() {
            let warning =
                Diagnostic::warning("release", format!("there are no programs for {}", dist.missing.join(", ")));
            warnings.push(
                warning.fix("give them with `--binaries DIR`, or users of those platforms need fnd-hook on PATH"),
            );
        }
        if options.json {
            result["diagnostics"] = json!([plan.diagnostics, warnings].concat());
            out!("{result:#}");
            return Ok(Status::Fine);
        }
        diagnostics::print(&warnings, options);
        if !options.quiet {
            let programs = if dist.platforms.is_empty() {
                String::new()
            } else {
                format!(", with programs for {}", dist.platforms.join(", "))
            };
            out!("{place}: {}{programs}", count(dist.files.len(), "file"));
        }
        Ok(Status::Fine)
    }
}

/// Under the same rules as the output folder. Returns what stopped it.
fn write_folder(project: &Project, files: &Tree) -> Result<Vec<Diagnostic>> {
    let fix = "name another folder with `--to`";
    if let Some(refusal) = project.refusal() {
        return Ok(vec![refusal.fix(fix)]);
    }
    let (lock, none) = (Lock::to_write(&project.out)?, Tree::new());
    let changes = Changes::plan(&Destination {
        project: &project.root,
        out: &project.out,
        output: files,
        project_files: &none,
        project_paths: &[],
        edits: &none,
        untouched: &[],
    })?;
    // Whatever else is in the folder would be published with it.
    let strangers = changes.conflicts.iter().map(|conflict| &conflict.path).chain(&changes.foreign);
    let error = |path: &PathBuf| {
        Diagnostic::error("not-ours", "`dist` did not write this file")
            .file(project.shown(path))
            .fix(format!("move it away, or {fix}"))
    };
    let errors: Vec<_> = strangers.map(error).collect();
    if errors.is_empty() {
        changes.apply(&lock)?;
    }
    Ok(errors)
}
