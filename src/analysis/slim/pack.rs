//! The form that keeps every value: tables for same-shaped rows, and repeated values stated once.
//!
//! It is JSON itself: `{"$slim": EXPLANATION, "$defs": {"$1": ...}, "$data": ...}`. Where the data has
//! strings such as `$1`, another sign takes the place of `$`, so that nothing needs escaping.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, ensure};

use super::doc::{Doc, Id, MAX_DEPTH, Node, quoted, write_list};

const OPENING: &str = "Compacted JSON.";
/// Shorter values read better in place.
const MIN_DEFINITION_BYTES: usize = 28;
const TABLE_OVERHEAD_BYTES: usize = 20;
/// Only the commonest shapes of an array are tried as its columns, which keeps the search linear.
const SHAPES_TRIED: usize = 8;
const MAX_EXPANDED_BYTES: usize = 1 << 30;

/// `omissions` are sentences for the reader. With none, plain JSON is kept unless packing saves a twentieth.
pub(crate) fn pack(doc: &Doc<'_>, root: Id, omissions: &[String]) -> String {
    let mut packer = Packer { doc, sign: free_sign(doc), numbers: definitions(doc, root), has_table: false.into() };
    let mut defined: Vec<_> = packer.numbers.keys().copied().collect();
    // Children come first, so each definition uses only earlier ones.
    defined.sort_unstable();
    packer.numbers = defined.iter().copied().zip(1..).collect();
    let (sign, mut body) = (&packer.sign, String::new());
    if !defined.is_empty() {
        body += &format!(",\"{sign}defs\":");
        write_list(&mut body, ['{', '}'], &defined, |id, out| {
            packer.write(*id, out);
            out.push(':');
            packer.write_in_full(*id, out);
        });
    }
    body += &format!(",\"{sign}data\":");
    packer.write_in_full(root, &mut body);
    let explanations = [
        (!defined.is_empty()).then(|| format!("A string like {sign}1 stands for its value in {sign}defs.")),
        packer.has_table.get().then(|| format!("{sign}cols with {sign}rows is a list of objects: each array in {sign}rows has one's values, and a short one lacks the last keys.")),
    ];
    let sentences: Vec<_> = [OPENING.to_owned()]
        .into_iter()
        .chain(explanations.into_iter().flatten())
        .chain(omissions.iter().cloned())
        .collect();
    let packed = format!("{{\"{sign}slim\":{}{body}}}", quoted(&sentences.join(" ")));
    if omissions.is_empty() && packed.len() >= doc.size(root) / 20 * 19 { doc.minified(root) } else { packed }
}

/// The sign of a text that `pack` wrote.
pub(crate) fn sign_of(text: &str) -> Option<&str> {
    let (key, rest) = text.trim_start().strip_prefix('{')?.trim_start().strip_prefix('"')?.split_once('"')?;
    let explanation = rest.strip_prefix(':')?.trim_start().strip_prefix('"')?;
    key.strip_suffix("slim").filter(|sign| !sign.is_empty() && explanation.starts_with(OPENING))
}

/// Packed JSON as plain JSON.
pub(crate) fn expand(text: &str, sign: &str) -> Result<String> {
    const DAMAGED: &str = "the input starts like slimmed JSON, but is cut short or was edited";
    // A table is deeper than the list that it stands for.
    let (mut doc, root) = Doc::parse(text, 2 * MAX_DEPTH).context(DAMAGED)?;
    let (mut values, [cols, rows]) = (HashMap::new(), ["cols", "rows"].map(|word| format!("{sign}{word}")));
    let definitions: Vec<_> = match doc.get(root, &format!("{sign}defs")).map(|id| doc.node(id)) {
        Some(Node::Object(names, values)) => doc.children(*names).iter().copied().zip(values.iter().copied()).collect(),
        _ => Vec::new(),
    };
    for (name, packed) in definitions {
        let value = unpack(&mut doc, packed, &values, [&cols, &rows]).context(DAMAGED)?;
        values.insert(name, value);
    }
    let data = doc
        .get(root, &format!("{sign}data"))
        .and_then(|data| unpack(&mut doc, data, &values, [&cols, &rows]))
        .context(DAMAGED)?;
    ensure!(
        doc.size(data) <= MAX_EXPANDED_BYTES && doc.depth(data) <= MAX_DEPTH,
        "the input expands past 1 GB, or 128 levels"
    );
    Ok(doc.minified(data))
}

fn unpack(doc: &mut Doc<'_>, id: Id, values: &HashMap<Id, Id>, table: [&str; 2]) -> Option<Id> {
    if let Some(value) = values.get(&id) {
        return Some(*value);
    }
    let [Some(columns), Some(rows)] = table.map(|key| doc.get(id, key)) else {
        let children = doc
            .children(id)
            .to_vec()
            .into_iter()
            .map(|child| unpack(doc, child, values, table))
            .collect::<Option<_>>()?;
        return Some(doc.with_children(id, children));
    };
    let objects = doc.children(rows).to_vec().into_iter().map(|row| {
        let cells = unpack(doc, row, values, table)?;
        if !doc.is_array(row) {
            return Some(cells);
        }
        let cells = doc.children(cells).to_vec();
        let keys = doc.add(Node::Array(doc.children(columns).get(..cells.len())?.to_vec()));
        Some(doc.add(Node::Object(keys, cells)))
    });
    let objects = objects.collect::<Option<_>>()?;
    Some(doc.add(Node::Array(objects)))
}

/// The nodes that are worth stating once. What lies inside one is counted once, however often that is used.
fn definitions(doc: &Doc<'_>, root: Id) -> HashMap<Id, usize> {
    let (mut uses, mut chosen) = (vec![0_usize; root + 1], HashMap::new());
    uses[root] = 1;
    for id in (0..=root).rev() {
        if uses[id] > 1 && doc.size(id) >= MIN_DEFINITION_BYTES {
            chosen.insert(id, 0);
            uses[id] = 1;
        }
        doc.children(id).iter().for_each(|child| uses[*child] += uses[id]);
    }
    chosen
}

fn free_sign(doc: &Doc<'_>) -> String {
    let sign_in = |text| {
        let numbered =
            Some(str::trim_end_matches(text, |c: char| c.is_ascii_digit())).filter(|sign| sign.len() < text.len());
        numbered
            .or(text.strip_suffix("cols"))
            .or(text.strip_suffix("rows"))
            .filter(|sign| sign.starts_with(['$', '@', '~']))
    };
    let taken: HashSet<_> = (0..doc.len()).filter_map(|id| sign_in(doc.spelling(id)?)).collect();
    (1..)
        .flat_map(|length| ["$", "@", "~"].map(|sign| sign.repeat(length)))
        .find(|sign| !taken.contains(sign.as_str()))
        .unwrap_or_default()
}

struct Packer<'a> {
    doc: &'a Doc<'a>,
    sign: String,
    numbers: HashMap<Id, usize>,
    has_table: std::cell::Cell<bool>,
}

impl Packer<'_> {
    fn write(&self, id: Id, out: &mut String) {
        match self.numbers.get(&id) {
            Some(number) => *out += &format!("\"{}{number}\"", self.sign),
            None => self.write_in_full(id, out),
        }
    }

    fn write_in_full(&self, id: Id, out: &mut String) {
        let (doc, sign) = (self.doc, &self.sign);
        let Some(columns) = self.columns(id) else {
            return doc.write_level(id, out, &|child, out| self.write(child, out));
        };
        self.has_table.set(true);
        *out += &format!("{{\"{sign}cols\":{},\"{sign}rows\":", doc.minified(columns));
        write_list(out, ['[', ']'], doc.children(id), |row, out| {
            match self.shape(*row).filter(|shape| self.fits(*shape, columns)) {
                Some(_) => write_list(out, ['[', ']'], doc.children(*row), |cell, out| self.write(*cell, out)),
                None => self.write(*row, out),
            }
        });
        out.push('}');
    }

    /// The keys of an object that is written in place.
    fn shape(&self, row: Id) -> Option<Id> {
        let Node::Object(keys, values) = self.doc.node(row) else { return None };
        (!values.is_empty() && !self.numbers.contains_key(&row)).then_some(*keys)
    }

    fn fits(&self, shape: Id, columns: Id) -> bool {
        self.doc.children(columns).starts_with(self.doc.children(shape))
    }

    /// The keys that save most as an array's columns. Among rows, an array could not be told from one.
    fn columns(&self, id: Id) -> Option<Id> {
        let (doc, rows) = (self.doc, self.doc.children(id));
        if !doc.is_array(id) || rows.len() < 2 || rows.iter().any(|row| doc.is_array(*row)) {
            return None;
        }
        let mut key_bytes: HashMap<Id, usize> = HashMap::new();
        rows.iter()
            .filter_map(|row| self.shape(*row))
            .for_each(|shape| *key_bytes.entry(shape).or_default() += doc.size(shape));
        let mut shapes: Vec<_> = key_bytes.into_iter().map(|(shape, bytes)| (bytes, shape)).collect();
        shapes.sort_unstable_by(|a, b| b.cmp(a));
        let gain = |columns: Id| {
            let saved: usize =
                shapes.iter().filter(|(_, shape)| self.fits(*shape, columns)).map(|(bytes, _)| bytes).sum();
            Some((saved.checked_sub(doc.size(columns) + 2 * TABLE_OVERHEAD_BYTES)?, columns))
        };
        shapes.iter().take(SHAPES_TRIED).filter_map(|(_, shape)| gain(*shape)).max().map(|(_, columns)| columns)
    }
}
