//! `fnd-tools worktree`: a checkout of its own for one task, ready for a dev server.
//!
//! `repository` adds the worktree, and `local_files` copies git-ignored files such as `.env` into it. This file runs
//! those steps, finds a port for the dev server and prints what to do next.

mod local_files;
mod repository;

use std::net::TcpListener;
use std::path::Path;

use anyhow::{Context, Result};

use self::repository::Repository;
use super::failure::Status;
use super::git::git;
use super::report::{say, yes_or_no};
use super::shopify;
use super::task_folder::{TaskFolder, check_work_id};
use super::task_notes::{self, DEV_PORT};
use crate::base::process;
use crate::base::text::shell_quote;

/// The first port for a task's dev server. The main checkout's dev server uses 9292.
const FIRST_PORT: u16 = 9293;
const PORT_COUNT: u16 = 1000;

/// The arguments of `fnd-tools worktree`.
#[derive(clap::Args)]
pub(super) struct Worktree {
    /// A ticket's key, or a kebab-case slug
    work_id: String,
    /// The branch to start from [default: `base-branch` in the project's settings, else develop]
    #[arg(conflicts_with = "remove")]
    base: Option<String>,
    /// Remove the worktree. Its branch, workspace and theme stay
    #[arg(long)]
    remove: bool,
    /// Remove it even with uncommitted changes or a detached HEAD
    #[arg(long, requires = "remove")]
    force: bool,
    /// Do not run `npm ci`
    #[arg(long, conflicts_with = "remove")]
    no_install: bool,
}

impl Worktree {
    pub(super) fn run(&self) -> Result<()> {
        check_work_id(&self.work_id)?;
        let here = std::env::current_dir()?;
        let repository = Repository::lock(&here)?;
        if self.remove { self.remove_from(&repository) } else { self.create_in(repository, &here) }
    }

    /// Creates the worktree, or reuses the task's existing worktree and adds whatever it lacks.
    fn create_in(&self, repository: Repository, here: &Path) -> Result<()> {
        let main_checkout = repository.main_checkout.clone();
        let path = repository.worktree_path(&self.work_id);
        let is_reused = repository.has_worktree(&path) && path.is_dir();
        if !is_reused {
            repository.add_worktree(&self.work_id, self.base.clone())?;
        }
        let this_checkout = git(here, &["rev-parse", "--show-toplevel"])?;
        let is_unpinned = local_files::provide(&main_checkout, Path::new(&this_checkout), &path)?;
        let port = claim_port(&main_checkout, &self.work_id)?;
        // Dropping `repository` releases its lock. The port is in the task's notes by now, so no parallel run takes it.
        drop(repository);

        say("worktree", path.display());
        say("branch", git(&path, &["branch", "--show-current"])?);
        say("port", port);
        say("reused", yes_or_no(is_reused));
        say("toml_unpinned", yes_or_no(is_unpinned));
        if !self.no_install {
            install_packages(&path);
        }
        say("cd", format!("cd {}", shell_quote(&path.to_string_lossy())));
        say("dev", shopify::dev_command(&main_checkout, &self.work_id)?);
        Ok(())
    }

    fn remove_from(&self, repository: &Repository) -> Result<()> {
        let path = repository.worktree_path(&self.work_id);
        let target = path.to_string_lossy();
        if !repository.has_worktree(&path) {
            return Err(Status::Refused.because("no_worktree", format!("{target} is no worktree of this repository")));
        }
        if path.is_dir() && !self.force {
            repository::check_nothing_is_lost(&path)?;
        }
        git(&repository.main_checkout, &["worktree", "remove", "--force", &target])?;
        say("removed", target);
        Ok(())
    }
}

/// Returns the port that the task's `notes.md` records. If there is none, finds a free port and records it there.
fn claim_port(main_checkout: &Path, work_id: &str) -> Result<u64> {
    let claims = task_notes::read_all(main_checkout, DEV_PORT);
    if let Some(port) = task_notes::latest_of(&claims, work_id) {
        return Ok(port);
    }
    // Another task's dev server may not be running yet, so a port in any task's notes counts as taken.
    let port = (FIRST_PORT..FIRST_PORT + PORT_COUNT)
        .filter(|port| claims.iter().all(|claim| claim.value != u64::from(*port)))
        .find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok())
        .context("no port is free")?;
    task_notes::replace(&TaskFolder::open(main_checkout, work_id)?, DEV_PORT, &port.to_string())?;
    Ok(port.into())
}

/// Runs `npm ci` if the worktree has a lock file and no packages yet. A failure is only a warning.
fn install_packages(worktree: &Path) {
    if !worktree.join("package-lock.json").exists() || worktree.join("node_modules").exists() {
        return;
    }
    // Standard output is for our `key=value` lines.
    let installed = process::command("npm").arg("ci").current_dir(worktree).stdout(std::io::stderr()).status();
    if !installed.is_ok_and(|status| status.success()) {
        say("warn", "npm_ci_failed");
    }
}
