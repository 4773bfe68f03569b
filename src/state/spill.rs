//! Spills: when the model is given a shortened form of a text, the original is saved in a file called a spill.
//!
//! A spill is named by the hash of its text, and the shorter form ends in a `handle` that gives its path.

use std::fs;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::process;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};

use super::storage;
use super::switches::Switches;
use crate::base::folders;
use crate::base::hash::sha256;
use crate::base::system::{self, Access};
use crate::base::time::HOUR;
use crate::project::local_folders;

const NAME_PREFIX: &str = "fnd-slim-";
const HASH_DIGITS: usize = 20;
/// How a `handle` ends.
pub(crate) const HANDLE_END: &str = ">>";

/// A folder of spills.
pub(crate) struct Spills {
    folder: PathBuf,
    /// How long a spill is kept. With `None`, it is never removed.
    lifetime: Option<Duration>,
}

impl Spills {
    /// The user's own spills, in the state folder unless a switch names another.
    pub(crate) fn private(switches: &Switches) -> Result<Self> {
        let folder = match switches.get("FND_MCP_SLIM_DIR") {
            Some((named, _)) => path::absolute(named)?,
            None => storage::folder()?.join("spills"),
        };
        Ok(Self { folder, lifetime: lifetime(switches) })
    }

    /// The spills for what a person pasted, which cannot be fetched again and so never expires.
    ///
    /// These spills are in the project, where a model may read without asking. The result is `None` if their folder
    /// cannot be made, or if a symbolic link would put it outside the project.
    pub(crate) fn in_project(project: &Path) -> Option<Self> {
        let folder = local_folders::in_scratch(project, "prompt-json")?;
        folders::create_private(&folder).ok()?;
        Some(Self { folder, lifetime: None })
    }

    /// The spills of a command that a sandbox keeps out of the user's own folder.
    pub(crate) fn in_sandbox(project: &Path, switches: &Switches) -> Option<Self> {
        Some(Self { folder: local_folders::in_scratch(project, "spills")?, lifetime: lifetime(switches) })
    }

    /// Saves a text, and removes the spills that have expired.
    ///
    /// The same text always gets the same path. The file is moved there once it is complete, so no reader sees half of
    /// it.
    pub(crate) fn save(&self, text: &str) -> Result<PathBuf> {
        folders::create_private(&self.folder)?;
        let stem = format!("{NAME_PREFIX}{}", &sha256(text.as_bytes())[..HASH_DIGITS]);
        let extension = if text.trim_start().starts_with(['{', '[']) { "json" } else { "txt" };
        let path = self.folder.join(format!("{stem}.{extension}"));

        let unique = SystemTime::UNIX_EPOCH.elapsed()?.subsec_nanos() ^ process::id();
        let partial = self.folder.join(format!("{stem}.part{unique}"));
        if let Err(error) = write_and_rename(text, &partial, &path) {
            fs::remove_file(&partial).ok();
            return Err(error).with_context(|| format!("cannot write {}", path.display()));
        }
        if let Some(lifetime) = self.lifetime {
            folders::sweep(&self.folder, lifetime, is_spill);
        }
        Ok(path)
    }
}

/// How long a spill is kept, or `None` if it is kept for ever.
pub(crate) fn lifetime(switches: &Switches) -> Option<Duration> {
    let hours = switches.number("FND_MCP_SLIM_TTL");
    (hours > 0).then(|| Duration::from_secs(hours.saturating_mul(HOUR)))
}

/// Writes a file that only the user can read at `partial`, and then moves it to `path`.
fn write_and_rename(text: &str, partial: &Path, path: &Path) -> io::Result<()> {
    system::file_options(Access::Private).write(true).create_new(true).open(partial)?.write_all(text.as_bytes())?;
    fs::rename(partial, path)
}

/// Whether `Spills::save` could have made a file of this name.
pub(crate) fn is_spill(name: &str) -> bool {
    let Some(rest) = name.strip_prefix(NAME_PREFIX) else { return false };
    let Some((hash, extension)) = rest.split_once('.') else { return false };
    let is_hash = hash.len() == HASH_DIGITS && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hash && matches!(extension.trim_end_matches(|c: char| c.is_ascii_digit()), "json" | "txt" | "part")
}

/// The mark by which a shorter form names the file that holds its original.
pub(crate) fn handle(path: &Path) -> String {
    format!("<<full={}{HANDLE_END}", path.display())
}
