//! Turns the form that `pack` writes back into plain JSON.
//!
//! That form is `{"$slim": ..., "$defs": {"$1": ...}, "$data": ...}`, with `{"$cols": [...], "$rows": [...]}` for a
//! list of objects. The `$` is called the sign, and other characters may take its place.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};

use super::doc::{Doc, Id, MAX_DEPTH, Node};

const DAMAGED: &str = "the input starts like slimmed JSON, but is cut short or was edited";
/// Definitions that use each other can double in size at each step.
const MAX_EXPANDED_BYTES: usize = 1 << 30;

/// Gives the minified JSON that a packed text stands for. `sign` is what `pack::sign_of` found in it.
pub(crate) fn expand(text: &str, sign: &str) -> Result<String> {
    // A table nests deeper than the list that it stands for, so packed text may have more levels than plain JSON.
    let (doc, root) = Doc::parse(text, 2 * MAX_DEPTH).context(DAMAGED)?;
    let mut expander = Expander {
        doc,
        definitions: HashMap::new(),
        columns_key: format!("{sign}cols"),
        rows_key: format!("{sign}rows"),
    };
    let data = expander.expand_document(root, sign).context(DAMAGED)?;
    let doc = expander.doc;
    ensure!(
        doc.size(data) <= MAX_EXPANDED_BYTES && doc.depth(data) <= MAX_DEPTH,
        "the input expands past 1 GB, or 128 levels"
    );
    Ok(doc.minified(data))
}

/// Adds the plain values to a packed document. Each of its methods gives `None` if the document is damaged.
struct Expander<'a> {
    doc: Doc<'a>,
    /// The plain value for each name, such as `"$1"`, that has been defined so far.
    definitions: HashMap<Id, Id>,
    columns_key: String,
    rows_key: String,
}

impl Expander<'_> {
    /// Reads the definitions in their order, and then the data.
    fn expand_document(&mut self, root: Id, sign: &str) -> Option<Id> {
        if let Some(definitions) = self.doc.get(root, &format!("{sign}defs")) {
            let names = self.doc.keys(definitions).to_vec();
            let packed_values = self.doc.children(definitions).to_vec();
            for (name, packed) in names.into_iter().zip(packed_values) {
                let value = self.expand_value(packed)?;
                self.definitions.insert(name, value);
            }
        }
        let data = self.doc.get(root, &format!("{sign}data"))?;
        self.expand_value(data)
    }

    fn expand_value(&mut self, id: Id) -> Option<Id> {
        if let Some(&value) = self.definitions.get(&id) {
            return Some(value);
        }
        if let Some(columns) = self.doc.get(id, &self.columns_key)
            && let Some(rows) = self.doc.get(id, &self.rows_key)
        {
            return self.expand_table(columns, rows);
        }
        let mut children = self.doc.children(id).to_vec();
        for child in &mut children {
            *child = self.expand_value(*child)?;
        }
        Some(self.doc.with_children(id, children))
    }

    fn expand_table(&mut self, columns: Id, rows: Id) -> Option<Id> {
        let mut items = self.doc.children(rows).to_vec();
        for item in &mut items {
            *item = self.expand_row(columns, *item)?;
        }
        Some(self.doc.add(Node::Array(items)))
    }

    /// A row that is an array becomes an object, whose keys are the first columns. Any other row is an item as it is.
    fn expand_row(&mut self, columns: Id, row: Id) -> Option<Id> {
        let expanded = self.expand_value(row)?;
        if !self.doc.is_array(row) {
            return Some(expanded);
        }
        let values = self.doc.children(expanded).to_vec();
        let used_columns = self.doc.children(columns).get(..values.len())?.to_vec();
        let keys = self.doc.add(Node::Array(used_columns));
        Some(self.doc.add(Node::Object { keys, values }))
    }
}
