//! `fnd-tools worktree`.

use std::io::Write;
use std::net::TcpListener;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::file::write_whole;
use super::git::{self, git};
use super::report::{Status, say};
use super::{setting, shopify};
use crate::base::text::shell_quote;
use crate::project::workspace::TASKS;

/// The main checkout's dev server has the one below.
const FIRST_PORT: u16 = 9293;
/// Copied, not shared: two sessions must not write to one file.
const LOCAL_FILES: [&str; 3] = [shopify::CONFIG_FILE, ".env", ".claude/settings.local.json"];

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

/// The values of the `- key: value` lines in a task's notes, by work id.
pub(super) fn recorded(top: &Path, key: &str) -> Vec<(String, u64)> {
    let of_task = |task: std::fs::DirEntry| {
        let notes =
            String::from_utf8_lossy(&std::fs::read(task.path().join("notes.md")).unwrap_or_default()).into_owned();
        let value = |line: &str| {
            let value = line.trim_start_matches(['\u{feff}', '-', '*', ' ']).strip_prefix(key)?.strip_prefix(':')?;
            value.split_whitespace().next()?.trim_matches('`').parse().ok()
        };
        notes
            .lines()
            .filter_map(value)
            .map(|value| (task.file_name().to_string_lossy().into_owned(), value))
            .collect::<Vec<_>>()
    };
    top.join(TASKS).read_dir().into_iter().flatten().flatten().flat_map(of_task).collect()
}

impl Worktree {
    pub(super) fn run(&self) -> Result<()> {
        let id = &self.work_id;
        if !id.starts_with(|c: char| c.is_ascii_alphanumeric())
            || id.len() > 100
            || !id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        {
            return Err(Status::Usage
                .because("invalid_work_id", "give a ticket's key such as SHOP-42, or a slug such as header-refactor"));
        }
        let here = std::env::current_dir()?;
        let common = git::common_folder(&here).map_err(|error| Status::Refused.because("not_a_repository", error))?;
        // Parallel runs take turns until each has its port on record.
        let lock = std::fs::File::open(&common).and_then(|lock| lock.lock().map(|()| lock))?;
        let listed = git(&here, &["worktree", "list", "--porcelain"])?;
        let all: Vec<_> = listed.lines().filter_map(|line| line.strip_prefix("worktree ")).map(PathBuf::from).collect();
        let main = all.first().context("git lists no worktree")?;
        let path = main.with_file_name(format!("{}-{id}", main.file_name().unwrap_or_default().display()));
        if self.remove {
            return self.take_away(main, &path, all.contains(&path));
        }
        let is_reused = all.contains(&path) && path.is_dir();
        if !is_reused {
            self.add(main, &path, all.contains(&path))?;
        }
        let is_unpinned = furnish(main, Path::new(&git(&here, &["rev-parse", "--show-toplevel"])?), &path)?;
        let port = self.claim_port(main)?;
        drop(lock);
        say("worktree", path.display());
        say("branch", git(&path, &["branch", "--show-current"])?);
        say("port", port);
        say("reused", if is_reused { "yes" } else { "no" });
        say("toml_unpinned", if is_unpinned { "yes" } else { "no" });
        if !self.no_install && path.join("package-lock.json").exists() && !path.join("node_modules").exists() {
            let installed =
                std::process::Command::new("npm").arg("ci").current_dir(&path).stdout(std::io::stderr()).status();
            if !installed.is_ok_and(|status| status.success()) {
                say("warn", "npm_ci_failed");
            }
        }
        let is_foundation = crate::runtime::profile().ok().flatten().is_some_and(|profile| profile == "foundation");
        let dev = setting("dev-command")?
            .unwrap_or_else(|| if is_foundation { "npm run dev --" } else { "shopify theme dev" }.to_owned());
        let theme = recorded(main, "session-theme")
            .into_iter()
            .rfind(|(task, _)| task == id)
            .map(|(_, theme)| theme.to_string());
        say("cd", format!("cd {}", shell_quote(&path.to_string_lossy())));
        say("dev", format!("{dev} --theme {} --port {port}", theme.as_deref().unwrap_or("<theme-id>")));
        Ok(())
    }

    fn add(&self, main: &Path, path: &Path, was_deleted: bool) -> Result<()> {
        let (branch, target) = (
            format!("{}{}", setting("branch-prefix")?.as_deref().unwrap_or("feat/"), self.work_id),
            &*path.to_string_lossy(),
        );
        let exists = |reference: &String| git(main, &["show-ref", "--verify", "--quiet", reference]).is_ok();
        if branch.starts_with('-') || git(main, &["check-ref-format", &format!("refs/heads/{branch}")]).is_err() {
            return Err(Status::Setup.because(
                "invalid_branch",
                format!("git refuses `{branch}` as a branch's name; correct `branch-prefix`"),
            ));
        } else if path.symlink_metadata().is_ok() {
            return Err(Status::Refused
                .because("path_exists", format!("{target} exists, and is no worktree of this repository")));
        } else if was_deleted {
            git(main, &["worktree", "remove", target])?;
        }
        let (remote, base) = (
            format!("refs/remotes/origin/{branch}"),
            self.base.clone().or(setting("base-branch")?).unwrap_or_else(|| "develop".to_owned()),
        );
        if exists(&format!("refs/heads/{branch}")) {
            git(main, &["worktree", "add", target, &branch])
        } else if exists(&remote) {
            git(main, &["worktree", "add", "--track", "-b", &branch, target, &remote])
        } else {
            let start =
                [format!("refs/remotes/origin/{}", base.trim_start_matches("origin/")), format!("refs/heads/{base}")]
                    .into_iter()
                    .find(exists);
            let start = start.ok_or_else(|| {
                Status::Refused
                    .because("base_not_found", format!("there is no branch `{base}`; name the base, or fetch it"))
            })?;
            git(main, &["worktree", "add", "--no-track", "-b", &branch, target, &start])
        }
        .map(drop)
    }

    /// Dev servers start later, so a port that another task has on record is as taken as one in use.
    fn claim_port(&self, main: &Path) -> Result<u64> {
        let claims = recorded(main, "dev-port");
        if let Some((_, port)) = claims.iter().rfind(|(task, _)| *task == self.work_id) {
            return Ok(*port);
        }
        let is_free = |port: &u16| {
            claims.iter().all(|(_, claimed)| *claimed != u64::from(*port))
                && TcpListener::bind(("127.0.0.1", *port)).is_ok()
        };
        let (port, notes) = (
            (FIRST_PORT..FIRST_PORT + 1000).find(is_free).context("no port is free")?,
            main.join(TASKS).join(&self.work_id).join("notes.md"),
        );
        std::fs::create_dir_all(notes.with_file_name(""))?;
        let gap = if std::fs::read(&notes).is_ok_and(|text| text.last().is_some_and(|last| *last != b'\n')) {
            "\n"
        } else {
            ""
        };
        writeln!(std::fs::File::options().create(true).append(true).open(notes)?, "{gap}- dev-port: {port}")?;
        Ok(port.into())
    }

    fn take_away(&self, main: &Path, path: &Path, is_listed: bool) -> Result<()> {
        let target = &*path.to_string_lossy();
        if !is_listed {
            return Err(Status::Refused.because("no_worktree", format!("{target} is no worktree of this repository")));
        }
        if path.is_dir() && !self.force {
            if !git(path, &["status", "--porcelain", "--untracked-files=normal"])?.is_empty() {
                return Err(
                    Status::Refused.because("worktree_dirty", "it has uncommitted changes; `--force` would lose them")
                );
            } else if git(path, &["branch", "--show-current"])?.is_empty() {
                return Err(Status::Refused.because(
                    "detached_head",
                    format!("no branch holds its commit {}", git(path, &["rev-parse", "HEAD"])?),
                ));
            }
        }
        git(main, &["worktree", "remove", "--force", target])?;
        say("removed", target);
        Ok(())
    }
}

/// Adds what a fresh checkout lacks, and changes nothing that it has. Returns whether a pin was undone in the copy.
fn furnish(main: &Path, source: &Path, worktree: &Path) -> Result<bool> {
    let mut is_unpinned = false;
    std::fs::create_dir_all(main.join(TASKS)).and_then(|()| std::fs::create_dir_all(worktree.join(".claude")))?;
    for name in LOCAL_FILES
        .into_iter()
        .filter(|name| source.join(name).is_file() && worktree.join(name).symlink_metadata().is_err())
    {
        if !git::is_ignored(worktree, name) {
            git::exclude(main, name)?;
        }
        std::fs::copy(source.join(name), worktree.join(name)).with_context(|| format!("cannot copy {name}"))?;
        // This task starts from the shared dev theme, and not from another task's preview.
        if let Some(text) = (name == shopify::CONFIG_FILE)
            .then(|| shopify::unpinned(&std::fs::read_to_string(worktree.join(name)).ok()?))
            .flatten()
        {
            write_whole(&worktree.join(name), text.as_bytes())?;
            is_unpinned = true;
        }
    }
    [TASKS, ".claude/tmp"].into_iter().try_for_each(|own| git::exclude(main, own))?;
    match worktree.join(TASKS).symlink_metadata() {
        Err(_) => std::os::unix::fs::symlink(main.join(TASKS), worktree.join(TASKS))?,
        Ok(own) if !own.is_symlink() => say("warn", "workspace_not_shared"),
        Ok(_) => {}
    }
    Ok(is_unpinned)
}
