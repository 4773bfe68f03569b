//! Cuts shell text into simple commands by hand, for text that tree-sitter's bash grammar cannot parse.

use std::mem;

/// Cuts `text` at unquoted operators and brackets, and takes comments and here-documents out.
pub(super) fn split(text: &str) -> Vec<Segment> {
    let mut splitter =
        Splitter { rest: text, previous: ' ', current: Segment::default(), finished: Vec::new(), first_of_line: 0 };
    while let Some(first) = splitter.rest.chars().next() {
        splitter.read_piece(first);
    }
    let mut segments = splitter.finished;
    segments.push(splitter.current);
    segments.retain(|segment| !segment.text.trim().is_empty());
    segments
}

/// The text between two operators, which should be one simple command.
#[derive(Default)]
pub(super) struct Segment {
    pub(super) text: String,
    /// Whether it reads the output of the segment before it.
    pub(super) is_piped_to: bool,
    pub(super) heredoc: Option<Heredoc>,
}

/// A here-document, which is a segment's input.
pub(super) struct Heredoc {
    end_marker: String,
    /// Whether the marker is quoted, so that nothing in the body is expanded.
    pub(super) is_quoted: bool,
    pub(super) body: String,
}

/// Goes through the text piece by piece. A piece is a quoted string, an escape, an operator or a single character.
struct Splitter<'a> {
    /// The text that is not read yet.
    rest: &'a str,
    /// The first character of the piece before.
    previous: char,
    current: Segment,
    finished: Vec<Segment>,
    /// The index in `finished` at which the segments of this line start.
    first_of_line: usize,
}

impl Splitter<'_> {
    /// Reads the piece that starts with `first`, the first character of `self.rest`.
    fn read_piece(&mut self, first: char) {
        let rest = self.rest;
        match first {
            '\\' => self.keep(first, escape_length(rest)),
            '\'' => self.keep(first, single_quoted_length(rest)),
            '"' => self.keep(first, double_quoted_length(rest)),
            '#' if self.previous.is_whitespace() => self.skip_comment(),
            '<' if rest.starts_with("<<<") => self.keep(first, "<<<".len()),
            '<' if rest.starts_with("<<") => self.open_heredoc(),
            // In `2>&1` and `&>file`, the `&` is part of a redirect and ends no command.
            '&' if matches!(self.previous, '<' | '>') || rest.starts_with("&>") => self.keep(first, "&".len()),
            ';' | '&' | '|' | '(' | ')' | '`' | '\n' => self.end_segment(first),
            _ => self.keep(first, first.len_utf8()),
        }
    }

    /// Adds the piece of `length` bytes that starts with `first` to the current segment.
    fn keep(&mut self, first: char, length: usize) {
        let (piece, rest) = self.rest.split_at(length);
        self.current.text += piece;
        self.rest = rest;
        self.previous = first;
    }

    fn skip_comment(&mut self) {
        let line_end = self.rest.find('\n').unwrap_or(self.rest.len());
        self.rest = &self.rest[line_end..];
    }

    fn open_heredoc(&mut self) {
        let (heredoc, rest) = read_heredoc_operator(self.rest);
        self.current.heredoc = Some(heredoc);
        self.rest = rest;
    }

    /// Ends the current segment at `separator`, and starts the next.
    fn end_segment(&mut self, separator: char) {
        self.rest = &self.rest[separator.len_utf8()..];
        // Neither bar of `||` is a pipe.
        let is_pipe = separator == '|' && self.previous != '|' && !self.rest.starts_with('|');
        self.finished.push(mem::take(&mut self.current));
        self.current.is_piped_to = is_pipe;
        self.previous = separator;
        if separator == '\n' {
            self.read_heredoc_bodies();
        }
    }

    /// The bodies of the here-documents that a line has opened follow that line, in order.
    fn read_heredoc_bodies(&mut self) {
        for segment in &mut self.finished[self.first_of_line..] {
            let Some(heredoc) = &mut segment.heredoc else { continue };
            let (body, rest) = read_heredoc_body(self.rest, &heredoc.end_marker);
            heredoc.body = body.to_owned();
            self.rest = rest;
        }
        self.first_of_line = self.finished.len();
    }
}

/// The length of the backslash at the start of `text` and of the character after it.
fn escape_length(text: &str) -> usize {
    text.chars().take(2).map(char::len_utf8).sum()
}

/// The length of the single-quoted string at the start of `text`, with its quotes.
fn single_quoted_length(text: &str) -> usize {
    match text[1..].split_once('\'') {
        Some((_, after)) => text.len() - after.len(),
        None => text.len(),
    }
}

/// The length of the double-quoted string at the start of `text`, with its quotes.
/// A quote inside `$(...)` does not end the string, and a here-document inside may hold any quotes and brackets.
fn double_quoted_length(text: &str) -> usize {
    let mut rest = &text[1..];
    let mut open_substitutions = 0_usize;
    while let Some(at) = rest.find(['"', '\\', '$', ')', '<']) {
        rest = &rest[at..];
        let after_sign = &rest[1..];
        rest = match rest.as_bytes() {
            [b'"', ..] if open_substitutions == 0 => return text.len() - after_sign.len(),
            [b'\\', ..] => &rest[escape_length(rest)..],
            [b'<', b'<', ..] if open_substitutions > 0 => skip_heredoc(rest),
            [b'$', b'(', ..] => {
                open_substitutions += 1;
                after_sign
            }
            [b')', ..] => {
                open_substitutions = open_substitutions.saturating_sub(1);
                after_sign
            }
            _ => after_sign,
        };
    }
    text.len()
}

/// What follows the here-document whose `<<` is at the start of `text`.
fn skip_heredoc(text: &str) -> &str {
    let (heredoc, _) = read_heredoc_operator(text);
    let (_, later_lines) = text.split_once('\n').unwrap_or_default();
    let (_, rest) = read_heredoc_body(later_lines, &heredoc.end_marker);
    rest
}

/// Reads an operator such as `<<-'EOF'`. Returns the here-document, as yet without a body, and the text after it.
fn read_heredoc_operator(text: &str) -> (Heredoc, &str) {
    let from_marker = text["<<".len()..].trim_start_matches('-').trim_start_matches([' ', '\t']);
    let word_end = from_marker.find(|c: char| c.is_whitespace() || ";&|<>()".contains(c));
    let (word, rest) = from_marker.split_at(word_end.unwrap_or(from_marker.len()));
    let end_marker = word.replace(['\'', '"', '\\'], "");
    let is_quoted = end_marker != word;
    (Heredoc { end_marker, is_quoted, body: String::new() }, rest)
}

/// Returns the lines before the line of `end_marker`, and the lines after it. With no such line, all is body.
/// The marker may be followed by the `)"` that closes a substitution around the here-document.
fn read_heredoc_body<'a>(text: &'a str, end_marker: &str) -> (&'a str, &'a str) {
    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        let line_end = line_start + line.len();
        if line.trim_start_matches('\t').trim_end_matches(['\n', ')', '"']) == end_marker {
            return (&text[..line_start], &text[line_end..]);
        }
        line_start = line_end;
    }
    (text, "")
}
