//! A path or a glob as someone typed it in `fnd-gen.toml`.
//!
//! A leading `~` and backslashes between folders are refused. Paths are taken literally, so `~/out` or `docs\out` would
//! silently name the wrong file.

use std::fmt;
use std::ops::Deref;

use schemars::JsonSchema;
use serde::Deserialize;

/// A typed path that has neither of the [`PathMistake`]s.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, description = "")]
pub(crate) struct ConfigPath(String);

impl TryFrom<String> for ConfigPath {
    type Error = PathMistake;

    fn try_from(path: String) -> Result<Self, PathMistake> {
        if path == "~" || path.starts_with("~/") {
            return Err(PathMistake::Tilde);
        }
        // In a glob, `\[` escapes a bracket, so a backslash before a bracket or a brace is allowed.
        let has_backslash = path.split('\\').skip(1).any(|after| !after.starts_with(['[', ']', '{', '}']));
        // TOML has already turned the `\t` of "docs\templates" into a tab, so a control character counts as a
        // backslash.
        let has_escape = path.contains(char::is_control);
        if has_backslash || has_escape {
            return Err(PathMistake::Backslash);
        }
        Ok(Self(path))
    }
}

impl Deref for ConfigPath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// Why a typed path is refused.
#[derive(Clone, Copy, Debug)]
pub(crate) enum PathMistake {
    Tilde,
    Backslash,
}

impl PathMistake {
    /// Whether the TOML library's message reports this mistake. Serde passes a cause on only as text.
    pub(super) fn is_reported_in(self, message: &str) -> bool {
        message.contains(self.keyword())
    }

    /// The word by which the mistake's message is recognised.
    fn keyword(self) -> &'static str {
        match self {
            Self::Tilde => "`~`",
            Self::Backslash => "backslash",
        }
    }
}

impl fmt::Display for PathMistake {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tilde => write!(formatter, "{} does not stand for the home folder here", self.keyword()),
            Self::Backslash => write!(formatter, "the path holds a {}", self.keyword()),
        }
    }
}
