//! `git-guard`: refuses whatever skips or disarms a git hook that gates a commit or push.
//!
//! `bypass` finds the flags, settings and variables that skip a hook. `hook_files` finds changes to a hook's file.
//! It learns from `file_changes` what each program changes, and from `hook_paths` where hooks are kept.
//! `guard_switches` notices a command that turns one of our own guards off.

mod bypass;
mod file_changes;
mod guard_switches;
mod hook_files;
mod hook_paths;

use crate::analysis::shell::Script;
use crate::protocol::reply::{REFUSAL_OPENING, Reply};

const ADVICE: &str = "Run the command with the hooks on, and fix what they report. \
    If a hook itself is broken, say so and let the user decide.";

pub(super) fn judge(script: &Script) -> Option<Reply> {
    if let Some(reason) = bypass::find(script) {
        return Some(Reply::deny(format!("{REFUSAL_OPENING}{reason}. {ADVICE}")));
    }
    // The user may well have told the agent to turn a guard off, so this is a question and not a refusal.
    let switch = script.commands.iter().find_map(guard_switches::turned_off_by)?;
    Some(Reply::ask(format!("This turns `{switch}` off for every project.")))
}
