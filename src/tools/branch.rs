//! Where the current branch left the branch that it will merge into.

use std::path::Path;

use anyhow::Result;

use super::failure::Status;
use super::git::git;
use super::settings::foundation_setting;

/// The branches that work usually starts from, where the project's settings name none.
const USUAL_BASES: [&str; 4] = ["HEAD", "develop", "main", "master"];

/// The commit at which this branch began. With no base branch to compare with it is `HEAD`, so that only uncommitted
/// work counts as the branch's. It is `None` outside git, and before the first commit.
pub(super) fn fork_point(folder: &Path) -> Result<Option<String>> {
    let configured = foundation_setting("base-branch")?.and_then(|base| fork_from(folder, &base));
    let nearest =
        || USUAL_BASES.iter().filter_map(|base| fork_from(folder, base)).min_by_key(|fork| distance(folder, fork));
    Ok(configured.or_else(nearest).or_else(|| commit_named(folder, "HEAD").ok()))
}

/// A local branch may hold unpushed work, so the one on `origin` stands for it.
fn fork_from(folder: &Path, base: &str) -> Option<String> {
    let name = base.trim_start_matches("origin/");
    let places = [format!("refs/remotes/origin/{name}"), format!("refs/heads/{name}")];
    places.iter().find_map(|base| git(folder, &["merge-base", base, "HEAD"]).ok())
}

/// How many commits `HEAD` is ahead of `commit`.
fn distance(folder: &Path, commit: &str) -> u64 {
    let count = git(folder, &["rev-list", "--count", &format!("{commit}..HEAD")]);
    count.ok().and_then(|count| count.parse().ok()).unwrap_or(u64::MAX)
}

/// The id of the commit that the user has named by a branch, a tag or an id.
pub(super) fn commit_named(folder: &Path, name: &str) -> Result<String> {
    git(folder, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")]).map_err(
        |_| {
            Status::Refused
                .because("ref_not_found", format!("git knows no commit `{name}` here; correct it, or fetch it"))
        },
    )
}

/// The commit that the user has named, or else the fork point.
pub(super) fn named_or_fork_point(folder: &Path, name: Option<&str>) -> Result<String> {
    match name {
        Some(name) => commit_named(folder, name),
        None => fork_point(folder)?
            .ok_or_else(|| Status::Refused.because("ref_not_found", "there is no commit to compare with")),
    }
}
