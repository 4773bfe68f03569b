//! Recognises the results of a search, in which every hit matters: as lines of text, and as rows of JSON.

use super::doc::{Doc, Id};
use super::error_words::is_one_of;
use crate::base::text::floor_boundary;

const PATH_KEYS: [&str; 8] = ["path", "file", "filename", "filepath", "file_path", "relative_path", "uri", "url"];
const LINE_KEYS: [&str; 7] = ["line", "lineno", "linenumber", "line_number", "start_line", "startline", "range"];
/// A shorter list is never sampled, so its texts need no shortening to prevent that.
const MIN_ROWS: usize = 12;
/// A hit's line may stand this many levels below its path, as in `{"path": …, "matches": [{"line": …}]}`.
const MAX_LINE_DEPTH: usize = 2;

/// Whether most lines start as grep's do: with a path, a line's number, or both.
pub(super) fn is_list_of_hits(text: &str) -> bool {
    let lines = text.lines().filter(|line| !line.is_empty() && *line != "--");
    lines.clone().filter(|line| starts_like_hit(line)).count() * 2 > lines.count()
}

fn starts_like_hit(line: &str) -> bool {
    let start = line.trim_start().split(' ').next().unwrap_or("");
    // A line around a hit has dashes in place of the colons, as in `src/a.py-12-`.
    let is_context = start.split('-').skip(1).any(|part| part.parse::<u32>().is_ok()) && start.contains('/');
    let Some((first, rest)) = start.split_once(':') else { return is_context };
    let is_path = first.contains(['/', '.']) && first.contains(char::is_alphabetic) && !first.starts_with('[');
    // A time has digits and a second colon after its first, and a test's path has `::`.
    let is_line_number = first.parse::<u32>().is_ok() && rest.as_bytes().get(2) != Some(&b':');
    (is_path && !rest.starts_with(':')) || is_line_number || is_context
}

/// If `id` is a list of hits, gives the list with each text cut to `max_bytes`. Paths and lines stay whole.
pub(super) fn shorten_texts(doc: &mut Doc<'_>, id: Id, max_bytes: usize) -> Option<Id> {
    let rows = doc.children(id);
    let is_list_of_hits = doc.is_array(id) && rows.len() >= MIN_ROWS && rows.iter().all(|row| is_hit(doc, *row));
    is_list_of_hits.then(|| with_short_texts(doc, id, max_bytes))
}

fn is_hit(doc: &Doc<'_>, row: Id) -> bool {
    doc.members(row).any(|(key, _)| is_one_of(key, &PATH_KEYS)) && has_line(doc, row, MAX_LINE_DEPTH)
}

fn has_line(doc: &Doc<'_>, id: Id, depth: usize) -> bool {
    doc.members(id).any(|(key, _)| is_one_of(key, &LINE_KEYS))
        || (depth > 0 && doc.children(id).iter().any(|child| has_line(doc, *child, depth - 1)))
}

fn with_short_texts(doc: &mut Doc<'_>, id: Id, max_bytes: usize) -> Id {
    if let Some(text) = doc.string(id) {
        let start = text.trim_start();
        let end = floor_boundary(start, max_bytes);
        return if text.len() <= max_bytes + "…".len() {
            id
        } else {
            doc.add_string(&format!("{}…", &start[..end]))
        };
    }
    // Some tools call a line's text `line`. Only a number or a range there is the hit's place.
    let paths: Vec<bool> = doc.members(id).map(|(key, _)| is_one_of(key, &PATH_KEYS)).collect();
    let mut children = doc.children(id).to_vec();
    for (position, child) in children.iter_mut().enumerate() {
        let is_path = paths.get(position) == Some(&true);
        if !is_path {
            *child = with_short_texts(doc, *child, max_bytes);
        }
    }
    doc.with_children(id, children)
}
