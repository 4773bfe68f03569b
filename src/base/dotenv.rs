//! The lines and values of `.env` files.

/// Reads a line as people type it in any `.env` file. Nothing is expanded.
pub(crate) fn assignment(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start_matches('\u{feff}').trim();
    let (name, value) = line.strip_prefix("export ").unwrap_or(line).split_once('=')?;
    let value = value.trim();
    let quoted = ['"', '\''].iter().find_map(|quote| Some(value.strip_prefix(*quote)?.split_once(*quote)?.0));
    let bare = value.split(" #").next().unwrap_or(value).trim();
    Some((name.trim(), quoted.unwrap_or(bare)))
}

pub(crate) fn as_flag(value: &str) -> Option<bool> {
    match value.to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Some(true),
        "0" | "false" | "no" | "off" => Some(false),
        _ => None,
    }
}
