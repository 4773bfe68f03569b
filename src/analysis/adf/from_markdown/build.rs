//! Makes single ADF nodes and marks. A mark is the formatting of a text, such as bold or a link.

use serde_json::{Value, json};

/// A node that has nothing but its type.
pub(super) fn leaf(kind: &str) -> Value {
    json!({"type": kind})
}

pub(super) fn container(kind: &str, content: Vec<Value>) -> Value {
    json!({"type": kind, "content": content})
}

pub(super) fn container_with_attrs(kind: &str, attrs: Value, content: Vec<Value>) -> Value {
    json!({"type": kind, "attrs": attrs, "content": content})
}

pub(super) fn paragraph(content: Vec<Value>) -> Value {
    container("paragraph", content)
}

/// A text node with `marks`. ADF's schema forbids empty text nodes, so an empty text gives `None`.
pub(super) fn text_node(text: &str, marks: Vec<Value>) -> Option<Value> {
    if text.is_empty() {
        return None;
    }
    let mut node = unmarked_text(text);
    if !marks.is_empty() {
        node["marks"] = marks.into();
    }
    Some(node)
}

pub(super) fn unmarked_text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

/// A link that Atlassian shows with the title of its target.
pub(super) fn inline_card(url: &str) -> Value {
    json!({"type": "inlineCard", "attrs": {"url": url}})
}

pub(super) fn link_mark(url: &str) -> Value {
    json!({"type": "link", "attrs": {"href": url}})
}
