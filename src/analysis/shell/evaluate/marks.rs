//! Private-use characters that carry a word's structure through its expansion.
//!
//! Once quotes are gone, a space or a brace no longer shows whether it was quoted. So each unquoted space or brace is
//! replaced by a mark, and the marks are taken out again when the word is complete.

/// Marks where the shell would end one word and begin the next.
pub(super) const WORD_BREAK: &str = "\u{e001}";
/// Marks a pair of quotes, so that `""` still makes a word, though an empty one.
pub(super) const QUOTED: char = '\u{e002}';
// These mark the signs of a brace expansion where they are unquoted.
const OPEN_BRACE: char = '\u{e003}';
const COMMA: char = '\u{e004}';
const CLOSE_BRACE: char = '\u{e005}';

/// Braces are expanded only in a word that is shorter than this.
const BRACE_WORD_BYTE_LIMIT: usize = 4096;

/// Marks the braces and commas of unquoted text.
pub(super) fn mark_braces(text: &str) -> String {
    let marked = text.chars().map(|c| match c {
        '{' => OPEN_BRACE,
        ',' => COMMA,
        '}' => CLOSE_BRACE,
        other => other,
    });
    marked.collect()
}

/// Expands the first marked `{a,b}` in a word, which makes one word for each choice.
pub(super) fn expand_braces(word: String) -> String {
    let Some((before, rest)) = word.split_once(OPEN_BRACE) else { return word };
    let Some((choices, after)) = rest.split_once(CLOSE_BRACE) else { return word };
    if !choices.contains(COMMA) || word.len() >= BRACE_WORD_BYTE_LIMIT {
        return word;
    }
    let words: Vec<_> = choices.split(COMMA).map(|choice| [before, choice, after].concat()).collect();
    words.join(WORD_BREAK)
}

/// Turns a single word back into plain text.
pub(super) fn remove_marks(word: &str) -> String {
    let plain = word.chars().filter_map(|c| match c {
        QUOTED => None,
        OPEN_BRACE => Some('{'),
        COMMA => Some(','),
        CLOSE_BRACE => Some('}'),
        other => Some(other),
    });
    plain.collect()
}
