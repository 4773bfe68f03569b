//! What a run may do to the disk, and the locks that it takes for that.

use std::path::Path;

use anyhow::Result;

use crate::generator::cli::options::Options;
use crate::generator::cli::print::err;
use crate::generator::render::Purpose;
use crate::generator::source::Project;
use crate::generator::tree::{Journal, Lock};

/// What a run does with the output that it builds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// It only compares the output with the disk, and so need not check that the rendered files parse.
    Check,
    /// It works out what would be written, and writes nothing.
    DryRun,
    /// It writes the output, and stops at a file in the way that is not ours.
    Write,
    /// It writes the output, also over files that are not ours.
    Overwrite,
}

impl Access {
    /// What a run with `--dry-run` and `--force` set like this may do.
    pub(crate) fn from_flags(dry_run: bool, force: bool) -> Self {
        if dry_run {
            Self::DryRun
        } else if force {
            Self::Overwrite
        } else {
            Self::Write
        }
    }

    pub(crate) fn only_reads(self) -> bool {
        matches!(self, Self::Check | Self::DryRun)
    }

    /// Returns what the output is rendered for.
    pub(super) fn purpose(self) -> Purpose {
        if self == Self::Check { Purpose::Compare } else { Purpose::Write }
    }

    /// Locks `folder` for reading or for writing, as this access needs.
    pub(crate) fn lock(self, folder: &Path) -> Result<Lock> {
        if self.only_reads() {
            return Ok(Lock::to_read(folder));
        }
        Lock::to_write(folder)
    }
}

/// Locks the project. This waits for a running `fnd-gen bump` to end, so that no run sees half of a bump.
///
/// If a bump was killed part-way, a run that writes first finishes or undoes that bump, and returns the bump's journal,
/// which records how far it got. In every other case the journal is `None`.
pub(crate) fn lock_project(project: &Project, access: Access, options: &Options) -> Result<(Lock, Option<Journal>)> {
    let _progress = options.progress("waiting for another run of fnd-gen");
    let lock = access.lock(&project.root)?;
    if access.only_reads() {
        return Ok((lock, None));
    }
    let stopped_bump = project.journal_scope().recover(&lock)?;
    if let Some(journal) = &stopped_bump
        && !options.quiet
    {
        let verb = if journal.done { "finished" } else { "undid" };
        err!("{verb} the bump to {}, which was stopped part-way", journal.title);
    }
    Ok((lock, stopped_bump))
}
