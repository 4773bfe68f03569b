//! All that differs between operating systems: modes, links, locks, process groups, programs and the spelling of paths.
//!
//! `unix` and `windows` offer the same items, and the rest of the crate uses them through this module. Each item is
//! documented in `unix`; `windows` says only what is different there.

// `fnd-hook` alone needs only a part.
#![cfg_attr(not(all(feature = "generator", feature = "tools")), allow(dead_code, unused_imports))]

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub(crate) use self::unix::*;
#[cfg(windows)]
pub(crate) use self::windows::*;

/// Whether this program runs on Windows.
pub(crate) const IS_WINDOWS: bool = cfg!(windows);
/// The system's name in the names of our programs, such as `fnd-hook-darwin-aarch64`.
pub(crate) const NAME: &str = if cfg!(target_os = "macos") { "darwin" } else { std::env::consts::OS };

/// Who may use a new file. Windows has no such modes: a file there has the rights of its folder, and the folders of a
/// user's profile are private.
#[derive(Clone, Copy)]
pub(crate) enum Access {
    Plain,
    Executable,
    /// Only its owner may read it.
    Private,
}

/// What an entry of a folder is. A link is never followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EntryKind {
    File,
    Folder,
    Other,
}
