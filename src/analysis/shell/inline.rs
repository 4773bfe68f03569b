//! Finds the calls in code that a command hands to Python, Node, Perl or Ruby.
//!
//! The code is not parsed. A scanner knows just enough of each language to step over its strings and comments.

use super::script::Command;
use crate::base::wildcard::matches_any;

/// The length of a backslash and the byte that it escapes.
const ESCAPE_LENGTH: usize = 2;
const TRIPLE_QUOTES: [&[u8]; 2] = [b"'''", b"\"\"\""];
/// After one of these signs, a `/` starts a regular expression and does not divide.
const SIGNS_BEFORE_REGEX: &[u8] = b"(,=~";
const INTERPRETERS: &str = "python python3* node bun deno ruby perl php";
/// The functions that take a file's path first, and write to that file.
const WRITING_FUNCTIONS: [&str; 5] =
    ["writeFileSync", "writeFile", "appendFileSync", "File.write", "file_put_contents"];
/// The functions that take a file's path first, and read that file or lead up to reading it.
const READING_FUNCTIONS: [&str; 8] = [
    "readFileSync",
    "readFile",
    "readTextFile",
    "File.read",
    "file_get_contents",
    "Path",
    "expanduser",
    "dotenv_values",
];
const MAX_CALLS: usize = 128;

/// Whether the command is an interpreter, to which code may be handed in an argument or on its input.
pub(crate) fn is_interpreter(command: &Command) -> bool {
    matches_any(INTERPRETERS, command.program())
}

/// The strings that an interpreter's code gives to these functions as their first argument.
pub(crate) fn first_strings<'a>(command: &'a Command, functions: &[&str]) -> Vec<&'a str> {
    calls_by_interpreter(command, functions).into_iter().filter_map(leading_string).collect()
}

/// The files that an interpreter's code names and writes.
pub(super) fn written_files(command: &Command) -> Vec<&str> {
    let mut files = first_strings(command, &WRITING_FUNCTIONS);
    let opened = calls_by_interpreter(command, &["open"]).into_iter().filter(|call| opens_for_writing(call));
    files.extend(opened.filter_map(leading_string));
    files
}

/// The files that an interpreter's code names and reads.
pub(crate) fn read_files(command: &Command) -> Vec<&str> {
    let mut files = first_strings(command, &READING_FUNCTIONS);
    let opened = calls_by_interpreter(command, &["open"]).into_iter().filter(|call| !opens_for_writing(call));
    files.extend(opened.filter_map(leading_string));
    files
}

fn calls_by_interpreter<'a>(command: &'a Command, functions: &[&str]) -> Vec<&'a str> {
    if !is_interpreter(command) {
        return Vec::new();
    }
    command.arguments_and_input().flat_map(|code| calls(command, code, functions)).take(MAX_CALLS).collect()
}

/// Whether a call such as `open("notes", "w")` has a mode that writes. `call` is the code after its `(`.
fn opens_for_writing(call: &str) -> bool {
    let arguments = call.split(')').next().unwrap_or("");
    let mode = arguments.split(',').nth(1).map(|mode| mode.trim_start().trim_start_matches("mode="));
    mode.and_then(leading_string).is_some_and(|mode| mode.contains(['w', 'a', '+']))
}

/// The text of the string literal with which `code` starts, if it starts with one.
fn leading_string(code: &str) -> Option<&str> {
    let code = code.trim_start();
    let quote = code.chars().next().filter(|first| ['\'', '"', '`'].contains(first))?;
    code.trim_start_matches(quote).split(quote).next()
}

/// Finds each call in `code` whose name ends in one of `names`, and returns all of the code after the call's `(`.
/// Strings and comments hold no calls. `command` is used only to tell the language.
pub(crate) fn calls<'a>(command: &Command, code: &'a str, names: &[&str]) -> Vec<&'a str> {
    let mut scanner = Scanner { language: Language::of(command), open_braces: Vec::new() };
    let mut found = Vec::new();
    let mut at = 0;
    while at < code.len() {
        let (before, rest) = code.as_bytes().split_at(at);
        if rest.starts_with(b"(") && names.iter().any(|name| before.ends_with(name.as_bytes())) {
            found.push(&code[at + 1..]);
        }
        at += scanner.step_over(before, rest);
    }
    found
}

#[derive(Clone, Copy, PartialEq)]
enum Language {
    Python,
    JavaScript,
    /// Perl, Ruby and whatever else has `#` comments and regular expressions between slashes.
    Other,
}

impl Language {
    fn of(command: &Command) -> Self {
        match command.program() {
            "node" | "bun" | "deno" => Self::JavaScript,
            program if program.starts_with("python") => Self::Python,
            _ => Self::Other,
        }
    }
}

/// Tells code from the strings and comments in it.
struct Scanner {
    language: Language,
    /// For each `${...}` that is open in a JavaScript template string, how many braces are open inside it.
    open_braces: Vec<usize>,
}

impl Scanner {
    /// The length of the string, comment or escape at the start of `rest`, or 1 for a byte of plain code.
    /// `before` is the code that precedes `rest`.
    fn step_over(&mut self, before: &[u8], rest: &[u8]) -> usize {
        let is_javascript = self.language == Language::JavaScript;
        match rest {
            [b'\\', ..] => ESCAPE_LENGTH,
            // Perl's `$#` starts no comment.
            [b'#', ..] if !is_javascript && !before.ends_with(b"$") => span_length(rest, b"#", &[b"\n"]),
            [b'/', b'/', ..] if is_javascript => span_length(rest, b"//", &[b"\n"]),
            [b'/', b'*', ..] if is_javascript => span_length(rest, b"/*", &[b"*/"]),
            // A regular expression may hold a lone quote.
            [b'/', ..] if self.may_start_regex(before) => span_length(rest, b"/", &[b"/", b"\n"]),
            [quote @ (b'\'' | b'"'), ..] => self.string_length(rest, *quote),
            [b'`', ..] if is_javascript => self.step_over_template_text(rest, b"`"),
            [b'{', ..] => {
                if let Some(open) = self.open_braces.last_mut() {
                    *open += 1;
                }
                1
            }
            [b'}', ..] => self.step_over_closing_brace(rest),
            _ => 1,
        }
    }

    fn may_start_regex(&self, before: &[u8]) -> bool {
        self.language != Language::Python
            && before.trim_ascii_end().last().is_some_and(|sign| SIGNS_BEFORE_REGEX.contains(sign))
    }

    /// A string ends with its line at the latest, unless it is in Python's triple quotes.
    fn string_length(&self, rest: &[u8], quote: u8) -> usize {
        if self.language == Language::Python
            && let Some(quotes) = TRIPLE_QUOTES.into_iter().find(|quotes| rest.starts_with(quotes))
        {
            return span_length(rest, quotes, &[quotes]);
        }
        span_length(rest, &[quote], &[&[quote], b"\n"])
    }

    /// The brace that closes a `${...}` leads back into the text of its template string.
    fn step_over_closing_brace(&mut self, rest: &[u8]) -> usize {
        match self.open_braces.last_mut() {
            Some(0) => {
                self.open_braces.pop();
                self.step_over_template_text(rest, b"}")
            }
            Some(open) => {
                *open -= 1;
                1
            }
            None => 1,
        }
    }

    /// A template string's text runs to its end, or to the next `${`, where code starts again.
    fn step_over_template_text(&mut self, rest: &[u8], opener: &[u8]) -> usize {
        let length = span_length(rest, opener, &[b"`", b"${"]);
        if rest[..length].ends_with(b"${") {
            self.open_braces.push(0);
        }
        length
    }
}

/// The length of the span that starts with `opener` and ends with the first of `closers` that no backslash escapes.
/// A span that is never closed takes the whole text.
fn span_length(text: &[u8], opener: &[u8], closers: &[&[u8]]) -> usize {
    let mut at = opener.len();
    while at < text.len() {
        if let Some(closer) = closers.iter().find(|closer| text[at..].starts_with(closer)) {
            return at + closer.len();
        }
        at += if text[at] == b'\\' { ESCAPE_LENGTH } else { 1 };
    }
    text.len()
}
