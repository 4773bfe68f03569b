//! The frontmatter of a lesson, which is a Markdown file about something that a project has learned.
//!
//! `fnd-hook` has no YAML library. This file reads flat keys with scalars and lists, which is all that a lesson has.

use std::collections::BTreeMap;

use crate::base::dotenv::as_flag;

/// The line above and below the frontmatter.
const DELIMITER: &str = "---";
const QUOTES: [char; 2] = ['"', '\''];

/// Lessons by their id, which is the file's name without `.md`.
pub(super) type Lessons = BTreeMap<String, Lesson>;

/// What one lesson says about itself.
#[derive(Default)]
pub(super) struct Lesson {
    /// Each key with its values. A scalar is a list of one.
    frontmatter: BTreeMap<String, Vec<String>>,
}

impl Lesson {
    /// Reads a lesson's file. A file without frontmatter is a lesson with no keys.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let mut lines = text.lines().map(str::trim_end).zip(1..);
        if lines.next().is_none_or(|(first, _)| first != DELIMITER) {
            return Ok(Self::default());
        }
        let mut frontmatter: BTreeMap<String, Vec<String>> = BTreeMap::new();
        let mut last_key = "";
        for (line, number) in lines {
            if line == DELIMITER {
                return Ok(Self { frontmatter });
            }
            let line = without_comment(line);
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            if let Some(item) = line.trim_start().strip_prefix("- ")
                && !last_key.is_empty()
            {
                frontmatter.entry(last_key.to_owned()).or_default().push(unquote(item));
            } else if let Some((key, value)) = split_key_and_value(line) {
                frontmatter.insert(key.to_owned(), parse_values(value));
                last_key = key;
            } else {
                return Err(format!("line {number} is not `key: value` or `key: [a, b]`"));
            }
        }
        Err("the frontmatter has no closing `---`".to_owned())
    }

    /// The values of `key`. A link may be written `supersedes: old.md` for the id `old`, so every value loses a final
    /// `.md`.
    pub(super) fn values(&self, key: &str) -> impl Iterator<Item = &str> {
        let values = self.frontmatter.get(key).map(Vec::as_slice).unwrap_or_default();
        values.iter().map(|value| value.trim_end_matches(".md"))
    }

    /// Whether `id` is among the values of `key`.
    pub(super) fn links_to(&self, key: &str, id: &str) -> bool {
        self.values(key).any(|target| target == id)
    }

    /// Whether the lesson asks to be listed under "Top Rules" in the index.
    pub(super) fn is_top_rule(&self) -> bool {
        self.values("top_rule").any(|value| as_flag(value) == Some(true))
    }
}

/// The ids of the lessons that supersede the lesson `id`.
pub(super) fn successors<'a>(lessons: &'a Lessons, id: &str) -> Vec<&'a str> {
    let newer = lessons.iter().filter(|(_, lesson)| lesson.links_to("supersedes", id));
    newer.map(|(newer_id, _)| newer_id.as_str()).collect()
}

/// Cuts a comment off a line. A quoted scalar may have a `#` in it, so such a line stays whole.
fn without_comment(line: &str) -> &str {
    let has_list = line.contains(']');
    let has_quoted_scalar = line.contains(QUOTES) && !has_list;
    if has_quoted_scalar {
        return line;
    }
    line.split_once(" #").map_or(line, |(before, _comment)| before.trim_end())
}

/// Splits `key: value`. The result is `None` if the key is indented, or if the value has only one of a list's brackets.
fn split_key_and_value(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let is_nested = key.starts_with([' ', '\t']);
    let opens_list = value.trim().starts_with('[');
    let closes_list = value.ends_with(']');
    if is_nested || opens_list != closes_list {
        return None;
    }
    Some((key.trim(), value.trim()))
}

/// Reads `a` or `[a, b]`, and leaves out what is empty.
fn parse_values(text: &str) -> Vec<String> {
    let list = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let mut values = match list {
        Some(list) => list.split(',').map(unquote).collect(),
        None => vec![unquote(text)],
    };
    values.retain(|value| !value.is_empty());
    values
}

fn unquote(value: &str) -> String {
    value.trim().trim_matches(QUOTES).to_owned()
}
