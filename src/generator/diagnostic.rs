//! Mistakes in the user's files. They are collected, never thrown, so one run reports them all.
//!
//! A [`Diagnostic`] starts with a call of `error` or `warning`, and chained calls add its file, its [`Place`] and its
//! fix. Pass the diagnostic's code, such as `"json"`, as a string literal: a test searches the sources for those
//! literals, and compares them with [`CODES`] and with the table in `docs/diagnostics.md`.

use std::fmt;
use std::ops::Range;

use serde::Serialize;

use crate::base::text::floor_boundary;
use crate::base::words::list_at_most;

const MAX_NAMED_PLUGINS: usize = 12;

/// Longer lines are cut to this many characters around the mistake.
const SNIPPET_WIDTH: usize = 120;
const CURLY_QUOTES: [char; 5] = ['“', '”', '„', '‘', '’'];
/// No-break, narrow no-break, zero-width and ideographic space.
const LOOKALIKE_SPACES: [char; 4] = ['\u{a0}', '\u{202f}', '\u{200b}', '\u{3000}'];

/// Every diagnostic code. `[lints]` in the config takes these as its keys.
#[rustfmt::skip]
pub(crate) const CODES: [&str; 44] = [
    "bom", "case-clash", "config", "description", "duplicate-name", "encoding", "file-name", "frontmatter", "hooks",
    "ignored-file", "ignored-key", "json", "left-out", "limit", "lock", "loss", "manifest", "marker", "matcher", "mcp",
    "missing-file", "missing-reference", "name-clash", "no-host", "no-manifest", "no-plugin", "not-loaded", "not-ours",
    "output-folder", "path-escapes", "release", "scenario", "script", "secret", "size", "stamp", "symlink",
    "template", "tool-list", "unaccounted", "unknown-key", "unlisted-plugin", "version", "windows-name",
];

// The diagnostic codes that the program tests for. Calls of `error` and `warning` still spell them as literals.
const SECRET_CODE: &str = "secret";
const PATH_ESCAPES_CODE: &str = "path-escapes";
const STAMP_CODE: &str = "stamp";
const MISSING_REFERENCE_CODE: &str = "missing-reference";

/// One mistake, with its place and its fix. A report is sorted by these fields, in this order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Diagnostic {
    pub(crate) severity: Severity,
    /// The kind of mistake, as `docs/diagnostics.md` lists it.
    pub(crate) code: &'static str,
    /// The file's path, relative to the project.
    pub(crate) file: String,
    #[serde(flatten)]
    pub(crate) place: Option<Box<Place>>,
    pub(crate) message: String,
    pub(crate) fix: String,
    #[serde(skip)]
    pub(crate) cost: Cost,
}

/// What is lost if a command goes on in spite of a mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cost {
    /// Everything is built as it was meant, or a loss of its own says what is not.
    Nothing,
    /// The file or the value that has the mistake is left out, or does not work.
    Part,
    /// The plugin is left out, because Claude Code loads nothing of it.
    Plugin,
    /// The command cannot go on, so the error can never be lowered to a warning.
    Command,
}

/// How serious a mistake is. An error stops a build, and a warning does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Severity {
    Error,
    Warning,
}

/// A position in a file, with the text there. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Place {
    pub(crate) line: usize,
    pub(crate) column: usize,
    /// The line's text, cut to `SNIPPET_WIDTH` characters.
    pub(crate) snippet: String,
    #[serde(skip)]
    pub(crate) mark: Mark,
}

/// The bytes of a snippet that are underlined. A `Range` would not do, because it cannot be sorted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mark {
    pub(crate) start: usize,
    pub(crate) end: usize,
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
            cost: Cost::Command,
        }
    }

    pub(crate) fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, cost: Cost::Nothing, ..Self::error(code, message) }
    }

    /// Names the file that has the mistake.
    pub(crate) fn file(self, file: impl Into<String>) -> Self {
        Self { file: file.into(), ..self }
    }

    /// Says what the user can do about the mistake.
    pub(crate) fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: fix.into(), ..self }
    }

    /// Says what is lost if the error is lowered to a warning. Without this call, an error in the source costs its own
    /// part, and any other error stops the command.
    pub(crate) fn costs(self, cost: Cost) -> Self {
        Self { cost, ..self }
    }

    /// Points at a byte range of `text`.
    pub(crate) fn span(self, text: &str, span: Range<usize>) -> Self {
        Self { place: Some(Box::new(Place::of_span(text, span))), ..self }
    }

    /// Points at the character at a line and column, both counted from 1.
    pub(crate) fn position(self, text: &str, line: usize, column: usize) -> Self {
        let line_start = length_of_lines(text, line.saturating_sub(1));
        let line_text = first_line(&text[line_start..]);
        let start = match line_text.char_indices().nth(column.saturating_sub(1)) {
            Some((offset, _)) => line_start + offset,
            None => line_start + line_text.len(),
        };
        let width = text[start..].chars().next().map_or(1, char::len_utf8);
        self.span(text, start..start + width)
    }

    /// Points at the first occurrence of `needle`, if there is one.
    pub(crate) fn find(self, text: &str, needle: &str) -> Self {
        match text.find(needle) {
            Some(at) => self.span(text, at..at + needle.len()),
            None => self,
        }
    }

    /// Improves a parser's error, if its likely cause is a character that only looks like a quote or a space.
    pub(crate) fn or_lookalike(self, text: &str) -> Self {
        let Some(place) = &self.place else { return self };
        if place.marked_text().starts_with(CURLY_QUOTES) {
            let error = Self { message: "this is a curly quote".into(), ..self };
            return error.fix("type straight quotes");
        }
        let Some(space) = lookalike_space_near(text, place.line) else { return self };
        let error = Self { message: "this is a no-break or invisible space".into(), ..self };
        error.span(text, space).fix("type an ordinary space there")
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Whether the diagnostic warns that its file holds a secret.
    pub(crate) fn is_about_secret(&self) -> bool {
        self.code == SECRET_CODE
    }

    /// Whether the diagnostic says that prose names a file which the plugin lacks.
    pub(crate) fn is_missing_reference(&self) -> bool {
        self.code == MISSING_REFERENCE_CODE
    }

    pub(crate) fn is_about_escaping_path(&self) -> bool {
        self.code == PATH_ESCAPES_CODE
    }

    /// Whether both diagnostics point at the same line of the same file.
    pub(crate) fn has_line_of(&self, other: &Self) -> bool {
        let line = |diagnostic: &Self| diagnostic.place.as_ref().map(|place| place.line);
        self.file == other.file && line(self) == line(other)
    }

    /// Whether the diagnostic says that a catalog entry's version differs from the version in the plugin's manifest.
    pub(crate) fn is_stale_stamp(&self) -> bool {
        self.code == STAMP_CODE
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

impl Place {
    /// The place of a byte range of `text`. Only the range's first line is shown.
    fn of_span(text: &str, span: Range<usize>) -> Self {
        let start = floor_boundary(text, span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line_before_span = &text[line_start..start];

        // In a long line, the snippet starts half its width before the span.
        let skipped = line_before_span.char_indices().rev().nth(SNIPPET_WIDTH / 2).map_or(0, |(at, _)| at);
        let snippet_start = line_start + skipped;
        let snippet: String = first_line(&text[snippet_start..]).chars().take(SNIPPET_WIDTH).collect();

        let mark_start = floor_boundary(&snippet, start - snippet_start);
        let mark_end = floor_boundary(&snippet, mark_start + span.len());
        Self {
            line: memchr::memchr_iter(b'\n', &text.as_bytes()[..start]).count() + 1,
            column: line_before_span.chars().count() + 1,
            snippet,
            mark: Mark { start: mark_start, end: mark_end },
        }
    }

    /// Whether the snippet starts at the start of its line. The snippet of a long line may start further on.
    pub(crate) fn snippet_starts_line(&self) -> bool {
        let column_in_snippet = self.snippet[..self.mark.start].chars().count() + 1;
        column_in_snippet == self.column
    }

    /// Removes the quoted text, which may hold a secret, and keeps the line and the column.
    pub(crate) fn hide_snippet(&mut self) {
        self.snippet = String::new();
        self.mark = Mark::default();
    }

    fn marked_text(&self) -> &str {
        &self.snippet[self.mark.range()]
    }
}

impl Mark {
    pub(crate) fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or("")
}

/// The number of bytes in the first `count` lines of `text`.
fn length_of_lines(text: &str, count: usize) -> usize {
    text.split_inclusive('\n').take(count).map(str::len).sum()
}

/// Finds a lookalike space that indents a line or stands beside a key, from two lines above `line` to one below it.
fn lookalike_space_near(text: &str, line: usize) -> Option<Range<usize>> {
    let first_nearby_line = line.saturating_sub(2);
    let last_nearby_line = line + 1;
    let nearby_start = length_of_lines(text, first_nearby_line.saturating_sub(1));
    let nearby_bytes = nearby_start..length_of_lines(text, last_nearby_line);
    for (start, space) in text.match_indices(LOOKALIKE_SPACES) {
        let end = start + space.len();
        let before = text[..start].trim_end_matches([' ', '\t']);
        let after = text[end..].trim_start_matches(' ');
        let is_in_syntax = before.ends_with(['\n', ':', '=']) || after.starts_with('=');
        if is_in_syntax && nearby_bytes.contains(&start) {
            return Some(start..end);
        }
    }
    None
}

/// The fix for an unknown word. It proposes the closest `known` word, and is `fallback_fix` if none is close.
pub(crate) fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>, fallback_fix: &str) -> String {
    match closest(word, known) {
        Some(meant) => did_you_mean(meant),
        None => fallback_fix.to_owned(),
    }
}

/// The fix that proposes `meant` in place of what was written.
pub(crate) fn did_you_mean(meant: &str) -> String {
    format!("did you mean `{meant}`?")
}

/// The known word that `word` is probably a misspelling of. Of several equally close ones, the first wins.
pub(crate) fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = without_case_or_separators(word);
    let length = word.chars().count();
    let most_typos = if length > 5 { 2 } else { 1 };

    let mut best = None;
    let mut fewest_typos = most_typos + 1;
    for candidate in known {
        let plain_candidate = without_case_or_separators(candidate);
        // Lengths are much cheaper to compare than spellings.
        if plain_candidate.chars().count().abs_diff(length) > most_typos {
            continue;
        }
        let typos = strsim::osa_distance(&word, &plain_candidate);
        if typos < fewest_typos {
            fewest_typos = typos;
            best = Some(candidate);
        }
    }
    best
}

fn without_case_or_separators(word: &str) -> String {
    word.to_lowercase().replace(['-', '_'], "")
}

/// The message for a `name` that no plugin has. `names` has a pair for each plugin: the name in its manifest, and the
/// name of its catalog entry.
pub(crate) fn unknown_plugin(name: &str, names: &[(&str, &str)]) -> String {
    if let Some((manifest_name, _)) = names.iter().find(|(_, entry_name)| *entry_name == name) {
        return format!("`{name}` is a catalog entry's name; use its manifest's, `{manifest_name}`");
    }
    match closest(name, names.iter().map(|(manifest_name, _)| *manifest_name)) {
        Some(meant) => format!("the source has no plugin `{name}`; did you mean `{meant}`?"),
        None => {
            let known: Vec<&str> = names.iter().map(|(manifest_name, _)| *manifest_name).collect();
            format!("the source has no plugin `{name}`; it has {}", list_at_most(MAX_NAMED_PLUGINS, &known))
        }
    }
}
