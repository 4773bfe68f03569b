//! Knows which branches are protected, and words the objections to deleting, forcing or moving one.

use crate::base::wildcard::wildcard;
use crate::runtime::call::Call;
use crate::runtime::verdicts::{Objection, rules};

const ALWAYS_PROTECTED: [&str; 2] = ["main", "master"];

/// Whether `name`, a branch or its full ref, is protected. The name `*` means all branches, so it counts too.
pub(in crate::runtime::hooks) fn is_protected(call: &Call<'_>, name: &str) -> bool {
    let branch = short_name(name);
    let from_settings = call.settings().protected_branches.iter().map(String::as_str);
    branch == "*" || ALWAYS_PROTECTED.into_iter().chain(from_settings).any(|pattern| wildcard(pattern, branch))
}

/// Turns `refs/heads/main` into `main`.
pub(super) fn short_name(name: &str) -> &str {
    name.trim_start_matches("refs/").trim_start_matches("heads/")
}

pub(super) fn deletes_protected(branch: &str) -> Objection {
    rules::DELETE_PROTECTED.deny(format!("deletes the protected branch `{branch}`"))
}

pub(super) fn forces_protected(branch: &str) -> Objection {
    rules::FORCE_PROTECTED.deny(format!("forces the protected branch `{branch}`"))
}

/// The objection to pointing the local `branch` at another commit, if it is protected.
pub(super) fn judge_move(call: &Call<'_>, branch: &str) -> Option<Objection> {
    is_protected(call, branch).then(|| rules::MOVE_PROTECTED.ask(format!("moves the protected branch `{branch}`")))
}
