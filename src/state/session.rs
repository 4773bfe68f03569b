//! What the hooks know about one session: one file, shared by every plugin, and changed only under its lock.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::records::{Card, Gate, Link, Loops, Told};
use super::storage::{self, FORMAT};
use crate::base::hash::digest;
use crate::base::{folders, time};
use crate::project::git::Baseline;

const LIFETIME: Duration = Duration::from_secs(90 * 24 * 3600);
/// Longer than the hooks of one event take, on a host that runs plugins in turn.
const LEASE_SECONDS: u64 = 15;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Session {
    format: u64,
    /// Digests of what has been said or done, and is not to be again.
    said: BTreeSet<String>,
    /// For each hook with side effects, the plugin that runs it and when it last did.
    leases: BTreeMap<String, (String, u64)>,
    /// The model's context window, in tokens.
    pub(crate) window: Option<u64>,
    /// The tenth of it that was last warned of.
    pub(crate) context_level: Option<u64>,
    pub(crate) compactions: u64,
    /// When the last one was taken, in seconds since 1970.
    pub(crate) checkpoint: Option<u64>,
    pub(crate) baseline: Option<Baseline>,
    pub(crate) loops: Loops,
    pub(crate) gate: Gate,
    pub(crate) card: Option<Card>,
    pub(crate) module: Link,
    /// By plugin.
    pub(crate) skills: BTreeMap<String, Told>,
    /// Characters of output, by a command's first two words.
    pub(crate) shell_output: BTreeMap<String, usize>,
}

impl Session {
    /// True the first time that it is asked about `what`.
    pub(crate) fn once(&mut self, what: &str) -> bool {
        self.said.insert(digest(what))
    }

    /// Whether `plugin` is the one to run `hook`. Not every host numbers its events, so the first plugin keeps the
    /// hook for as long as it keeps coming; another takes over when it has gone.
    pub(crate) fn lease(&mut self, hook: &str, plugin: &str) -> bool {
        let now = time::now();
        let (holder, since) = self.leases.entry(hook.to_owned()).or_default();
        let is_free = now.abs_diff(*since) > LEASE_SECONDS;
        // Renewing at every call would cost each a write.
        if is_free || holder == plugin && now.abs_diff(*since) > LEASE_SECONDS / 3 {
            (*holder, *since) = (plugin.to_owned(), now);
        }
        holder == plugin
    }
}

fn folder() -> Result<PathBuf> {
    Ok(storage::folder()?.join("sessions"))
}

/// `change` must be quick: every other hook of the session waits for it.
pub(crate) fn update<T>(id: &str, change: impl FnOnce(&mut Session) -> T) -> Result<T> {
    let path = folder()?.join(digest(id) + ".json");
    let (file, mut old) = (open(&path).with_context(|| format!("cannot write {}", path.display()))?, Vec::new());
    file.lock()?;
    (&file).read_to_end(&mut old)?;
    let mut session = parse(&old);
    ensure!(session.format <= FORMAT, "the session's state has format {}; upgrade fnd-hook", session.format);
    session.format = FORMAT;
    let result = change(&mut session);
    let mut new = serde_json::to_vec(&session)?;
    if new != old.trim_ascii_end() {
        // Padding takes the place of truncating, so that a kill cannot fall between two steps.
        new.resize(new.len().max(old.len()), b' ');
        file.write_all_at(&new, 0)?;
    }
    Ok(result)
}

/// Every session of the last 90 days.
pub(crate) fn all() -> Result<impl Iterator<Item = Session>> {
    let read = |entry: std::fs::DirEntry| {
        let (mut file, mut bytes) = (File::open(entry.path()).ok()?, Vec::new());
        file.lock_shared().and_then(|()| file.read_to_end(&mut bytes)).ok().map(|_| parse(&bytes))
    };
    Ok(folder()?.read_dir().into_iter().flatten().flatten().filter_map(read).filter(|session| session.format <= FORMAT))
}

/// A damaged file starts afresh, which at worst repeats a note.
fn parse(bytes: &[u8]) -> Session {
    serde_json::from_slice(bytes).unwrap_or_else(|_| {
        // A newer file may not parse as this version's, and must not be taken for a damaged one.
        let format = serde_json::from_slice::<serde_json::Value>(bytes).ok().and_then(|file| file["format"].as_u64());
        Session { format: format.unwrap_or(0), ..Session::default() }
    })
}

fn open(path: &Path) -> Result<File> {
    let mut options = File::options();
    match options.read(true).write(true).mode(0o600).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            folders::create_private(&folder()?)?;
            folders::sweep(&folder()?, LIFETIME, |name| name.ends_with(".json"));
            Ok(options.create(true).truncate(false).open(path)?)
        }
        opened => Ok(opened?),
    }
}
