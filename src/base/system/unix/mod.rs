//! Linux and macOS.

mod open_folder;

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::fs::OFlags;
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{Pid, Signal, kill_process_group};

pub(crate) use self::open_folder::{FolderEntry, OpenFolder};
use super::Access;

/// The variable that names the user's home folder.
pub(crate) const HOME_VARIABLE: &str = "HOME";
/// Whether a file's mode says that it is a program.
pub(crate) const HAS_EXECUTE_BIT: bool = true;
/// Whether every user may make a link to a file.
pub(crate) const CAN_LINK_FILES: bool = true;

const OWNER_MAY_EXECUTE: u32 = 0o100;
const ANYONE_MAY_EXECUTE: u32 = 0o111;
const PRIVATE_FOLDER: u32 = 0o700;
/// As a process group's id, this gives the child a new group.
const NEW_PROCESS_GROUP: i32 = 0;

/// The user's umask narrows these modes.
fn mode_of(access: Access) -> u32 {
    match access {
        Access::Plain => 0o666,
        Access::Executable => 0o777,
        Access::Private => 0o600,
    }
}

/// The options for opening a file that gets this `access` if it is created.
pub(crate) fn file_options(access: Access) -> OpenOptions {
    let mut options = File::options();
    options.mode(mode_of(access));
    options
}

/// Opens a private file for appending. It follows no link, and does not wait if the path is a pipe.
pub(crate) fn open_log(path: &Path) -> io::Result<File> {
    let flags = OFlags::NONBLOCK | OFlags::NOFOLLOW;
    file_options(Access::Private).create(true).append(true).custom_flags(flags.bits().cast_signed()).open(path)
}

/// Lets only its owner read an existing file.
pub(crate) fn make_private(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode_of(Access::Private)))
}

/// Creates a folder, and those above it, so that only their owner can enter them.
pub(crate) fn create_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(PRIVATE_FOLDER).create(folder)
}

/// Whether git would record a file as executable.
pub(crate) fn is_executable(metadata: &Metadata) -> bool {
    metadata.mode() & OWNER_MAY_EXECUTE != 0
}

/// Numbers that change whenever a file's content or mode does.
pub(crate) fn change_mark(metadata: &Metadata) -> [i64; 3] {
    [metadata.mode().into(), metadata.ctime(), metadata.ctime_nsec()]
}

/// Makes `path` a link to `target`.
pub(crate) fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

/// Opens the file whose lock stands for an existing folder. Here that is the folder itself, so nothing can go stale.
pub(crate) fn open_lock_of(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// Lets the child processes that start from now on hold a file's lock too.
pub(crate) fn share_lock_with_children(locked: &File) -> io::Result<()> {
    // Without the close-on-exec flag, a child inherits the open file.
    Ok(fcntl_setfd(locked, FdFlags::empty())?)
}

/// Makes the command's process the leader of a new group, which `kill_group` can end as a whole.
pub(crate) fn lead_new_group(command: &mut Command) -> &mut Command {
    command.process_group(NEW_PROCESS_GROUP)
}

/// Kills the process with the id `leader`, and all that it has started.
pub(crate) fn kill_group(leader: u32) {
    if let Some(group) = Pid::from_raw(leader.cast_signed()) {
        kill_process_group(group, Signal::KILL).ok();
    }
}

/// Whether the process with this id has started ours. Where that cannot be known, it has not.
pub(crate) fn is_parent(id: u32) -> bool {
    id == std::os::unix::process::parent_id()
}

/// The program of this name in `folder`, if there is one.
pub(crate) fn program_in(folder: &Path, name: &str) -> Option<PathBuf> {
    let path = folder.join(name);
    let metadata = path.metadata().ok()?;
    (metadata.is_file() && metadata.mode() & ANYONE_MAY_EXECUTE != 0).then_some(path)
}

/// A command that starts what a shell would start for `program`, given this value of `PATH`.
pub(crate) fn command(program: &OsStr, _search_path: Option<&OsStr>) -> Command {
    Command::new(program)
}

/// The POSIX shell.
pub(crate) fn posix_shell() -> PathBuf {
    "/bin/sh".into()
}

/// Bash, which a hook may ask for by name.
pub(crate) fn bash() -> PathBuf {
    "bash".into()
}

/// A command that runs `line` in Windows' `cmd`. On another system it cannot start.
pub(crate) fn cmd_running(line: &str) -> Command {
    let mut cmd = Command::new("cmd.exe");
    cmd.args(["/d", "/s", "/c", line]);
    cmd
}

/// Whether two names are those of one environment variable.
pub(crate) fn is_same_variable(name: &OsStr, other: &str) -> bool {
    name == other
}

/// The variables that an otherwise empty environment needs, so that its programs use these two folders.
pub(crate) fn scratch_variables(home: &Path, temporary: &Path) -> Vec<(OsString, OsString)> {
    vec![("HOME".into(), home.into()), ("TMPDIR".into(), temporary.into())]
}

/// A path's text with `/` between its names.
pub(crate) fn with_slashes(path: &str) -> Cow<'_, str> {
    path.into()
}

/// A path that a shell or a host has written, as this system's calls take it.
pub(crate) fn native_path(path: &str) -> Cow<'_, str> {
    path.into()
}

/// The rest of a path that starts with `folder`. `Path::strip_prefix` would slow the walk of a source measurably.
pub(crate) fn strip_folder<'a>(path: &'a Path, folder: &Path) -> &'a OsStr {
    let rest = &path.as_os_str().as_bytes()[folder.as_os_str().len()..];
    OsStr::from_bytes(rest.strip_prefix(b"/").unwrap_or(rest))
}
