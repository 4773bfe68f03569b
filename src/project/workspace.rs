//! A task's folder in `.claude/tasks`: which one a session is about, and how far it has got.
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
/// A task that nothing names is taken for the session's only if it was worked on within this time.
const RECENT: Duration = Duration::from_secs(12 * 3600);
const MAX_NOTES: usize = 3;
const MAX_ROWS: usize = 200;
const MAX_LINE_CHARACTERS: usize = 300;

/// A task's workspace, as a hook module shows it.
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
    /// Finds and reads the session's workspace in the checkout at `top`. The person may have `pinned` one, or `typed`
    /// its ticket.
    pub(crate) fn resolve(top: &Path, pinned: Option<&str>, typed: Option<&str>) -> Option<Self> {
        let branch = checkout::branch(top);
        let id = choose_task(top, pinned, typed, branch.as_deref())?;
        let notes = read_task_file(top, &id, NOTES_FILE).unwrap_or_default();
        let rows = read_task_file(top, &id, PROGRESS_FILE).map(|text| parse_checklist(&text));
        Some(Self { id: printable(&id), branch, rows, notes: latest_notes(&notes) })
    }
}

/// The last ticket key in `text` that has a workspace.
pub(crate) fn named_in(top: &Path, text: &str) -> Option<String> {
    ticket_keys(text).map(|(_, key)| key.to_uppercase()).filter(|key| task_exists(top, key)).last()
}

/// The id of the first candidate that has a workspace, or else of the task that was last worked on.
fn choose_task(top: &Path, pinned: Option<&str>, typed: Option<&str>, branch: Option<&str>) -> Option<String> {
    let branch_ticket = branch.and_then(|branch| named_in(top, branch));
    let branch_slug = branch.and_then(|branch| branch.rsplit('/').next());
    let candidates = [pinned, branch_ticket.as_deref(), typed, branch_slug];
    match candidates.into_iter().flatten().find(|id| task_exists(top, id)) {
        Some(id) => Some(id.to_owned()),
        None => most_recent_task(top),
    }
}

fn task_exists(top: &Path, id: &str) -> bool {
    let is_plain_name = !id.is_empty() && !id.starts_with('.') && !id.contains('/');
    is_plain_name && top.join(TASKS).join(id).is_dir()
}

fn most_recent_task(top: &Path) -> Option<String> {
    let recent_tasks = readable_entries(&top.join(TASKS)).filter_map(|task| {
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

fn read_task_file(top: &Path, id: &str, name: &str) -> Option<String> {
    // The file need not be inside the checkout: a linked worktree's task folder is a link to the main checkout's.
    let tasks = top.join(TASKS);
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
    /// An open item that was passed over.
    Waiting,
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

/// The position of the row after the last that is done. If the list ends there, it is that of the first open row.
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
