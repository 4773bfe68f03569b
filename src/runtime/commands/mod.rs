//! The commands of `fnd-hook` that people and skills call.

mod adf;
mod checkpoint;
mod common;
mod env;
mod lessons;
mod memory;
mod module;
mod scorecard;
mod slim;

use std::io::Write;
use std::process::ExitCode;

use anyhow::anyhow;
use serde_json::json;

use self::common::Finding;
use crate::protocol::policy::FORMAT;

const USAGE: &str = "\
The hook runtime of plugins built with fnd-gen.

Usage: fnd-hook slim [FILE] [--stats]           Shorten JSON, JSON lines, a log or Figma's JSX
       fnd-hook slim [FILE] --lossless          Only in ways that keep every value
       fnd-hook slim [FILE] --expand            Turn that back into plain JSON
       fnd-hook slim [FILE] --jq FILTER         Print a part of it, exactly
       fnd-hook adf to-md [FILE] [--comments]   Atlassian documents, or a ticket's comments, as Markdown
       fnd-hook adf from-md [FILE]              Markdown as an Atlassian document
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

pub(super) fn main(typed: &[&str]) -> ExitCode {
    let words: Vec<&str> =
        typed.iter().flat_map(|word| word.splitn(if word.starts_with("--") { 2 } else { 1 }, '=')).collect();
    let outcome = match words[..] {
        ["help"] | ["--help" | "-h"] => Ok(USAGE.to_owned()),
        ["help", verb] | [verb, .., "--help" | "-h"] => Ok(usage_of(verb)),
        ["--version" | "-V"] => Ok(format!("fnd-hook {} (policy format {FORMAT})", env!("CARGO_PKG_VERSION"))),
        ["env", ref rest @ ..] => env::run(rest),
        ["slim", ref rest @ ..] => slim::run(rest).map(|()| String::new()),
        ["checkpoint", ref rest @ ..] => checkpoint::run(rest),
        ["scorecard", ref rest @ ..] => scorecard::run(rest),
        ["memory", "init"] => memory::run(),
        ["lessons", ref rest @ ..] => lessons::run(rest),
        ["module"] => module::run(),
        ["adf", ref rest @ ..] => adf::run(rest),
        [] => Err(anyhow!("name a command\n\n{USAGE}")),
        [verb, ..] => Err(anyhow!("unknown command `{}`\n\n{}", words.join(" "), usage_of(verb))),
    };
    match outcome.and_then(|text| Ok(write!(std::io::stdout(), "{text}{}", if text.is_empty() { "" } else { "\n" })?)) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has seen all that it wants.
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) if error.is::<Finding>() => {
            writeln!(std::io::stdout(), "{error}").ok();
            ExitCode::FAILURE
        }
        Err(error) => {
            if words.contains(&"--json") {
                writeln!(std::io::stdout(), "{:#}", json!({"ok": false, "error": format!("{error:#}")})).ok();
            }
            fail(&format!("{error:#}"), 2)
        }
    }
}

/// The lines about `verb`, or all of them if it is none of ours.
fn usage_of(verb: &str) -> String {
    let forms = USAGE.lines().map(|line| line.trim_start_matches("Usage:").trim_start());
    let own: Vec<_> = forms.filter(|form| form.starts_with(&format!("fnd-hook {verb} "))).collect();
    if own.is_empty() { USAGE.to_owned() } else { format!("Usage: {}", own.join("\n       ")) }
}

pub(super) fn fail(message: &str, status: u8) -> ExitCode {
    writeln!(std::io::stderr(), "fnd-hook: {message}").ok();
    ExitCode::from(status)
}
