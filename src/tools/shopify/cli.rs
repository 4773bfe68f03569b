//! Runs the Shopify CLI.
//!
//! The project's `shopify.theme.toml`, or a `SHOPIFY_FLAG_*` variable, could turn a push into a publish. So the CLI
//! runs in a scratch folder and without those variables. Flags are written `--name=value`, so no value is taken for a
//! flag.
//!
//! A `failure_code` is the code, such as `push_failed`, that is printed as `error=CODE` if the CLI fails.

use std::ops::RangeInclusive;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::themes::Theme;
use crate::base::process::{self, Finished, ProcessError};
use crate::tools::failure::{self, Status};
use crate::tools::report::row;
use crate::tools::secrets;
use crate::tools::settings::switches;

/// A large theme takes minutes to upload.
const TIME_LIMIT: Duration = Duration::from_secs(20 * 60);
const NOT_INSTALLED: &str = "no_shopify_cli";
const NOT_SIGNED_IN: &str = "not_signed_in";
/// What the CLI says where it would have asked for a sign-in, had `CI` not been set.
const SIGN_IN_SIGN: &str = "Authorization is required to continue";

/// The characters of the box that the CLI draws around a message.
const BOX_DRAWING: RangeInclusive<char> = '─'..='╿';
const MAX_QUOTED_CHARACTERS: usize = 1500;

/// The ways in which the CLI says that Shopify is limiting requests.
const THROTTLING_SIGNS: [&str; 4] = ["Throttled", "THROTTLED", "Code: 429", "status 429"];
/// The seconds to pause before each retry of a throttled command.
const DEFAULT_PAUSES: &str = "20 60";
const MAX_PAUSES: usize = 10;
const MAX_PAUSE_SECONDS: u64 = 600;

/// The CLI, pointed at one store.
pub(super) struct Cli<'a> {
    pub(super) store: &'a str,
    /// The Theme Access token. Without one, the CLI uses its own sign-in.
    pub(super) token: Option<String>,
}

/// The theme that a push went to.
pub(super) struct PushedTheme {
    pub(super) id: u64,
    /// What the CLI reported of it. Files that Shopify refused are listed under `errors`, and do not fail the push.
    pub(super) report: Value,
}

impl Cli<'_> {
    pub(super) fn list_themes(&self) -> Result<Vec<Theme>> {
        let no_flags = [];
        let listing = retry_if_throttled(|| self.run_for_json("theme list", &no_flags, "list_failed"))?;
        let themes: Vec<Theme> = serde_json::from_value(listing)?;
        // A store always has a theme, so an empty list means that the listing failed.
        if themes.is_empty() {
            return Err(Status::Failed.because("list_failed", "the store lists no theme"));
        }
        Ok(themes)
    }

    /// Downloads those of a theme's files that match `globs` into a new scratch folder.
    pub(super) fn pull(&self, id: u64, globs: &[&str], failure_code: &'static str) -> Result<TempDir> {
        // The CLI needs the folder to exist.
        let folder = tempfile::tempdir()?;
        let mut flags = vec![format!("--theme={id}"), path_flag(folder.path())];
        flags.extend(globs.iter().map(|glob| format!("--only={glob}")));
        retry_if_throttled(|| self.run("theme pull", &flags, failure_code))?;
        Ok(folder)
    }

    /// Uploads `folder` to the theme that `flags` name. It tries once, since a push that fails may have made a theme.
    pub(super) fn push(&self, folder: &Path, flags: &[String]) -> Result<PushedTheme> {
        let mut flags = flags.to_vec();
        flags.push(path_flag(folder));
        let output = self.run_for_json("theme push", &flags, "push_failed")?;
        let report = output["theme"].clone();
        let Some(id) = report["id"].as_u64() else {
            return Err(Status::Failed.because("push_failed", "the push named no theme"));
        };
        // Single files can be throttled too. An error with "Throttled" in it makes `retry_if_throttled` push again.
        if report["errors"].to_string().contains("Throttled") {
            return Err(Status::Failed.because("push_failed", "Throttled"));
        }
        Ok(PushedTheme { id, report })
    }

    pub(super) fn delete_theme(&self, id: u64) -> Result<()> {
        self.run("theme delete", &[format!("--theme={id}"), "--force".to_owned()], "delete_failed")?;
        Ok(())
    }

    /// Runs a GraphQL operation, and returns the response with its `data` or its `errors`.
    pub(super) fn execute(&self, flags: &[String]) -> Result<Value> {
        let subcommand = "store execute";
        let failure_code = "graphql_failed";
        let ran = self.run_to_end(subcommand, &with_json_flag(flags), failure_code)?;
        if ran.status == 0 {
            return Ok(json!({"data": json_printed_by(subcommand, &ran.stdout, failure_code)?}));
        }
        graphql_errors_in(&ran).ok_or_else(|| self.failure(subcommand, &ran, failure_code))
    }

    /// Runs a subcommand with `--json`, and parses what it printed.
    fn run_for_json(&self, subcommand: &str, flags: &[String], failure_code: &'static str) -> Result<Value> {
        let output = self.run(subcommand, &with_json_flag(flags), failure_code)?;
        json_printed_by(subcommand, &output, failure_code)
    }

    /// Runs a subcommand, such as `theme pull`, which must succeed, and returns its standard output.
    fn run(&self, subcommand: &str, flags: &[String], failure_code: &'static str) -> Result<String> {
        let ran = self.run_to_end(subcommand, flags, failure_code)?;
        if ran.status == 0 { Ok(ran.stdout) } else { Err(self.failure(subcommand, &ran, failure_code)) }
    }

    /// Runs a subcommand, whatever its exit status.
    fn run_to_end(&self, subcommand: &str, flags: &[String], failure_code: &'static str) -> Result<Finished> {
        let scratch = tempfile::tempdir()?;
        let mut command = self.clean_command();
        command.args(subcommand.split(' ')).arg(format!("--store={}", self.store)).args(flags).arg("--no-color");
        command.current_dir(scratch.path());
        let no_input = String::new();
        process::run(command, no_input, TIME_LIMIT).map_err(|cause| match cause {
            ProcessError::NotStarted(_) => {
                Status::Setup.because(NOT_INSTALLED, "install the Shopify CLI, with `npm install -g @shopify/cli`")
            }
            _ => Status::Failed.because(failure_code, format!("`shopify {subcommand}`: {cause}")),
        })
    }

    /// The error for a subcommand that has failed. It quotes the CLI's message.
    fn failure(&self, subcommand: &str, ran: &Finished, failure_code: &'static str) -> anyhow::Error {
        let message = message_on_one_line(ran);
        if message.contains(SIGN_IN_SIGN) {
            let hint = format!(
                "sign in by running `shopify theme list --store {}` in a terminal, \
                 or put a Theme Access token in shopify.theme.toml as `password`",
                self.store
            );
            return Status::Setup.because(NOT_SIGNED_IN, hint);
        }
        Status::Failed.because(failure_code, format!("`shopify {subcommand}` failed: {message}"))
    }

    /// Makes a command that inherits no flags, and has only the token that is meant for this store.
    fn clean_command(&self) -> Command {
        let mut command = process::command("shopify");
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().starts_with("SHOPIFY_FLAG_") {
                command.env_remove(name);
            }
        }
        // Otherwise the CLI would print a sign-in code that nobody sees, and wait for it.
        command.env("CI", "1");
        match &self.token {
            Some(token) => command.env("SHOPIFY_CLI_THEME_TOKEN", token),
            None => command.env_remove("SHOPIFY_CLI_THEME_TOKEN"),
        };
        command
    }
}

/// Whether a command failed for a reason that every other theme command would share.
pub(super) fn is_unusable(error: &anyhow::Error) -> bool {
    is_not_installed(error) || failure::code_of(error) == NOT_SIGNED_IN
}

/// Whether a command failed because the CLI could not be started.
pub(super) fn is_not_installed(error: &anyhow::Error) -> bool {
    failure::code_of(error) == NOT_INSTALLED
}

/// Tries again after each of the configured pauses, for as long as Shopify says that it is throttling.
pub(super) fn retry_if_throttled<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let configured = switches().get("FND_CPT_THROTTLE_WAITS").map(|(pauses, _)| pauses);
    let words = configured.as_deref().unwrap_or(DEFAULT_PAUSES).split([' ', ',']);
    for seconds in words.filter_map(|word| word.parse::<u64>().ok()).take(MAX_PAUSES) {
        let outcome = attempt();
        if !outcome.as_ref().is_err_and(is_throttled) {
            return outcome;
        }
        row(&[("note", "throttled"), ("wait", &seconds.to_string())]);
        std::thread::sleep(Duration::from_secs(seconds.min(MAX_PAUSE_SECONDS)));
    }
    attempt()
}

/// Whether the CLI's message, which the error quotes, speaks of throttling. The CLI has no other way to say so.
fn is_throttled(error: &anyhow::Error) -> bool {
    let message = error.to_string();
    THROTTLING_SIGNS.iter().any(|sign| message.contains(sign))
}

/// Takes the CLI's message out of its box, joins its lines and shortens it. Shortening could cut a secret in half, and
/// half a secret would not be recognised, so secrets are blanked out first.
fn message_on_one_line(ran: &Finished) -> String {
    secrets::redacted(unboxed_message(ran)).chars().take(MAX_QUOTED_CHARACTERS).collect()
}

fn unboxed_message(ran: &Finished) -> String {
    let unboxed = format!("{} {}", ran.stderr, ran.stdout).replace(|c| BOX_DRAWING.contains(&c), " ");
    unboxed.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Finds `{"errors": [...]}` in a failure's message, where the CLI prints the errors of a GraphQL response.
fn graphql_errors_in(ran: &Finished) -> Option<Value> {
    let message = unboxed_message(ran);
    let json = &message[message.find('{')?..];
    let response: Value = serde_json::Deserializer::from_str(json).into_iter().next()?.ok()?;
    response.get("errors").is_some().then_some(response)
}

fn with_json_flag(flags: &[String]) -> Vec<String> {
    [flags, &["--json".to_owned()]].concat()
}

fn json_printed_by(subcommand: &str, output: &str, failure_code: &'static str) -> Result<Value> {
    first_json_in(output)
        .ok_or_else(|| Status::Failed.because(failure_code, format!("`shopify {subcommand}` printed no JSON")))
}

/// Finds the first JSON object or array that starts a line. Banners may stand before and after it.
fn first_json_in(output: &str) -> Option<Value> {
    let mut rest = output;
    loop {
        if rest.starts_with(['{', '['])
            && let Some(Ok(value)) = serde_json::Deserializer::from_str(rest).into_iter().next()
        {
            return Some(value);
        }
        let (_line, later_lines) = rest.split_once('\n')?;
        rest = later_lines;
    }
}

fn path_flag(folder: &Path) -> String {
    format!("--path={}", folder.display())
}
