//! Reads a host's JSON leniently: a value of an unexpected type counts as empty.

use serde_json::Value;

/// The items of a list.
pub(crate) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The keys and values of an object.
pub(crate) fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// The string under `key` in each object of a list.
pub(crate) fn column(list: &Value, key: &str) -> Vec<String> {
    items(list).filter_map(|item| item[key].as_str()).map(str::to_owned).collect()
}

/// Every string in `value`, at any depth, each followed by a newline.
pub(crate) fn all_text(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(items) => items.iter().map(all_text).collect(),
        Value::Object(members) => members.values().map(all_text).collect(),
        _ => String::new(),
    }
}

/// Every string in `value`, on one line.
pub(crate) fn one_line(value: &Value) -> String {
    all_text(value).replace('\n', " ")
}

/// The strings in a list.
pub(crate) fn strings(list: &Value) -> Vec<String> {
    items(list).filter_map(Value::as_str).map(str::to_owned).collect()
}

/// The keys of an object.
pub(crate) fn keys(object: &Value) -> Vec<String> {
    members(object).map(|(key, _)| key.clone()).collect()
}

/// Each line of `text` that is JSON.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = Value> {
    text.lines().filter_map(|line| serde_json::from_str(line).ok())
}
