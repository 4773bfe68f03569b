//! `destructive-guard`: refuses a loss that is whole and cannot be undone, and asks about one that is bounded or unclear.

mod databases;
mod expendable;
mod files;
mod git;
mod services;

use crate::analysis::shell::options::{self, ValueOptions};
use crate::analysis::shell::{Command, FETCHED, Script};
use crate::protocol::event::{Action, ToolCall};
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

/// What a command would do, as a phrase that follows "This".
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Risk {
    Ask(String),
    Deny(String),
}

fn ask(what: impl Into<String>) -> Option<Risk> {
    Some(Risk::Ask(what.into()))
}

fn deny(what: impl Into<String>) -> Option<Risk> {
    Some(Risk::Deny(what.into()))
}

pub(super) fn run(call: &Call<'_>) -> Reply {
    let reply = |risk| match risk {
        Risk::Ask(what) => Reply::ask(format!("This {what}.")),
        Risk::Deny(what) => Reply::deny(format!(
            "This is refused: it {what}, which cannot be undone. Do not look for another way. If it is really wanted, the user can run it themselves."
        )),
    };
    match &call.event.tool {
        Some(ToolCall { action: Action::Mcp { tool, .. }, input, .. }) => {
            databases::through_mcp(tool, input).map(reply).unwrap_or_default()
        }
        _ => super::judge_shell(call, |script| judge(call, script).map(reply)),
    }
}

fn judge(call: &Call<'_>, script: &Script) -> Option<Risk> {
    let (places, mut pushes) = (files::Places::of(call), git::Judge::new(call));
    let risks = script.commands.iter().flat_map(|command| {
        let asks_for_help =
            command.arguments().iter().take_while(|word| *word != "--").any(|word| word == "--help" || word == "-help");
        let own = (!asks_for_help).then(|| {
            [
                places.judge(command),
                pushes.judge(command),
                databases::judge(script, command, &places),
                services::judge(command),
                remote_script(command),
            ]
        });
        own.into_iter().flatten().chain([files::disk_redirect(command)])
    });
    risks.flatten().max()
}

/// A shell's own reading of a download has made a command of it. Other interpreters get it as input.
fn remote_script(command: &Command) -> Option<Risk> {
    let is_interpreter =
        ["python", "node", "perl", "ruby", "php", "pwsh"].contains(&command.program().trim_end_matches(['2', '3']));
    let parsed = is_interpreter
        .then(|| options::parse_leading(command.arguments(), ValueOptions::new("cemprE", &["eval", "print"])));
    let runs_input = parsed.is_some_and(|(parsed, rest)| match parsed.options.iter().find_map(|option| option.value) {
        Some(code) => code.starts_with(crate::analysis::shell::UNKNOWN) && code.contains(FETCHED),
        None => command.stdin.contains(FETCHED) && rest.first().is_none_or(|script| script == "-"),
    });
    (runs_input || command.program().contains(FETCHED))
        .then(|| Risk::Ask("runs a downloaded or encoded script that nobody has read".to_owned()))
}
