//! JSON files whose values can point back at their place in the text.
//!
//! A [`JsonFile`] owns the text and its value. A [`Node`] is one value in it, and makes diagnostics that point there.

use std::collections::HashMap;
use std::fmt::Display;
use std::ops::Range;
use std::sync::OnceLock;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde_json::Value;

use super::encoding::text_of;
use super::spelling::misspelt_key;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::tree::File;

const WRITE_STRICT_JSON: &str =
    "write one strict JSON object: double quotes, no comments, no comma before a closing bracket";

/// A parsed file that holds a JSON object.
#[derive(Debug)]
pub(crate) struct JsonFile {
    /// The file's name in diagnostics.
    display_path: String,
    text: String,
    pub(crate) value: Value,
    /// Computed when the first diagnostic needs a position, so a file without mistakes is parsed only once.
    spans: OnceLock<Spans>,
}

/// The byte range of each value in a file, by the value's pointer, such as `/plugins/0/name`.
type Spans = HashMap<String, Range<usize>>;

impl JsonFile {
    /// Parses a file that must hold an object.
    pub(crate) fn parse(file: &File, display_path: String) -> Result<Self, Diagnostic> {
        let text = text_of(file, &display_path)?;
        let value: Value =
            serde_json::from_str(text).map_err(|error| syntax_error(text, &error).file(&display_path))?;
        if !value.is_object() {
            let error = Diagnostic::error("json", "the file does not hold a JSON object");
            return Err(error.file(display_path).position(text, 1, 1).fix(WRITE_STRICT_JSON));
        }
        Ok(Self { text: text.to_owned(), display_path, value, spans: OnceLock::new() })
    }

    /// The file's top-level object.
    pub(super) fn root(&self) -> Node<'_> {
        Node { file: self, pointer: String::new(), value: &self.value }
    }
}

/// Rewords the JSON library's error, whose message ends with the position.
fn syntax_error(text: &str, error: &serde_json::Error) -> Diagnostic {
    let full_message = error.to_string();
    let cause = full_message.split(" at line ").next().unwrap_or(&full_message);
    let message = cause.replace("recursion limit exceeded", "nesting has reached the limit of 128 levels");
    Diagnostic::error("json", message)
        .position(text, error.line(), error.column())
        .fix(WRITE_STRICT_JSON)
        .or_lookalike(text)
}

/// A value in a JSON file.
#[derive(Clone, Debug)]
pub(super) struct Node<'a> {
    file: &'a JsonFile,
    /// The keys and indexes that lead to the value, as in `/plugins/0/name`.
    pointer: String,
    pub(super) value: &'a Value,
}

impl<'a> Node<'a> {
    /// The value under `key`. A `null` counts as absent.
    pub(super) fn get(&self, key: &str) -> Option<Self> {
        let value = self.value.get(key).filter(|value| !value.is_null())?;
        Some(self.child(key, value))
    }

    /// The value under `key`, if it is a string.
    pub(super) fn text(&self, key: &str) -> Option<&'a str> {
        self.value.get(key)?.as_str()
    }

    /// The keys of an object with their values. Any other value has none.
    pub(super) fn members(&self) -> Vec<(&'a str, Self)> {
        let Some(object) = self.value.as_object() else { return Vec::new() };
        object.iter().map(|(key, value)| (key.as_str(), self.child(key, value))).collect()
    }

    /// The elements of a list, or the value itself if it is no list. Most manifest keys take one value or several.
    pub(super) fn one_or_many(&self) -> Vec<Self> {
        match self.value.as_array() {
            Some(items) => items.iter().enumerate().map(|(index, item)| self.child(index, item)).collect(),
            None => vec![self.clone()],
        }
    }

    /// The one or many values under `key`, or none if the key is absent.
    pub(super) fn values_under(&self, key: &str) -> Vec<Self> {
        self.get(key).map(|node| node.one_or_many()).unwrap_or_default()
    }

    /// An error that points at this value.
    pub(super) fn error(&self, code: &'static str, message: impl Into<String>) -> Diagnostic {
        self.locate(Diagnostic::error(code, message))
    }

    /// A warning that points at this value.
    pub(super) fn warning(&self, code: &'static str, message: impl Into<String>) -> Diagnostic {
        self.locate(Diagnostic::warning(code, message))
    }

    /// Warns of keys that look like a misspelling of a `known` one.
    pub(super) fn warn_of_misspelt_keys(&self, known: &[&str], diagnostics: &mut Vec<Diagnostic>) {
        let Some(object) = self.value.as_object() else { return };
        for (key, value) in object {
            if let Some(warning) = misspelt_key(key, known) {
                diagnostics.push(self.child(key, value).locate(warning));
            }
        }
    }

    fn child(&self, key: impl Display, value: &'a Value) -> Self {
        Self { file: self.file, pointer: format!("{}/{key}", self.pointer), value }
    }

    /// Adds this value's file and position to a diagnostic.
    fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        let spans = self.file.spans.get_or_init(|| find_spans(&self.file.text));
        let span = spans.get(&self.pointer).cloned().unwrap_or_default();
        diagnostic.file(&self.file.display_path).span(&self.file.text, span)
    }
}

/// Parses the text again, with a library that keeps positions.
fn find_spans(text: &str) -> Spans {
    let mut spans = Spans::new();
    if let Ok(parsed) = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default())
        && let Some(root) = parsed.value
    {
        collect_spans(&root, String::new(), &mut spans);
    }
    spans
}

/// Records the span of `value` and of each value inside it.
fn collect_spans(value: &ast::Value<'_>, pointer: String, spans: &mut Spans) {
    if let Some(object) = value.as_object() {
        for property in &object.properties {
            collect_spans(&property.value, format!("{pointer}/{}", property.name.as_str()), spans);
        }
    }
    if let Some(array) = value.as_array() {
        for (index, element) in array.elements.iter().enumerate() {
            collect_spans(element, format!("{pointer}/{index}"), spans);
        }
    }
    spans.insert(pointer, value.start()..value.end());
}
