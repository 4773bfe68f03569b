//! The patch format of the `apply_patch` tool, which several hosts have.

use crate::protocol::event::FileEdit;

/// One edit for each file that the patch names. A move is an edit of both paths.
pub(crate) fn edits(patch: &str) -> Vec<FileEdit> {
    let mut edits: Vec<FileEdit> = Vec::new();
    for line in patch.lines() {
        // The tools accept a header with white space around it.
        let header = line.trim().strip_prefix("*** ").and_then(|header| header.split_once(':'));
        if let Some((verb, path)) =
            header.filter(|(verb, _)| ["Add File", "Update File", "Delete File", "Move to"].contains(verb))
        {
            edits.push(FileEdit {
                path: path.trim().to_owned(),
                old: (verb != "Add File").then(String::new),
                new: String::new(),
            });
        } else if let (Some(edit), Some((sign, content))) = (edits.last_mut(), line.split_at_checked(1)) {
            if matches!(sign, "+" | " ") {
                edit.new.extend([content, "\n"]);
            }
            if let (Some(old), "-" | " ") = (&mut edit.old, sign) {
                old.extend([content, "\n"]);
            }
        }
    }
    edits
}
