//! Finds ticket keys, such as `ABC-123`, in branch names and prompts.

use std::ops::RangeInclusive;

/// The length of the part before the dash, `ABC`.
const PROJECT_LENGTH: RangeInclusive<usize> = 2..=10;
const NUMBER_LENGTH: RangeInclusive<usize> = 1..=9;

/// Each ticket key in `text`, in upper or lower case, as its byte offset and its text.
pub(crate) fn ticket_keys(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.match_indices('-').filter_map(|(dash, _)| key_around(text, dash))
}

/// If the words on both sides of the dash at offset `dash` form a key, returns the key's offset and its text.
fn key_around(text: &str, dash: usize) -> Option<(usize, &str)> {
    let project = text[..dash].rsplit(ends_word).next()?;
    let number = text[dash + 1..].split(ends_word).next()?;
    let is_project = PROJECT_LENGTH.contains(&project.len()) && project.starts_with(|c: char| c.is_ascii_alphabetic());
    let is_number = NUMBER_LENGTH.contains(&number.len()) && number.bytes().all(|byte| byte.is_ascii_digit());
    if !is_project || !is_number {
        return None;
    }
    let start = dash - project.len();
    let end = dash + 1 + number.len();
    Some((start, &text[start..end]))
}

fn ends_word(c: char) -> bool {
    !c.is_ascii_alphanumeric()
}
