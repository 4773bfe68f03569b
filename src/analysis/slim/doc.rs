//! JSON as a graph in which equal values are one node. Numbers keep their digits, and objects their keys' order.

use std::borrow::Cow;

use indexmap::IndexSet;
use serde::de::IgnoredAny;

pub(crate) const MAX_DEPTH: usize = 128;

/// A child's id is always lower than its parent's.
pub(crate) type Id = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Node<'a> {
    /// As JSON text, so a string has its quotes.
    Scalar(Cow<'a, str>),
    Array(Vec<Id>),
    /// The id of the array of its keys, and its values.
    Object(Id, Vec<Id>),
}

#[derive(Default)]
pub(crate) struct Doc<'a> {
    nodes: IndexSet<Node<'a>>,
    /// Each node's length when minified, and its depth.
    measures: Vec<(usize, usize)>,
}

impl<'a> Doc<'a> {
    /// The document and its root. `None` if the text is not JSON, or nests deeper than `max_depth`.
    pub(crate) fn parse(text: &'a str, max_depth: usize) -> Option<(Self, Id)> {
        // With the syntax checked, what follows only has to find the tokens.
        serde_json::from_str::<IgnoredAny>(text).ok()?;
        let (mut doc, mut values, mut starts, mut at) = (Self::default(), Vec::new(), Vec::new(), 0);
        let bytes = text.as_bytes();
        while let Some(&byte) = bytes.get(at) {
            let start = at;
            at += 1;
            let node = match byte {
                b'[' | b'{' if starts.len() == max_depth => return None,
                b'[' | b'{' => {
                    starts.push(values.len());
                    continue;
                }
                b']' => Node::Array(values.split_off(starts.pop()?)),
                b'}' => {
                    let members = values.split_off(starts.pop()?);
                    let keys = doc.add(Node::Array(members.iter().step_by(2).copied().collect()));
                    Node::Object(keys, members.into_iter().skip(1).step_by(2).collect())
                }
                b'"' => {
                    let mut is_plain = true;
                    while bytes[at] != b'"' {
                        is_plain &= bytes[at] != b'\\' || !matches!(bytes[at + 1], b'u' | b'/');
                        at += if bytes[at] == b'\\' { 2 } else { 1 };
                    }
                    at += 1;
                    let token = &text[start..at];
                    // `\u00e9` is shorter as `é`. Half a surrogate pair has no other spelling.
                    let respelled = (!is_plain).then(|| serde_json::from_str::<String>(token).ok()).flatten();
                    Node::Scalar(respelled.map_or(token.into(), |text| quoted(&text).into()))
                }
                b',' | b':' | b' ' | b'\t' | b'\r' | b'\n' => continue,
                _ => {
                    at += bytes[at..].iter().take_while(|byte| !b",]} \t\r\n".contains(byte)).count();
                    Node::Scalar(text[start..at].into())
                }
            };
            values.push(doc.add(node));
        }
        Some((doc, values.pop()?))
    }

    pub(crate) fn add(&mut self, node: Node<'a>) -> Id {
        let (id, is_new) = self.nodes.insert_full(node);
        if is_new {
            let children = self.children(id);
            let own = match &self.nodes[id] {
                Node::Scalar(token) => token.len(),
                Node::Object(keys, values) if !values.is_empty() => self.size(*keys) + values.len(),
                _ => 1 + children.len().max(1),
            };
            let size = children.iter().fold(own, |size, child| size.saturating_add(self.size(*child)));
            let depth = children.iter().map(|child| self.depth(*child) + 1).max().unwrap_or(0);
            self.measures.push((size, depth));
        }
        id
    }

    pub(crate) fn add_string(&mut self, text: &str) -> Id {
        self.add(Node::Scalar(quoted(text).into()))
    }

    /// A node like `id` with other children.
    pub(crate) fn with_children(&mut self, id: Id, children: Vec<Id>) -> Id {
        match self.nodes[id] {
            Node::Scalar(_) => id,
            Node::Array(_) => self.add(Node::Array(children)),
            Node::Object(keys, _) => self.add(Node::Object(keys, children)),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn node(&self, id: Id) -> &Node<'a> {
        &self.nodes[id]
    }

    pub(crate) fn size(&self, id: Id) -> usize {
        self.measures[id].0
    }

    pub(crate) fn depth(&self, id: Id) -> usize {
        self.measures[id].1
    }

    pub(crate) fn children(&self, id: Id) -> &[Id] {
        match &self.nodes[id] {
            Node::Scalar(_) => &[],
            Node::Array(items) | Node::Object(_, items) => items,
        }
    }

    pub(crate) fn is_array(&self, id: Id) -> bool {
        matches!(self.nodes[id], Node::Array(_))
    }

    /// A scalar's JSON text; empty for anything else.
    pub(crate) fn token(&self, id: Id) -> &str {
        if let Node::Scalar(token) = &self.nodes[id] { token } else { "" }
    }

    /// A string without its quotes, and with its escapes.
    pub(crate) fn spelling(&self, id: Id) -> Option<&str> {
        self.token(id).strip_prefix('"')?.strip_suffix('"')
    }

    pub(crate) fn string(&self, id: Id) -> Option<String> {
        serde_json::from_str(self.token(id)).ok()
    }

    /// An object's keys, as spelled, with their values.
    pub(crate) fn members(&self, id: Id) -> impl Iterator<Item = (&str, Id)> {
        let keys = if let Node::Object(keys, _) = self.nodes[id] { self.children(keys) } else { &[] };
        keys.iter().map(|key| self.spelling(*key).unwrap_or("")).zip(self.children(id).iter().copied())
    }

    pub(crate) fn get(&self, id: Id, key: &str) -> Option<Id> {
        self.members(id).find(|(own, _)| *own == key).map(|(_, value)| value)
    }

    /// Whether a value says nothing: null, false, zero or empty.
    pub(crate) fn is_blank(&self, id: Id) -> bool {
        self.children(id).is_empty() && ["", "null", "false", "0", "\"\""].contains(&self.token(id))
    }

    pub(crate) fn minified(&self, id: Id) -> String {
        fn write(doc: &Doc<'_>, id: Id, out: &mut String) {
            doc.write_level(id, out, &|child, out| write(doc, child, out));
        }
        let mut out = String::with_capacity(self.size(id));
        write(self, id, &mut out);
        out
    }

    /// Writes one node, and leaves its children to `child`.
    pub(crate) fn write_level(&self, id: Id, out: &mut String, child: &dyn Fn(Id, &mut String)) {
        match &self.nodes[id] {
            Node::Scalar(token) => out.push_str(token),
            Node::Array(items) => write_list(out, ['[', ']'], items, |item, out| child(*item, out)),
            Node::Object(keys, values) => {
                write_list(out, ['{', '}'], self.children(*keys).iter().zip(values), |(key, value), out| {
                    out.extend([self.token(*key), ":"]);
                    child(*value, out);
                });
            }
        }
    }
}

pub(crate) fn write_list<T>(
    out: &mut String,
    [open, close]: [char; 2],
    items: impl IntoIterator<Item = T>,
    write: impl Fn(T, &mut String),
) {
    out.push(open);
    for (index, item) in items.into_iter().enumerate() {
        out.extend((index > 0).then_some(','));
        write(item, out);
    }
    out.push(close);
}

pub(crate) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
