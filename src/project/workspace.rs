//! A workspace is one task's folder in `.fnd/tasks`. This file finds the task that a session is about, and reads how far
//! the task has got.
//!
//! The folder's name is the task's id. Its `progress.md` is a checklist, and its `notes.md` a list of notes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::checklist::ChecklistRow;
use super::checkout;
use super::local_folders::{OLD_TASKS, TASKS};
use super::tickets::ticket_keys;
use crate::base::folders::readable_entries;

pub(crate) const PROGRESS_FILE: &str = "progress.md";
pub(crate) const NOTES_FILE: &str = "notes.md";
/// When nothing names the session's task, the task with the newest checklist is used, if that is younger than this.
const RECENT: Duration = Duration::from_secs(12 * 3600);
const MAX_NOTES: usize = 3;
const MAX_ROWS: usize = 200;
const MAX_LINE_CHARACTERS: usize = 300;

/// A task's workspace, as our plugin's status band and panes show it in Claude Code.
#[derive(Serialize)]
pub(crate) struct Workspace {
    id: String,
    branch: Option<String>,
    /// The checklist, or `None` without a `progress.md`.
    rows: Option<Vec<Row>>,
    /// The latest notes.
    notes: Vec<String>,
}

impl Workspace {
    /// Finds and reads the session's workspace. `pinned_task` is the id that the user chose with `/fnd-progress ID`,
    /// and `typed_ticket` is the ticket key that they last typed in a prompt.
    pub(crate) fn resolve(checkout_root: &Path, pinned_task: Option<&str>, typed_ticket: Option<&str>) -> Option<Self> {
        let branch = checkout::branch(checkout_root);
        let id = choose_task(checkout_root, pinned_task, typed_ticket, branch.as_deref())?;
        let notes = read_task_file(checkout_root, &id, NOTES_FILE).unwrap_or_default();
        let rows = read_task_file(checkout_root, &id, PROGRESS_FILE).map(|text| parse_checklist(&text));
        Some(Self { id: printable(&id), branch, rows, notes: latest_notes(&notes) })
    }
}

/// The last ticket key in `text` that has a workspace, in upper case.
pub(crate) fn named_in(checkout_root: &Path, text: &str) -> Option<String> {
    ticket_keys(text).map(|(_, key)| key.to_uppercase()).filter(|key| task_exists(checkout_root, key)).last()
}

/// The folder of each task, by its id.
pub(crate) fn all_tasks(checkout_root: &Path) -> BTreeMap<String, PathBuf> {
    let entries = [TASKS, OLD_TASKS].into_iter().flat_map(|place| readable_entries(&checkout_root.join(place)));
    let ids = entries.filter_map(|entry| entry.file_name().into_string().ok());
    ids.filter_map(|id| task_folder(checkout_root, &id).map(|folder| (id, folder))).collect()
}

/// The folder of the task `id`, if it has one. The old place counts until the task's checklist or notes are in the new
/// one: a download alone may have made a folder there.
pub(crate) fn task_folder(checkout_root: &Path, id: &str) -> Option<PathBuf> {
    if id.is_empty() || id.starts_with('.') || id.contains(['/', '\\']) {
        return None;
    }
    let folder = checkout_root.join(TASKS).join(id);
    let old_folder = checkout_root.join(OLD_TASKS).join(id);
    let is_begun = [PROGRESS_FILE, NOTES_FILE].iter().any(|name| folder.join(name).exists());
    if !is_begun && old_folder.is_dir() {
        return Some(old_folder);
    }
    folder.is_dir().then_some(folder)
}

/// The task that a branch is for: its ticket key or its last name, if that has a workspace.
pub(crate) fn task_of_branch(checkout_root: &Path, branch: &str) -> Option<String> {
    let slug = branch.rsplit('/').next().filter(|slug| task_exists(checkout_root, slug));
    named_in(checkout_root, branch).or(slug.map(str::to_owned))
}

/// Reads one of a task's files.
pub(crate) fn read_task_file(checkout_root: &Path, id: &str, name: &str) -> Option<String> {
    // In a linked worktree, the tasks folder is a symlink into the main checkout. So the file has to be inside the tasks
    // folder, and not inside this checkout.
    let folder = task_folder(checkout_root, id)?;
    checkout::read(folder.parent()?, &folder.join(name)).ok()
}

/// The id of the first candidate that has a workspace, or else of the task that was last worked on.
fn choose_task(
    checkout_root: &Path,
    pinned_task: Option<&str>,
    typed_ticket: Option<&str>,
    branch: Option<&str>,
) -> Option<String> {
    let branch_ticket = branch.and_then(|branch| named_in(checkout_root, branch));
    let branch_task = branch.and_then(|branch| task_of_branch(checkout_root, branch));
    let candidates = [pinned_task, branch_ticket.as_deref(), typed_ticket, branch_task.as_deref()];
    match candidates.into_iter().flatten().find(|id| task_exists(checkout_root, id)) {
        Some(id) => Some(id.to_owned()),
        None => most_recent_task(checkout_root),
    }
}

fn task_exists(checkout_root: &Path, id: &str) -> bool {
    task_folder(checkout_root, id).is_some()
}

fn most_recent_task(checkout_root: &Path) -> Option<String> {
    let recent_tasks = all_tasks(checkout_root).into_iter().filter_map(|(id, folder)| {
        let age = age_of_progress(&folder).filter(|age| *age < RECENT)?;
        Some((age, id))
    });
    recent_tasks.min().map(|(_, id)| id)
}

/// How long ago the task's checklist was changed.
fn age_of_progress(task_folder: &Path) -> Option<Duration> {
    let modified = task_folder.join(PROGRESS_FILE).metadata().ok()?.modified().ok()?;
    Some(modified.elapsed().unwrap_or_default())
}

fn latest_notes(text: &str) -> Vec<String> {
    let notes: Vec<_> = text.lines().filter(|line| line.starts_with("- ")).collect();
    let first_shown = notes.len().saturating_sub(MAX_NOTES);
    notes[first_shown..].iter().map(|note| printable(note)).collect()
}

/// One item of a task's checklist.
#[derive(Serialize)]
struct Row {
    state: RowState,
    text: String,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum RowState {
    Done,
    /// The open item that is being worked on.
    Current,
    /// An open item above the current item.
    Waiting,
    /// An open item below the current item.
    Open,
}

impl Row {
    fn parse(line: &str) -> Option<Self> {
        let row = ChecklistRow::parse(line)?;
        let state = if row.is_done { RowState::Done } else { RowState::Open };
        Some(Self { state, text: printable(row.text) })
    }
}

fn parse_checklist(text: &str) -> Vec<Row> {
    let mut rows: Vec<_> = text.lines().filter_map(Row::parse).take(MAX_ROWS).collect();
    let Some(current) = current_row(&rows) else { return rows };
    for row in &mut rows[..current] {
        if row.state == RowState::Open {
            row.state = RowState::Waiting;
        }
    }
    rows[current].state = RowState::Current;
    rows
}

/// The index of the row that is being worked on: the row after the last done row. If there is no such row, it is the
/// first open row. With no open row, the result is `None`.
fn current_row(rows: &[Row]) -> Option<usize> {
    match rows.iter().rposition(|row| row.state == RowState::Done) {
        Some(last_done) if last_done + 1 < rows.len() => Some(last_done + 1),
        _ => rows.iter().position(|row| row.state == RowState::Open),
    }
}

/// Makes a line of a project's file safe to draw on the user's terminal.
fn printable(text: &str) -> String {
    text.trim().chars().filter(|c| !c.is_control()).take(MAX_LINE_CHARACTERS).collect()
}
