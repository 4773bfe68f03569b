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
