//! The verbs of the `fnd-craft` plugin. A second run of one changes nothing, and none overwrites what a person wrote.

mod audit;
mod decisions;
mod docs;
mod project_file;
mod references;
mod tier;
mod tracker;

use std::process::ExitCode;

use super::verb::Answering;

#[derive(clap::Subcommand)]
pub(super) enum Craft {
    /// Rate the risk of the branch's changes, from 1 to 3
    Tier(Answering<tier::Tier>),
    /// Number and index decision records
    Decisions(Answering<decisions::Decisions>),
    /// Add the missing docs, or list dead links, paths and script names in them
    Docs(Answering<docs::Docs>),
    /// Score how far the code has drifted from the project's rules
    Audit(Answering<audit::Audit>),
    /// Fetch the reference docs of the project's dependencies
    References(Answering<references::References>),
    /// Order a plan's tasks by their blockers, without those that the tracker has
    Tracker(Answering<tracker::Tracker>),
}

impl Craft {
    pub(super) fn run_and_print(&self) -> ExitCode {
        match self {
            Self::Tier(verb) => verb.run_and_print(),
            Self::Decisions(verb) => verb.run_and_print(),
            Self::Docs(verb) => verb.run_and_print(),
            Self::Audit(verb) => verb.run_and_print(),
            Self::References(verb) => verb.run_and_print(),
            Self::Tracker(verb) => verb.run_and_print(),
        }
    }
}
