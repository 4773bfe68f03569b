//! Prints a change to one file: as something still to do, as something done, or as a diff.
//!
//! A change of the kind `Stamp` updates a version in one of the user's own files. The other kinds are to generated
//! files.

use std::fs;

use similar::TextDiff;

use super::print::{BAD, BOLD, GOOD, out};
use crate::generator::source::Project;
use crate::generator::tree::{Change, ChangeKind, File};

/// The time for a diff grows with the square of the lines that differ, so a file above this size gets no diff.
const MAX_DIFF_BYTES: usize = 1024 * 1024;

/// Prints one line with the kind of the change and its file.
pub(super) fn print_change(project: &Project, change: &Change) {
    let detail = match (change.kind, &change.wanted) {
        (ChangeKind::Mode, Some(file)) if file.executable => " (should be executable)",
        (ChangeKind::Mode, _) => " (should not be executable)",
        _ => "",
    };
    out!("{} {}{detail}", BOLD.paint(change.kind.word()), project.display_path(&change.path));
}

/// Prints one line that says what was done to the file.
pub(super) fn print_written(project: &Project, change: &Change) {
    let verb = if change.kind == ChangeKind::Stamp {
        "stamped"
    } else if change.wanted.is_some() {
        "wrote"
    } else {
        "removed"
    };
    out!("{verb} {}", project.display_path(&change.path));
}

/// Prints the diff of a change to a file's content, or why there is none. Other changes print nothing.
pub(super) fn print_diff(project: &Project, change: &Change) {
    if !matches!(change.kind, ChangeKind::Changed | ChangeKind::Stamp) {
        return;
    }
    let Some(wanted) = &change.wanted else { return };
    let Some((old, new)) = old_and_new_text(change, wanted) else {
        out!("  (no diff: not a text file of up to 1 MB)");
        return;
    };
    if old.replace("\r\n", "\n") == new.replace("\r\n", "\n") {
        out!("  (only line ends differ; keep git from converting them with `* -text` in .gitattributes)");
        return;
    }
    let name = project.display_path(&change.path);
    let diff = TextDiff::from_lines(old.as_str(), new)
        .unified_diff()
        .header(&format!("a/{name}"), &format!("b/{name}"))
        .to_string();
    let lines: Vec<_> = diff.lines().map(paint_diff_line).collect();
    out!("{}", lines.join("\n"));
}

/// Returns the text on disk and the wanted one, if both are text and small enough to compare.
fn old_and_new_text<'a>(change: &Change, wanted: &'a File) -> Option<(String, &'a str)> {
    let on_disk = change.path.symlink_metadata().ok()?;
    let larger_size = wanted.bytes.len().max(on_disk.len() as usize);
    if !on_disk.is_file() || larger_size > MAX_DIFF_BYTES {
        return None;
    }
    let old = fs::read_to_string(&change.path).ok()?;
    let new = std::str::from_utf8(&wanted.bytes).ok()?;
    Some((old, new))
}

fn paint_diff_line(line: &str) -> String {
    match line.chars().next() {
        Some('+') => GOOD.paint(line),
        Some('-') => BAD.paint(line),
        _ => line.to_owned(),
    }
}
