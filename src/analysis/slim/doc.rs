//! JSON as a graph in which equal values are one node. Numbers keep their digits, and objects their keys' order.
//!
//! A node never changes. To edit a document is to add nodes to it and take a new root, so earlier roots stay valid.

use std::borrow::Cow;

use indexmap::IndexSet;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::base::bounded_json::has_more_values_than;

pub(crate) const MAX_DEPTH: usize = 128;

/// Tells whether a text is too much for a [`Doc`], without the memory that one would take.
pub(super) fn is_json_with_more_values_than(limit: usize, text: &str) -> bool {
    has_more_values_than(limit, text) && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// The nodes of one or more JSON values, which borrow from the text that was parsed.
#[derive(Default)]
pub(crate) struct Doc<'a> {
    nodes: IndexSet<Node<'a>>,
    /// The size and depth of each node, by its id.
    measures: Vec<Measure>,
}

/// A node's number in its document. A child's id is always lower than its parent's.
pub(crate) type Id = usize;

/// One JSON value, with its children as ids.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Node<'a> {
    /// A string, number, boolean or null as JSON text, so a string has its quotes.
    Scalar(Cow<'a, str>),
    Array(Vec<Id>),
    /// `keys` is the id of an array of strings, called the object's shape. Objects with equal keys share that id.
    Object {
        keys: Id,
        values: Vec<Id>,
    },
}

/// What is worked out for a node once, when it is added.
struct Measure {
    /// The node's length in bytes when minified.
    size: usize,
    /// How many levels lie below the node.
    depth: usize,
}

impl<'a> Doc<'a> {
    /// Gives the document and its root, or `None` if the text is not JSON or nests deeper than `max_depth`.
    pub(crate) fn parse(text: &'a str, max_depth: usize) -> Option<(Self, Id)> {
        // With the syntax checked, what follows only has to find the tokens.
        serde_json::from_str::<IgnoredAny>(text).ok()?;
        let mut doc = Self::default();
        // The values and keys whose array or object is still open.
        let mut pending = Vec::new();
        // For each open array or object, the index in `pending` at which its contents start.
        let mut container_starts = Vec::new();
        let mut at = 0;
        while let Some(&byte) = text.as_bytes().get(at) {
            let mut token_length = 1;
            match byte {
                b',' | b':' | b' ' | b'\t' | b'\r' | b'\n' => {}
                b'[' | b'{' if container_starts.len() == max_depth => return None,
                b'[' | b'{' => container_starts.push(pending.len()),
                b']' | b'}' => {
                    let contents = pending.split_off(container_starts.pop()?);
                    let id = if byte == b']' { doc.add(Node::Array(contents)) } else { doc.add_object(contents) };
                    pending.push(id);
                }
                _ => {
                    let token = ScalarToken::at_start_of(&text[at..]);
                    token_length = token.text.len();
                    pending.push(doc.add(Node::Scalar(token.shortest_spelling())));
                }
            }
            at += token_length;
        }
        Some((doc, pending.pop()?))
    }

    /// Gives the id of a node, which is added unless the document has an equal node.
    pub(super) fn add(&mut self, node: Node<'a>) -> Id {
        let (id, is_new) = self.nodes.insert_full(node);
        if is_new {
            self.measures.push(self.measure(id));
        }
        id
    }

    pub(super) fn add_string(&mut self, text: &str) -> Id {
        self.add(Node::Scalar(quoted(text).into()))
    }

    /// Adds an object from a list in which keys and values alternate.
    fn add_object(&mut self, keys_and_values: Vec<Id>) -> Id {
        let keys = self.add(Node::Array(keys_and_values.iter().step_by(2).copied().collect()));
        let values = keys_and_values.into_iter().skip(1).step_by(2).collect();
        self.add(Node::Object { keys, values })
    }

    /// Adds a node like `id` with other children.
    pub(super) fn with_children(&mut self, id: Id, children: Vec<Id>) -> Id {
        match self.nodes[id] {
            Node::Scalar(_) => id,
            Node::Array(_) => self.add(Node::Array(children)),
            Node::Object { keys, .. } => self.add(Node::Object { keys, values: children }),
        }
    }

    /// Works out a new node's measure from those of its children.
    fn measure(&self, id: Id) -> Measure {
        let mut size = match &self.nodes[id] {
            Node::Scalar(token) => token.len(),
            // The two brackets and the commas.
            Node::Array(items) => 2 + items.len().saturating_sub(1),
            // `{"a":1,"b":2}` is as long as its keys `["a","b"]`, plus a colon for each value, plus the values.
            Node::Object { keys, values } => self.size(*keys) + values.len(),
        };
        let mut depth = 0;
        for &child in self.children(id) {
            size = size.saturating_add(self.size(child));
            depth = depth.max(self.depth(child) + 1);
        }
        Measure { size, depth }
    }

    pub(super) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// A node's length in bytes when minified.
    pub(super) fn size(&self, id: Id) -> usize {
        self.measures[id].size
    }

    /// How many levels lie below a node.
    pub(super) fn depth(&self, id: Id) -> usize {
        self.measures[id].depth
    }

    /// An array's items, or an object's values.
    pub(super) fn children(&self, id: Id) -> &[Id] {
        match &self.nodes[id] {
            Node::Scalar(_) => &[],
            Node::Array(children) | Node::Object { values: children, .. } => children,
        }
    }

    pub(super) fn is_array(&self, id: Id) -> bool {
        matches!(self.nodes[id], Node::Array(_))
    }

    pub(super) fn is_scalar(&self, id: Id) -> bool {
        matches!(self.nodes[id], Node::Scalar(_))
    }

    /// An object's shape, which is the array of its keys.
    pub(super) fn shape(&self, id: Id) -> Option<Id> {
        if let Node::Object { keys, .. } = self.nodes[id] { Some(keys) } else { None }
    }

    /// An object's keys. Other values have none.
    pub(super) fn keys(&self, id: Id) -> &[Id] {
        self.shape(id).map_or(&[], |shape| self.children(shape))
    }

    /// A scalar's JSON text. It is empty for an array or an object.
    pub(super) fn token(&self, id: Id) -> &str {
        if let Node::Scalar(token) = &self.nodes[id] { token } else { "" }
    }

    /// A string as JSON spells it: with its escapes, but without its quotes.
    pub(super) fn string_content(&self, id: Id) -> Option<&str> {
        without_quotes(self.token(id))
    }

    /// A string's value, with its escapes decoded.
    pub(super) fn string(&self, id: Id) -> Option<String> {
        serde_json::from_str(self.token(id)).ok()
    }

    /// An object's keys, as spelled, with their values.
    pub(super) fn members(&self, id: Id) -> impl Iterator<Item = (&str, Id)> {
        let keys = self.keys(id).iter().map(|key| self.string_content(*key).unwrap_or(""));
        keys.zip(self.children(id).iter().copied())
    }

    /// The value of an object's first key that is spelled as `key`.
    pub(super) fn get(&self, id: Id, key: &str) -> Option<Id> {
        self.members(id).find(|(spelling, _)| *spelling == key).map(|(_, value)| value)
    }

    /// Whether a value says nothing: null, false, zero or empty.
    pub(super) fn is_blank(&self, id: Id) -> bool {
        match &self.nodes[id] {
            Node::Scalar(token) => matches!(token.as_ref(), "null" | "false" | "0" | "\"\""),
            Node::Array(children) | Node::Object { values: children, .. } => children.is_empty(),
        }
    }

    /// A value as JSON without white space.
    pub(super) fn minified(&self, id: Id) -> String {
        let mut out = String::with_capacity(self.size(id));
        self.write_minified(id, &mut out);
        out
    }

    fn write_minified(&self, id: Id, out: &mut String) {
        self.write_node(id, out, |child, out| self.write_minified(child, out));
    }

    /// Writes one node, and leaves its children to `write_child`.
    pub(super) fn write_node(&self, id: Id, out: &mut String, mut write_child: impl FnMut(Id, &mut String)) {
        match &self.nodes[id] {
            Node::Scalar(token) => out.push_str(token),
            Node::Array(items) => write_list(out, ['[', ']'], items, |item, out| write_child(*item, out)),
            Node::Object { keys, values } => {
                let members = self.children(*keys).iter().zip(values);
                write_list(out, ['{', '}'], members, |(key, value), out| {
                    out.push_str(self.token(*key));
                    out.push(':');
                    write_child(*value, out);
                });
            }
        }
    }
}

/// A string, number, boolean or null as it stands in the parsed text.
struct ScalarToken<'a> {
    text: &'a str,
    /// Whether it has a `\u` or `\/` escape, which may have a shorter spelling.
    has_long_escape: bool,
}

impl<'a> ScalarToken<'a> {
    /// Reads the scalar that `json` starts with, which must be valid.
    fn at_start_of(json: &'a str) -> Self {
        let bytes = json.as_bytes();
        if bytes[0] != b'"' {
            let length = bytes.iter().take_while(|byte| !b",]} \t\r\n".contains(byte)).count();
            return Self { text: &json[..length], has_long_escape: false };
        }
        let mut has_long_escape = false;
        let mut at = 1;
        while bytes[at] != b'"' {
            if bytes[at] == b'\\' {
                at += 1;
                has_long_escape |= matches!(bytes[at], b'u' | b'/');
            }
            at += 1;
        }
        Self { text: &json[..=at], has_long_escape }
    }

    /// `\u00e9` is shorter as `é`. Half a surrogate pair cannot be decoded, and keeps its spelling.
    fn shortest_spelling(&self) -> Cow<'a, str> {
        if self.has_long_escape
            && let Ok(decoded) = serde_json::from_str::<String>(self.text)
        {
            return quoted(&decoded).into();
        }
        self.text.into()
    }
}

/// Writes `items` between a pair of brackets, with commas between them.
pub(super) fn write_list<T>(
    out: &mut String,
    [open, close]: [char; 2],
    items: impl IntoIterator<Item = T>,
    mut write_item: impl FnMut(T, &mut String),
) {
    out.push(open);
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.push(',');
        }
        write_item(item, out);
    }
    out.push(close);
}

/// A text as a JSON string.
pub(super) fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

/// What stands between the quotes of a JSON string.
pub(super) fn without_quotes(token: &str) -> Option<&str> {
    token.strip_prefix('"')?.strip_suffix('"')
}
