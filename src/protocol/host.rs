//! The hosts that plugins are built for.

use serde::{Deserialize, Serialize};

/// A program that loads plugins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "generator", derive(schemars::JsonSchema, clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Host {
    Claude,
    Cursor,
    Codex,
    Opencode,
}

impl Host {
    pub(crate) const ALL: [Self; 4] = [Self::Claude, Self::Cursor, Self::Codex, Self::Opencode];

    /// The name in flags, config and paths.
    pub(crate) fn id(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Cursor => "cursor",
            Self::Codex => "codex",
            Self::Opencode => "opencode",
        }
    }

    /// The name in sentences.
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Cursor => "Cursor",
            Self::Codex => "Codex CLI",
            Self::Opencode => "OpenCode",
        }
    }

    /// Whether the source's format is the host's own, so that it provides that format's variables itself.
    pub(crate) fn is_native(self) -> bool {
        self == Self::Claude
    }

    pub(crate) fn from_id(id: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|host| host.id() == id)
    }
}

impl std::fmt::Display for Host {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.id())
    }
}
