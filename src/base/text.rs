//! Cutting and quoting text.

/// Some editors put this character at the start of a file.
pub(crate) const BYTE_ORDER_MARK: char = '\u{feff}';

/// Writes `text` as one word of a POSIX shell command, in quotes if it needs them.
pub(crate) fn shell_quote(text: &str) -> String {
    let needs_quotes = text.is_empty() || !text.bytes().all(is_plain_in_shell);
    if needs_quotes { format!("'{}'", text.replace('\'', r"'\''")) } else { text.to_owned() }
}

fn is_plain_in_shell(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_./=:@".contains(&byte)
}

/// The last offset at or before `at` where `text` can be cut without splitting a character.
pub(crate) fn floor_boundary(text: &str, at: usize) -> usize {
    let mut offset = at.min(text.len());
    while !text.is_char_boundary(offset) {
        offset -= 1;
    }
    offset
}

/// The line ending that an edit of `text` should use: CRLF if any of its lines ends so, and otherwise LF.
pub(crate) fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// The text on one line, cut to `max_characters`. A cut is marked with `…`.
pub(crate) fn on_one_line(text: &str, max_characters: usize) -> String {
    let mut line = String::new();
    for word in text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()) {
        if line.len() > max_characters.saturating_mul(4) {
            break;
        }
        if !line.is_empty() {
            line.push(' ');
        }
        line += word;
    }
    cut_to(&line, max_characters)
}

/// The text's first `max_characters`. A cut is marked with `…`.
pub(crate) fn cut_to(text: &str, max_characters: usize) -> String {
    match text.char_indices().nth(max_characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A name with only lower-case letters, digits and single hyphens, as a file or a git ref can have it.
pub(crate) fn slug_of(text: &str) -> String {
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-").to_lowercase()
}
