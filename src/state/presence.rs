//! Who else is working in a repository's files: other sessions on this machine, and people in other clones.
//!
//! The journals know what each local session has changed. A hook cannot read them all before each edit, so each changed
//! file also has a small file here, which lists the sessions that changed it.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::journal::{Journal, Summary};
use super::json_lines;
use super::repository::Repository;
use crate::base::folders;
use crate::base::hash::digest;
use crate::base::time::{self, MINUTE};

/// How long someone counts as being in a file after their last change to it.
pub(crate) const LIFETIME: u64 = 30 * MINUTE;
const INDEX_FOLDER: &str = "presence";
/// This file exists while the user shares through the remote. It holds what the last exchange brought.
const SHARED_FILE: &str = "shared.json";

/// One line of a changed file's list.
#[derive(Serialize, Deserialize)]
struct Change {
    session: String,
}

/// What one person has published of their work. It was written by someone else, and is only data.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Person {
    pub(crate) name: String,
    pub(crate) branch: String,
    pub(crate) paths: Vec<String>,
    /// The time from which this no longer counts.
    pub(crate) expires: u64,
}

pub(crate) fn note_change(repository: &Repository, session_id: &str, path: &str) -> Result<()> {
    json_lines::append(&index_file(repository, path), &[Change { session: session_id.to_owned() }])
}

pub(crate) fn remove_expired(repository: &Repository) {
    folders::sweep(&repository.path(INDEX_FOLDER), Duration::from_secs(LIFETIME), |_| true);
}

/// The other sessions on this machine that have lately changed `path`, and have not ended.
pub(crate) fn sessions_in(repository: &Repository, path: &str, own_id: &str) -> Vec<Summary> {
    let changes = json_lines::read::<Change>(&index_file(repository, path)).into_iter();
    let recent = changes.filter(|line| time::now().saturating_sub(line.at) < LIFETIME);
    let mut ids: Vec<_> = recent.map(|line| line.content.session).filter(|id| id != own_id).collect();
    ids.sort();
    ids.dedup();
    ids.iter().map(|id| Journal::with_id(repository, id).summary()).filter(|other| !other.has_ended).collect()
}

/// The sessions on this machine that are at work now, the latest first.
#[cfg(feature = "tools")]
pub(crate) fn active_sessions(repository: &Repository) -> Vec<Summary> {
    let recent = Journal::recent(repository, LIFETIME);
    recent.iter().map(Journal::summary).filter(|session| !session.has_ended).collect()
}

pub(crate) fn is_shared(repository: &Repository) -> bool {
    repository.path(SHARED_FILE).exists()
}

/// The people in other clones whose word has not expired. There are none unless the user shares.
pub(crate) fn people(repository: &Repository) -> Vec<Person> {
    let bytes = std::fs::read(repository.path(SHARED_FILE)).unwrap_or_default();
    let mut people: Vec<Person> = serde_json::from_slice(&bytes).unwrap_or_default();
    people.retain(|person| person.expires > time::now());
    people
}

/// Waits until no other process is exchanging. The lock lasts until the file is dropped.
#[cfg(feature = "tools")]
pub(crate) fn lock_sharing(repository: &Repository) -> Result<std::fs::File> {
    let folder = repository.path(INDEX_FOLDER);
    folders::create_private(&folder)?;
    let lock = crate::base::system::open_lock_of(&folder)?;
    lock.lock()?;
    Ok(lock)
}

/// Stores what an exchange has brought. This also turns sharing on.
#[cfg(feature = "tools")]
pub(crate) fn store_people(repository: &Repository, people: &[Person]) -> Result<()> {
    folders::replace_private_file(&repository.path(SHARED_FILE), &serde_json::to_vec(people)?)
}

#[cfg(feature = "tools")]
pub(crate) fn stop_sharing(repository: &Repository) -> Result<()> {
    if is_shared(repository) {
        std::fs::remove_file(repository.path(SHARED_FILE))?;
    }
    Ok(())
}

fn index_file(repository: &Repository, path: &str) -> PathBuf {
    repository.path(INDEX_FOLDER).join(digest(path))
}
