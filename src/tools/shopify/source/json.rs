//! A theme's JSON, which may have comments and trailing commas. Shopify's editor puts a comment, the banner, at the top.

use std::collections::BTreeSet;

use jsonc_parser::errors::ParseError;
use jsonc_parser::{ParseOptions, ast};
use serde_json::Value;

use crate::analysis::slim::payload::split_comment;

/// The library's other extensions are JSON5's, which Shopify refuses.
const WHAT_SHOPIFY_TAKES: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// The error is a phrase with the line and the column.
pub(crate) fn parse_theme_json(text: &str) -> Result<Value, String> {
    let text = text.trim_start_matches('\u{feff}');
    let parsed: Result<Option<Value>, ParseError> = jsonc_parser::parse_to_serde_value(text, &WHAT_SHOPIFY_TAKES);
    parsed.map_err(|error| error.to_string())?.ok_or_else(|| "it holds no JSON".to_owned())
}

/// The comment above the JSON, with its line break. It is empty if there is none.
pub(crate) fn banner_of(text: &str) -> &str {
    let (banner, _json) = split_comment(text);
    banner
}

/// The keys that stand twice in one object. Only the last of the two counts, so the first is lost without a word.
pub(crate) fn repeated_keys(text: &str) -> Vec<String> {
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &WHAT_SHOPIFY_TAKES);
    let Some(root) = parsed.ok().and_then(|parsed| parsed.value) else { return Vec::new() };
    let mut repeated = Vec::new();
    collect_repeated_keys("", &root, &mut repeated);
    repeated
}

fn collect_repeated_keys(path: &str, value: &ast::Value<'_>, repeated: &mut Vec<String>) {
    match value {
        ast::Value::Object(object) => {
            let mut seen = BTreeSet::new();
            for member in &object.properties {
                let member_path = format!("{path}.{}", member.name.as_str());
                collect_repeated_keys(&member_path, &member.value, repeated);
                if !seen.insert(member.name.as_str()) {
                    repeated.push(member_path);
                }
            }
        }
        ast::Value::Array(array) => {
            for (index, item) in array.elements.iter().enumerate() {
                collect_repeated_keys(&format!("{path}[{index}]"), item, repeated);
            }
        }
        _ => {}
    }
}

/// The items of a list. Any other value has none.
pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// The members of an object. Any other value has none.
pub(crate) fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}
