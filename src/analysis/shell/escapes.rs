//! Reads backslashes, which mean one thing in a bare word, another in double quotes and a third in `$'...'`.

const HEXADECIMAL: u32 = 16;
const OCTAL: u32 = 8;
const MAX_BYTE_DIGITS: usize = 2;
const MAX_UNICODE_DIGITS: usize = 4;
const MAX_OCTAL_DIGITS: usize = 3;

/// Removes the backslashes of a word outside quotes, where a backslash escapes any character.
pub(super) fn unescape_bare(text: &str) -> String {
    remove_backslashes(text, |_| true)
}

/// Removes the backslashes of text in double quotes, where a backslash escapes only a few characters.
pub(super) fn unescape_double_quoted(text: &str) -> String {
    remove_backslashes(text, |c| matches!(c, '$' | '`' | '"' | '\\'))
}

fn remove_backslashes(text: &str, is_escapable: impl Fn(char) -> bool) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        if c != '\\' {
            plain.push(c);
            continue;
        }
        match chars.next() {
            // A backslash and a newline join two lines, and both are dropped.
            Some('\n') => {}
            Some(next) if is_escapable(next) => plain.push(next),
            Some(next) => plain.extend(['\\', next]),
            None => plain.push('\\'),
        }
    }
    plain
}

/// Decodes the escapes of `$'...'`, `printf` and `echo -e`, such as `\n` and `\x41`. An unknown escape is kept.
pub(super) fn decode_escapes(text: &str) -> String {
    let mut plain = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        let (character, after_escape) = read_escape(after).unwrap_or(('\\', after));
        plain.push_str(before);
        plain.push(character);
        rest = after_escape;
    }
    plain + rest
}

/// Reads what follows a backslash. Returns the character that it stands for, and the text after it.
fn read_escape(text: &str) -> Option<(char, &str)> {
    let mut chars = text.chars();
    let letter = chars.next()?;
    let rest = chars.as_str();
    match letter {
        'n' => Some(('\n', rest)),
        't' => Some(('\t', rest)),
        'r' => Some(('\r', rest)),
        '\\' | '\'' | '"' => Some((letter, rest)),
        'x' => read_character_code(rest, HEXADECIMAL, MAX_BYTE_DIGITS),
        'u' => read_character_code(rest, HEXADECIMAL, MAX_UNICODE_DIGITS),
        _ => read_character_code(text, OCTAL, MAX_OCTAL_DIGITS),
    }
}

/// Reads the number at the start of `text`. Returns the character with that code, and the text after the number.
fn read_character_code(text: &str, radix: u32, max_digits: usize) -> Option<(char, &str)> {
    let digit_count = text.chars().take(max_digits).take_while(|c| c.is_digit(radix)).count();
    let (digits, rest) = text.split_at(digit_count);
    let code = u32::from_str_radix(digits, radix).ok()?;
    Some((char::from_u32(code)?, rest))
}
