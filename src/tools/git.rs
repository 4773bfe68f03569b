//! Runs the user's own `git`, so that their config and ignore rules apply.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::failure::Status;

/// Runs git in `folder`, and returns what it printed.
pub(super) fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    let mut command = Command::new("git");
    command.args(arguments).current_dir(folder).stdin(Stdio::null());
    let ran = command.output().context("cannot run git")?;
    let verb = arguments.iter().find(|word| !word.starts_with('-') && !word.contains('=')).unwrap_or(&"");
    ensure!(ran.status.success(), "`git {verb}` failed: {}", String::from_utf8_lossy(&ran.stderr).trim());
    Ok(String::from_utf8_lossy(&ran.stdout).trim_end().to_owned())
}

/// The entries that `git ls-files` lists with these flags.
pub(super) fn listed_files(checkout_root: &Path, flags: &[&str]) -> Result<Vec<String>> {
    // A hook may have started us, and a repository's file system monitor is a program of its own choice.
    let listing = git(checkout_root, &[&["-c", "core.fsmonitor=false", "ls-files", "-z"], flags].concat())?;
    Ok(listing.split_terminator('\0').map(str::to_owned).collect())
}

pub(super) fn require_checkout(checkout_root: &Path) -> Result<()> {
    if checkout_root.join(".git").exists() {
        return Ok(());
    }
    Err(Status::Refused.because("no_repository", "this needs a git repository; run `git init` first"))
}

/// Finds the git folder that all worktrees of a repository share.
pub(super) fn common_folder(folder: &Path) -> Result<PathBuf> {
    Ok(folder.join(git(folder, &["rev-parse", "--git-common-dir"])?))
}

/// Whether git ignores `path`, which is relative to `checkout_root`. A file that is already tracked is never ignored.
pub(super) fn is_ignored(checkout_root: &Path, path: &str) -> bool {
    git(checkout_root, &["check-ignore", "--quiet", "--", &format!("./{path}")]).is_ok()
}

/// Makes git ignore `path`, which is relative to `checkout_root`. The rule goes in `.git/info/exclude`, so no committed
/// file changes.
pub(super) fn exclude(checkout_root: &Path, path: &str) -> Result<()> {
    let exclude_file = common_folder(checkout_root)?.join("info/exclude");
    let rule = format!("/{path}");
    let rules = std::fs::read_to_string(&exclude_file).unwrap_or_default();
    if rules.lines().any(|line| line == rule) {
        return Ok(());
    }
    std::fs::create_dir_all(exclude_file.with_file_name(""))?;
    let missing_newline = if rules.is_empty() || rules.ends_with('\n') { "" } else { "\n" };
    let mut file = File::options().create(true).append(true).open(&exclude_file)?;
    file.write_all(format!("{missing_newline}{rule}\n").as_bytes())?;
    Ok(())
}
