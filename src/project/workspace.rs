//! A task's folder in `.claude/tasks`: which one a session is about, and how far it has got.

use std::path::Path;
use std::time::Duration;

use serde::Serialize;

use super::checkout;
use super::tickets::ticket_keys;

/// Where each task keeps its notes and scratch files, from the project's root.
pub(crate) const TASKS: &str = ".claude/tasks";

const RECENT: Duration = Duration::from_secs(12 * 3600);
const NOTES: usize = 3;
const MAX_ROWS: usize = 200;

#[derive(Serialize)]
pub(crate) struct Workspace {
    id: String,
    branch: Option<String>,
    /// `None` without a `progress.md`.
    rows: Option<Vec<Row>>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Row {
    /// `done`, `current`, `waiting` (open, and passed over) or `open`.
    state: &'static str,
    text: String,
}

fn exists(top: &Path, id: &str) -> bool {
    !id.is_empty() && !id.starts_with('.') && !id.contains('/') && top.join(TASKS).join(id).is_dir()
}

/// The last ticket key in `text` that has a workspace.
pub(crate) fn named_in(top: &Path, text: &str) -> Option<String> {
    ticket_keys(text).map(|(_, key)| key.to_uppercase()).filter(|key| exists(top, key)).last()
}

impl Workspace {
    /// The first that exists of: the pinned one, the branch's ticket, the one last typed, the branch's slug, the one last worked on.
    pub(crate) fn resolve(top: &Path, pinned: Option<&str>, typed: Option<&str>) -> Option<Self> {
        let branch = checkout::branch(top);
        let of_branch = branch.as_deref().and_then(|branch| named_in(top, branch));
        let named =
            [pinned, of_branch.as_deref(), typed, branch.as_deref().and_then(|branch| branch.rsplit('/').next())];
        let id =
            named.into_iter().flatten().find(|id| exists(top, id)).map(str::to_owned).or_else(|| most_recent(top))?;
        // A linked worktree's task folder is a link to the main checkout's.
        let tasks = top.join(TASKS);
        let read = |name: &str| checkout::read(&tasks, &tasks.join(&id).join(name)).ok();
        let notes = read("notes.md").unwrap_or_default();
        let notes: Vec<_> = notes.lines().filter(|line| line.starts_with("- ")).map(printable).collect();
        Some(Self {
            rows: read("progress.md").map(|text| rows(&text)),
            notes: notes[notes.len().saturating_sub(NOTES)..].to_vec(),
            id: printable(&id),
            branch,
        })
    }
}

fn most_recent(top: &Path) -> Option<String> {
    let age = |entry: std::fs::DirEntry| {
        let age = entry.path().join("progress.md").metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default();
        (age < RECENT).then_some((age, entry.file_name().into_string().ok()?))
    };
    top.join(TASKS).read_dir().ok()?.flatten().filter_map(age).min().map(|(_, id)| id)
}

fn rows(text: &str) -> Vec<Row> {
    let row = |line: &str| {
        let (mark, text) =
            line.trim_start().strip_prefix(['-', '*', '+'])?.trim_start().strip_prefix('[')?.split_once(']')?;
        let state = match mark.trim() {
            "" => "open",
            "x" | "X" => "done",
            _ => return None,
        };
        Some(Row { state, text: printable(text) })
    };
    let mut rows: Vec<_> = text.lines().filter_map(row).take(MAX_ROWS).collect();
    let after_done = rows.iter().rposition(|row| row.state == "done").map_or(0, |last| last + 1);
    if let Some(current) = (after_done..rows.len()).chain(0..after_done).find(|at| rows[*at].state == "open") {
        rows[..current].iter_mut().filter(|row| row.state == "open").for_each(|row| row.state = "waiting");
        rows[current].state = "current";
    }
    rows
}

/// A file's text is drawn on the user's terminal.
fn printable(text: &str) -> String {
    text.trim().chars().filter(|c| !c.is_control()).take(300).collect()
}
