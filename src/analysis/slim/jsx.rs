//! Slims the React code of Figma's `get_design_context`. Nothing is left out: what repeats is stated once.
//!
//! Siblings of the same structure are folded first. Then repeated classes and styles get names, and node ids are
//! shortened.

use std::ops::Range;

use indexmap::IndexMap;
use serde_json::Value;

use super::slimmed::HEADER_START;

const NODE_ID: &str = "data-node-id=\"";
const EXPLANATION: &str = "Figma JSX. class=C1 and style=S1 are defined below, #1:2 is a data-node-id, and \
    `again` repeats the element before it with the listed ids, names and texts in place of its own]\n";
/// A text with fewer node ids is not taken for Figma's.
const MIN_NODE_IDS: usize = 3;
/// Elements that nest deeper than this are copied line by line, which bounds the recursion.
const MAX_DEPTH: usize = 128;
/// A shorter attribute value stays in place, however often it occurs.
const MIN_NAMED_BYTES: usize = 9;

/// The delimiters of what may differ between siblings of the same structure: ids, names, sources and texts.
const VARIABLE_PARTS: [(&str, char); 4] = [(NODE_ID, '"'), ("data-name=\"", '"'), ("src={", '}'), (">", '<')];

const CLASS: Attribute = Attribute { opening: "className=\"", closing: '"', closing_count: 1, name_prefix: "class=C" };
/// A style's object may be followed by a cast, so its two closing braces need not stand together.
const STYLE: Attribute = Attribute { opening: "style={{", closing: '}', closing_count: 2, name_prefix: "style=S" };

/// Gives the short form of Figma's code, and `None` for any other text.
pub(super) fn slim(text: &str) -> Option<String> {
    let has_node_ids = text.matches(NODE_ID).take(MIN_NODE_IDS).count() == MIN_NODE_IDS;
    if !has_node_ids || !text.contains("className=") {
        return None;
    }
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let mut body = String::new();
    let depth = 0;
    write_siblings(&lines, depth, &mut body);

    let mut legend = String::new();
    body = CLASS.name_repeats(&body, &mut legend);
    body = STYLE.name_repeats(&body, &mut legend);
    Some(format!("{HEADER_START} {EXPLANATION}{legend}{}", shorten_node_ids(&body)))
}

/// Writes elements without their indentation. An element with the same structure as the sibling before it is folded
/// into a single `{/* again: [...] */}` line.
fn write_siblings(mut lines: &[&str], depth: usize, out: &mut String) {
    let mut previous_skeleton = None;
    while !lines.is_empty() {
        let element = Element::at_start_of(lines, depth);
        let (own_lines, rest) = lines.split_at(element.line_count());
        let structure = Structure::of(own_lines);
        let is_repeat = element.closing_tag.is_some() && previous_skeleton.as_ref() == Some(&structure.skeleton);
        if is_repeat {
            *out += &format!("{{/* again: {} */}}\n", Value::from(structure.variable_parts));
        } else {
            write_line(element.first_line, out);
            write_siblings(element.inner_lines, depth + 1, out);
            if let Some(closing_tag) = element.closing_tag {
                write_line(closing_tag, out);
            }
        }
        previous_skeleton = Some(structure.skeleton);
        lines = rest;
    }
}

fn write_line(line: &str, out: &mut String) {
    out.push_str(line.trim_start());
    out.push('\n');
}

/// The lines of one element, as their indentation shows them.
struct Element<'a> {
    first_line: &'a str,
    inner_lines: &'a [&'a str],
    closing_tag: Option<&'a str>,
}

impl<'a> Element<'a> {
    /// Reads the first element of `lines`, which must not be empty. At `MAX_DEPTH`, an element is a single line.
    fn at_start_of(lines: &'a [&'a str], depth: usize) -> Self {
        let first_line = lines[0];
        let following = &lines[1..];
        let own_indent = indent(first_line);
        let inner_count =
            if depth < MAX_DEPTH { following.iter().take_while(|line| indent(line) > own_indent).count() } else { 0 };
        let (inner_lines, after) = following.split_at(inner_count);
        let closing_tag = match after.first() {
            Some(line) if !inner_lines.is_empty() && line.trim_start().starts_with("</") => Some(*line),
            _ => None,
        };
        Self { first_line, inner_lines, closing_tag }
    }

    fn line_count(&self) -> usize {
        let outer_lines = if self.closing_tag.is_some() { 2 } else { 1 };
        outer_lines + self.inner_lines.len()
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// An element, taken apart into what similar siblings share and what is its own.
#[derive(Default)]
struct Structure<'a> {
    /// The element without its variable parts.
    skeleton: String,
    /// Its ids, names, sources and texts, in order.
    variable_parts: Vec<&'a str>,
}

impl<'a> Structure<'a> {
    fn of(lines: &[&'a str]) -> Self {
        let mut structure = Self::default();
        for line in lines {
            let line = line.trim_start();
            if line.starts_with('<') {
                structure.add_markup(line);
            } else {
                structure.variable_parts.push(line);
            }
            structure.skeleton.push('\n');
        }
        structure
    }

    /// Adds a line that starts with a tag. In the skeleton, a NUL marks the place of each variable part.
    fn add_markup(&mut self, line: &'a str) {
        let mut rest = line;
        while let Some(part) = next_variable_part(rest) {
            self.skeleton += &rest[..part.start];
            if !part.is_empty() {
                self.skeleton.push('\0');
                self.variable_parts.push(&rest[part.start..part.end]);
            }
            rest = &rest[part.end..];
        }
        self.skeleton += rest;
    }
}

/// Where the first variable part of a line lies, without its delimiters.
fn next_variable_part(line: &str) -> Option<Range<usize>> {
    for at in 0..line.len() {
        for (opening, closing) in VARIABLE_PARTS {
            if line.as_bytes()[at..].starts_with(opening.as_bytes()) {
                let start = at + opening.len();
                let end = line[start..].find(closing).map_or(line.len(), |length| start + length);
                return Some(start..end);
            }
        }
    }
    None
}

/// An attribute whose repeated values are given names.
struct Attribute {
    opening: &'static str,
    /// The value ends once this character has occurred `closing_count` times.
    closing: char,
    closing_count: usize,
    /// What stands before the number in a value's name.
    name_prefix: &'static str,
}

impl Attribute {
    /// Replaces each value that occurs twice or more by a name, and defines the name in `legend`.
    fn name_repeats(&self, text: &str, legend: &mut String) -> String {
        let repeats = self.repeated_values(text);
        for (index, value) in repeats.keys().enumerate() {
            *legend += &format!("{}: {}{value}\n", self.name(index), self.opening);
        }
        let mut pieces = text.split(self.opening);
        let mut out = pieces.next().unwrap_or("").to_owned();
        for piece in pieces {
            if let Some(value) = self.value_at_start_of(piece)
                && let Some(index) = repeats.get_index_of(value)
            {
                out += &self.name(index);
                out += &piece[value.len()..];
            } else {
                out += self.opening;
                out += piece;
            }
        }
        out
    }

    /// The values that are worth a name, with their counts, in the order in which they first occur.
    fn repeated_values<'a>(&self, text: &'a str) -> IndexMap<&'a str, usize> {
        let mut counts: IndexMap<&str, usize> = IndexMap::new();
        for value in text.split(self.opening).skip(1).filter_map(|piece| self.value_at_start_of(piece)) {
            *counts.entry(value).or_default() += 1;
        }
        counts.retain(|value, count| *count > 1 && value.len() >= MIN_NAMED_BYTES);
        counts
    }

    /// The value, with its closing characters, in the text after an opening. It must end on the same line.
    fn value_at_start_of<'a>(&self, piece: &'a str) -> Option<&'a str> {
        let line = piece.lines().next()?;
        let (end, _) = line.match_indices(self.closing).nth(self.closing_count - 1)?;
        Some(&line[..=end])
    }

    fn name(&self, index: usize) -> String {
        format!("{}{}", self.name_prefix, index + 1)
    }
}

/// Writes each `data-node-id="1:2"` as `#1:2`.
fn shorten_node_ids(text: &str) -> String {
    let mut pieces = text.split(NODE_ID);
    let mut out = pieces.next().unwrap_or("").to_owned();
    for piece in pieces {
        out.push('#');
        out += &piece.replacen('"', "", 1);
    }
    out
}
