//! Recognises the notes in a hook's reply that report a fault or a refusal. A note is written by `fnd-hook`, or by the
//! generated command that starts `fnd-hook`. Each holds a mark: a fixed phrase from `protocol::fault`.

use crate::protocol::event::Phase;
use crate::protocol::fault::{BYPASS_REASON, FAILED, HookFault, failed_hook_opening};

/// The statuses with which a shell says that a program is not executable, or was not found.
pub(super) const CANNOT_RUN_STATUSES: [i32; 2] = [126, 127];

/// The faults that leave a hook without even an exit status.
const DID_NOT_RUN: [HookFault; 4] =
    [HookFault::Skipped, HookFault::ProgramMissing, HookFault::NotStarted, HookFault::TimedOut];

/// The end of a note in the raw JSON of a reply: the quote that closes the note, and the brace that closes its object.
const END_OF_NOTE: &str = "\"}";

/// Whether the reply says that a hook could not run to its end.
pub(super) fn says_hook_did_not_run(reply: &str) -> bool {
    if DID_NOT_RUN.iter().any(|fault| reply.contains(fault.mark())) {
        return true;
    }
    CANNOT_RUN_STATUSES.iter().any(|status| reply.contains(&format!("{} {status}", failed_with_status())))
}

/// Whether the reply says that an author's hook for this phase ended with a status that is neither 0 nor 2.
pub(super) fn says_hook_crashed(reply: &str, phase: Phase) -> bool {
    reply.contains(&failed_hook_opening(phase)) && reply.contains(&failed_with_status())
}

/// The words before the status in the note about an author's hook that crashed: "failed: exit status".
fn failed_with_status() -> String {
    format!("{FAILED}{}", HookFault::ExitStatus.mark())
}

/// If the reply says that `fnd-hook` skipped its work, returns the rest of that note, which says why.
pub(super) fn rest_of_skip_note(reply: &str) -> Option<&str> {
    let (_, after_mark) = reply.split_once(HookFault::Skipped.mark())?;
    after_mark.split(END_OF_NOTE).next()
}

/// Whether the text holds the reason for which the git guard refuses a bypass.
pub(super) fn has_bypass_reason(text: &str) -> bool {
    text.contains(BYPASS_REASON)
}
