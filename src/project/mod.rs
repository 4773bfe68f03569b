//! The user's checkout: its settings, git, task workspaces, and the records that its team keeps.

pub(crate) mod checklist;
pub(crate) mod checkout;
pub(crate) mod decisions;
pub(crate) mod feature;
pub(crate) mod git;
pub(crate) mod lessons;
pub(crate) mod local_folders;
pub(crate) mod overrides;
pub(crate) mod profile;
pub(crate) mod rule;
pub(crate) mod sentinels;
pub(crate) mod settings;
pub(crate) mod tickets;
pub(crate) mod workspace;
