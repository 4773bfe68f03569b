//! Runs the user's own `git`, which opens every kind of repository. The git library opens only the common kinds.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, ensure};

use super::write::stdin_file;
use crate::base::paths::canonical;

/// Git sets these for its hooks. They name the repository from the hook's folder, and would mislead a git that starts
/// in another.
const REPOSITORY_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];
/// The status by which a command that asks a question, such as `check-ignore`, answers "no".
const STATUS_FOR_NO: i32 = 1;

/// The user's `git`, started in one folder. Paths in its arguments and in its output lead from that folder.
#[derive(Clone)]
pub(crate) struct GitProgram {
    folder: PathBuf,
    is_bare: bool,
}

impl GitProgram {
    pub(crate) fn in_folder(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), is_bare: false }
    }

    /// Such a repository is named to git, since the user's settings may forbid git to find one by itself.
    pub(crate) fn in_bare_repository(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), is_bare: true }
    }

    /// Whether `git` is on `PATH`.
    pub(crate) fn is_installed() -> bool {
        Command::new("git").arg("--version").output().is_ok()
    }

    /// Finds the top folder of the repository that holds this folder. It is an error if git refuses that repository.
    pub(crate) fn work_tree(&self) -> Result<Option<PathBuf>> {
        if !has_git_entry_above(&self.folder) {
            return Ok(None);
        }
        let arguments = ["rev-parse", "--show-toplevel"];
        // Git has no exit status for "no repository". Its message must be read, and so must be in English.
        let output = self.command(&arguments).env("LC_ALL", "C").output().context("cannot run git")?;
        if String::from_utf8_lossy(&output.stderr).contains("not a git repository") {
            return Ok(None);
        }
        let printed = String::from_utf8(checked_stdout(&arguments, output)?)?;
        Ok(Some(canonical(Path::new(printed.trim_end_matches('\n')))?))
    }

    /// Runs a command that must succeed, and returns what it prints. Git inherits stdin, so that it can ask for a
    /// passphrase.
    pub(crate) fn run(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Vec<u8>> {
        checked_stdout(arguments, self.output(arguments, Stdio::inherit())?)
    }

    /// Runs a command that must succeed, and lets it print its progress and its errors.
    pub(crate) fn run_on_terminal(&self, arguments: &[&str]) -> Result<()> {
        let status = self.command(arguments).stdout(Stdio::null()).status().context("cannot run git")?;
        ensure!(status.success(), "`git {}` failed", arguments[0]);
        Ok(())
    }

    /// Like [`Self::run`], with `input` on stdin.
    pub(crate) fn run_with_input(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        checked_stdout(arguments, self.output(arguments, stdin_file(input)?.into())?)
    }

    /// Like [`Self::run`], for a command that prints text. The white space around the text is removed.
    pub(crate) fn text(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(arguments)?).trim().to_owned())
    }

    /// Runs a command whose exit status answers a question. It returns what the command prints, or `None` for "no".
    pub(crate) fn ask(&self, arguments: &[&str], input: &[u8]) -> Result<Option<Vec<u8>>> {
        let output = self.output(arguments, stdin_file(input)?.into())?;
        if output.status.code() == Some(STATUS_FOR_NO) {
            return Ok(None);
        }
        checked_stdout(arguments, output).map(Some)
    }

    /// Returns those of `paths` that git ignores and does not track. The paths need not exist.
    pub(crate) fn ignored_among(&self, paths: &[&str]) -> Result<Vec<String>> {
        // The `./` keeps git from reading a name that starts with a colon as a pattern.
        let input: String = paths.iter().map(|path| format!("./{path}\0")).collect();
        let printed = self.ask(&["check-ignore", "-z", "--stdin"], input.as_bytes())?.unwrap_or_default();
        Ok(nul_separated(&printed).iter().filter_map(|path| path.strip_prefix("./")).map(str::to_owned).collect())
    }

    /// Lists the files that git tracks below this folder.
    pub(crate) fn tracked_files(&self) -> Result<Vec<String>> {
        Ok(nul_separated(&self.run(&["ls-files", "-z", "--cached"])?))
    }

    fn output(&self, arguments: &[impl AsRef<OsStr>], input: Stdio) -> Result<Output> {
        self.command(arguments).stdin(input).output().context("cannot run git")
    }

    fn command(&self, arguments: &[impl AsRef<OsStr>]) -> Command {
        let mut git = Command::new("git");
        // A downloaded repository's config may name a program as its file monitor. Reading must not start it.
        git.args(["-c", "core.fsmonitor=false"]).args(arguments).current_dir(&self.folder);
        for variable in REPOSITORY_VARIABLES {
            git.env_remove(variable);
        }
        if self.is_bare {
            git.env("GIT_DIR", &self.folder);
        }
        git
    }
}

/// Whether `folder`, or a folder above it, has a `.git`. Without one there is no repository, and git need not be asked.
pub(crate) fn has_git_entry_above(folder: &Path) -> bool {
    folder.ancestors().any(|ancestor| ancestor.join(".git").exists())
}

/// Splits what git prints with `-z` into its records.
pub(crate) fn nul_separated(printed: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(printed).split_terminator('\0').map(str::to_owned).collect()
}

/// What a command printed, or an error with git's own explanation if it failed.
fn checked_stdout(arguments: &[impl AsRef<OsStr>], output: Output) -> Result<Vec<u8>> {
    let explanation = if output.stderr.is_empty() { &output.stdout } else { &output.stderr };
    ensure!(
        output.status.success(),
        "`git {}` failed: {}",
        command_name(arguments).display(),
        String::from_utf8_lossy(explanation).trim()
    );
    Ok(output.stdout)
}

/// The first argument that is neither an option nor a setting.
fn command_name(arguments: &[impl AsRef<OsStr>]) -> &OsStr {
    let is_name =
        |argument: &&OsStr| !argument.to_string_lossy().starts_with('-') && !argument.to_string_lossy().contains('=');
    arguments.iter().map(AsRef::as_ref).find(is_name).unwrap_or_default()
}
