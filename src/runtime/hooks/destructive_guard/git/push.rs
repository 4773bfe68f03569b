//! Judges a `git push` that forces or deletes a remote's branch.

use crate::analysis::shell::options::Parsed;
use crate::runtime::call::Call;
use crate::runtime::hooks::destructive_guard::branches;
use crate::runtime::verdicts::{Objection, rules};

/// `current_branch` is the branch that is checked out, if that is known.
pub(super) fn judge(call: &Call<'_>, parsed: &Parsed<'_>, current_branch: Option<&str>) -> Vec<Objection> {
    let forces_all = parsed.has(&["f", "force", "force-with-lease"]) && parsed.has(&["all", "branches"]);
    if forces_all || parsed.has(&["mirror"]) {
        return vec![rules::FORCE_PROTECTED.deny("forces every branch of the remote, the protected ones too")];
    }
    let refspecs = match parsed.operands.as_slice() {
        [_remote, refspecs @ ..] if !refspecs.is_empty() => refspecs,
        _ => &["HEAD"],
    };
    refspecs.iter().filter_map(|refspec| judge_refspec(call, refspec, parsed, current_branch)).collect()
}

/// Judges one `source:target` of a push. A name without a colon is both the source and the target.
fn judge_refspec(
    call: &Call<'_>,
    refspec: &str,
    parsed: &Parsed<'_>,
    current_branch: Option<&str>,
) -> Option<Objection> {
    let (source, target) = refspec.split_once(':').unwrap_or((refspec, refspec));
    let branch = match target.trim_start_matches('+') {
        "HEAD" | "@" => current_branch.unwrap_or("HEAD"),
        named => named,
    };
    let deletes = source.is_empty() || parsed.has(&["d", "delete"]);
    let forces_blindly = source.starts_with('+') || parsed.has(&["f", "force"]);
    let forces = forces_blindly || parsed.has(&["force-with-lease"]);
    // A lease stops the push if anyone else has pushed, so on the agent's own branch it loses nobody's work.
    let is_own_branch = current_branch == Some(branches::short_name(branch));

    if deletes && branches::is_protected(call, branch) {
        Some(branches::deletes_protected(branch))
    } else if deletes {
        Some(rules::DELETE_REMOTE_BRANCH.ask(format!("deletes `{branch}` on the remote")))
    } else if forces && branches::is_protected(call, branch) {
        Some(branches::forces_protected(branch))
    } else if forces && !forces_blindly && !is_own_branch {
        Some(rules::FORCE_PUSH.ask(format!("forces `{branch}`, which is not checked out, on the remote")))
    } else if forces_blindly {
        Some(rules::FORCE_PUSH.ask(format!("forces `{branch}` on the remote")))
    } else if parsed.has(&["prune"]) {
        Some(rules::DELETE_REMOTE_BRANCH.ask("deletes the remote's other branches"))
    } else {
        None
    }
}
