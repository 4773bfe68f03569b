//! `dist --branch`: publishes a distribution (the output with its programs) as the only commit of a git branch.
//!
//! Some hosts need a plugin at the root of what they fetch. For those, each plugin also gets a branch or a tag of its own.

use anyhow::{Result, ensure};
use git2::Reference;

use super::date::source_date;
use super::dist::{CHECKSUMS, Distribution, seal};
use super::error::{ReleaseError, refusal};
use super::history::History;
use crate::generator::model::slug;
use crate::generator::plan::{Plan, plugin_folder};
use crate::generator::source::Project;
use crate::generator::source::packaging::{RefKind, packaging};
use crate::generator::tree::{self, Tree};
use crate::protocol::Host;

/// What `dist --branch` has made.
pub(crate) struct Published {
    /// The commit of the dist branch.
    pub(crate) commit: String,
    /// The full names of the plugins' own branches and tags.
    pub(crate) own_refs: Vec<String>,
}

/// Points `branch` at one commit without parents, which holds the distribution's files, and does the same for each
/// plugin's own branch or tag. Nothing changes unless all of them may be replaced.
pub(crate) fn publish_to_branch(
    distribution: &Distribution,
    project: &Project,
    plan: &Plan,
    branch: &str,
) -> Result<Published, ReleaseError> {
    let history = History::require(project, "`dist --branch`")?;
    let dist_reference = format!("{}{branch}", RefKind::Branch.prefix());
    let (own_refs, own_files): (Vec<String>, Vec<Tree>) = own_refs(distribution, plan, branch).into_iter().unzip();
    for reference in [&dist_reference].into_iter().chain(&own_refs) {
        let name = short_name(reference)?;
        if !may_replace(&history, reference)? {
            let message = format!("the branch `{name}` is checked out, or holds commits that `dist` did not make");
            return Err(refusal(message, "name another branch; `dist` replaces its whole history").into());
        }
    }
    let seconds = reproducible_time(&history)?;
    let message = commit_message(plan);
    for (reference, files) in own_refs.iter().zip(&own_files) {
        history.repo.replace_branch(reference, files, &message, seconds)?;
    }
    let commit = history.repo.replace_branch(&dist_reference, &distribution.files, &message, seconds)?;
    Ok(Published { commit, own_refs })
}

/// The full name and the files of each branch or tag that holds one plugin for one host.
fn own_refs(distribution: &Distribution, plan: &Plan, branch: &str) -> Vec<(String, Tree)> {
    let mut refs = Vec::new();
    for host in Host::all() {
        let Some(kind) = packaging(host).publish.own_ref else { continue };
        for plugin in plan.all_plugins(host) {
            let mut files = tree::subtree(&distribution.files, &plugin_folder(host, plugin));
            if !files.is_empty() {
                seal(&mut files);
                let name = kind.name(branch, host, &slug(&plugin.name), plugin.version());
                refs.push((format!("{}{name}", kind.prefix()), files));
            }
        }
    }
    refs
}

/// The name without `refs/heads/` or `refs/tags/`. It is an error if git would not take it.
fn short_name(reference: &str) -> Result<&str> {
    let name = reference.splitn(3, '/').last().unwrap_or("");
    let is_valid = Reference::is_valid_name(reference) && !name.starts_with('-') && name != "HEAD";
    ensure!(is_valid, "git refuses `{name}` as a branch's name");
    Ok(name)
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
