//! Mistakes in the user's files. They are collected, never thrown, so one run reports them all.

use std::ops::Range;

use serde::Serialize;

use crate::base::text::floor_boundary;

/// Longer lines are cut to this many characters around the mistake.
const SNIPPET_WIDTH: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Severity {
    Error,
    Warning,
}

/// One mistake, with its place and its fix. The field order is the order of a report.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Diagnostic {
    pub(crate) severity: Severity,
    pub(crate) code: &'static str,
    /// Relative to the project.
    pub(crate) file: String,
    #[serde(flatten)]
    pub(crate) place: Option<Box<Place>>,
    pub(crate) message: String,
    pub(crate) fix: String,
}

/// A position in a file, with the text there.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Place {
    pub(crate) line: usize,
    pub(crate) column: usize,
    pub(crate) snippet: String,
    /// The bytes of `snippet` to underline.
    #[serde(skip)]
    pub(crate) mark: (usize, usize),
}

impl Diagnostic {
    pub(crate) fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code,
            file: String::new(),
            place: None,
            message: message.into(),
            fix: String::new(),
        }
    }

    pub(crate) fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message) }
    }

    pub(crate) fn file(self, file: impl Into<String>) -> Self {
        Self { file: file.into(), ..self }
    }

    pub(crate) fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: fix.into(), ..self }
    }

    /// Points at a byte range of `text`.
    pub(crate) fn span(self, text: &str, span: Range<usize>) -> Self {
        let start = floor_boundary(text, span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let before = &text[line_start..start];
        let shown_from = before.char_indices().rev().nth(SNIPPET_WIDTH / 2).map_or(0, |(at, _)| at);
        let line = text[line_start + shown_from..].lines().next().unwrap_or("");
        let snippet: String = line.chars().take(SNIPPET_WIDTH).collect();
        let from = floor_boundary(&snippet, before.len() - shown_from);
        let to = floor_boundary(&snippet, from + span.len());
        let place = Place {
            line: memchr::memchr_iter(b'\n', &text.as_bytes()[..start]).count() + 1,
            column: before.chars().count() + 1,
            snippet,
            mark: (from, to),
        };
        Self { place: Some(Box::new(place)), ..self }
    }

    /// Points at a line and column, both counted from 1.
    pub(crate) fn position(self, text: &str, line: usize, column: usize) -> Self {
        let start: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        let rest = text[start..].lines().next().unwrap_or("");
        let at = start + rest.char_indices().nth(column.saturating_sub(1)).map_or(rest.len(), |(at, _)| at);
        self.span(text, at..at + text[at..].chars().next().map_or(1, char::len_utf8))
    }

    /// Points at the first occurrence of `needle`, if there is one.
    pub(crate) fn find(self, text: &str, needle: &str) -> Self {
        match text.find(needle) {
            Some(at) => self.span(text, at..at + needle.len()),
            None => self,
        }
    }

    /// For text that does not parse: points instead at a character that only looks like the one that was meant,
    /// if it indents a line, or stands beside a key, near where the parser stopped.
    pub(crate) fn or_lookalike(self, text: &str) -> Self {
        let Some(place) = &self.place else { return self };
        let marked = &place.snippet[place.mark.0..place.mark.1];
        let end_of = |lines: usize| text.split_inclusive('\n').take(lines).map(str::len).sum::<usize>();
        let nearby = end_of(place.line.saturating_sub(3))..end_of(place.line + 1);
        let (space, quote) = (['\u{a0}', '\u{202f}', '\u{200b}', '\u{3000}'], ['“', '”', '„', '‘', '’']);
        let is_misplaced = |(at, found): &(usize, &str)| {
            let before = text[..*at].trim_end_matches([' ', '\t']);
            let after = text[at + found.len()..].trim_start_matches(' ');
            nearby.contains(at) && (before.ends_with(['\n', ':', '=']) || after.starts_with('='))
        };
        if marked.starts_with(quote) {
            Self { message: "this is a curly quote".into(), ..self }.fix("type straight quotes")
        } else if let Some((at, found)) = text.match_indices(space).find(is_misplaced) {
            let error = Self { message: "this is a no-break or invisible space".into(), ..self };
            error.span(text, at..at + found.len()).fix("type an ordinary space there")
        } else {
            self
        }
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

/// The fix for an unknown word: the known one that was probably meant, else `otherwise`.
pub(crate) fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>, otherwise: &str) -> String {
    closest(word, known).map_or_else(|| otherwise.to_owned(), |meant| format!("did you mean `{meant}`?"))
}

/// The known word that `word` is probably a misspelling of.
pub(crate) fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let squash = |text: &str| text.to_lowercase().replace(['-', '_'], "");
    let word = squash(word);
    let length = word.chars().count();
    let tolerance = if length > 5 { 2 } else { 1 };
    known
        .into_iter()
        .map(|candidate| (squash(candidate), candidate))
        .filter(|(squashed, _)| squashed.chars().count().abs_diff(length) <= tolerance)
        .map(|(squashed, candidate)| (strsim::osa_distance(&word, &squashed), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// `names` holds each plugin's own name, and that of its catalog entry.
pub(crate) fn unknown_plugin(name: &str, names: &[(&str, &str)]) -> String {
    if let Some((own, _)) = names.iter().find(|(_, listed)| *listed == name) {
        return format!("`{name}` is a catalog entry's name; use its manifest's, `{own}`");
    }
    let meant = closest(name, names.iter().map(|(own, _)| *own)).map(|meant| format!("; did you mean `{meant}`?"));
    format!("the source has no plugin `{name}`{}", meant.unwrap_or_default())
}
