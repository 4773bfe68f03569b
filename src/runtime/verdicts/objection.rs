//! What a guard finds in a call.

use std::path::PathBuf;

/// A rule that a guard decides in code.
pub(in crate::runtime) struct Rule {
    pub(in crate::runtime) id: &'static str,
    /// What the rule is about, for the list of rules.
    pub(in crate::runtime) about: &'static str,
    /// A safer way to the same end, in whole sentences.
    pub(in crate::runtime) safer: &'static str,
}

impl Rule {
    /// The objection to a call that the user must approve. `effect` is a phrase that follows "This".
    pub(in crate::runtime) fn ask(&self, effect: impl Into<String>) -> Objection {
        self.object(Severity::Ask, effect)
    }

    /// The objection to a call that is refused.
    pub(in crate::runtime) fn deny(&self, effect: impl Into<String>) -> Objection {
        self.object(Severity::Deny, effect)
    }

    pub(in crate::runtime) fn object(&self, severity: Severity, effect: impl Into<String>) -> Objection {
        Objection {
            rule: self.id.to_owned(),
            severity,
            effect: effect.into(),
            safer: self.safer.to_owned(),
            path: None,
            command: None,
        }
    }
}

/// One thing that one rule has against a call.
pub(in crate::runtime) struct Objection {
    /// The rule's id.
    pub(in crate::runtime) rule: String,
    pub(in crate::runtime) severity: Severity,
    /// What the call does, as a phrase that follows "This".
    pub(in crate::runtime) effect: String,
    pub(in crate::runtime) safer: String,
    /// The absolute path of the file or folder that is at stake, if the rule is about one.
    pub(in crate::runtime) path: Option<PathBuf>,
    /// The index in the script of the command at fault, if the call is a shell command.
    pub(in crate::runtime) command: Option<usize>,
}

impl Objection {
    pub(in crate::runtime) fn about(self, path: PathBuf) -> Self {
        Self { path: Some(path), ..self }
    }

    pub(in crate::runtime) fn in_command(self, command: Option<usize>) -> Self {
        Self { command, ..self }
    }
}

/// What follows from an objection, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::runtime) enum Severity {
    /// The call goes ahead, and the model is told.
    Warn,
    /// The loss is bounded, or the call does not show how large it is.
    Ask,
    /// The loss is whole and cannot be undone, or the call is never right.
    Deny,
}

impl Severity {
    /// The verdict's name, as `explain` prints it.
    pub(in crate::runtime) fn word(self) -> &'static str {
        match self {
            Self::Warn => "warn",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}
