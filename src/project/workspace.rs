//! A workspace is one task's folder in `.claude/tasks`. This file finds the task that a session is about, and reads how
//! far the task has got.
//!
//! The folder's name is the task's id. Its `progress.md` is a checklist, and its `notes.md` a list of notes.

use std::fs::DirEntry;
use std::path::Path;
use std::time::Duration;

use serde::Serialize;

use super::checkout;
use super::tickets::ticket_keys;
use crate::base::folders::readable_entries;

/// Where each task keeps its notes and scratch files, from the project's root.
pub(crate) const TASKS: &str = ".claude/tasks";

const PROGRESS_FILE: &str = "progress.md";
const NOTES_FILE: &str = "notes.md";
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

/// The id of the first candidate that has a workspace, or else of the task that was last worked on.
fn choose_task(
    checkout_root: &Path,
    pinned_task: Option<&str>,
    typed_ticket: Option<&str>,
    branch: Option<&str>,
) -> Option<String> {
    let branch_ticket = branch.and_then(|branch| named_in(checkout_root, branch));
    let branch_slug = branch.and_then(|branch| branch.rsplit('/').next());
    let candidates = [pinned_task, branch_ticket.as_deref(), typed_ticket, branch_slug];
    match candidates.into_iter().flatten().find(|id| task_exists(checkout_root, id)) {
        Some(id) => Some(id.to_owned()),
        None => most_recent_task(checkout_root),
    }
}

fn task_exists(checkout_root: &Path, id: &str) -> bool {
    let is_plain_name = !id.is_empty() && !id.starts_with('.') && !id.contains('/');
    is_plain_name && checkout_root.join(TASKS).join(id).is_dir()
}

fn most_recent_task(checkout_root: &Path) -> Option<String> {
    let recent_tasks = readable_entries(&checkout_root.join(TASKS)).filter_map(|task| {
        let age = age_of_progress(&task).filter(|age| *age < RECENT)?;
        let id = task.file_name().into_string().ok()?;
        Some((age, id))
    });
    recent_tasks.min().map(|(_, id)| id)
}

/// How long ago the task's checklist was changed.
fn age_of_progress(task: &DirEntry) -> Option<Duration> {
    let modified = task.path().join(PROGRESS_FILE).metadata().ok()?.modified().ok()?;
    Some(modified.elapsed().unwrap_or_default())
}

fn read_task_file(checkout_root: &Path, id: &str, name: &str) -> Option<String> {
    // In a linked worktree, `.claude/tasks` is a symlink into the main checkout. So the file has to be inside the tasks
    // folder, and not inside this checkout.
    let tasks = checkout_root.join(TASKS);
    checkout::read(&tasks, &tasks.join(id).join(name)).ok()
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
    /// Reads a line such as `- [x] Write the tests`.
    fn parse(line: &str) -> Option<Self> {
        let item = line.trim_start().strip_prefix(['-', '*', '+'])?.trim_start();
        let (mark, text) = item.strip_prefix('[')?.split_once(']')?;
        let state = match mark.trim() {
            "" => RowState::Open,
            "x" | "X" => RowState::Done,
            _ => return None,
        };
        Some(Self { state, text: printable(text) })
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
