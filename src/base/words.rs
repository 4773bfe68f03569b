//! Puts numbers, lists and other programs' errors into words for messages.

use std::fmt::Display;

use super::text::floor_boundary;

const MAX_ERROR_LINE_BYTES: usize = 400;
/// Matches both `Error: ` and `error: `.
const ERROR_LABEL: &str = "rror: ";

/// Writes a number with its noun: `1 file`, `2 files`, `3 losses`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    if number == 1 {
        return format!("1 {noun}");
    }
    let plural_ending = if noun.ends_with('s') { "es" } else { "s" };
    format!("{number} {noun}{plural_ending}")
}

/// Names at most `most` of the items, and counts the rest: `a, b, c and 4 more`.
pub(crate) fn list_at_most<T: Display>(most: usize, items: &[T]) -> String {
    let named = items.iter().take(most).map(T::to_string).collect::<Vec<_>>().join(", ");
    if items.len() > most { format!("{named} and {} more", items.len() - most) } else { named }
}

/// The line of a program's output that says what went wrong.
///
/// A stack trace may come before the message, so this is the first line with `Error: ` or `error: ` in it. Without such
/// a line, it is the first line that is not blank.
pub(crate) fn error_line(output: &str) -> &str {
    let mut lines = output.lines().map(str::trim).filter(|line| !line.is_empty());
    let labelled = lines.clone().find(|line| line.contains(ERROR_LABEL));
    let line = labelled.or_else(|| lines.next()).unwrap_or("");
    &line[..floor_boundary(line, MAX_ERROR_LINE_BYTES)]
}

/// Writes a number with commas between its thousands: `1,234,567`.
pub(crate) fn with_commas(number: usize) -> String {
    if number < 1000 {
        return number.to_string();
    }
    format!("{},{:03}", with_commas(number / 1000), number % 1000)
}
