//! The commands of `fnd-hook` that people and skills call.
//!
//! Each has a file with a `run`, which returns the text to print. This module picks the command, prints its result,
//! and turns an error into an exit status.

mod adf;
mod checkpoint;
mod env;
mod explain;
mod finding;
mod flags;
mod guards;
mod input;
mod judgement;
mod lessons;
mod memory;
mod module;
mod scorecard;
mod slim;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use anyhow::{Error, Result, bail};
use serde::Serialize;

use self::finding::Finding;
use crate::protocol::policy::FORMAT;
use crate::protocol::sandbox;

/// The exit status for bad usage, or a failure of the machine.
const ERROR_STATUS: u8 = 2;

const USAGE: &str = "\
The hook runtime of plugins built with fnd-gen.

Usage: fnd-hook slim [FILE] [--stats]           Shorten JSON, JSON lines, a log or Figma's JSX
       fnd-hook slim [FILE] --lossless          Only in ways that keep every value
       fnd-hook slim [FILE] --expand            Turn that back into plain JSON
       fnd-hook slim [FILE] --jq FILTER         Print a part of it, exactly
       fnd-hook adf to-md [FILE] [--comments]   Atlassian documents, or a ticket's comments, as Markdown
       fnd-hook adf from-md [FILE]              Markdown as an Atlassian document
       fnd-hook explain COMMAND [--json]        What the guards say to a shell command; it is not run
       fnd-hook guards list                     Show every rule and exception
       fnd-hook guards check                    Test the added rules on their examples, and find mistakes
       fnd-hook guards trust | untrust          Put this project's exceptions in force; take that back
       fnd-hook checkpoint list | save          Snapshots of the work tree
       fnd-hook checkpoint diff | restore ID    What has changed since one; go back to it
       fnd-hook scorecard [--json]              What the hooks saw in all sessions
       fnd-hook scorecard --since AGE           In recent ones: 30m, 2h, 7d, or from a day such as 2026-01-31
       fnd-hook memory init                     Add the missing files of .handoff/
       fnd-hook lessons [FOLDER] [--check]      Check the links between lessons, and index them
       fnd-hook env list [--json]               Show each switch, its value and where that comes from
       fnd-hook env set NAME=VALUE [--project]  Set a switch for this user, or for this project
       fnd-hook env unset NAME [--project]      Go back to its default
       fnd-hook env path [--project]            Print the file that holds the switches
       fnd-hook --version

Hosts call `fnd-hook run HOST EVENT` through a plugin's libexec/fnd-hook.";

/// Runs the command that the program's `arguments` name.
pub(super) fn main(arguments: &[&str]) -> ExitCode {
    // The command that `explain` is given has flags of its own, which must stay as they are.
    let words = if arguments.first() == Some(&"explain") { arguments.to_vec() } else { split_flag_values(arguments) };
    match run(&words).and_then(|text| print(&text)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => report(&error, &words),
    }
}

/// Turns each `--flag=value` into two words.
fn split_flag_values<'a>(arguments: &[&'a str]) -> Vec<&'a str> {
    let mut words = Vec::new();
    for &argument in arguments {
        match argument.split_once('=') {
            Some((flag, value)) if flag.starts_with("--") => words.extend([flag, value]),
            _ => words.push(argument),
        }
    }
    words
}

fn run(words: &[&str]) -> Result<String> {
    match words {
        ["help" | "--help" | "-h"] => Ok(USAGE.to_owned()),
        ["explain", rest @ ..] if !matches!(rest, ["--help" | "-h", ..]) => explain::run(rest),
        ["help", verb] | [verb, .., "--help" | "-h"] => Ok(usage_of(verb)),
        ["--version" | "-V"] => Ok(format!("fnd-hook {} (policy format {FORMAT})", env!("CARGO_PKG_VERSION"))),
        ["guards", rest @ ..] => guards::run(rest),
        ["env", rest @ ..] => env::run(rest),
        ["slim", rest @ ..] => {
            // The output of `slim` can be large, so `slim` prints it, and leaves nothing to print here.
            slim::run(rest)?;
            Ok(String::new())
        }
        ["checkpoint", rest @ ..] => checkpoint::run(rest),
        ["scorecard", rest @ ..] => scorecard::run(rest),
        ["memory", "init"] => memory::run(),
        ["lessons", rest @ ..] => lessons::run(rest),
        ["module"] => module::run(),
        ["adf", rest @ ..] => adf::run(rest),
        [] => bail!("name a command\n\n{USAGE}"),
        [verb, ..] => bail!("unknown command `{}`\n\n{}", words.join(" "), usage_of(verb)),
    }
}

/// The lines of the usage that are about `verb`, or the whole usage if no line is.
fn usage_of(verb: &str) -> String {
    let start = format!("fnd-hook {verb} ");
    let lines = USAGE.lines().map(|line| line.trim_start_matches("Usage:").trim_start());
    let about_verb: Vec<_> = lines.filter(|line| line.starts_with(&start)).collect();
    if about_verb.is_empty() {
        return USAGE.to_owned();
    }
    format!("Usage: {}", about_verb.join("\n       "))
}

fn print(text: &str) -> Result<()> {
    if !text.is_empty() {
        writeln!(io::stdout(), "{text}")?;
    }
    Ok(())
}

/// What `--json` prints for a command that failed.
#[derive(Serialize)]
struct Failure<'a> {
    ok: bool,
    error: &'a str,
}

/// Prints the error of the command `words`, and returns the exit status for it.
fn report(error: &Error, words: &[&str]) -> ExitCode {
    let is_pipe_closed = error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe);
    if is_pipe_closed {
        // A reader such as `head` has stopped reading, which is no failure.
        return ExitCode::SUCCESS;
    }
    if error.is::<Finding>() {
        writeln!(io::stdout(), "{error}").ok();
        return ExitCode::FAILURE;
    }
    let message = sandbox::with_remedy(error);
    if words.contains(&"--json")
        && let Ok(json) = serde_json::to_string_pretty(&Failure { ok: false, error: &message })
    {
        print(&json).ok();
    }
    fail(&message, ERROR_STATUS)
}

/// Prints `message` as the program's error, and returns `status` as its exit code.
pub(super) fn fail(message: &str, status: u8) -> ExitCode {
    writeln!(io::stderr(), "fnd-hook: {message}").ok();
    ExitCode::from(status)
}
