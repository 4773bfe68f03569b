//! The lines and values of `.env` files.

use super::text::BYTE_ORDER_MARK;

/// Splits a line such as `export NAME="value" # note` into its name and its value. No `$VARIABLE` is expanded.
pub(crate) fn assignment(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start_matches(BYTE_ORDER_MARK).trim();
    let line = line.strip_prefix("export ").unwrap_or(line);
    let (name, value) = line.split_once('=')?;
    let value = value.trim();
    let value = between_quotes(value).unwrap_or_else(|| without_comment(value));
    Some((name.trim(), value))
}

/// The text inside the quotes that `value` opens with. Whatever follows the closing quote is ignored.
fn between_quotes(value: &str) -> Option<&str> {
    let quote = value.chars().next().filter(|first| matches!(first, '"' | '\''))?;
    let (inside, _rest) = value.strip_prefix(quote)?.split_once(quote)?;
    Some(inside)
}

fn without_comment(value: &str) -> &str {
    match value.split_once(" #") {
        Some((before, _comment)) => before.trim(),
        None => value,
    }
}

/// Reads `yes`, `off` and the like as a boolean. Any other text gives `None`.
pub(crate) fn as_flag(value: &str) -> Option<bool> {
    match value.to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Some(true),
        "0" | "false" | "no" | "off" => Some(false),
        _ => None,
    }
}
