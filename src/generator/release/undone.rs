//! Finds the changes that were undone before a release. They decide neither its version nor its notes.
//!
//! A change is undone if a later revert names it, or if none of its files differ from the last release any more.

use std::collections::HashSet;

use super::message::{CommitMessage, Revert, headline_of};
use super::repository::LoggedCommit;

/// One change that a commit states. A squashed commit states several.
pub(super) struct Entry {
    pub(super) commit: String,
    /// The first line of the whole commit's message.
    commit_headline: String,
    pub(super) message: CommitMessage,
    /// Whether the change was undone, or only undoes another of the entries.
    pub(super) is_undone: bool,
}

/// Reads the entries of `commits`, which come oldest first. `changed_paths` are the files that differ after them all.
pub(super) fn entries_of<'a>(commits: &'a [LoggedCommit], changed_paths: HashSet<&'a str>) -> Vec<Entry> {
    let mut entries = Vec::new();
    for commit in commits {
        for message in CommitMessage::parse_all(&commit.message) {
            let commit_headline = headline_of(&commit.message).to_owned();
            entries.push(Entry { commit: commit.id.clone(), commit_headline, message, is_undone: false });
        }
    }
    // The newest revert comes first, so that the revert of a revert brings the change back.
    for index in (0..entries.len()).rev() {
        cancel_if_revert(&mut entries, index);
    }
    let lasting = commits_with_lasting_effect(commits, changed_paths);
    for entry in entries.iter_mut().filter(|entry| !lasting.contains(entry.commit.as_str())) {
        entry.is_undone = true;
    }
    entries
}

/// If the entry at `index` reverts earlier entries, marks those and itself as undone. The revert of something that has
/// been released is a change like any other.
fn cancel_if_revert(entries: &mut [Entry], index: usize) {
    let Entry { message: CommitMessage { revert: Some(revert), .. }, is_undone: false, .. } = &entries[index] else {
        return;
    };
    let reverted = reverted_entries(&entries[..index], revert);
    let known_ids = ids_among(&entries[..index], revert).len();
    let also_reverts_released = known_ids > 0 && known_ids < revert.ids.len();
    entries[index].is_undone = !reverted.is_empty() && !also_reverts_released;
    for earlier in reverted {
        entries[earlier].is_undone = true;
    }
}

/// The indices of the `earlier` entries that a revert undoes. A rebase or a squash changes ids, so the first line of the
/// message is tried next.
fn reverted_entries(earlier: &[Entry], revert: &Revert) -> Vec<usize> {
    let standing: Vec<usize> = (0..earlier.len()).filter(|index| !earlier[*index].is_undone).collect();
    let mut ids = ids_among(earlier, revert);
    if ids.is_empty() {
        let whole_commit = standing.iter().rfind(|index| earlier[**index].commit_headline == revert.headline);
        ids.extend(whole_commit.map(|index| earlier[*index].commit.as_str()));
    }
    if !ids.is_empty() {
        return standing
            .into_iter()
            .filter(|index| ids.iter().any(|id| earlier[*index].commit.starts_with(id)))
            .collect();
    }
    let single_entry = standing.into_iter().rfind(|index| {
        let message = &earlier[*index].message;
        message.headline == revert.headline || headline_of(&message.subject) == revert.headline
    });
    Vec::from_iter(single_entry)
}

/// Those of the commits that a revert names which are among the `entries`.
fn ids_among<'a>(entries: &[Entry], revert: &'a Revert) -> Vec<&'a str> {
    let ids = revert.ids.iter().map(String::as_str);
    ids.filter(|id| entries.iter().any(|entry| entry.commit.starts_with(id))).collect()
}

/// The commits that touch a file which still differs. A later commit may have moved a change, as a rename does. So
/// every file of a lasting commit counts as differing for the commits before it.
fn commits_with_lasting_effect<'a>(commits: &'a [LoggedCommit], mut differing: HashSet<&'a str>) -> HashSet<&'a str> {
    let mut lasting = HashSet::new();
    for commit in commits.iter().rev() {
        if commit.paths.iter().any(|path| differing.contains(path.as_str())) {
            differing.extend(commit.paths.iter().map(String::as_str));
            lasting.insert(commit.id.as_str());
        }
    }
    lasting
}
