//! The parts of a filter, and what each selector takes from one value.

use std::ops::Range;

use anyhow::{Error, Result, anyhow};

use crate::analysis::slim::cut::cut;
use crate::analysis::slim::doc::{Doc, Id, Node, quoted, without_quotes};

/// How much of a value an error message shows.
const MAX_SHOWN_BYTES: usize = 60;

/// The part of a filter between two `|`.
pub(super) struct Stage {
    pub(super) terms: Vec<Term>,
}

/// The part of a stage between two `,`. The term `.` has no steps.
pub(super) type Term = Vec<Step>;

/// One element of a path.
pub(super) enum Step {
    /// `[]` gives every item of a list, or every value of an object.
    Each,
    Select(Selector),
}

/// A step that gives one result for each value.
pub(super) enum Selector {
    /// A member of an object. On a list, a key that is a number is an index.
    Key(String),
    /// `[from:to]` of a list or a string.
    Slice {
        from: Option<isize>,
        to: Option<isize>,
    },
    Keys,
    Length,
}

impl Stage {
    /// Whether the stage can make several results of one input.
    pub(super) fn may_give_several(&self) -> bool {
        self.terms.len() > 1 || self.terms.iter().flatten().any(|step| matches!(step, Step::Each))
    }
}

impl Selector {
    /// Gives the part of a value that this selects, or `None` if it has no such part.
    pub(super) fn select(&self, doc: &mut Doc<'_>, id: Id) -> Result<Option<Id>> {
        Ok(match self {
            Self::Key(index) if doc.is_array(id) => item(doc.children(id), index),
            // The document looks keys up as JSON spells them, so the key is escaped first.
            Self::Key(key) => doc.get(id, without_quotes(&quoted(key)).unwrap_or(key)),
            Self::Slice { from, to } => slice(doc, id, *from, *to),
            Self::Keys => Some(keys(doc, id)?),
            Self::Length => Some(length(doc, id)?),
        })
    }
}

/// The item at `index`, if that is a number and the list has such an item.
fn item(items: &[Id], index: &str) -> Option<Id> {
    items.get(position(index.parse().ok()?, items.len())?).copied()
}

/// The position that an index means. A negative index counts from the end, and gives `None` before the start.
fn position(index: isize, length: usize) -> Option<usize> {
    if index < 0 { length.checked_add_signed(index) } else { Some(index.unsigned_abs()) }
}

/// A part of a string, counted in characters, or of a list.
fn slice(doc: &mut Doc<'_>, id: Id, from: Option<isize>, to: Option<isize>) -> Option<Id> {
    if let Some(text) = doc.string(id) {
        let characters: Vec<char> = text.chars().collect();
        let part: String = characters[slice_range(from, to, characters.len())].iter().collect();
        return Some(doc.add_string(&part));
    }
    if !doc.is_array(id) {
        return None;
    }
    let items = doc.children(id);
    let part = items[slice_range(from, to, items.len())].to_vec();
    Some(doc.add(Node::Array(part)))
}

/// The positions that `[from:to]` means, kept within `length`.
fn slice_range(from: Option<isize>, to: Option<isize>, length: usize) -> Range<usize> {
    let start = from.map_or(0, |index| position(index, length).unwrap_or(0)).min(length);
    let end = to.map_or(length, |index| position(index, length).unwrap_or(0)).clamp(start, length);
    start..end
}

/// An object's keys in sorted order, or a list's indexes.
fn keys(doc: &mut Doc<'_>, id: Id) -> Result<Id> {
    if doc.is_scalar(id) {
        return Err(no_keys_or_length(doc, id));
    }
    let keys = if doc.is_array(id) {
        (0..doc.children(id).len()).map(|index| add_number(doc, index)).collect()
    } else {
        let mut keys = doc.keys(id).to_vec();
        keys.sort_by_key(|key| doc.string_content(*key));
        keys
    };
    Ok(doc.add(Node::Array(keys)))
}

/// The number of a string's characters, or of a list's or an object's children. Null has the length 0.
fn length(doc: &mut Doc<'_>, id: Id) -> Result<Id> {
    let length = if let Some(text) = doc.string(id) {
        text.chars().count()
    } else if !doc.is_scalar(id) || doc.token(id) == "null" {
        doc.children(id).len()
    } else {
        return Err(no_keys_or_length(doc, id));
    };
    Ok(add_number(doc, length))
}

fn add_number(doc: &mut Doc<'_>, number: usize) -> Id {
    doc.add(Node::Scalar(number.to_string().into()))
}

fn no_keys_or_length(doc: &Doc<'_>, id: Id) -> Error {
    anyhow!("{} has no keys or length", cut(doc.token(id), MAX_SHOWN_BYTES))
}
