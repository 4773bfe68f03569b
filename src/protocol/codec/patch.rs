//! The patch format of the `apply_patch` tool, which several hosts have.
//!
//! ```text
//! *** Update File: notes.txt
//!  a line that stays
//! -a line that goes
//! +a line that comes
//! ```

use crate::protocol::event::FileEdit;

/// Reads a patch as one edit for each file that it names. A move is an edit of both paths.
pub(crate) fn edits(patch: &str) -> Vec<FileEdit> {
    let mut edits = Vec::new();
    for line in patch.lines() {
        if let Some(edit) = parse_header(line) {
            edits.push(edit);
        } else if let Some(edit) = edits.last_mut() {
            add_line(edit, line);
        }
    }
    edits
}

/// The edit that a file's header opens, still without any text.
fn parse_header(line: &str) -> Option<FileEdit> {
    // The tools accept a header with white space around it.
    let (verb, path) = line.trim().strip_prefix("*** ")?.split_once(':')?;
    // `None` marks a file that is written whole. `add_line` fills in the old text of any other file.
    let old = match verb {
        "Add File" => None,
        "Update File" | "Delete File" | "Move to" => Some(String::new()),
        _ => return None,
    };
    Some(FileEdit { path: path.trim().to_owned(), old, new: String::new() })
}

/// Adds a line to the old text, the new text or both, as its first character says.
fn add_line(edit: &mut FileEdit, line: &str) {
    let Some((sign, content)) = line.split_at_checked(1) else { return };
    if matches!(sign, "+" | " ") {
        edit.new.extend([content, "\n"]);
    }
    if matches!(sign, "-" | " ")
        && let Some(old) = &mut edit.old
    {
        old.extend([content, "\n"]);
    }
}
