//! A journal is the private record of one session: what was asked, changed, checked, committed and stopped.
//!
//! The `journal` hook adds each `entry`, with keys blanked out. All else is a view: `summary` reads one journal for the
//! resume note, the log and the board, and `counts` reads one for the scorecard.

mod counts;
mod entry;
mod summary;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;

pub(crate) use self::entry::{Entry, Milestone, Outcome, Place, TodoState};
pub(crate) use self::summary::Summary;
use super::json_lines::{self, Line};
use super::repository::Repository;
use super::storage;
use crate::base::folders::{self, readable_entries};
use crate::base::hash::digest;
use crate::base::time::DAY;

const FOLDER: &str = "journals";
const ENDING: &str = ".jsonl";
/// How long a journal is kept after its last entry.
const LIFETIME: Duration = Duration::from_secs(90 * DAY);

pub(crate) struct Journal {
    /// A short name for the session, made from the host's own id for it.
    pub(crate) id: String,
    path: PathBuf,
}

impl Journal {
    pub(crate) fn of_session(repository: &Repository, session: &str) -> Self {
        Self::with_id(repository, &digest(session))
    }

    pub(crate) fn with_id(repository: &Repository, id: &str) -> Self {
        Self { id: id.to_owned(), path: repository.path(FOLDER).join(format!("{id}{ENDING}")) }
    }

    /// The repository's journals that were written to within `max_age` seconds, the latest first.
    pub(crate) fn recent(repository: &Repository, max_age: u64) -> Vec<Self> {
        recent_in(&repository.path(FOLDER), Duration::from_secs(max_age))
    }

    /// The journals of all repositories.
    pub(crate) fn everywhere() -> Result<Vec<Self>> {
        let repositories = readable_entries(&storage::folder()?.join("repositories"));
        Ok(repositories.flat_map(|repository| recent_in(&repository.path().join(FOLDER), LIFETIME)).collect())
    }

    pub(crate) fn remove_expired(repository: &Repository) {
        folders::sweep(&repository.path(FOLDER), LIFETIME, |name| name.ends_with(ENDING));
    }

    pub(crate) fn append(&self, entries: &[Entry]) -> Result<()> {
        json_lines::append(&self.path, entries)
    }

    pub(crate) fn lines(&self) -> Vec<Line<Entry>> {
        json_lines::read(&self.path)
    }

    pub(crate) fn summary(&self) -> Summary {
        Summary::of(&self.id, self.lines())
    }
}

fn recent_in(folder: &Path, max_age: Duration) -> Vec<Journal> {
    let mut found: Vec<(SystemTime, Journal)> = Vec::new();
    for file in readable_entries(folder) {
        let name = file.file_name().to_string_lossy().into_owned();
        if let Some(id) = name.strip_suffix(ENDING)
            && let Ok(modified) = file.metadata().and_then(|metadata| metadata.modified())
            && modified.elapsed().unwrap_or_default() <= max_age
        {
            found.push((modified, Journal { id: id.to_owned(), path: file.path() }));
        }
    }
    found.sort_by_key(|(modified, _)| Reverse(*modified));
    found.into_iter().map(|(_, journal)| journal).collect()
}
