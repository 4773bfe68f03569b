//! `dist --branch`: publishes a distribution (the output with its programs) as the only commit of a git branch.

use anyhow::{Result, ensure};
use git2::Branch;

use super::date::source_date;
use super::dist::{CHECKSUMS, Distribution};
use super::error::{ReleaseError, refusal};
use super::history::History;
use crate::generator::plan::Plan;
use crate::generator::source::Project;
use crate::protocol::Host;

/// Points `branch` at one commit without parents, which holds the distribution's files, and returns that commit.
pub(crate) fn publish_to_branch(
    distribution: &Distribution,
    project: &Project,
    plan: &Plan,
    branch: &str,
) -> Result<String, ReleaseError> {
    let history = History::require(project, "`dist --branch`")?;
    let reference = branch_reference(branch)?;
    if !may_replace(&history, &reference)? {
        let message = format!("the branch `{branch}` is checked out, or holds commits that `dist` did not make");
        return Err(refusal(message, "name another branch; `dist` replaces its whole history").into());
    }
    let seconds = reproducible_time(&history)?;
    Ok(history.repo.replace_branch(&reference, &distribution.files, &commit_message(plan), seconds)?)
}

fn branch_reference(branch: &str) -> Result<String> {
    ensure!(Branch::name_is_valid(branch)?, "git refuses `{branch}` as a branch's name");
    Ok(format!("refs/heads/{branch}"))
}

/// Whether the branch is new or was made by `dist`, and nobody has it checked out.
fn may_replace(history: &History<'_>, reference: &str) -> Result<bool> {
    if history.repo.is_checked_out(reference)? {
        return Ok(false);
    }
    let Some(tip) = history.repo.find_commit(reference)? else { return Ok(true) };
    let has_checksums = !history.repo.files_at(&tip.id, &[CHECKSUMS])?.is_empty();
    Ok(has_checksums && !tip.has_parents)
}

fn commit_message(plan: &Plan) -> String {
    let mut message = format!("Publish {}\n\n", plan.marketplace_name);
    for plugin in plan.all_plugins(Host::native()) {
        if let Some(version) = plugin.version() {
            message += &format!("{} {version}\n", plugin.name);
        }
    }
    message
}

/// Returns a time that does not depend on when `dist` runs, in seconds since 1970. It is `SOURCE_DATE_EPOCH`, else the
/// time of the checked-out commit, else 0.
fn reproducible_time(history: &History<'_>) -> Result<i64> {
    Ok(match source_date()? {
        Some(seconds) => i64::from(seconds),
        None => history.head.as_ref().map_or(0, |head| head.seconds),
    })
}
