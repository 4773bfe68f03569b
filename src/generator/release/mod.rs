//! Releases: the next version, its changelog and tag, and the files that reach users.
//!
//! - `bump` works out a release of one `candidate` plugin: its `next_version` (by the rules in `level`), the
//!   `manifests` that state it, and its `notes` in the `changelog`. `unmarked` warns of versions that it would miss,
//!   and `commit` commits and tags the result.
//! - `gate` is `check --release`.
//! - `dist` adds the native programs to the output, and `branch` publishes that as a commit.
//!
//! They all ask `history` what git remembers, and `message` what a commit says of itself.

mod branch;
mod bump;
mod candidate;
mod changelog;
mod commit;
mod date;
mod dist;
mod error;
mod gate;
mod history;
mod level;
mod manifests;
mod message;
mod next_version;
mod notes;
mod unmarked;

pub(crate) use branch::publish_to_branch;
pub(crate) use bump::Bump;
pub(crate) use commit::ReleaseCommit;
pub(crate) use dist::{DIST_FOLDER, Distribution, git_would_add_dist};
pub(crate) use error::ReleaseError;
pub(crate) use gate::unreleased_changes;
pub(crate) use next_version::VersionRequest;
pub(crate) use unmarked::unmarked_versions;
