//! The numbers that a task records in `.claude/tasks/WORK_ID/notes.md`, as lines such as `- dev-port: 9293`.
//!
//! A work id names a task. It is a ticket's key, such as `SHOP-42`, or a slug.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::Result;

use crate::base::folders::readable_entries;
use crate::project::workspace::TASKS;

const NOTES_FILE: &str = "notes.md";
/// The key of the port on which a task's dev server listens.
pub(super) const DEV_PORT: &str = "dev-port";
/// The key of the id of a task's own Shopify preview theme.
pub(super) const SESSION_THEME: &str = "session-theme";

/// One number in the notes of one task.
pub(super) struct Record {
    work_id: String,
    pub(super) value: u64,
}

/// Reads every number under `key`, in the notes of every task of the checkout.
pub(super) fn read_all(checkout_root: &Path, key: &str) -> Vec<Record> {
    let mut records = Vec::new();
    for task in readable_entries(&checkout_root.join(TASKS)) {
        let work_id = task.file_name().to_string_lossy().into_owned();
        let notes = std::fs::read(task.path().join(NOTES_FILE)).unwrap_or_default();
        for value in String::from_utf8_lossy(&notes).lines().filter_map(|line| value_in(line, key)) {
            records.push(Record { work_id: work_id.clone(), value });
        }
    }
    records
}

/// Reads `- KEY: NUMBER`. Models write these lines too, so the bullet may vary and the number may be in backticks.
fn value_in(line: &str, key: &str) -> Option<u64> {
    let without_bullet = line.trim_start_matches(['\u{feff}', '-', '*', ' ']);
    let after_key = without_bullet.strip_prefix(key)?.strip_prefix(':')?;
    let first_word = after_key.split_whitespace().next()?;
    first_word.trim_matches('`').parse().ok()
}

/// Picks the number that one task recorded last.
pub(super) fn latest_of(records: &[Record], work_id: &str) -> Option<u64> {
    records.iter().rfind(|record| record.work_id == work_id).map(|record| record.value)
}

/// Adds a number to a task's notes, which are created if need be.
pub(super) fn append(checkout_root: &Path, work_id: &str, key: &str, value: u64) -> Result<()> {
    let task_folder = checkout_root.join(TASKS).join(work_id);
    std::fs::create_dir_all(&task_folder)?;
    let path = task_folder.join(NOTES_FILE);
    let notes = std::fs::read(&path).unwrap_or_default();
    let missing_newline = if notes.is_empty() || notes.ends_with(b"\n") { "" } else { "\n" };
    let mut file = File::options().create(true).append(true).open(path)?;
    writeln!(file, "{missing_newline}- {key}: {value}")?;
    Ok(())
}
