//! Finds and replaces a version under a key of a TOML or JSON file, such as `package[name=demo].version`.
//! A "marker" in the messages is a `[[markers]]` entry of the config, where the user writes such a key.

use std::ops::Range;
use std::slice;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use jsonc_parser::cst::{CstObject, CstRootNode};
use regex_lite::{Captures, Regex};
use toml_edit::{Document, Item, TableLike};

use super::splice::splice;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::source::text_of;
use crate::generator::tree::File;

/// Matches the first step of a key: `."quoted name"`, `.name` or `[field=value]`. The dot may be left out.
const FIRST_STEP: &str = r#"^(?:\.?"(?<quoted>[^"]*)"|\.?(?<bare>[^.\[\]"]+)|\[(?<field>[^=\]]+)=(?<value>[^\]]*)\])"#;

/// The quotes of TOML's multi-line strings. Any other string has one quote at each end.
const TRIPLE_QUOTES: [&str; 2] = ["\"\"\"", "'''"];

/// Where manifests keep their own version.
const VERSION_KEYS: [&str; 7] = [
    "version",
    "package.version",
    "workspace.package.version",
    "project.version",
    "tool.poetry.version",
    "metadata.version",
    r#"packages."".version"#,
];

/// The keys under which a manifest, a catalog or a lock file states that `package` has this `version`.
pub(crate) fn keys_with_version(file: &File, file_name: &str, package: &str, version: &str) -> Vec<String> {
    let mut keys: Vec<String> = VERSION_KEYS.map(str::to_owned).into();
    keys.extend(["plugins[name=", "plugins[id=", "package[name="].map(|list| format!("{list}{package}].version")));
    // Setting a key to the value that it has already changes nothing.
    keys.retain(|key| set_key(file, file_name, key, version).is_ok_and(|set| set == *file));
    keys
}

/// Sets every string that `key` leads to. It is an error if there is none.
/// `file_name` names the file in errors, and its extension helps to tell JSON from TOML.
pub(crate) fn set_key(file: &File, file_name: &str, key: &str, version: &str) -> Result<File, Diagnostic> {
    let text = text_of(file, file_name)?;
    let Some(steps) = parse_key(key) else {
        let error = Diagnostic::error("marker", format!("`{key}` is not a marker's key"));
        return Err(error.file(file_name).fix("write it as `package.version` or `package[name=demo].version`"));
    };
    let is_json = file_name.ends_with(".json") || file_name.ends_with(".jsonc") || text.trim_start().starts_with('{');
    let strings = if is_json { strings_in_json(text, &steps) } else { strings_in_toml(text, &steps) };
    let strings = strings.map_err(|message| {
        Diagnostic::error("marker", message).file(file_name).fix("correct the file, or mark it with a `pattern`")
    })?;
    if strings.is_empty() {
        let error = Diagnostic::error("marker", format!("the file has no string at `{key}`"));
        return Err(error.file(file_name).fix("add it, or correct the marker in fnd-gen.toml"));
    }
    let spans: Vec<_> = strings.into_iter().map(|string| without_quotes(text, string)).collect();
    Ok(splice(file, text, &spans, version))
}

/// Adds a `version` key after the `name` key of a plugin that states no version. Without an `entry_name`, `file` is the
/// plugin's manifest. With one, `file` is a catalog (marketplace.json), and the entry of that name gets the key.
/// Returns `None` if the file does not parse, or lacks that entry or the `name` key.
pub(crate) fn add_version(file: &File, entry_name: Option<&str>, version: &str) -> Option<File> {
    let text = file.text().ok()?;
    let document = CstRootNode::parse(text, &Default::default()).ok()?;
    let top_level = document.object_value()?;
    let plugin = match entry_name {
        Some(name) => catalog_entry(&top_level, name)?,
        None => top_level,
    };
    // The key may be there already, with `null` as its value.
    if let Some(property) = plugin.get("version") {
        property.set_value(version.into());
    } else {
        let after_name = plugin.get("name")?.property_index() + 1;
        plugin.insert(after_name, "version", version.into());
    }
    let whole_text = 0..text.len();
    Some(splice(file, text, slice::from_ref(&whole_text), &document.to_string()))
}

fn catalog_entry(catalog: &CstObject, name: &str) -> Option<CstObject> {
    let elements = catalog.array_value("plugins")?.elements();
    let mut entries = elements.into_iter().filter_map(|element| element.as_object());
    entries.find(|entry| name_of(entry).as_deref() == Some(name))
}

fn name_of(entry: &CstObject) -> Option<String> {
    let value = entry.get("name")?.value()?;
    value.as_string_lit()?.decoded_value().ok()
}

/// One part of a key.
enum Step<'a> {
    /// Goes to the member of this name.
    Member(&'a str),
    /// Goes to each element of a list whose `field` has this `value`.
    ElementsWith { field: &'a str, value: &'a str },
}

/// Splits a key into its steps. Returns `None` if it is malformed.
fn parse_key(key: &str) -> Option<Vec<Step<'_>>> {
    let first_step = Regex::new(FIRST_STEP).ok()?;
    let mut steps = Vec::new();
    let mut rest = key;
    while !rest.is_empty() {
        let captures = first_step.captures(rest)?;
        steps.push(step_of(&captures)?);
        rest = &rest[captures[0].len()..];
    }
    Some(steps)
}

fn step_of<'a>(captures: &Captures<'a>) -> Option<Step<'a>> {
    if let Some(name) = captures.name("quoted") {
        return Some(Step::Member(name.as_str()));
    }
    if let Some(name) = captures.name("bare") {
        return Some(Step::Member(name.as_str().trim()));
    }
    let field = captures.name("field")?.as_str().trim();
    let value = captures.name("value")?.as_str().trim().trim_matches(['"', '\'']);
    Some(Step::ElementsWith { field, value })
}

/// Narrows the span of a string to what stands between its quotes.
fn without_quotes(text: &str, string: Range<usize>) -> Range<usize> {
    let literal = text.get(string.clone()).unwrap_or("");
    let triple = TRIPLE_QUOTES.iter().find(|quotes| literal.starts_with(**quotes) && literal.len() >= 2 * quotes.len());
    let quote_length = triple.map_or(1, |quotes| quotes.len());
    string.start + quote_length..string.end - quote_length
}

/// Returns the spans of the strings that `steps` lead to, with their quotes, or else why the text does not parse.
fn strings_in_json(text: &str, steps: &[Step<'_>]) -> Result<Vec<Range<usize>>, String> {
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default())
        .map_err(|cause| format!("the file is not JSON: {cause}"))?;
    let mut spans = Vec::new();
    if let Some(root) = &parsed.value {
        follow_in_json(root, steps, &mut spans);
    }
    Ok(spans)
}

fn follow_in_json(node: &ast::Value<'_>, steps: &[Step<'_>], spans: &mut Vec<Range<usize>>) {
    match steps {
        [] => {
            if let Some(string) = node.as_string_lit() {
                spans.push(string.start()..string.end());
            }
        }
        [Step::Member(name), rest @ ..] => {
            let Some(object) = node.as_object() else { return };
            for member in object.properties.iter().filter(|member| member.name.as_str() == *name) {
                follow_in_json(&member.value, rest, spans);
            }
        }
        [Step::ElementsWith { field, value }, rest @ ..] => {
            let Some(list) = node.as_array() else { return };
            for element in &list.elements {
                let actual = element.as_object().and_then(|object| object.get_string(field));
                if actual.is_some_and(|actual| actual.value == *value) {
                    follow_in_json(element, rest, spans);
                }
            }
        }
    }
}

/// Does for TOML what `strings_in_json` does for JSON.
fn strings_in_toml(text: &str, steps: &[Step<'_>]) -> Result<Vec<Range<usize>>, String> {
    let document = Document::parse(text).map_err(|cause| format!("the file is not TOML: {}", cause.message()))?;
    let mut spans = Vec::new();
    follow_in_toml(document.as_table(), steps, &mut spans);
    Ok(spans)
}

fn follow_in_toml(table: &dyn TableLike, steps: &[Step<'_>], spans: &mut Vec<Range<usize>>) {
    let [Step::Member(name), rest @ ..] = steps else { return };
    let Some(item) = table.get(name) else { return };
    match rest {
        [] => {
            if item.is_str() {
                spans.extend(item.span());
            }
        }
        [Step::Member(_), ..] => {
            if let Some(inner) = item.as_table_like() {
                follow_in_toml(inner, rest, spans);
            }
        }
        [Step::ElementsWith { field, value }, rest @ ..] => {
            for element in tables_in_list(item) {
                if element.get(field).and_then(Item::as_str) == Some(value) {
                    follow_in_toml(element, rest, spans);
                }
            }
        }
    }
}

/// Returns the tables of a list, whether it is written as `[[name]]` sections or as `name = [{ ... }]`.
fn tables_in_list(list: &Item) -> Vec<&dyn TableLike> {
    let mut tables: Vec<&dyn TableLike> = Vec::new();
    if let Some(sections) = list.as_array_of_tables() {
        for table in sections {
            tables.push(table);
        }
    } else if let Some(values) = list.as_array() {
        for table in values.iter().filter_map(|value| value.as_inline_table()) {
            tables.push(table);
        }
    }
    tables
}
