//! `fnd-tools`: the only code that knows of Shopify's, Jira's and Figma's services.
//!
//! Each subcommand is a runner, with a file or folder of its own: `task`, `worktree`, `qa_stores`, `shopify`,
//! `jira`, `screenshots`, `figma` and `update_check`. The other modules serve the runners. A runner prints through
//! `report`. When it cannot go on, it returns a `failure` with a code such as `no_store`, which tells the calling skill
//! what to do.
//!
//! The other two plugins have their verbs in `rails` and `craft`. Each of those is a `verb`, which also has `--json`.

mod branch;
mod craft;
mod dotenv;
mod downloads;
mod failure;
mod ffmpeg;
mod figma;
mod file;
mod git;
mod http;
mod jira;
mod qa_stores;
mod rails;
mod report;
mod screenshots;
mod secrets;
mod settings;
mod shopify;
mod slashed_paths;
mod task;
mod task_folder;
mod task_notes;
mod update_check;
mod verb;
mod worktree;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use self::report::say;
use crate::base::progress::Progress;
use crate::protocol::{HostDefinition, register_hosts, sandbox};
use crate::runtime;

/// The runners that the plugins fnd, fnd-rails and fnd-craft call. They print `key=value` lines.
#[derive(Parser)]
#[command(
    name = "fnd-tools",
    version,
    after_help = "Exit status: 0 is fine, 1 a refusal or a finding, 2 bad usage, 3 missing credentials or an unreadable config, \
                  4 a failure of a service or program, 6 a write that was not verified."
)]
enum Command {
    /// A task's workspace: its checklist and its notes
    #[command(subcommand)]
    Task(task::Task),
    /// Create or remove a git worktree for one task
    Worktree(worktree::Worktree),
    /// The stores that you test on
    #[command(subcommand)]
    QaStores(qa_stores::QaStores),
    /// A task's own unpublished theme
    #[command(subcommand)]
    PreviewTheme(shopify::PreviewTheme),
    /// Run a query on a store's Admin API
    AdminGql(shopify::AdminGql),
    /// Read, write or check a theme's JSON files
    #[command(subcommand)]
    ThemeJson(shopify::ThemeJson),
    /// List the schema changes that would break a merchant's saved settings
    SchemaDiff(shopify::SchemaDiff),
    /// List missing locale keys and wrong placeholders
    Locales(shopify::Locales),
    /// Download a ticket's images, and its videos as frames
    JiraAttachments(jira::Attachments),
    /// Download screenshots that a ticket links to
    Screenshots(screenshots::Screenshots),
    /// Fetch one Figma node, and make a build tree of it
    Figma(figma::Figma),
    /// Print the project's profile
    Profile,
    /// Compare the installed plugin's version with its marketplace's
    UpdateCheck(update_check::UpdateCheck),
    #[command(flatten)]
    Rails(rails::Rails),
    #[command(flatten)]
    Craft(craft::Craft),
}

pub(crate) fn main(hosts: &[HostDefinition]) -> ExitCode {
    register_hosts(hosts);
    let command = Command::parse();
    let may_wait_for_password = matches!(command, Command::QaStores(_));
    let _progress = if may_wait_for_password { Progress::default() } else { Progress::start("working") };
    let outcome = match command {
        Command::Task(command) => command.run(),
        Command::Worktree(command) => command.run(),
        Command::QaStores(command) => command.run(),
        Command::PreviewTheme(command) => command.run(),
        Command::AdminGql(command) => command.run(),
        Command::ThemeJson(command) => command.run(),
        Command::SchemaDiff(command) => command.run(),
        Command::Locales(command) => command.run(),
        Command::JiraAttachments(command) => command.run(),
        Command::Screenshots(command) => command.run(),
        Command::Figma(command) => command.run(),
        Command::Profile => print_profile(),
        Command::UpdateCheck(command) => command.run(),
        Command::Rails(verb) => return verb.run_and_print(),
        Command::Craft(verb) => return verb.run_and_print(),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    say("error", failure::code_of(&error));
    say("hint", sandbox::with_remedy(&error));
    ExitCode::from(failure::status_of(&error) as u8)
}

/// Prints which of the plugin's kinds of project the current folder holds.
fn print_profile() -> Result<()> {
    let profile = runtime::profile()?;
    say("profile", profile.as_deref().unwrap_or("none"));
    Ok(())
}
