//! The untyped values in which the model keeps a manifest's or a frontmatter's keys.

use serde_json::{Map, Value};

/// A JSON object or a YAML map.
pub(crate) type Object = Map<String, Value>;

/// A string as it is, and any other value as JSON.
pub(crate) fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
