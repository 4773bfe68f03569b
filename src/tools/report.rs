//! What the commands print: mostly `key=value` lines, with every token that was read blanked out.

use std::fmt::Display;
use std::io::Write;

use serde_json::Value;

use super::secrets;

/// Prints `key=value` on a line of its own. The value is never quoted, since it runs to the end of the line.
pub(super) fn say(key: &str, value: impl Display) {
    let on_one_line = value.to_string().replace(char::is_control, " ");
    print(format!("{key}={on_one_line}"));
}

/// Prints several pairs on one line.
pub(super) fn row(pairs: &[(&str, &str)]) {
    let pairs: Vec<_> = pairs.iter().map(|(key, value)| pair_in_row(key, value)).collect();
    print(pairs.join(" "));
}

/// A file named `a status=ok` must not read as two pairs, so a value that is not one plain word becomes a JSON string.
fn pair_in_row(key: &str, value: &str) -> String {
    let needs_quotes = value.contains(|c: char| c.is_whitespace() || c.is_control() || c == '"');
    if needs_quotes { format!("{key}={}", Value::from(value)) } else { format!("{key}={value}") }
}

/// Prints text on standard output, with every known secret blanked out.
pub(super) fn print(text: impl Display) {
    // A closed pipe, as after `| head`, is no failure.
    writeln!(std::io::stdout(), "{}", secrets::redacted(text.to_string())).ok();
}

pub(super) fn yes_or_no(answer: bool) -> &'static str {
    if answer { "yes" } else { "no" }
}
