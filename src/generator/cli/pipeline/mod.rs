//! The steps that commands share on the way from the source to a list of changes, and the reports of those steps.
//!
//! [`compare()`] runs all of the steps. A command that has work to do in between calls them one by one:
//!
//! 1. [`open`] reads the config.
//! 2. [`lock_project`] waits for a running `fnd-gen bump` to end.
//! 3. [`plan_of`] builds the output in memory.
//! 4. [`against_disk`] compares it with the disk, and gives a [`Compared`].
//!
//! A step that finds errors in the user's files reports them through [`fail`] and returns `None`, so that its caller
//! only has to end with a finding.

mod access;
mod compare;
mod disk_checks;
mod failure;
mod json;
pub(super) mod losses;
mod planning;

pub(super) use self::access::{Access, lock_project};
pub(super) use self::compare::{Compared, against_disk, compare, write_after_edit};
pub(super) use self::failure::fail;
pub(super) use self::json::{BuildReport, ReportedChange};
pub(super) use self::planning::{Planned, open, open_in, plan, plan_of};
