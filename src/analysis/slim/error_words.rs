//! Tells whether a short text, in a log or in data, speaks of an error.

#[rustfmt::skip]
const ERROR_WORDS: &[&str] = &[
    "err", "erro", "error", "errors", "fail", "failed", "failing", "fails", "failure", "fatal", "critical", "crit",
    "severe", "panic", "panicked", "traceback", "denied", "refused", "killed", "oomkilled", "segfault", "segmentation",
    "aborted", "unhandled", "uncaught", "exception", "emerg", "timeout",
];
const ERROR_PHRASES: [&str; 9] =
    ["not ok ", "✗", "✕", "✘", "❌", "timed out", "not found", "No such file", "out of memory"];
const SERVER_ERROR_STATUSES: [&str; 4] = [" 500 ", " 502 ", " 503 ", " 504 "];

/// Whether a text has a word, a phrase or an HTTP status that means a failure.
pub(super) fn mentions_error(text: &str) -> bool {
    has_error_word(text) || ERROR_PHRASES.iter().any(|phrase| text.contains(phrase)) || has_server_error_status(text)
}

fn has_error_word(text: &str) -> bool {
    let mut previous = "";
    for part in text.split_whitespace() {
        // `0 errors` is good news. A level in capitals after a zero, as in `worker 0 ERROR`, is not.
        let is_counted_as_zero = previous.trim_start_matches('(') == "0" && part.contains(char::is_lowercase);
        if !is_counted_as_zero && words(part).any(is_error_word) {
            return true;
        }
        previous = part;
    }
    false
}

fn is_error_word(word: &str) -> bool {
    word.ends_with("Error") || word.ends_with("Exception") || is_one_of(word, ERROR_WORDS)
}

fn has_server_error_status(text: &str) -> bool {
    text.contains("HTTP/") && SERVER_ERROR_STATUSES.iter().any(|status| text.contains(status))
}

/// The runs of letters and digits in a text.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether `word` is in the list, in any case.
pub(super) fn is_one_of(word: &str, list: &[&str]) -> bool {
    list.iter().any(|listed| word.eq_ignore_ascii_case(listed))
}
