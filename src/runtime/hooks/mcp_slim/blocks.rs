//! Reads the content blocks of an MCP result.

use serde_json::Value;

/// The text of a text block. An image or any other block has none.
pub(super) fn text_of(block: &Value) -> Option<&str> {
    if block["type"] == "text" { block["text"].as_str() } else { None }
}

/// Whether a block has its `type`, its `text` and no other key.
pub(super) fn is_bare_text(block: &Value) -> bool {
    text_of(block).is_some() && block.as_object().is_some_and(|members| members.len() == 2)
}

/// How many bytes of text a result has. One that is neither text nor blocks counts as its JSON.
pub(super) fn text_bytes(result: &Value) -> usize {
    match result {
        Value::String(text) => text.len(),
        Value::Array(blocks) => blocks.iter().filter_map(text_of).map(str::len).sum(),
        other => other.to_string().len(),
    }
}
