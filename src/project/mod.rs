//! The user's checkout: its settings, git, task workspaces and lessons.

pub(crate) mod checklist;
pub(crate) mod checkout;
pub(crate) mod git;
pub(crate) mod lessons;
pub(crate) mod local_folders;
pub(crate) mod profile;
pub(crate) mod settings;
pub(crate) mod tickets;
pub(crate) mod workspace;
