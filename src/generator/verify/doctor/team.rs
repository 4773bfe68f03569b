//! The rows for a clone of a team's repository: whether its project files are current, and what this machine needs for
//! them. Nothing of the repository's is run, and no host is started.

use std::env;
use std::path::PathBuf;

use super::project::{platform_row, source_row};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::install::find_in_folders;
use crate::generator::rig::Machine;
use crate::generator::source::Project;
use crate::generator::team::{LockFile, TeamPlan, team_hosts};
use crate::generator::verify::row::{Check, Row, some_of};
use crate::protocol::Host;
use crate::protocol::policy::{HOOK_PROGRAM, PROGRAMS, launcher, program_variable};

/// A repository with what a build would do in it.
pub(crate) struct TeamDoctor<'a> {
    pub(crate) project: &'a Project,
    pub(crate) lock_file: &'a LockFile,
    pub(crate) plan: &'a TeamPlan,
    pub(crate) machine: &'a Machine,
    /// Whether the user asked about these very hosts, so that one without project files is a failure.
    pub(crate) are_hosts_named: bool,
}

impl TeamDoctor<'_> {
    /// The rows about the repository come first, and then those of the `hosts`.
    pub(crate) fn rows(&self, hosts: &[Host]) -> Vec<Row> {
        let mut rows = vec![platform_row(), source_row(&self.plan.diagnostics)];
        if self.plan.diagnostics.iter().any(Diagnostic::is_error) {
            return rows;
        }
        rows.push(self.output_row());
        for program in PROGRAMS {
            if self.lock_file.files.iter().any(|file| file.ends_with(&launcher(program))) {
                rows.push(self.program_row(program));
            }
        }
        rows.extend(hosts.iter().filter_map(|host| self.host_row(*host)));
        rows
    }

    fn output_row(&self) -> Row {
        if self.plan.changes.is_empty() {
            return Row::pass(Check::Output, "the project files are up to date");
        }
        let paths: Vec<_> = self.plan.changes.iter().map(|change| self.project.display_path(&change.path)).collect();
        Row::fail(Check::Output, format!("a build would change {}", some_of(&paths)), "run `fnd-gen build`")
    }

    /// The repository holds only the launchers, so each teammate brings the program.
    fn program_row(&self, program: &str) -> Row {
        let path = self.find_as_launcher_does(program);
        let version = path.and_then(|path| self.machine.output(self.machine.command(path).arg("--version")).ok());
        if let Some(version) = version.filter(|version| version.starts_with(program)) {
            return Row::pass(Check::Hooks, format!("the repository's launchers find {}", version.trim()));
        }
        let effect = if program == HOOK_PROGRAM { "the repository's hooks are off" } else { "some skills will fail" };
        let fix = format!("put {program} on PATH; it is installed together with fnd-gen");
        Row::fail(Check::Hooks, format!("{program} cannot run, so {effect}"), fix)
    }

    /// A relative path would name a program of the repository's, so it counts for nothing.
    fn find_as_launcher_does(&self, program: &str) -> Option<PathBuf> {
        if let Some(named) = self.machine.variable(&program_variable(program)).filter(|path| !path.is_empty()) {
            return Some(PathBuf::from(named)).filter(|path| path.is_absolute());
        }
        find_in_folders(program, env::split_paths(self.machine.variable("PATH")?))
    }

    /// An editor need not be on `PATH`, so each target gets its row whether it is found or not.
    fn host_row(&self, host: Host) -> Option<Row> {
        let facts = host.facts();
        let is_target = team_hosts(self.project).contains(&host);
        let row = if !is_target && self.are_hosts_named {
            let fix = "add it to `targets` in fnd-gen.toml, and run `fnd-gen build`";
            Row::fail(Check::Install, "the repository has no files for it", fix)
        } else if !is_target {
            self.machine.find(&facts.program)?;
            Row::skip(Check::Install, "it is on this machine, and is not among the `targets` in fnd-gen.toml")
        } else if let Some(step) = &facts.teammates_step {
            Row::skip(Check::Trust, format!("left to you: {step}"))
        } else {
            Row::pass(Check::Install, "the repository has its files, and it asks for nothing")
        };
        Some(row.with_host(host))
    }
}
