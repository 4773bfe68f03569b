//! What the hooks know about one session: one file, shared by every plugin, and changed only under its lock.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::records::{GateRecord, LoopRecord, ModuleLink, Scorecard, SkillIndexRecord, UsageRecord, WorkItemRecord};
use super::storage::{self, FORMAT};
use crate::base::hash::digest;
use crate::base::system::{self, Access};
use crate::base::{folders, time};
use crate::project::git::Baseline;

/// How long a session's file is kept after its last change.
const LIFETIME: Duration = Duration::from_secs(90 * 24 * 3600);
/// A lease is one plugin's right to run a hook that several plugins have. It lasts longer than all the hooks of one
/// event take, even on a host that runs plugins in turn.
const LEASE_SECONDS: u64 = 15;
/// The age at which a lease is renewed. Renewing at every hook call would make every call write the file.
const LEASE_RENEWAL_SECONDS: u64 = LEASE_SECONDS / 3;

/// The content of a session's file. The names of the fields are the stored keys.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Session {
    format: u64,
    /// Digests of what has been said or done, and must not be repeated.
    said: BTreeSet<String>,
    /// For each hook with side effects, the plugin that runs it and when it last did.
    leases: BTreeMap<String, (String, u64)>,
    /// The model's context window, in tokens.
    pub(crate) window: Option<u64>,
    /// How full the window was at the last warning, in tenths.
    pub(crate) context_level: Option<u64>,
    /// How often the conversation has been compacted.
    pub(crate) compactions: u64,
    /// When the last checkpoint of the work tree was taken, in seconds since 1970.
    pub(crate) checkpoint: Option<u64>,
    /// The work tree as the session found it.
    pub(crate) baseline: Option<Baseline>,
    pub(crate) loops: LoopRecord,
    pub(crate) gate: GateRecord,
    pub(crate) card: Option<Scorecard>,
    pub(crate) module: ModuleLink,
    /// What `skill-index` has said, by plugin.
    pub(crate) skills: BTreeMap<String, SkillIndexRecord>,
    /// How many characters the shell has printed, by a command's first two words.
    pub(crate) shell_output: BTreeMap<String, usize>,
    /// The context that waits for the next tool result, by the plugin that gave it and the agent that it is for.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) held_context: BTreeMap<String, Vec<String>>,
    /// For each reply that a second plugin might repeat, the plugin that gave it and when.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    replies: BTreeMap<String, (String, u64)>,
    /// The plugin that makes the one request at a stop, with the hooks that it runs there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) stop_leader: Option<(String, Vec<String>)>,
    /// How many prompts the user has sent.
    pub(crate) turns: u64,
    pub(crate) usage: UsageRecord,
    pub(crate) work_item: WorkItemRecord,
}

impl Session {
    /// Notes `what` as done, and returns whether this is the first time.
    pub(crate) fn is_first_time(&mut self, what: &str) -> bool {
        self.said.insert(digest(what))
    }

    /// Whether `what` has been noted as done.
    pub(crate) fn has_done(&self, what: &str) -> bool {
        self.said.contains(&digest(what))
    }

    /// Whether `plugin` is to give `reply`, which it is unless another plugin has just given the same one.
    ///
    /// A reply that is left out uses up the other plugin's. So of two plugins, one always answers a repeated call too.
    pub(crate) fn claim_reply(&mut self, reply: &str, plugin: &str) -> bool {
        let now = time::now();
        self.replies.retain(|_, (_, given_at)| now.abs_diff(*given_at) <= LEASE_SECONDS);
        let key = digest(reply);
        if self.replies.remove(&key).is_some_and(|(giver, _)| giver != plugin) {
            return false;
        }
        self.replies.insert(key, (plugin.to_owned(), now));
        true
    }

    /// Takes or renews the lease on `hook` if possible, and returns whether `plugin` holds it and so may run the hook.
    ///
    /// Not every host gives its events an id, so plugins cannot claim events one by one. Instead the first plugin holds
    /// the lease for as long as it keeps calling. Another plugin takes over once the lease has expired.
    pub(crate) fn lease(&mut self, hook: &str, plugin: &str) -> bool {
        let now = time::now();
        let (owner, renewed_at) = self.leases.entry(hook.to_owned()).or_default();
        let age = now.abs_diff(*renewed_at);
        let has_expired = age > LEASE_SECONDS;
        let is_due_for_renewal = owner == plugin && age > LEASE_RENEWAL_SECONDS;
        if has_expired || is_due_for_renewal {
            *owner = plugin.to_owned();
            *renewed_at = now;
        }
        owner == plugin
    }
}

/// Applies `change` to the session `id`, under the file's lock. `change` must be quick: every other hook of the session
/// waits for the lock.
pub(crate) fn update<T>(id: &str, change: impl FnOnce(&mut Session) -> T) -> Result<T> {
    let path = folder()?.join(digest(id) + ".json");
    let mut file = open_or_create(&path).with_context(|| format!("cannot write {}", path.display()))?;
    file.lock()?;
    let mut old = Vec::new();
    file.read_to_end(&mut old)?;

    let mut session = parse(&old);
    ensure!(session.format <= FORMAT, "the session's state has format {}; upgrade fnd-hook", session.format);
    session.format = FORMAT;
    let result = change(&mut session);

    let mut new = serde_json::to_vec(&session)?;
    if new != old.trim_ascii_end() {
        // A kill between a write and a truncation would leave a damaged file. So shorter content is padded with spaces
        // to the old length, and one write is enough.
        new.resize(new.len().max(old.len()), b' ');
        file.rewind()?;
        file.write_all(&new)?;
    }
    Ok(result)
}

/// Every session of the last 90 days that this release can read, by the short id that its journal has too.
pub(crate) fn all() -> Result<BTreeMap<String, Session>> {
    let mut sessions = BTreeMap::new();
    for entry in folders::readable_entries(&folder()?) {
        let short_id = entry.file_name().to_string_lossy().trim_end_matches(".json").to_owned();
        sessions
            .extend(read(&entry.path()).ok().filter(|session| session.format <= FORMAT).map(|read| (short_id, read)));
    }
    Ok(sessions)
}

fn folder() -> Result<PathBuf> {
    Ok(storage::folder()?.join("sessions"))
}

fn read(path: &Path) -> std::io::Result<Session> {
    let mut file = File::open(path)?;
    file.lock_shared()?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(parse(&bytes))
}

/// Reads the content of a session's file. A damaged file gives an empty session, which at worst repeats a note.
fn parse(bytes: &[u8]) -> Session {
    if let Ok(session) = serde_json::from_slice(bytes) {
        return session;
    }
    // A file from a newer release may not parse as a `Session`. Its `format` is kept, so that `update` refuses the file
    // and does not overwrite it.
    let content: Value = serde_json::from_slice(bytes).unwrap_or_default();
    Session { format: content["format"].as_u64().unwrap_or(0), ..Session::default() }
}

/// Opens a session's file. Creating a new one is also the time to remove those that have expired.
fn open_or_create(path: &Path) -> Result<File> {
    let mut options = system::file_options(Access::Private);
    options.read(true).write(true);
    match options.open(path) {
        Ok(file) => Ok(file),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let folder = folder()?;
            folders::create_private(&folder)?;
            folders::sweep(&folder, LIFETIME, |name| name.ends_with(".json"));
            Ok(options.create(true).truncate(false).open(path)?)
        }
        Err(error) => Err(error.into()),
    }
}
