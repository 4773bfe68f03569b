//! Windows.

mod open_folder;

use std::borrow::Cow;
use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::os::windows::fs::MetadataExt;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

pub(crate) use self::open_folder::{FolderEntry, OpenFolder};
use super::Access;
use crate::base::hash::digest;

pub(crate) const HOME_VARIABLE: &str = "USERPROFILE";
pub(crate) const HAS_EXECUTE_BIT: bool = false;
/// That takes an administrator, or Developer Mode.
pub(crate) const CAN_LINK_FILES: bool = false;

const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
/// npm installs its programs as `.cmd` files.
const PROGRAM_ENDINGS: [&str; 3] = ["exe", "cmd", "bat"];
/// Without these, many of Windows' own programs and libraries fail.
const SYSTEM_VARIABLES: [&str; 5] = ["SystemRoot", "SystemDrive", "ComSpec", "PATHEXT", "OS"];

pub(crate) fn file_options(_access: Access) -> OpenOptions {
    File::options()
}

pub(crate) fn open_log(path: &Path) -> io::Result<File> {
    File::options().create(true).append(true).open(path)
}

pub(crate) fn make_private(_path: &Path) -> io::Result<()> {
    Ok(())
}

pub(crate) fn create_private_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)
}

pub(crate) fn is_executable(_metadata: &Metadata) -> bool {
    false
}

pub(crate) fn change_mark(metadata: &Metadata) -> [i64; 3] {
    [
        metadata.file_attributes().into(),
        metadata.creation_time().cast_signed(),
        metadata.last_write_time().cast_signed(),
    ]
}

/// A folder gets a junction, which any user may make.
pub(crate) fn link(target: &Path, path: &Path) -> io::Result<()> {
    let real_target = path.with_file_name("").join(target);
    if real_target.is_dir() {
        junction::create(real_target, path)
    } else {
        std::os::windows::fs::symlink_file(target, path)
    }
}

/// A folder cannot be locked, so an empty file among the user's temporary files stands for it.
pub(crate) fn open_lock_of(folder: &Path) -> io::Result<File> {
    let name = format!("fnd-gen-{}.lock", digest(&dunce::canonicalize(folder)?.to_string_lossy()));
    File::options().read(true).write(true).create(true).truncate(false).open(env::temp_dir().join(name))
}

/// A lock belongs to one process, so a child that outlives a killed run goes on without it.
pub(crate) fn share_lock_with_children(_locked: &File) -> io::Result<()> {
    Ok(())
}

pub(crate) fn lead_new_group(command: &mut Command) -> &mut Command {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP)
}

/// This finds the others through the leader, so what a leader has left behind at its end runs on.
pub(crate) fn kill_group(leader: u32) {
    Command::new("taskkill").args(["/f", "/t", "/pid", &leader.to_string()]).output().ok();
}

/// A launcher stays between a host and our program, so the parent would say nothing.
pub(crate) fn is_parent(_id: u32) -> bool {
    false
}

pub(crate) fn program_in(folder: &Path, name: &str) -> Option<PathBuf> {
    PROGRAM_ENDINGS.iter().map(|ending| folder.join(format!("{name}.{ending}"))).find(|path| path.is_file())
}

/// `Command` itself finds only `.exe` files.
pub(crate) fn command(program: &OsStr, search_path: Option<&OsStr>) -> Command {
    match program.to_str().and_then(|name| find_on(search_path?, name)) {
        Some(path) => Command::new(path),
        None => Command::new(program),
    }
}

fn find_on(search_path: &OsStr, name: &str) -> Option<PathBuf> {
    env::split_paths(search_path).filter(|folder| folder.is_absolute()).find_map(|folder| program_in(&folder, name))
}

pub(crate) fn posix_shell() -> PathBuf {
    shell_of_git("sh")
}

/// The `bash` on `PATH` is often that of the Linux subsystem, which sees other paths.
pub(crate) fn bash() -> PathBuf {
    shell_of_git("bash")
}

/// Git for Windows keeps its shells in `bin`, below a folder that holds `git.exe` one or two levels down.
fn shell_of_git(name: &str) -> PathBuf {
    let git = find_on(&env::var_os("PATH").unwrap_or_default(), "git").unwrap_or_default();
    let mut folders = git.ancestors().skip(1).take(3);
    folders.find_map(|folder| program_in(&folder.join("bin"), name)).unwrap_or_else(|| name.into())
}

/// `cmd` does not undo the usual quoting of arguments. With `/s`, it takes off just the outer quotes.
pub(crate) fn cmd_running(line: &str) -> Command {
    let mut cmd = Command::new("cmd.exe");
    cmd.args(["/d", "/s", "/c"]).raw_arg(format!("\"{line}\""));
    cmd
}

pub(crate) fn is_same_variable(name: &OsStr, other: &str) -> bool {
    name.eq_ignore_ascii_case(other)
}

pub(crate) fn scratch_variables(home: &Path, temporary: &Path) -> Vec<(OsString, OsString)> {
    let mut variables: Vec<(OsString, OsString)> = vec![
        ("HOME".into(), home.into()),
        ("USERPROFILE".into(), home.into()),
        ("APPDATA".into(), home.join(r"AppData\Roaming").into()),
        ("LOCALAPPDATA".into(), home.join(r"AppData\Local").into()),
        ("TEMP".into(), temporary.into()),
        ("TMP".into(), temporary.into()),
    ];
    for name in SYSTEM_VARIABLES {
        variables.extend(env::var_os(name).map(|value| (name.into(), value)));
    }
    variables
}

pub(crate) fn with_slashes(path: &str) -> Cow<'_, str> {
    path.replace('\\', "/").into()
}

/// Git Bash writes `C:\Users` as `/c/Users`, and has the user's temporary folder at `/tmp`. Editors write `/c:/Users`.
pub(crate) fn native_path(path: &str) -> Cow<'_, str> {
    let Some(from_root) = path.strip_prefix('/') else { return path.into() };
    let (top, rest) = from_root.split_once('/').unwrap_or((from_root, ""));
    match top.as_bytes() {
        b"tmp" => env::temp_dir().join(rest).to_string_lossy().into_owned().into(),
        [drive] | [drive, b':'] if drive.is_ascii_alphabetic() => format!("{}:/{rest}", char::from(*drive)).into(),
        _ => path.into(),
    }
}

pub(crate) fn strip_folder<'a>(path: &'a Path, folder: &Path) -> &'a OsStr {
    path.strip_prefix(folder).unwrap_or(path).as_os_str()
}
