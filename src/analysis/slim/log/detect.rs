//! Tells a log from prose, code and data. Only a log may have lines left out.

use std::collections::HashSet;

use super::line::kind;

const MIN_LINES: usize = 30;
const LEVELS: [&str; 12] =
    ["INFO", "DEBUG", "TRACE", "WARN", "WARNING", "ERROR", "FATAL", "PASS", "PASSED", "FAIL", "FAILED", "LOG"];
/// How the lines of common build tools, test runners and stack traces start.
#[rustfmt::skip]
const LINE_STARTS: [&str; 19] = [
    "at ", "File \"", "test ", "ok ", "not ok ", "Compiling ", "Downloading ", "Downloaded ", "npm ", "warning",
    "error", "✓", "✔", "=== RUN", "--- PASS", "[info]", "[debug]", "[log]", "level=",
];
/// A level counts only among this many words at the start of a line. Prose may mention `ERROR` further on.
const WORDS_SEARCHED_FOR_LEVEL: usize = 12;
/// A time counts only within this many bytes at the start of a line.
const BYTES_SEARCHED_FOR_TIME: usize = 64;
const TIME_BYTES: usize = "00:00:00".len();

/// Whether there are enough lines, and a third of them look like a log's.
pub(super) fn is_log(lines: &[&str]) -> bool {
    if lines.len() < MIN_LINES {
        return false;
    }
    if holds_for_a_third(lines, has_level) {
        return true;
    }
    // A chat or a list of commits has times too, but its lines all differ. So with times, the lines must also repeat.
    holds_for_a_third(lines, |line| has_level(line) || has_time(line)) && is_repetitive(lines)
}

fn holds_for_a_third(lines: &[&str], condition: impl Fn(&str) -> bool) -> bool {
    lines.iter().filter(|line| condition(line)).count() * 3 >= lines.len()
}

/// Whether there are ten lines or more for each kind. Lines of one kind differ only in their numbers and ids.
fn is_repetitive(lines: &[&str]) -> bool {
    let kinds: HashSet<_> = lines.iter().map(|line| kind(line)).collect();
    kinds.len() * 10 <= lines.len()
}

/// Whether a line has a log level near its start, or starts as a known tool's lines do.
pub(super) fn has_level(line: &str) -> bool {
    let line = line.trim_start();
    let is_markup_or_data = line.starts_with(['<', '|', '"', '#']);
    if is_markup_or_data {
        return false;
    }
    let mut first_words = line.split(ends_word).filter(|word| !word.is_empty()).take(WORDS_SEARCHED_FOR_LEVEL);
    first_words.any(|word| LEVELS.contains(&word)) || LINE_STARTS.iter().any(|start| line.starts_with(start))
}

/// In code, a level is part of a name or a string, as in `logging.INFO`. Dots and quotes therefore end no word.
fn ends_word(c: char) -> bool {
    !c.is_alphanumeric() && !"._\"'".contains(c)
}

/// Whether a line has a clock time with a message after it. In a row of data, the time is one field among others.
fn has_time(line: &str) -> bool {
    let start = &line.as_bytes()[..line.len().min(BYTES_SEARCHED_FOR_TIME)];
    let Some(at) = start.windows(TIME_BYTES).position(is_clock_time) else { return false };
    let before = &line[..at];
    let follows_other_field = before.contains([',', ';', '\t', '\'', '"', '<', '{']) || before.contains(": ");
    !follows_other_field && skip_fraction_and_zone(&line[at + TIME_BYTES..]).starts_with([' ', ']'])
}

fn is_clock_time(bytes: &[u8]) -> bool {
    matches!(bytes, [b'0'..=b'2', b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9', b':', b'0'..=b'6', b'0'..=b'9'])
}

/// Skips what may follow the seconds of a time, such as `,123` or `.123+01:00`.
fn skip_fraction_and_zone(after_seconds: &str) -> &str {
    let rest = match after_seconds.strip_prefix(',') {
        Some(fraction) if fraction.starts_with(char::is_numeric) => fraction,
        _ => after_seconds,
    };
    rest.trim_start_matches(|c: char| c.is_ascii_digit() || ".:+-Z".contains(c))
}
