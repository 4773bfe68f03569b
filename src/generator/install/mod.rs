//! Puts plugins into the hosts on this machine, and takes them out.
//!
//! An [`InstallLocation`] is one marketplace's place in one host, and its [`Receipt`] lists the files that we own
//! there. Its "stage" is the folder in fnd-gen's data folder where installed plugins are kept.
//!
//! A [`Job`] is worked out for each location before anything is touched: `layout` asks the host's [`Installer`] where
//! the files belong, and `changes` compares those files with the disk. [`apply`] then carries out all jobs or none.
//!
//! A host that keeps its own record of plugins has a [`Marketplace`]. That runs the host's plugin commands if they are
//! of use, and otherwise edits the record through `host_settings_file`.

mod binary;
mod binary_copies;
mod changes;
mod entry;
mod environment;
pub(crate) mod host_files;
pub(crate) mod host_settings_file;
pub(crate) mod installer;
mod job;
mod layout;
mod location;
pub(crate) mod plugin_root;
mod receipt;
mod registration;
mod transaction;

pub(crate) use binary::{
    PLATFORMS, Programs, binary_name, binary_path, find_in_folders, find_program, platform, read_program,
};
pub(crate) use changes::{Action, FileChange};
pub(crate) use entry::Entry;
pub(crate) use environment::{
    cache_folder, data_folder, host_home, host_home_without_profile, keep_hosts_offline, own_machine, user_home,
};
pub(crate) use installer::{Conflict, Installer, Marketplace, Placement};
pub(crate) use job::Job;
pub(crate) use layout::Request;
pub(crate) use location::{InstallLocation, Installation};
pub(crate) use receipt::{Installed, Receipt};
pub(crate) use registration::{MarketplaceOwner, installs_through_commands};
pub(crate) use transaction::apply;
