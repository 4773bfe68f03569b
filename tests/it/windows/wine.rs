//! A scratch Windows, whose user `dev` has no network.

use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::support::Repo;

static PREFIX: LazyLock<PathBuf> = LazyLock::new(|| {
    let prefix = Path::new(env!("CARGO_TARGET_TMPDIR")).join("wine");
    std::fs::remove_dir_all(&prefix).ok();
    std::fs::create_dir_all(&prefix).unwrap();
    succeeded(sealed_in(&prefix, "wine").args(["wineboot", "--init"]));
    let system_folder = prefix.join("drive_c/windows/system32");
    std::fs::copy(programs().join("bcryptprimitives.dll"), system_folder.join("bcryptprimitives.dll")).unwrap();
    prefix
});

fn from_script(variable: &str) -> PathBuf {
    std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set; run scripts/other-systems")).into()
}

/// The folder of the Windows programs.
pub(super) fn programs() -> PathBuf {
    from_script("FND_TEST_WINDOWS")
}

/// `C:\Users\dev`.
pub(super) fn home() -> PathBuf {
    PREFIX.join("drive_c/users/dev")
}

fn sealed_in(prefix: &Path, program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net"]).arg(program).env_clear();
    command.env("PATH", "/usr/bin:/bin").env("HOME", prefix).env("USER", "dev").env("LANG", "C.UTF-8");
    command
        .env("WINEPREFIX", prefix)
        .env("WINEDEBUG", "-all")
        .env("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=");
    command
}

/// One of our Windows programs, such as `fnd-gen`.
pub(super) fn ours(program: &str) -> Command {
    let mut command = sealed_in(&PREFIX, "wine");
    command.arg(programs().join(format!("{program}.exe")));
    command
}

/// `fnd-gen` for Windows, in a project.
pub(super) fn fnd_gen(repo: &Repo, arguments: &str) -> Command {
    let mut command = ours("fnd-gen");
    command.args(arguments.split(' ')).current_dir(repo.path(""));
    command
}

/// `cmd`, running a command line. A file keeps wine from quoting that line again.
pub(super) fn cmd(repo: &Repo, line: &str) -> Command {
    repo.write("line.cmd", format!("@echo off\r\n{line}\r\n"));
    let mut command = sealed_in(&PREFIX, "wine");
    command.args(["cmd", "/d", "/c", "line.cmd"]).current_dir(repo.path(""));
    command
}

/// PowerShell for Linux, which can start wine.
pub(super) fn powershell() -> Command {
    let mut command = sealed_in(&PREFIX, from_script("FND_TEST_PWSH"));
    command.args(["-NoProfile", "-NonInteractive"]).env("POWERSHELL_TELEMETRY_OPTOUT", "1");
    command.env("POWERSHELL_UPDATECHECK", "Off").env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
    command
}

/// How wine spells a path of this machine.
pub(super) fn windows_path(path: &Path) -> String {
    format!("Z:{}", path.display()).replace('/', "\\")
}

/// Runs a command, and returns whether it succeeded, its standard output and its standard error.
pub(super) fn run(command: &mut Command, input: &str) -> (bool, String, String) {
    // Wine's own processes outlive the command, and would hold a pipe open.
    let [mut stdin, stdout, stderr] = [(); 3].map(|()| tempfile::NamedTempFile::new().unwrap());
    stdin.write_all(input.as_bytes()).unwrap();
    stdin.rewind().unwrap();
    command.stdin(stdin.reopen().unwrap()).stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap());
    let has_succeeded = command.status().unwrap().success();
    let text = |file: &Path| String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned();
    (has_succeeded, text(stdout.path()), text(stderr.path()))
}

/// The standard output of a command that must succeed.
#[track_caller]
pub(super) fn succeeded(command: &mut Command) -> String {
    answer(command, "")
}

/// The same, with `input` on standard input.
#[track_caller]
pub(super) fn answer(command: &mut Command, input: &str) -> String {
    let (has_succeeded, stdout, stderr) = run(command, input);
    assert!(has_succeeded, "{command:?}\n{stdout}\n{stderr}");
    stdout
}
