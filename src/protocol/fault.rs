//! How a hook's reply says that the hook gave no answer.
//!
//! Hosts discard a reply that has a key they do not know, so a fault can travel only inside a note. Each fault
//! therefore has a mark: a fixed phrase that such a note must contain, and that `fnd-gen test` and `doctor` look for.
//! Released programs and released hook files write these phrases too, so none may change.

use super::event::Phase;

/// Why a hook gave no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HookFault {
    /// `fnd-hook` could not read its input, or one of its own hooks failed.
    Skipped,
    /// The command in the host's hook file could not start `fnd-hook`.
    ProgramMissing,
    /// An author's hook could not be started.
    NotStarted,
    /// An author's hook ran past its timeout.
    TimedOut,
    /// An author's hook ended with a status that is neither 0 nor 2. The status follows the mark.
    ExitStatus,
}

impl HookFault {
    /// The words that stand for this fault in a note.
    pub(crate) fn mark(self) -> &'static str {
        match self {
            Self::Skipped => "fnd-hook skipped",
            Self::ProgramMissing => "fnd-hook could not run",
            Self::NotStarted => "it could not be started",
            Self::TimedOut => "it was stopped after",
            Self::ExitStatus => "exit status",
        }
    }
}

/// The words in which `git-guard` says why it refuses a bypass. `fnd-gen smoke` checks that they reach the model.
pub(crate) const BYPASS_REASON: &str = "skips the repository's git hooks";

/// How the note about an author's hook that failed begins. The plugin's name, [`FAILED`] and the cause follow.
pub(crate) fn failed_hook_opening(phase: Phase) -> String {
    format!("A {} hook of ", phase.claude_name())
}

/// What stands before the cause, in the note about an author's hook that failed.
pub(crate) const FAILED: &str = "failed: ";

/// `fnd-gen doctor` adds this key to its made-up payload. Then only the guards run that change no state.
pub(crate) const PROBE_KEY: &str = "fnd_probe";
