//! Keeps Markdown from taking text for syntax, or syntax for text.

/// How far after an `&` its `;` is looked for.
const MAX_ENTITY_CHARACTERS: usize = 10;

/// Puts a backslash before each character that could be syntax within a line.
pub(super) fn escape_text(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let after = &text[at + c.len_utf8()..];
        let is_syntax = match c {
            '_' => !is_inside_word(&text[..at], after),
            '&' => completes_entity(after),
            '\\' | '`' | '*' | '[' | ']' | '<' | '~' | '\n' => true,
            _ => false,
        };
        if is_syntax {
            out.push('\\');
        }
        out.push(c);
    }
    out
}

fn is_inside_word(before: &str, after: &str) -> bool {
    before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)
}

/// Whether the text after an `&` could make it an entity, such as `&amp;`.
fn completes_entity(after: &str) -> bool {
    after.chars().take(MAX_ENTITY_CHARACTERS).take_while(|c| !c.is_whitespace()).any(|c| c == ';')
}

/// Removes a line's indentation, and escapes what would start a heading, list or quote.
pub(super) fn escape_line_start(line: &str) -> String {
    let line = line.trim_start();
    let (digits, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_digit).count());
    let starts_block = if digits.is_empty() {
        rest.starts_with(['#', '>', '-', '+', '='])
    } else {
        rest.starts_with(". ") || rest.starts_with(") ")
    };
    if starts_block { format!("{digits}\\{rest}") } else { line.to_owned() }
}

/// Whether two pieces of Markdown need a spacer (an empty HTML comment) between them to keep their emphasis.
///
/// A mark such as `**` or `~~` is read as plain text if it stands between punctuation and a letter: `**Note:**x`.
pub(super) fn needs_spacer(left: &str, right: &str) -> bool {
    let disables_left_mark = right.starts_with(char::is_alphanumeric) && is_mark_then_punctuation(left.chars().rev());
    let disables_right_mark = left.ends_with(char::is_alphanumeric) && is_mark_then_punctuation(right.chars());
    disables_left_mark || disables_right_mark
}

/// Whether a piece has a mark and then punctuation. `inwards` reads it from the end that touches the other piece.
fn is_mark_then_punctuation(mut inwards: impl Iterator<Item = char>) -> bool {
    if !inwards.next().is_some_and(is_mark_character) {
        return false;
    }
    let after_mark = inwards.find(|c| !is_mark_character(*c));
    after_mark.is_some_and(|c| !c.is_alphanumeric() && c != '\\')
}

fn is_mark_character(c: char) -> bool {
    matches!(c, '*' | '~')
}

/// A fence that is longer than any run of backticks in `code`.
pub(super) fn backtick_fence(code: &str, min_length: usize) -> String {
    let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(min_length.max(longest_run + 1))
}
