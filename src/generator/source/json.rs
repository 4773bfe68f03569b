//! JSON files whose values can point back at their place in the text.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde_json::Value;

use super::text_of;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::tree::File;

#[derive(Debug)]
pub(crate) struct JsonFile {
    shown: String,
    text: String,
    pub(crate) value: Value,
    /// Only a file with a mistake pays for positions.
    spans: OnceLock<HashMap<String, Range<usize>>>,
}

impl JsonFile {
    /// Parses a file that must hold an object.
    pub(crate) fn parse(file: &File, shown: String) -> Result<Self, Diagnostic> {
        let text = text_of(file, &shown)?;
        let invalid = |message: &str, line, column| {
            Diagnostic::error("json", message)
                .file(&shown)
                .position(text, line, column)
                .fix("write one strict JSON object: double quotes, no comments, no comma before a closing bracket")
        };
        let value: Value = serde_json::from_str(text).map_err(|error| {
            let message = error.to_string();
            let cause = message.split(" at line ").next().unwrap_or(&message);
            invalid(
                &cause.replace("recursion limit exceeded", "nesting has reached the limit of 128 levels"),
                error.line(),
                error.column(),
            )
            .or_lookalike(text)
        })?;
        if !value.is_object() {
            return Err(invalid("the file does not hold a JSON object", 1, 1));
        }
        Ok(Self { text: text.to_owned(), shown, value, spans: OnceLock::new() })
    }

    pub(super) fn root(&self) -> Node<'_> {
        Node { file: self, pointer: String::new(), value: &self.value }
    }
}

fn spans(text: &str) -> HashMap<String, Range<usize>> {
    fn collect(value: &ast::Value<'_>, pointer: String, spans: &mut HashMap<String, Range<usize>>) {
        for property in value.as_object().iter().flat_map(|object| &object.properties) {
            collect(&property.value, format!("{pointer}/{}", property.name.as_str()), spans);
        }
        for (index, element) in value.as_array().iter().flat_map(|array| &array.elements).enumerate() {
            collect(element, format!("{pointer}/{index}"), spans);
        }
        spans.insert(pointer, value.start()..value.end());
    }
    let mut spans = HashMap::new();
    if let Some(root) =
        jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).ok().and_then(|ast| ast.value)
    {
        collect(&root, String::new(), &mut spans);
    }
    spans
}

/// A value in a JSON file.
#[derive(Clone, Debug)]
pub(super) struct Node<'a> {
    file: &'a JsonFile,
    pointer: String,
    pub(super) value: &'a Value,
}

impl<'a> Node<'a> {
    fn child(&self, key: impl std::fmt::Display, value: &'a Value) -> Self {
        Self { file: self.file, pointer: format!("{}/{key}", self.pointer), value }
    }

    pub(super) fn get(&self, key: &str) -> Option<Self> {
        self.value.get(key).filter(|value| !value.is_null()).map(|value| self.child(key, value))
    }

    pub(super) fn text(&self, key: &str) -> Option<&'a str> {
        self.value.get(key)?.as_str()
    }

    pub(super) fn members(&self) -> Vec<(&'a str, Self)> {
        self.value
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, value)| (key.as_str(), self.child(key, value)))
            .collect()
    }

    /// The elements of a list, or the value itself: manifests take one or several.
    pub(super) fn one_or_many(&self) -> Vec<Self> {
        match self.value.as_array() {
            Some(items) => items.iter().enumerate().map(|(index, item)| self.child(index, item)).collect(),
            None => vec![self.clone()],
        }
    }

    pub(super) fn error(&self, code: &'static str, message: impl Into<String>) -> Diagnostic {
        self.locate(Diagnostic::error(code, message))
    }

    pub(super) fn warning(&self, code: &'static str, message: impl Into<String>) -> Diagnostic {
        self.locate(Diagnostic::warning(code, message))
    }

    fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        let span = self.file.spans.get_or_init(|| spans(&self.file.text)).get(&self.pointer);
        diagnostic.file(&self.file.shown).span(&self.file.text, span.cloned().unwrap_or_default())
    }

    /// Warns of keys that look like a misspelling of a `known` one.
    pub(super) fn misspelt_keys(&self, known: &[&str], diagnostics: &mut Vec<Diagnostic>) {
        for (key, value) in self.value.as_object().into_iter().flatten() {
            diagnostics
                .extend(super::lints::misspelt_key(key, known).map(|warning| self.child(key, value).locate(warning)));
        }
    }
}
