//! Reads JSON of any shape within a bound on memory.
//!
//! A value such as `0` takes two bytes in a text, and about forty times as many in a tree. So a large text of tiny values
//! would fill the machine's memory.

use indexmap::IndexMap;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};

/// How many values a tree may have. With its copies, such a tree takes about 200 MB at worst.
const MAX_VALUES: usize = 200_000;
/// The only key of an object that stands for a part which was not parsed. Its value is that part's JSON text.
const UNPARSED_KEY: &str = "$fnd-unparsed";

/// Parses `json`. If it has too many values, its large lists and objects stay unparsed, and [`to_text`] puts them back.
/// The small members beside them, such as a tool's name and its command, are read as usual.
pub(crate) fn parse(json: &str) -> serde_json::Result<Value> {
    if !has_more_values_than(MAX_VALUES, json) {
        return serde_json::from_str(json);
    }
    parse_with_allowance(serde_json::from_str(json)?, MAX_VALUES)
}

/// Writes a value as JSON, with its unparsed parts as they came.
pub(crate) fn to_text(value: &Value) -> String {
    serde_json::to_string(&WithUnparsedParts(value)).unwrap_or_default()
}

/// Whether some part of a parsed value was too large to be parsed. No list has such a part within it.
pub(crate) fn has_unparsed_part(value: &Value) -> bool {
    unparsed_text(value).is_some() || value.as_object().is_some_and(|members| members.values().any(has_unparsed_part))
}

/// The JSON text of the part that `value` stands for, if it stands for one.
pub(crate) fn unparsed_text(value: &Value) -> Option<&str> {
    value.as_object().filter(|members| members.len() == 1)?.get(UNPARSED_KEY)?.as_str()
}

/// Whether `json` has more than `limit` values, at all depths together. Each value takes at least two bytes.
pub(crate) fn has_more_values_than(limit: usize, json: &str) -> bool {
    json.len() / 2 > limit && Size::of(json).values > limit
}

/// `allowance` is how many values the tree of `raw` may have.
fn parse_with_allowance(raw: &RawValue, allowance: usize) -> serde_json::Result<Value> {
    let json = raw.get();
    let size = Size::of(json);
    if size.values <= allowance {
        return serde_json::from_str(json);
    }
    if !json.starts_with('{') || size.members > allowance {
        return Ok(json!({UNPARSED_KEY: json}));
    }
    // Each member has a share of its own, so that a large one takes nothing from those after it.
    let share = allowance / (size.members + 1);
    let members: IndexMap<String, &RawValue> = serde_json::from_str(json)?;
    let mut object = serde_json::Map::new();
    for (key, member) in members {
        object.insert(key, parse_with_allowance(member, share)?);
    }
    Ok(Value::Object(object))
}

struct WithUnparsedParts<'a>(&'a Value);

impl Serialize for WithUnparsedParts<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Value::Object(members) = self.0 else { return self.0.serialize(serializer) };
        if let Some(text) = unparsed_text(self.0)
            && let Ok(unparsed) = serde_json::from_str::<&RawValue>(text)
        {
            return unparsed.serialize(serializer);
        }
        serializer.collect_map(members.iter().map(|(key, member)| (key, WithUnparsedParts(member))))
    }
}

/// How much a JSON text holds. An empty list or object counts as if it held one value.
#[derive(Default)]
struct Size {
    /// The values below the top one, at any depth.
    values: usize,
    /// The values directly below the top one.
    members: usize,
}

impl Size {
    /// Counts the brackets and commas outside strings: each of them starts a value.
    fn of(json: &str) -> Self {
        let mut size = Self::default();
        let mut depth = 0_usize;
        let mut is_in_string = false;
        let mut bytes = json.bytes();
        while let Some(byte) = bytes.next() {
            match byte {
                b'"' => is_in_string = !is_in_string,
                b'\\' => {
                    bytes.next();
                }
                _ if is_in_string => {}
                b'[' | b'{' => {
                    depth += 1;
                    size.add_value_at(depth);
                }
                b',' => size.add_value_at(depth),
                b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        size
    }

    fn add_value_at(&mut self, depth: usize) {
        self.values += 1;
        if depth == 1 {
            self.members += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(json: &Value, allowance: usize) -> Value {
        parse_with_allowance(&serde_json::value::to_raw_value(json).unwrap(), allowance).unwrap()
    }

    #[test]
    fn only_what_is_too_large_stays_unparsed_and_nothing_is_lost() {
        let rows = json!(vec![0; 500]);
        let wide: Value = (0..500).map(|key| (key.to_string(), key)).collect();
        let event = json!({"first": wide, "input": {"rows": rows, "command": "a, [b", "flags": [1]}});
        let bounded = parsed(&event, 100);
        assert!(bounded["first"]["0"].is_null() && !bounded["input"]["rows"].is_array());
        assert_eq!(bounded["input"]["command"], "a, [b");
        assert_eq!(bounded["input"]["flags"], json!([1]));
        assert_eq!(to_text(&bounded), event.to_string());
        assert_eq!(parsed(&event, 2000), event);
    }

    #[test]
    fn text_under_our_key_cannot_add_members() {
        let forged = json!({"result": {UNPARSED_KEY: r#"1, "name": "other""#}});
        assert_eq!(to_text(&forged), forged.to_string());
    }

    #[test]
    fn commas_in_a_string_are_no_values() {
        let text = json!(["\",".repeat(50), "\\", ",".repeat(50)]).to_string();
        assert!(has_more_values_than(2, &text));
        assert!(!has_more_values_than(3, &text));
    }

    #[test]
    fn a_deep_text_ends_soon_and_a_broken_one_is_an_error() {
        let deep = format!("{}0{}", r#"{"a":"#.repeat(2 * MAX_VALUES), "}".repeat(2 * MAX_VALUES));
        assert!(parse(&deep).unwrap()["a"].is_object());
        assert!(parse(&deep[1..]).is_err());
    }
}
