//! What the guard finds in a command, and the reply that follows from it.

use crate::protocol::reply::{REFUSAL_OPENING, Reply};

/// The harm that a command would do, as a phrase that follows "This". Any `Deny` is worse than any `Ask`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Risk {
    /// The loss is bounded, or the command does not show how large it is.
    Ask(String),
    /// The loss is whole, and cannot be undone.
    Deny(String),
}

impl Risk {
    pub(super) fn into_reply(self) -> Reply {
        match self {
            Self::Ask(effect) => Reply::ask(format!("This {effect}.")),
            Self::Deny(effect) => Reply::deny(format!(
                "{REFUSAL_OPENING}it {effect}, which cannot be undone. Do not look for another way. \
                If it is really wanted, the user can run it themselves."
            )),
        }
    }

    /// The phrase that says what the command would do.
    pub(super) fn effect(&self) -> &str {
        match self {
            Self::Ask(effect) | Self::Deny(effect) => effect,
        }
    }
}

/// The finding for a command that the user must approve.
pub(super) fn ask(effect: impl Into<String>) -> Option<Risk> {
    Some(Risk::Ask(effect.into()))
}

/// The finding for a command that is refused.
pub(super) fn deny(effect: impl Into<String>) -> Option<Risk> {
    Some(Risk::Deny(effect.into()))
}
