//! `git-guard`: refuses whatever skips or disarms a git hook that gates a commit or push.
//!
//! `bypass` finds the flags, settings and variables that skip a hook. `hook_files` finds changes to a hook's file.
//! It learns from `hook_changes` what each program changes, and from `hook_paths` where hooks are kept.

mod bypass;
mod hook_changes;
mod hook_files;
mod hook_paths;

use crate::runtime::call::Call;
use crate::runtime::verdicts::Objection;

pub(super) fn objections(call: &Call<'_>) -> Vec<Objection> {
    match call.script() {
        Some(Ok(script)) => bypass::find(script, &call.machine),
        _ => Vec::new(),
    }
}
