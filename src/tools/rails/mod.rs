//! The verbs of the `fnd-rails` plugin. Its hooks start those that need a grammar or the network.

mod board;
mod ledger;
mod log;
mod map;
mod message;
mod packages;
mod share;
mod work_item;

use std::process::ExitCode;

use super::verb::Answering;

#[derive(clap::Subcommand)]
pub(super) enum Rails {
    /// Show what the last session did
    Log(Answering<log::Log>),
    /// List, open or close errors, findings and concerns
    Ledger(Answering<ledger::LedgerVerb>),
    /// Write one page of open work, errors, people, guards and tokens
    Board(Answering<board::Board>),
    /// Build the code map, or list the files that use a file
    Map(Answering<map::Map>),
    /// Send a note to the running sessions, or to a teammate's
    Message(Answering<message::Send>),
    /// Share your branch, changed paths and messages through the remote
    Share(Answering<share::Share>),
    /// Ask the registry whether packages exist
    Packages(Answering<packages::Packages>),
    /// Show the state of the branch's ticket
    WorkItem(Answering<work_item::WorkItem>),
}

impl Rails {
    pub(super) fn run_and_print(&self) -> ExitCode {
        match self {
            Self::Log(verb) => verb.run_and_print(),
            Self::Ledger(verb) => verb.run_and_print(),
            Self::Board(verb) => verb.run_and_print(),
            Self::Map(verb) => verb.run_and_print(),
            Self::Message(verb) => verb.run_and_print(),
            Self::Share(verb) => verb.run_and_print(),
            Self::Packages(verb) => verb.run_and_print(),
            Self::WorkItem(verb) => verb.run_and_print(),
        }
    }
}
