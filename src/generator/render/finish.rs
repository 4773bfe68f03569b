//! What happens to a template's output, by its format: JSON is tidied, and all structured text is parsed again.

use serde::de::IgnoredAny;
use serde_json::Value;

use super::lenient_json;
use crate::generator::model::Object;
use crate::generator::source::yaml;
use crate::generator::translate::format::{Format, Nulls};

/// Rewrites JSON that has trailing commas as strict, indented JSON. JSON that is already strict, JSON that is too
/// broken to read, and all other formats stay as they are.
pub(super) fn tidy(format: Format, text: String) -> String {
    let tidied = match format {
        Format::Json(nulls) => tidy_json_file(&text, nulls),
        Format::Script { json_after, nulls } => tidy_json_in_script(&text, json_after, nulls),
        _ => None,
    };
    tidied.unwrap_or(text)
}

/// Parses the text, and returns the parser's complaint if it has one. Scripts are not checked.
pub(super) fn check(format: Format, text: &str) -> Result<(), String> {
    match format {
        Format::Json(_) => {
            serde_json::from_str::<IgnoredAny>(text).map_err(|error| error.to_string())?;
        }
        Format::Toml => {
            toml_edit::Document::parse(text).map_err(|error| error.message().to_owned())?;
        }
        Format::Yaml => {
            read_yaml(text)?;
        }
        Format::Frontmatter => {
            read_frontmatter(text)?;
        }
        Format::Script { .. } | Format::Executable | Format::Text => {}
    }
    Ok(())
}

/// Parses a template's output into a map that keeps the order of its keys. For plain text the map is empty.
pub(super) fn read_data(format: Format, text: &str) -> Result<Object, String> {
    match format {
        Format::Json(nulls) => read_json(text, nulls),
        Format::Script { json_after, nulls } => {
            let (_, from_json) = text.split_once(json_after).ok_or("the script holds no JSON")?;
            read_json(from_json, nulls)
        }
        Format::Toml => toml_edit::de::from_str(text).map_err(|error| error.message().to_owned()),
        Format::Yaml => read_yaml(text),
        Format::Frontmatter => read_frontmatter(text),
        Format::Executable | Format::Text => Ok(Object::new()),
    }
}

fn tidy_json_file(text: &str, nulls: Nulls) -> Option<String> {
    let (json, rest) = tidy_leading_json(text, nulls)?;
    rest.trim_ascii().is_empty().then(|| json + "\n")
}

fn tidy_json_in_script(text: &str, json_after: &str, nulls: Nulls) -> Option<String> {
    let (before, from_json) = text.split_once(json_after)?;
    let (json, after) = tidy_leading_json(from_json, nulls)?;
    Some([before, json_after, &json, after].concat())
}

/// Tidies the JSON value that `text` starts with, and returns it with the text after it. It returns `None` for a
/// value that is strict already, and for one that cannot be read.
fn tidy_leading_json(text: &str, nulls: Nulls) -> Option<(String, &str)> {
    let strict = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>().next()?;
    if strict.is_ok() {
        return None;
    }
    let (mut value, rest) = lenient_json::read(text)?;
    drop_nulls(&mut value, nulls);
    Some((serde_json::to_string_pretty(&value).ok()?, rest))
}

fn read_json(text: &str, nulls: Nulls) -> Result<Object, String> {
    let (mut value, _) = lenient_json::read(text).ok_or("it is not JSON")?;
    drop_nulls(&mut value, nulls);
    into_map(value)
}

/// Removes the members that are null, at every depth, except where `nulls` keeps them.
fn drop_nulls(value: &mut Value, nulls: Nulls) {
    if nulls == Nulls::Kept {
        return;
    }
    match value {
        Value::Object(members) => {
            members.retain(|_, member| !member.is_null());
            for (key, member) in members {
                let is_spared = matches!(nulls, Nulls::KeptOnlyInside(spared) if spared == key);
                if !is_spared {
                    drop_nulls(member, nulls);
                }
            }
        }
        Value::Array(elements) => {
            for element in elements {
                drop_nulls(element, nulls);
            }
        }
        _ => {}
    }
}

fn read_frontmatter(text: &str) -> Result<Object, String> {
    let (frontmatter, _body) = yaml::split_frontmatter(text).ok_or("frontmatter must start on line 1")?;
    read_yaml(frontmatter)
}

fn read_yaml(text: &str) -> Result<Object, String> {
    into_map(yaml::read_strictly(text).map_err(|error| error.message)?)
}

fn into_map(value: Value) -> Result<Object, String> {
    match value {
        Value::Object(members) => Ok(members),
        _ => Err("it is not a map".to_owned()),
    }
}
