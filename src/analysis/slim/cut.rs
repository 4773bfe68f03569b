//! Shortens a text by leaving out its middle.

use crate::base::text::floor_boundary;

/// About the length of `[N characters omitted]`. Cutting less than this would gain nothing.
const MARK_BYTES: usize = 32;

/// Keeps about `limit` bytes of a text, three quarters from its start and the rest from its end, and marks the gap.
pub(super) fn cut(text: &str, limit: usize) -> String {
    if text.len() <= limit + MARK_BYTES {
        return text.to_owned();
    }
    let head_end = floor_boundary(text, limit * 3 / 4);
    let mut tail_start = text.len() - limit / 4;
    while !text.is_char_boundary(tail_start) {
        tail_start += 1;
    }
    let omitted = text[head_end..tail_start].chars().count();
    format!("{}[{omitted} characters omitted]{}", &text[..head_end], &text[tail_start..])
}
