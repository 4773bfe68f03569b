//! What one line of a log is: an error, a warning or a detail, and which other lines it repeats.

use crate::analysis::slim::error_words::{is_one_of, mentions_error, words};

/// These phrases mean an error only in a log; in data they are ordinary text. Some lack their first letter, so that
/// `annot ` matches both `Cannot ` and `cannot `.
#[rustfmt::skip]
const LOG_ERROR_PHRASES: &[&str] = &[
    "● ", "_test.go:", "undefined reference", "annot ", "ould not ", "nable to ", "ECONN", "EADDR", "EACCES", "ENOENT",
    "ENOSPC", "ENOMEM", "ENOTFOUND", "EPERM", "EPIPE", "EMFILE", "ETIMEDOUT", "SIGSEGV", "SIGKILL", "SIGABRT",
];
const VALUE_LABELS: [&str; 9] =
    ["expected", "received", "actual", "left:", "right:", "want:", "got:", "diff <", "e   "];
const ASSERTION_PHRASES: [&str; 6] =
    ["assertionerror", "assertionfailed", "assertion `", "assertion failed", " but was", ", want "];
const WARNING_WORDS: [&str; 3] = ["warn", "warning", "deprecated"];
/// A short word after one of these is a code, as in `status 404`.
const CODE_LABELS: [&str; 7] = ["status", "code", "errno", "http", "exit", "signal", "error"];
const MAX_LABELLED_CODE_BYTES: usize = 5;

/// How serious the problem is that a line reports.
#[derive(Clone, Copy)]
pub(super) enum Severity {
    Error,
    Warning,
}

/// Says whether a line reports an error or a warning. A stack frame is neither, whatever its function is called.
pub(super) fn severity(line: &str) -> Option<Severity> {
    if is_stack_frame(line) {
        None
    } else if !is_passed_test(line) && is_error(line) {
        Some(Severity::Error)
    } else if words(line).any(|word| is_one_of(word, &WARNING_WORDS)) {
        Some(Severity::Warning)
    } else {
        None
    }
}

/// Whether a line is a frame of a JavaScript, Java or Python stack.
pub(super) fn is_stack_frame(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with("at ") || line.starts_with("File \"")
}

/// Whether a line gives the expected or the actual value of a failed assertion.
pub(super) fn states_values(line: &str) -> bool {
    let text = line.trim_start_matches([' ', '\t', '+', '-']).to_lowercase();
    let starts_with_label = VALUE_LABELS.iter().any(|label| text.starts_with(label));
    !is_passed_test(line) && (starts_with_label || ASSERTION_PHRASES.iter().any(|phrase| text.contains(phrase)))
}

/// Whether a line belongs to the message above it.
pub(super) fn is_detail(line: &str) -> bool {
    line.starts_with([' ', '\t']) || line.starts_with("Caused by")
}

fn is_passed_test(line: &str) -> bool {
    line.ends_with("... ok") || line.contains(['✓', '✔']) || words(line).any(|word| word == "PASSED")
}

fn is_error(line: &str) -> bool {
    let is_pytest_error = line.starts_with("E  ");
    // klog starts a line with its level, month and day, as in `E1225 `.
    let is_klog_error = matches!(line.as_bytes(), [b'E' | b'F', b'0'..=b'1', b'0'..=b'9', _, _, b' ', ..]);
    is_pytest_error
        || is_klog_error
        || mentions_error(line)
        || LOG_ERROR_PHRASES.iter().any(|phrase| line.contains(phrase))
}

/// The key by which repeats of a line are grouped: the line without its counts, durations and ids.
/// Error codes, names and a test's path such as `a::b` are kept, because they tell different errors apart.
pub(in crate::analysis::slim) fn kind(line: &str) -> String {
    let test_path = line.split(' ').find(|part| part.contains("::"));
    let mut kind = test_path.unwrap_or("").to_owned();
    let mut previous = "";
    for word in words(line) {
        let is_labelled_code = word.len() <= MAX_LABELLED_CODE_BYTES && is_one_of(previous, &CODE_LABELS);
        if is_labelled_code || is_error_code(word) || is_name(word) {
            kind.push_str(word);
            kind.push(' ');
        }
        previous = word;
    }
    kind
}

/// Whether a word is like `E0308` or `TS2345`: short, with a few capitals and then at least three more characters.
fn is_error_code(word: &str) -> bool {
    let capitals = word.bytes().take_while(u8::is_ascii_uppercase).count();
    (1..=4).contains(&capitals) && (capitals + 3..=8).contains(&word.len())
}

/// Whether a word is a name and no id. A name has no digit, or one digit as in `oauth2`, unless it looks hexadecimal.
fn is_name(word: &str) -> bool {
    match word.bytes().filter(u8::is_ascii_digit).count() {
        0 => true,
        1 => word.starts_with(char::is_alphabetic) && !word.bytes().all(|byte| byte.is_ascii_hexdigit()),
        _ => false,
    }
}
