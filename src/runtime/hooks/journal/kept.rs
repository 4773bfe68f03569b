//! The part of a text that a journal keeps. No key is in it.

use crate::analysis::secrets::redacted;
use crate::base::text::{cut_to, on_one_line};

const MAX_TEXT_CHARACTERS: usize = 2000;
const MAX_LINE_CHARACTERS: usize = 300;
/// Only this much of a text is searched for keys. It is far more than is kept, so no key is cut in two.
const MAX_SEARCHED_CHARACTERS: usize = 20_000;

/// The start of a text, without its keys.
pub(super) fn kept_text(text: &str) -> String {
    cut_to(&redacted(&cut_to(text.trim(), MAX_SEARCHED_CHARACTERS)), MAX_TEXT_CHARACTERS)
}

/// The end of an answer, without its keys. That is where a handoff note stands.
pub(super) fn kept_end_of(text: &str) -> String {
    let text = redacted(text.trim());
    match text.char_indices().nth_back(MAX_TEXT_CHARACTERS) {
        Some((start, _)) => format!("…{}", &text[start..]),
        None => text,
    }
}

/// The start of a text on one line, without its keys.
pub(super) fn kept_line(text: &str) -> String {
    on_one_line(&kept_text(text), MAX_LINE_CHARACTERS)
}
