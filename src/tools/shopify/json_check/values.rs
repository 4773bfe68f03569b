//! What Shopify demands of a setting's definition and of its value. Theme Check 3.94 looks at neither.

use serde_json::Value;

use crate::tools::shopify::source::schemas::{Range, options};

/// The fewest and the most values that a `range` may offer.
const RANGE_VALUES: std::ops::RangeInclusive<f64> = 3.0..=101.0;
/// The tags with which a `richtext` value may start.
const RICH_TEXT_OPENINGS: [&str; 4] = ["<p", "<ul", "<ol", "<h"];

/// Why Shopify would refuse a setting as it is defined.
pub(super) fn fault_in_definition(setting: &Value) -> Option<String> {
    if let Some(range) = Range::of(setting) {
        let value_count = ((range.max - range.min) / range.step).round() + 1.0;
        if !range.has(range.max) {
            return Some(format!("the range {range} does not end on a step"));
        }
        if !RANGE_VALUES.contains(&value_count) {
            return Some(format!("the range {range} has {value_count} values, and must have 3 to 101"));
        }
    }
    match setting.get("default") {
        Some(default) if default == "" && options(setting).is_empty() => Some("the default is blank".to_owned()),
        Some(default) => fault_in_value(setting, default).map(|fault| format!("the default {fault}")),
        None if setting["type"] == "range" => Some("a range needs a default".to_owned()),
        None => None,
    }
}

/// Why `value` does not fit the setting, as a phrase that starts with the value.
pub(super) fn fault_in_value(setting: &Value, value: &Value) -> Option<String> {
    let is_dynamic_source = value.as_str().is_some_and(|text| text.contains("{{"));
    if is_dynamic_source || value.is_null() {
        return None;
    }
    let wanted = match setting["type"].as_str()? {
        "select" | "radio" if !options(setting).contains(&value) => "one of the options".to_owned(),
        "checkbox" if !value.is_boolean() => "true or false".to_owned(),
        "number" if !value.is_number() && value != "" => "a number".to_owned(),
        "richtext" if !is_rich_text(value) => "HTML in a paragraph, list or heading".to_owned(),
        "range" => {
            let range = Range::of(setting)?;
            if value.as_f64().is_some_and(|number| range.has(number)) {
                return None;
            }
            format!("within {range}")
        }
        _ => return None,
    };
    Some(format!("{value} is not {wanted}"))
}

fn is_rich_text(value: &Value) -> bool {
    let Some(text) = value.as_str().map(str::trim) else { return false };
    text.is_empty() || text.starts_with("t:") || RICH_TEXT_OPENINGS.iter().any(|tag| text.starts_with(tag))
}
