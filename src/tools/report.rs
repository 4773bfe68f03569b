//! What the runners print: mostly `key=value` lines, and never a secret.

use std::fmt::Display;
use std::io::Write;

use serde_json::Value;

use super::secrets;

/// Prints one pair, whose value is the rest of the line.
pub(super) fn say(key: &str, value: impl Display) {
    let on_one_line = value.to_string().replace(char::is_control, " ");
    print(format!("{key}={on_one_line}"));
}

/// Prints several pairs on one line.
pub(super) fn row(pairs: &[(&str, &str)]) {
    let pairs: Vec<_> = pairs.iter().map(|(key, value)| pair_in_row(key, value)).collect();
    print(pairs.join(" "));
}

/// A value that is not one plain word becomes a JSON string, so that a file's name cannot forge a pair.
fn pair_in_row(key: &str, value: &str) -> String {
    let needs_quotes = value.contains(|c: char| c.is_whitespace() || c.is_control() || c == '"');
    if needs_quotes { format!("{key}={}", Value::from(value)) } else { format!("{key}={value}") }
}

/// Prints text on standard output, with every known secret blanked out.
pub(super) fn print(text: impl Display) {
    // A reader that has gone away is no failure.
    writeln!(std::io::stdout(), "{}", secrets::redacted(text.to_string())).ok();
}

pub(super) fn yes_or_no(answer: bool) -> &'static str {
    if answer { "yes" } else { "no" }
}
