//! Releases: the next version, its changelog and tag, and the files that reach users.
//!
//! - `bump` works out a release of one `candidate` plugin: its `next_version` (by the rules in `level`), the
//!   `manifests` that state the version, and its `notes` in the `changelog`, which start as a `draft`. `unmarked` and
//!   `other_manifests` warn of files that would keep the old version, and `commit` commits and tags the result.
//! - `gate` is `check --release`.
//! - `dist` adds the native programs to the output and prepares the `npm` packages in it, and `branch` commits the result.
//!
//! `history` reads tags and commits from the `repository`, and `rebuild` builds an earlier release again. `message`
//! parses a commit's message, and `undone` finds the changes that no longer count.

mod branch;
mod bump;
mod candidate;
mod changelog;
mod commit;
mod date;
mod dist;
mod draft;
mod error;
mod gate;
mod history;
mod level;
mod manifests;
mod message;
mod next_version;
mod notes;
mod npm;
mod other_manifests;
mod program_header;
mod rebuild;
mod repository;
mod undone;
mod unmarked;

pub(crate) use branch::{Published, publish_to_branch};
pub(crate) use bump::Bump;
pub(crate) use commit::ReleaseCommit;
pub(crate) use dist::{DIST_FOLDER, Distribution, git_would_add_dist};
pub(crate) use error::ReleaseError;
pub(crate) use gate::unreleased_changes;
pub(crate) use next_version::VersionRequest;
pub(crate) use unmarked::unmarked_versions;
