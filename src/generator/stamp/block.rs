//! Keeps the text between two marks in a Markdown file current, and leaves every other byte as it is.

use std::slice;

use super::splice::splice;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::source::text_of;
use crate::generator::tree::File;

const START: &str = "<!-- fnd-gen: install -->";
const END: &str = "<!-- fnd-gen: end -->";

pub(crate) fn has_block(file: &File) -> bool {
    file.text().is_ok_and(|text| find_line(text, START).is_some())
}

/// Puts `content` between the marks. A file without them gets them at its end, under `heading`.
pub(crate) fn set_block(file: &File, file_name: &str, heading: &str, content: &str) -> Result<File, Diagnostic> {
    let text = text_of(file, file_name)?;
    let block = format!("{START}\n\n{}\n\n{END}", content.trim());
    let (span, replacement) = match find_line(text, START) {
        Some(start) => {
            let Some(length) = find_line(&text[start..], END) else {
                let error = Diagnostic::error("marker", "the block of install lines is not closed").file(file_name);
                return Err(error.span(text, start..start + START.len()).fix(format!("add a line `{END}` after it")));
            };
            (start..start + length + END.len(), block)
        }
        None => {
            let line_end = if text.ends_with('\n') { "" } else { "\n" };
            (text.len()..text.len(), format!("{line_end}\n## {heading}\n\n{block}\n"))
        }
    };
    let replacement = if text.contains("\r\n") { replacement.replace('\n', "\r\n") } else { replacement };
    Ok(splice(file, text, slice::from_ref(&span), &replacement))
}

/// Where `mark` stands as a line of its own. Prose that only mentions it does not count.
fn find_line(text: &str, mark: &str) -> Option<usize> {
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        if line.trim_end() == mark {
            return Some(offset);
        }
        offset += line.len();
    }
    None
}
