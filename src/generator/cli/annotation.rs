//! GitHub annotations: lines on stdout that GitHub Actions shows beside the code that they are about.

use super::print::out;
use crate::generator::diagnostic::{Diagnostic, Place, Severity};

/// A message that GitHub attaches to a file.
pub(super) struct Annotation<'a> {
    pub(super) severity: Severity,
    pub(super) title: &'a str,
    /// GitHub wants this path relative to the checkout.
    pub(super) file: &'a str,
    /// The line and column, or `None` for a message about the whole file.
    pub(super) place: Option<&'a Place>,
    pub(super) message: String,
}

impl<'a> Annotation<'a> {
    pub(super) fn from_diagnostic(diagnostic: &'a Diagnostic) -> Self {
        Self {
            severity: diagnostic.severity,
            title: diagnostic.code,
            file: &diagnostic.file,
            place: diagnostic.place.as_deref(),
            message: format!("{}\nfix: {}", diagnostic.message, diagnostic.fix),
        }
    }

    /// Prints the workflow command that creates the annotation.
    pub(super) fn print(&self) {
        let level = match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
        };
        let file = escape_property(self.file);
        let position = match self.place {
            Some(place) => format!(",line={},col={}", place.line, place.column),
            None => String::new(),
        };
        out!("::{level} file={file}{position},title={}::{}", self.title, escape_message(&self.message));
    }
}

fn escape_message(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

/// Escapes the value of a `key=value` pair, which a colon or a comma would end.
fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}
