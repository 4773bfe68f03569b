//! What a payload that is too large to show looks like, and how to get at a part of it.

use std::path::Path;

use super::doc::{Doc, Id, MAX_DEPTH};
use super::{Format, cut, jsonl, unwrap};
use crate::base::text::shell_quote;

const MAX_KEYS: usize = 14;
const MAX_LEVELS: usize = 4;
/// The part that the example command prints is at most this large, where there is such a part.
const EXAMPLE_BYTES: usize = 6000;

/// About a kilobyte. `file` holds `text`.
pub(crate) fn stub(text: &str, format: Format, file: &Path) -> String {
    let program = std::env::current_exe().map_or("fnd-hook".to_owned(), |path| shell_quote(&path.to_string_lossy()));
    let (file, body) = (shell_quote(&file.to_string_lossy()), unwrap::payload(text).body);
    let query = |filter: &str| {
        format!(
            "Print a part with --jq, which takes paths, [], slices, | keys and | length. For example:\n{program} slim {file} --jq {}",
            shell_quote(filter)
        )
    };
    let advice = match Doc::parse(&body, MAX_DEPTH) {
        Some((doc, root)) => {
            let (shape, filter) = outline(&doc, root);
            format!("{shape}{}", query(&filter))
        }
        None if jsonl::is_jsonl(body.as_bytes()) => {
            format!("This prints a profile of its rows:\n{program} slim {file}")
        }
        None => {
            format!("It starts: {}\nSearch it with grep, or read it in parts:\nhead -c 8000 {file}", cut(&body, 300))
        }
    };
    format!(
        "This is {} bytes of {}, too large to show. All of it is saved; do not fetch it again.\n{advice}",
        text.len(),
        format.noun()
    )
}

/// Follows the largest member, or a list's first item, down to a part that can be shown.
fn outline(doc: &Doc<'_>, mut id: Id) -> (String, String) {
    let (mut lines, mut path) = (Vec::new(), String::new());
    let dotted = |path: &str| if path.starts_with('.') { path.to_owned() } else { format!(".{path}") };
    while doc.size(id) > EXAMPLE_BYTES && path.len() < 300 {
        let keys: Vec<_> = doc.members(id).map(|(key, _)| cut(key, 40)).take(MAX_KEYS).collect();
        let (count, here) = (doc.children(id).len(), dotted(&path));
        let largest = doc.members(id).max_by_key(|(_, value)| doc.size(*value));
        (id, path) = match (largest, doc.children(id).first()) {
            (Some((key, value)), _) => {
                lines.push(format!(
                    "{here} has {count} keys: {}{}\n",
                    keys.join(", "),
                    if count > MAX_KEYS { ", …" } else { "" }
                ));
                let is_plain = key.starts_with(|c: char| c.is_ascii_alphabetic())
                    && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
                (value, if is_plain { format!("{path}.{key}") } else { format!("{path}[\"{key}\"]") })
            }
            (None, Some(first)) => {
                lines.push(format!("{here} is a list of {count}\n"));
                (*first, format!("{path}[0]"))
            }
            (None, None) => break,
        };
    }
    lines.truncate(MAX_LEVELS);
    let filter =
        if doc.size(id) > EXAMPLE_BYTES { format!("{}[:{EXAMPLE_BYTES}]", dotted(&path)) } else { dotted(&path) };
    (lines.concat(), filter)
}
