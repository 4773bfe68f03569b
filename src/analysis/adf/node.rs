//! Reads the parts of an ADF node. A part that is missing, or has the wrong type, reads as empty.

use serde_json::Value;

/// The `type` of a node, or of a mark (a text's formatting, such as `strong` or `link`).
pub(super) fn kind(node: &Value) -> &str {
    node["type"].as_str().unwrap_or("")
}

pub(super) fn children(node: &Value) -> &[Value] {
    node["content"].as_array().map_or(&[], Vec::as_slice)
}

/// One of the `attrs` of a node or a mark, if it is a string.
pub(super) fn attribute<'a>(node: &'a Value, name: &str) -> &'a str {
    node["attrs"][name].as_str().unwrap_or("")
}

/// The text of some text nodes, without their marks.
pub(super) fn plain_text(nodes: &[Value]) -> String {
    nodes.iter().filter_map(|node| node["text"].as_str()).collect()
}

/// Whether a value has the shape of a document's root.
pub(super) fn is_document(value: &Value) -> bool {
    kind(value) == "doc" && value["content"].is_array()
}

/// Whether a value is a document with the `version` that ADF requires. Other editors' formats share the shape.
pub(crate) fn is_versioned_document(value: &Value) -> bool {
    is_document(value) && value.get("version").is_some()
}
