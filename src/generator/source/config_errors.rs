//! Explains why `fnd-gen.toml` cannot be read, in the words of someone who writes TOML.
//!
//! The TOML library tells its errors apart only by their text. So the message is classified as a [`Mistake`], which
//! decides the fix. Separately, the message is reworded for the user.

use toml_edit::Document;
use toml_edit::de::Error;

use super::config_path::PathMistake;
use crate::generator::diagnostic::{Diagnostic, did_you_mean, suggestion};

const SEE_SCHEMA: &str = "`fnd-gen schema` lists every key and its type";

/// Pairs of the library's phrase and its replacement. A specific phrase comes before a general phrase that it contains.
const REWORDINGS: [(&str, &str); 9] = [
    ("max recursion depth met", "it nests past the limit of 80 levels"),
    ("unknown field", "unknown key"),
    ("unknown variant", "unknown value"),
    ("missing field", "missing key"),
    ("invalid type: map", "found a table"),
    ("invalid type: sequence", "found a list"),
    ("invalid type:", "found the"),
    ("expected a sequence", "expected a list"),
    ("wanted string or table", "expected a word in quotes"),
];

/// Makes a diagnostic of the library's error about `text`. The caller adds the file's name.
pub(super) fn explain(text: &str, error: &Error) -> Diagnostic {
    let span = error.span().unwrap_or_default();
    let fix = Mistake::classify(text, error).fix();
    let diagnostic = Diagnostic::error("config", reword(error.message())).span(text, span).fix(fix);
    // A curly quote or an invisible space can only be the cause of a syntax error.
    let is_valid_toml = Document::parse(text).is_ok();
    if is_valid_toml { diagnostic } else { diagnostic.or_lookalike(text) }
}

fn reword(library_message: &str) -> String {
    let mut message = library_message.trim().to_owned();
    for (phrase, replacement) in REWORDINGS {
        message = message.replace(phrase, replacement);
    }
    message
}

/// The kinds of mistake that have a fix of their own.
enum Mistake<'a> {
    UnknownKey(UnknownName<'a>),
    UnknownValue(UnknownName<'a>),
    /// This single value stands where a list belongs.
    NotAList(&'a str),
    NotABoolean,
    /// `false` stands where a word in quotes belongs.
    FalseForWord,
    /// `true` stands where a word in quotes belongs.
    TrueForWord,
    UnquotedString,
    /// In double quotes, a backslash stands before a character that it cannot escape.
    InvalidEscape,
    Path(PathMistake),
    Other,
}

impl<'a> Mistake<'a> {
    fn classify(text: &'a str, error: &'a Error) -> Self {
        let message = error.message().trim();
        let span = error.span().unwrap_or_default();
        let follows_backslash = text.as_bytes()[..span.start].ends_with(b"\\");
        let typed = text.get(span).unwrap_or("");
        let expects_word = message.ends_with("wanted string or table");

        if let Some(unknown) = UnknownName::parse("unknown field", message) {
            Self::UnknownKey(unknown)
        } else if let Some(unknown) = UnknownName::parse("unknown variant", message) {
            Self::UnknownValue(unknown)
        } else if message.ends_with("expected a sequence") && !typed.starts_with('{') {
            Self::NotAList(typed)
        } else if message.ends_with("expected a boolean") {
            Self::NotABoolean
        } else if expects_word && typed == "false" {
            Self::FalseForWord
        } else if expects_word && typed == "true" {
            Self::TrueForWord
        } else if message.contains("must be quoted") {
            Self::UnquotedString
        } else if PathMistake::Backslash.is_reported_in(message) {
            Self::Path(PathMistake::Backslash)
        } else if follows_backslash {
            Self::InvalidEscape
        } else if PathMistake::Tilde.is_reported_in(message) {
            Self::Path(PathMistake::Tilde)
        } else {
            Self::Other
        }
    }

    fn fix(&self) -> String {
        match self {
            Self::UnknownKey(unknown) => unknown.fix(SEE_SCHEMA),
            Self::UnknownValue(unknown) => unknown.fix("write one of those"),
            Self::NotAList(typed) => format!("write `[{typed}]`"),
            Self::NotABoolean => "write `true` or `false`, without quotes".into(),
            Self::FalseForWord => r#"write `"off"`"#.into(),
            Self::TrueForWord => r#"write `"on"`"#.into(),
            Self::UnquotedString => "put it in straight double quotes".into(),
            Self::InvalidEscape => {
                "separate folders with `/`; other text with a backslash goes in single quotes".into()
            }
            Self::Path(PathMistake::Backslash) => "separate folders with `/`".into(),
            Self::Path(PathMistake::Tilde) => "write the path from this file's folder".into(),
            Self::Other => SEE_SCHEMA.into(),
        }
    }
}

/// A key or a value that the config does not accept, with the names that are valid in its place.
struct UnknownName<'a> {
    name: &'a str,
    known: Vec<&'a str>,
}

impl<'a> UnknownName<'a> {
    /// Reads a message such as "unknown field `a`, expected `b` or `c`". `None` if it does not start with `opening`.
    fn parse(opening: &str, message: &'a str) -> Option<Self> {
        let mut in_backticks = message.strip_prefix(opening)?.split('`').skip(1).step_by(2);
        let name = in_backticks.next()?;
        Some(Self { name, known: in_backticks.collect() })
    }

    /// Proposes the name that was probably meant. If there is none, it returns `fallback_fix`.
    fn fix(&self, fallback_fix: &str) -> String {
        match self.name {
            "hooks" => "hooks go under `[plugins.NAME.hooks]`".into(),
            "hosts" if self.known.contains(&"targets") => did_you_mean("targets"),
            "targets" if self.known.contains(&"hosts") => did_you_mean("hosts"),
            name => suggestion(name, self.known.iter().copied(), fallback_fix),
        }
    }
}
