//! Lets a shell expand `${CLAUDE_PLUGIN_ROOT}` in a hook's command, where Claude Code would fill it in as text.

use super::PLUGIN_ROOT;

/// The plugin's path may hold spaces or quotes, so the shell gets the path as a variable, never as text. This makes
/// each `${CLAUDE_PLUGIN_ROOT}` stand in double quotes, whether the author wrote it bare or in either kind of quotes.
pub(crate) fn with_root_as_variable(command: &str) -> String {
    let mut quoting = Quoting::default();
    let mut result = String::new();
    for (index, piece) in command.split(PLUGIN_ROOT).enumerate() {
        if index > 0 {
            let expansion = root_expansion(&result, quoting.open_quote);
            result += &expansion;
        }
        for c in piece.chars() {
            quoting.advance(c);
        }
        result += piece;
    }
    result
}

/// How to write `${CLAUDE_PLUGIN_ROOT}` after the text `before`, which leaves `open_quote` open.
fn root_expansion(before: &str, open_quote: Option<char>) -> String {
    // Inside `$(...)` quoting starts afresh, which `Quoting` does not follow, so the author's quoting is kept.
    let is_in_substitution = before.matches("$(").count() > before.matches(')').count();
    if is_in_substitution {
        return PLUGIN_ROOT.to_owned();
    }
    match open_quote {
        None => format!("\"{PLUGIN_ROOT}\""),
        Some('\'') => format!("'\"{PLUGIN_ROOT}\"'"),
        Some(_) => PLUGIN_ROOT.to_owned(),
    }
}

/// Follows the quotes of a shell command, one character at a time.
#[derive(Default)]
struct Quoting {
    open_quote: Option<char>,
    /// Whether a backslash has made the next character literal.
    is_escaped: bool,
}

impl Quoting {
    fn advance(&mut self, c: char) {
        if self.is_escaped {
            self.is_escaped = false;
            return;
        }
        match (self.open_quote, c) {
            (None | Some('"'), '\\') => self.is_escaped = true,
            (None, '"' | '\'') => self.open_quote = Some(c),
            (Some(quote), _) if c == quote => self.open_quote = None,
            _ => {}
        }
    }
}
