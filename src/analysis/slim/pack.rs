//! Writes the form that keeps every value: tables for same-shaped rows, and repeated values stated once.
//!
//! It is JSON itself: `{"$slim": EXPLANATION, "$defs": {"$1": ...}, "$data": ...}`, and a table is
//! `{"$cols": [...], "$rows": [[...], ...]}`. The `$` is called the sign. Where the data has strings such as `$1`,
//! another sign takes its place, so that nothing needs escaping. `expand` reads this form.
//!
//! A `Doc` stores equal values once, under one id, so a value that repeats is one node with several parents. An
//! object's shape, which is the list of its keys, is such a node too.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::doc::{Doc, Id, quoted, write_list};

/// The explanation's first sentence, by which packed text is recognised.
const FIRST_SENTENCE: &str = "Compacted JSON.";
/// A sign is one of these, repeated if need be.
const SIGN_CHARACTERS: [char; 3] = ['$', '@', '~'];
/// Shorter values read better in place.
const MIN_DEFINITION_BYTES: usize = 28;
/// A table must save this much, beyond the cost of its column names.
const MIN_TABLE_GAIN_BYTES: usize = 40;
/// Packing is worth it if the result has less than this many twentieths of the plain size.
const MAX_TWENTIETHS: usize = 19;
/// Only this many shapes, whose keys take the most bytes, are tried as an array's columns. The search stays linear.
const SHAPES_TRIED: usize = 8;

/// Packs the value at `root`. `omissions` are sentences that tell the reader what was left out of it.
///
/// With no omissions, the result is plain minified JSON unless packing saves a twentieth.
pub(super) fn pack(doc: &Doc<'_>, root: Id, omissions: &[&str]) -> String {
    let defined = worth_defining(doc, root);
    let numbers = defined.iter().copied().zip(1..).collect();
    let mut packer = Packer { doc, sign: free_sign(doc), numbers, has_table: false };

    // The explanation stands first, but is made last: it names only the forms that were used.
    let body = packer.definitions_and_data(&defined, root);
    let explanation = quoted(&packer.explanation(omissions));
    let packed = format!("{{\"{}slim\":{explanation}{body}}}", packer.sign);

    let saves_enough = packed.len() < doc.size(root) / 20 * MAX_TWENTIETHS;
    if saves_enough || !omissions.is_empty() { packed } else { doc.minified(root) }
}

/// Gives the sign of a text that `pack` wrote, and `None` for any other text.
pub(crate) fn sign_of(text: &str) -> Option<&str> {
    let members = text.trim_start().strip_prefix('{')?;
    let (first_key, after_key) = members.trim_start().strip_prefix('"')?.split_once('"')?;
    let explanation = after_key.strip_prefix(':')?.trim_start().strip_prefix('"')?;
    let sign = first_key.strip_suffix("slim")?;
    (!sign.is_empty() && explanation.starts_with(FIRST_SENTENCE)).then_some(sign)
}

/// The nodes that are worth stating once. Children come first, so a definition uses only earlier definitions.
fn worth_defining(doc: &Doc<'_>, root: Id) -> Vec<Id> {
    let mut defined = Vec::new();
    // How often each node would be written. Parents have the higher ids, so a count is complete when it is read.
    let mut uses = vec![0_usize; root + 1];
    uses[root] = 1;
    for id in (0..=root).rev() {
        if uses[id] > 1 && doc.size(id) >= MIN_DEFINITION_BYTES {
            defined.push(id);
            // What lies inside a definition is written once, however often the definition is used.
            uses[id] = 1;
        }
        for &child in doc.children(id) {
            uses[child] += uses[id];
        }
    }
    defined.reverse();
    defined
}

/// The shortest sign with which no string of the document could be taken for a mark such as `$1` or `$cols`.
fn free_sign(doc: &Doc<'_>) -> String {
    let taken: HashSet<_> = (0..doc.node_count()).filter_map(|id| sign_of_mark(doc.string_content(id)?)).collect();
    let mut signs = (1..).flat_map(|length| SIGN_CHARACTERS.map(|character| character.to_string().repeat(length)));
    signs.find(|sign| !taken.contains(sign.as_str())).unwrap_or_default()
}

/// The sign of a string that looks like `$1`, `$cols` or `$rows`.
fn sign_of_mark(text: &str) -> Option<&str> {
    if !text.starts_with(SIGN_CHARACTERS) {
        return None;
    }
    let before_number = text.trim_end_matches(|c: char| c.is_ascii_digit());
    if before_number.len() < text.len() {
        return Some(before_number);
    }
    text.strip_suffix("cols").or_else(|| text.strip_suffix("rows"))
}

/// Writes the values of one document in the packed form.
struct Packer<'a> {
    doc: &'a Doc<'a>,
    sign: String,
    /// For each node in `$defs`, the number in its name: 1 for `$1`.
    numbers: HashMap<Id, usize>,
    /// Whether a table has been written.
    has_table: bool,
}

/// How many bytes the keys of one shape take in all the rows of an array.
struct ShapeCost {
    key_bytes: usize,
    shape: Id,
}

impl Packer<'_> {
    /// Gives the members `$defs` and `$data`, each with a comma before it.
    fn definitions_and_data(&mut self, defined: &[Id], root: Id) -> String {
        let mut out = String::new();
        if !defined.is_empty() {
            out += &format!(",\"{}defs\":", self.sign);
            write_list(&mut out, ['{', '}'], defined, |&id, out| {
                self.write(id, out);
                out.push(':');
                self.write_in_full(id, out);
            });
        }
        out += &format!(",\"{}data\":", self.sign);
        self.write_in_full(root, &mut out);
        out
    }

    /// Tells the reader how to read what has been written.
    fn explanation(&self, omissions: &[&str]) -> String {
        let sign = &self.sign;
        let mut text = FIRST_SENTENCE.to_owned();
        if !self.numbers.is_empty() {
            text += &format!(" A string like {sign}1 stands for its value in {sign}defs.");
        }
        if self.has_table {
            text += &format!(
                " {sign}cols with {sign}rows is a list of objects: each array in {sign}rows has one's values, \
                 and a short one lacks the last keys."
            );
        }
        for omission in omissions {
            text.push(' ');
            text.push_str(omission);
        }
        text
    }

    /// Writes a value, or its name if it has a definition.
    fn write(&mut self, id: Id, out: &mut String) {
        match self.numbers.get(&id) {
            Some(number) => *out += &format!("\"{}{number}\"", self.sign),
            None => self.write_in_full(id, out),
        }
    }

    fn write_in_full(&mut self, id: Id, out: &mut String) {
        let doc = self.doc;
        match self.best_columns(id) {
            Some(columns) => self.write_table(id, columns, out),
            None => doc.write_node(id, out, |child, out| self.write(child, out)),
        }
    }

    /// Writes an array as a table. An item that does not fit the columns stands among the rows as it is.
    fn write_table(&mut self, array: Id, columns: Id, out: &mut String) {
        let doc = self.doc;
        self.has_table = true;
        *out += &format!("{{\"{sign}cols\":{},\"{sign}rows\":", doc.minified(columns), sign = self.sign);
        write_list(out, ['[', ']'], doc.children(array), |&row, out| {
            if self.row_shape(row).is_some_and(|shape| self.fits(shape, columns)) {
                write_list(out, ['[', ']'], doc.children(row), |&cell, out| self.write(cell, out));
            } else {
                self.write(row, out);
            }
        });
        out.push('}');
    }

    /// The shape of an item that could be a table's row: an object that is not empty and is written in place.
    fn row_shape(&self, item: Id) -> Option<Id> {
        let shape = self.doc.shape(item)?;
        let can_be_row = !self.doc.children(item).is_empty() && !self.numbers.contains_key(&item);
        can_be_row.then_some(shape)
    }

    /// Whether the columns start with the shape's keys, as `["id","name"]` starts with `["id"]`.
    fn fits(&self, shape: Id, columns: Id) -> bool {
        self.doc.children(columns).starts_with(self.doc.children(shape))
    }

    /// The shape that saves most as an array's columns, if a table is worth it.
    fn best_columns(&self, id: Id) -> Option<Id> {
        let items = self.doc.children(id);
        if !self.doc.is_array(id) || items.len() < 2 {
            return None;
        }
        // In a table, an item that is an array could not be told from a row.
        if items.iter().any(|item| self.doc.is_array(*item)) {
            return None;
        }
        let costs = self.shape_costs(items);
        let candidates = costs.iter().take(SHAPES_TRIED).map(|cost| cost.shape);
        let (_gain, columns) = candidates.filter_map(|columns| Some((self.gain(columns, &costs)?, columns))).max()?;
        Some(columns)
    }

    /// The shapes among an array's items, costliest first.
    fn shape_costs(&self, items: &[Id]) -> Vec<ShapeCost> {
        let mut key_bytes: HashMap<Id, usize> = HashMap::new();
        for shape in items.iter().filter_map(|item| self.row_shape(*item)) {
            *key_bytes.entry(shape).or_default() += self.doc.size(shape);
        }
        let mut costs: Vec<_> =
            key_bytes.into_iter().map(|(shape, key_bytes)| ShapeCost { key_bytes, shape }).collect();
        costs.sort_unstable_by_key(|cost| Reverse((cost.key_bytes, cost.shape)));
        costs
    }

    /// How many bytes a table with these columns saves beyond `MIN_TABLE_GAIN_BYTES`, or `None` if it falls short.
    fn gain(&self, columns: Id, costs: &[ShapeCost]) -> Option<usize> {
        let saved: usize = costs.iter().filter(|cost| self.fits(cost.shape, columns)).map(|cost| cost.key_bytes).sum();
        saved.checked_sub(self.doc.size(columns) + MIN_TABLE_GAIN_BYTES)
    }
}
