//! `fnd-tools docs`: `scaffold` adds the pages that a project lacks, and `check` finds what its pages cite in vain.
//!
//! For the check, `page` reads what one page cites, and `project` says whether each of those things exists.

mod check;
mod page;
mod project;
mod scaffold;

use anyhow::Result;
use serde_json::Value;

use crate::tools::verb::{Verb, checkout_root};

#[derive(clap::Args)]
pub(in crate::tools) struct Docs {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add a short AGENTS.md and the pages that it points to, where they are missing
    Scaffold,
    /// List the dead links, paths and script names in the Markdown files
    Check,
}

impl Verb for Docs {
    fn run(&self) -> Result<Value> {
        match self.action {
            Action::Scaffold => scaffold::add_missing_pages(&checkout_root()?),
            Action::Check => check::find_dead_citations(&checkout_root()?),
        }
    }
}
