//! A task's `notes.md`, in which each line is a note such as `- decision: Reuse the drawer`.
//!
//! Two kinds of note hold a number that the runners read, as in `- dev-port: 9293`.

use std::path::Path;

use anyhow::Result;

use super::file::write_whole;
use super::task_folder::TaskFolder;
use crate::base::text::line_ending;
use crate::project::workspace::{self, NOTES_FILE};

/// The key of the port on which a task's dev server listens.
pub(super) const DEV_PORT: &str = "dev-port";
/// The key of the id of a task's own Shopify preview theme.
pub(super) const SESSION_THEME: &str = "session-theme";

/// One number in the notes of one task.
pub(super) struct Record {
    pub(super) work_id: String,
    pub(super) value: u64,
}

/// Reads every number under `key`, in the notes of every task of the checkout.
pub(super) fn read_all(checkout_root: &Path, key: &str) -> Vec<Record> {
    let mut records = Vec::new();
    for (work_id, folder) in workspace::all_tasks(checkout_root) {
        let notes = std::fs::read(folder.join(NOTES_FILE)).unwrap_or_default();
        for value in String::from_utf8_lossy(&notes).lines().filter_map(|line| value_in(line, key)) {
            records.push(Record { work_id: work_id.clone(), value });
        }
    }
    records
}

/// Reads `- KEY: NUMBER`. Models write these lines too, so the bullet may vary and the number may be in backticks.
fn value_in(line: &str, key: &str) -> Option<u64> {
    let first_word = text_of_note(line, key)?.split_whitespace().next()?;
    first_word.trim_matches('`').parse().ok()
}

/// The text of the note on `line`, if it is of this kind.
fn text_of_note<'a>(line: &'a str, kind: &str) -> Option<&'a str> {
    let without_bullet = line.trim_start_matches(['\u{feff}', '-', '*', ' ']);
    without_bullet.strip_prefix(kind)?.strip_prefix(':')
}

/// Picks the number that one task recorded last.
pub(super) fn latest_of(records: &[Record], work_id: &str) -> Option<u64> {
    records.iter().rfind(|record| record.work_id == work_id).map(|record| record.value)
}

/// Adds a note at the end, unless the task has that very note.
pub(super) fn add(task: &TaskFolder, kind: &str, text: &str) -> Result<()> {
    let notes = task.read(NOTES_FILE)?;
    if notes.lines().any(|line| text_of_note(line, kind).map(str::trim) == Some(text)) {
        return Ok(());
    }
    write_with_note(task, notes, kind, text)
}

/// Adds a note in place of those of its kind.
pub(super) fn replace(task: &TaskFolder, kind: &str, text: &str) -> Result<()> {
    let notes = task.read(NOTES_FILE)?;
    let others = notes.split_inclusive('\n').filter(|line| text_of_note(line, kind).is_none()).collect();
    write_with_note(task, others, kind, text)
}

fn write_with_note(task: &TaskFolder, mut notes: String, kind: &str, text: &str) -> Result<()> {
    let line_end = line_ending(&notes);
    if !notes.is_empty() && !notes.ends_with('\n') {
        notes += line_end;
    }
    notes += &format!("- {kind}: {text}{line_end}");
    write_whole(&task.path.join(NOTES_FILE), notes.as_bytes())
}
