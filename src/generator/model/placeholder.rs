//! Claude Code's `${...}` placeholders, which each host must fill in or spell its own way.

/// A part of a string: one placeholder, or the text between two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Piece<'a> {
    Text(&'a str),
    /// `${CLAUDE_PLUGIN_ROOT}`.
    PluginRoot,
    /// `${CLAUDE_PLUGIN_DATA}`.
    Data,
    /// `${CLAUDE_PROJECT_DIR}`.
    Project,
    /// `${user_config.key}`.
    Option(&'a str),
    /// `${NAME}` or `${NAME:-default}`.
    Variable {
        name: &'a str,
        default: Option<&'a str>,
    },
}

/// Splits `text` into placeholders and the text between them. Each piece comes with its spelling, which is the slice of
/// `text` that it was read from.
pub(crate) fn pieces(text: &str) -> impl Iterator<Item = (Piece<'_>, &str)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let (piece, spelling) = leading_placeholder(rest).or_else(|| leading_text(rest))?;
        rest = &rest[spelling.len()..];
        Some((piece, spelling))
    })
}

/// The placeholder with which `text` starts, and its spelling.
fn leading_placeholder(text: &str) -> Option<(Piece<'_>, &str)> {
    let after_opening = text.strip_prefix("${")?;
    // The search stops at the next `$`. Otherwise `${${${...` would take quadratic time.
    let end = after_opening.find(['}', '$', '\n'])?;
    let after_closing = after_opening[end..].strip_prefix('}')?;
    let spelling = &text[..text.len() - after_closing.len()];
    Some((parse_placeholder(&after_opening[..end])?, spelling))
}

/// Reads what stands between a placeholder's braces.
fn parse_placeholder(content: &str) -> Option<Piece<'_>> {
    let (name, default) = match content.split_once(":-") {
        Some((name, default)) => (name, Some(default)),
        None => (content, None),
    };
    if let Some(key) = name.strip_prefix("user_config.") {
        return is_identifier(key).then_some(Piece::Option(key));
    }
    match name {
        "CLAUDE_PLUGIN_ROOT" => Some(Piece::PluginRoot),
        "CLAUDE_PLUGIN_DATA" => Some(Piece::Data),
        "CLAUDE_PROJECT_DIR" => Some(Piece::Project),
        _ => is_identifier(name).then_some(Piece::Variable { name, default }),
    }
}

/// The start of `text`, up to where a placeholder could begin, and its spelling.
fn leading_text(text: &str) -> Option<(Piece<'_>, &str)> {
    // The first character is always taken, because it may be a `$` that opens no placeholder.
    let first_length = text.chars().next()?.len_utf8();
    let end = text[first_length..].find('$').map_or(text.len(), |at| first_length + at);
    let spelling = &text[..end];
    Some((Piece::Text(spelling), spelling))
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
