//! What Claude Code's placeholders in a server's strings can become on Codex.
//!
//! A `Piece` is one placeholder in a server's string, such as `${CLAUDE_PLUGIN_ROOT}`, or the text between two.

use crate::generator::model::{Piece, Plugin, pieces};

/// An environment variable that a placeholder reads.
pub(super) struct Variable {
    pub(super) name: String,
    pub(super) default: Option<String>,
}

impl Variable {
    /// The variable that `piece` stands for. `None` for plain text, and for a folder such as `${CLAUDE_PLUGIN_ROOT}`.
    pub(super) fn from_piece(plugin: &Plugin, piece: Piece<'_>) -> Option<Self> {
        match piece {
            Piece::Variable { name, default } => {
                Some(Self { name: name.to_owned(), default: default.map(str::to_owned) })
            }
            // An environment variable stands in for `${user_config.key}`.
            Piece::Option(key) => Some(Self { name: plugin.option_variable(key), default: plugin.option_default(key) }),
            _ => None,
        }
    }

    /// The variable, if `text` is one placeholder and nothing else: `${TOKEN}`, but not `Bearer ${TOKEN}`.
    pub(super) fn from_whole_text(plugin: &Plugin, text: &str) -> Option<Self> {
        let mut pieces = pieces(text);
        let (first, _) = pieces.next()?;
        if pieces.next().is_some() { None } else { Self::from_piece(plugin, first) }
    }
}

/// The text with each placeholder replaced by its default, if every one has a default.
pub(super) fn with_defaults(plugin: &Plugin, text: &str) -> Option<String> {
    let mut filled = String::new();
    for (piece, _) in pieces(text) {
        match piece {
            Piece::Text(text) => filled.push_str(text),
            placeholder => filled.push_str(&Variable::from_piece(plugin, placeholder)?.default?),
        }
    }
    Some(filled)
}

/// Whether the text has no placeholder.
pub(super) fn is_literal(text: &str) -> bool {
    pieces(text).all(|(piece, _)| matches!(piece, Piece::Text(_)))
}
