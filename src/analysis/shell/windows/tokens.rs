//! Splits PowerShell into words, and hides from the grammar the words that it would misread.

/// The characters that end a word, apart from white space.
const SEPARATORS: &[u8] = b";|&(){},\n";

/// A piece of the text. Together, the pieces are all of it.
#[derive(Clone, Copy)]
pub(super) enum Token<'a> {
    /// A word, with its quotes.
    Word(&'a str),
    /// One of `SEPARATORS`.
    Separator(&'a str),
    /// White space, a comment, or a backtick that continues a line.
    Gap(&'a str),
}

pub(super) fn tokens(source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = source;
    while let Some(first) = rest.bytes().next() {
        let gap = gap_length(rest);
        let length = if gap > 0 {
            tokens.push(Token::Gap(&rest[..gap]));
            gap
        } else if SEPARATORS.contains(&first) {
            tokens.push(Token::Separator(&rest[..1]));
            1
        } else {
            let length = word_length(rest);
            tokens.push(Token::Word(&rest[..length]));
            length
        };
        rest = &rest[length..];
    }
    tokens
}

fn gap_length(text: &str) -> usize {
    match text.as_bytes() {
        [b' ' | b'\t' | b'\r', ..] => 1,
        [b'`', b'\n', ..] => 2,
        [b'`', b'\r', b'\n', ..] => 3,
        [b'#', ..] => text.find('\n').unwrap_or(text.len()),
        [b'<', b'#', ..] => length_through(text, 2, "#>"),
        _ => 0,
    }
}

fn word_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut at = 0;
    while at < bytes.len() {
        at = match &bytes[at..] {
            [b'@', b'\'', b'\r' | b'\n', ..] => length_through(text, at + 2, "\n'@"),
            [b'@', b'"', b'\r' | b'\n', ..] => length_through(text, at + 2, "\n\"@"),
            [b'\'', ..] => length_through(text, at + 1, "'"),
            [b'"', ..] => end_of_double_quotes(bytes, at + 1),
            [b'$', b'{', ..] => length_through(text, at + 2, "}"),
            [b'`', b'\r' | b'\n', ..] => break,
            [b'`', _, ..] | [b'>', b'&', ..] => at + 2,
            [byte, ..] if b" \t\r".contains(byte) || SEPARATORS.contains(byte) => break,
            _ => at + 1,
        };
    }
    // A lone backtick before a carriage return would give an empty word.
    at.clamp(1, bytes.len())
}

/// The length of `text` up to the end of the first `closing` from `start` on, or all of it if there is none.
fn length_through(text: &str, start: usize, closing: &str) -> usize {
    text[start..].find(closing).map_or(text.len(), |at| start + at + closing.len())
}

fn end_of_double_quotes(bytes: &[u8], mut at: usize) -> usize {
    while let Some(byte) = bytes.get(at) {
        match byte {
            b'"' => return at + 1,
            b'`' => at += 2,
            _ => at += 1,
        }
    }
    bytes.len()
}

/// The text with as many letters in the place of each word that the grammar would misread. The grammar then finds the
/// statements, and the words are read from the real text.
pub(super) fn with_hard_words_hidden(source: &str) -> String {
    let mut simpler = String::with_capacity(source.len());
    for token in tokens(source) {
        match token {
            Token::Word(word) if is_hard(word) => simpler += &"x".repeat(word.len()),
            Token::Word(text) | Token::Separator(text) | Token::Gap(text) => simpler += text,
        }
    }
    simpler
}

/// The grammar stumbles over paths such as `$HOME\x` and `./run.ps1`, and over options such as `-m"text"`.
fn is_hard(word: &str) -> bool {
    let before_quotes = word.split(['"', '\'']).next().unwrap_or(word);
    let is_assignment = word.starts_with('$') && before_quotes.contains('=');
    let is_path = word.len() > 1 && before_quotes.contains(['/', '\\']) && !is_assignment;
    let is_option_with_quotes = word.starts_with('-') && before_quotes != word;
    is_path || is_option_with_quotes
}
