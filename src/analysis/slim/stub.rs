//! The stub that stands for a payload too large to show: what it looks like, and how to get at a part of it.

use std::path::Path;

use super::cut::cut;
use super::doc::{Doc, Id, MAX_DEPTH, is_json_with_more_values_than};
use super::goal::MAX_VALUES_IN_HOOK;
use super::jsonl::is_jsonl;
use super::payload::Payload;
use super::slimmed::Format;
use crate::base::text::shell_quote;

/// How many of an object's keys are listed.
const MAX_KEYS: usize = 14;
const MAX_KEY_BYTES: usize = 40;
/// How many levels of a document are described.
const MAX_LEVELS: usize = 4;
/// The path in the example command grows no further once it is this long.
const MAX_PATH_BYTES: usize = 300;
/// The part that the example command prints is at most this large, where there is such a part.
const EXAMPLE_BYTES: usize = 6000;
/// How much is shown of a text that is not JSON.
const PREVIEW_BYTES: usize = 300;

/// Describes `text`, which is saved in `file`, in about a kilobyte.
///
/// `program` is the path of `fnd-hook`, for the example commands. With `None`, the commands rely on `PATH`.
pub(crate) fn stub(text: &str, format: Format, file: &Path, program: Option<&Path>) -> String {
    let program = shell_quote(&program.unwrap_or(Path::new("fnd-hook")).to_string_lossy());
    let file = shell_quote(&file.to_string_lossy());
    format!(
        "This is {} bytes of {}, too large to show. All of it is saved; do not fetch it again.\n{}",
        text.len(),
        format.noun(),
        advice(&Payload::of(text).body, &program, &file)
    )
}

/// Says how to read a part of the payload. `program` and `file` are quoted for the shell.
fn advice(body: &str, program: &str, file: &str) -> String {
    if is_json_with_more_values_than(MAX_VALUES_IN_HOOK, body) {
        let preview = cut(body, PREVIEW_BYTES);
        format!("It starts: {preview}\nThis prints a short form, and --jq PATH prints a part:\n{program} slim {file}")
    } else if let Some((doc, root)) = Doc::parse(body, MAX_DEPTH) {
        let Outline { description, example_filter } = Outline::of(&doc, root);
        format!(
            "{description}Print a part with --jq, which takes paths, [], slices, | keys and | length. For example:\n\
             {program} slim {file} --jq {}",
            shell_quote(&example_filter)
        )
    } else if is_jsonl(body.as_bytes()) {
        format!("This prints a profile of its rows:\n{program} slim {file}")
    } else {
        let preview = cut(body, PREVIEW_BYTES);
        format!("It starts: {preview}\nSearch it with grep, or read it in parts:\nhead -c 8000 {file}")
    }
}

/// The path from a document's root down to a part that is small enough to show.
struct Outline {
    /// A line for each of the first levels of the path, such as `.items is a list of 90`.
    description: String,
    /// The `--jq` filter that prints the part.
    example_filter: String,
}

impl Outline {
    /// Follows each object's largest member, and each list's first item.
    fn of(doc: &Doc<'_>, root: Id) -> Self {
        let mut lines = Vec::new();
        let mut path = String::new();
        let mut id = root;
        while doc.size(id) > EXAMPLE_BYTES && path.len() < MAX_PATH_BYTES {
            if let Some((key, largest)) = doc.members(id).max_by_key(|(_, value)| doc.size(*value)) {
                lines.push(format!("{} has {}\n", as_filter(&path), describe_keys(doc, id)));
                path += &path_step(key);
                id = largest;
            } else if let Some(&first) = doc.children(id).first() {
                lines.push(format!("{} is a list of {}\n", as_filter(&path), doc.children(id).len()));
                path += "[0]";
                id = first;
            } else {
                break;
            }
        }
        lines.truncate(MAX_LEVELS);
        let mut example_filter = as_filter(&path);
        // The part is still too large, as a long string is, so the example prints a slice of it.
        if doc.size(id) > EXAMPLE_BYTES {
            example_filter += &format!("[:{EXAMPLE_BYTES}]");
        }
        Self { description: lines.concat(), example_filter }
    }
}

/// Gives a text such as `2 keys: id, name`.
fn describe_keys(doc: &Doc<'_>, object: Id) -> String {
    let count = doc.children(object).len();
    let keys: Vec<_> = doc.members(object).take(MAX_KEYS).map(|(key, _)| cut(key, MAX_KEY_BYTES)).collect();
    let more = if count > MAX_KEYS { ", …" } else { "" };
    format!("{count} keys: {}{more}", keys.join(", "))
}

/// The part of a path that selects `key`: `.name`, or `["any other key"]`.
fn path_step(key: &str) -> String {
    let is_identifier = key.starts_with(|c: char| c.is_ascii_alphabetic())
        && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_identifier { format!(".{key}") } else { format!("[\"{key}\"]") }
}

/// A path with the dot that a filter starts with.
fn as_filter(path: &str) -> String {
    if path.starts_with('.') { path.to_owned() } else { format!(".{path}") }
}
