//! Judges the git commands that move or delete a local branch without touching the work tree.
//!
//! `current_branch` is the branch that is checked out, if that is known.

use crate::analysis::shell::options::Parsed;
use crate::runtime::call::Call;
use crate::runtime::hooks::destructive_guard::branches;
use crate::runtime::verdicts::{Objection, rules};

pub(super) fn judge_branch(call: &Call<'_>, parsed: &Parsed<'_>, current_branch: Option<&str>) -> Vec<Objection> {
    let is_forced = parsed.has(&["f", "force", "D", "M", "C"]);
    if parsed.has(&["d", "D", "delete"]) {
        return parsed.operands.iter().filter_map(|branch| judge_deletion(call, branch, is_forced)).collect();
    }
    let moved = if parsed.has(&["m", "M", "move", "c", "C", "copy"]) {
        branch_lost_to_renaming(parsed, current_branch, is_forced)
    } else if is_forced {
        parsed.operands.first().copied()
    } else {
        None
    };
    Vec::from_iter(moved.and_then(|branch| branches::judge_move(call, branch)))
}

fn judge_deletion(call: &Call<'_>, branch: &str, is_forced: bool) -> Option<Objection> {
    if branches::is_protected(call, branch) {
        return Some(branches::deletes_protected(branch));
    }
    is_forced.then(|| rules::DELETE_BRANCH.ask(format!("deletes `{branch}`, which may not be merged")))
}

/// The branch that a forced rename or copy writes over, or else the one that a rename takes away.
fn branch_lost_to_renaming<'a>(parsed: &Parsed<'a>, current_branch: Option<&str>, is_forced: bool) -> Option<&'a str> {
    match parsed.operands[..] {
        // `git branch -M main` is how a new repository names its first branch.
        [new] if current_branch.is_none_or(|current| current == new || current == "master") => None,
        [.., new] if is_forced => Some(new),
        [old, _new] if parsed.has(&["m", "move"]) => Some(old),
        _ => None,
    }
}

/// With `--stdin`, the command takes lines such as `update REF COMMIT` and `delete REF` on its `input`.
pub(super) fn judge_update_ref(
    call: &Call<'_>,
    parsed: &Parsed<'_>,
    input: &str,
    current_branch: Option<&str>,
) -> Vec<Objection> {
    let mut orders = Vec::new();
    if let Some(name) = parsed.operands.first() {
        orders.push((if parsed.has(&["d"]) { "delete" } else { "update" }, *name));
    } else {
        for mut words in input.lines().map(str::split_whitespace) {
            orders.extend(words.next().zip(words.next()));
        }
    }
    let objections = orders.into_iter().filter_map(|(verb, name)| {
        let branch = if name == "HEAD" { current_branch.unwrap_or(name) } else { name };
        let is_forced = true;
        match verb {
            "delete" => judge_deletion(call, branch, is_forced),
            "update" => branches::judge_move(call, branch),
            _ => None,
        }
    });
    objections.collect()
}

/// A fetch writes to a local branch if a refspec names one, as in `+topic:main`. Without force it only moves forward.
pub(super) fn judge_fetch(call: &Call<'_>, parsed: &Parsed<'_>) -> Vec<Objection> {
    let forces_all = parsed.has(&["f", "force"]);
    let forced = parsed.operands.iter().skip(1).filter(|refspec| forces_all || refspec.starts_with('+'));
    let targets = forced.filter_map(|refspec| refspec.split_once(':')).map(|(_source, target)| target);
    targets.filter_map(|branch| branches::judge_move(call, branch)).collect()
}
