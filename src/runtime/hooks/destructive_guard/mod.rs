//! `destructive-guard`: refuses a loss that is whole and cannot be undone, and asks about one that is bounded or
//! unclear.
//!
//! Each command of a script is shown to `files`, `git`, `databases`, `services` and `remote_script`. Each of them may
//! name a `Risk`, and the worst risk decides the reply. `files` asks `disks` about devices, and asks `removal` what
//! the loss of a path would mean. `removal` learns from `expendable` which paths are cheap to lose.

mod databases;
mod disks;
mod expendable;
mod files;
mod git;
mod remote_script;
mod removal;
mod risk;
mod service_rules;
mod services;

use self::git::GitJudge;
use self::risk::Risk;
use super::shell_guard::judge_shell;
use crate::analysis::shell::{Command, Script};
use crate::protocol::event::{Action, ToolCall};
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

pub(super) fn run(call: &Call<'_>) -> Reply {
    if let Some(ToolCall { action: Action::Mcp { tool, .. }, input, .. }) = &call.event.tool {
        return databases::judge_mcp_call(tool, input).map(Risk::into_reply).unwrap_or_default();
    }
    judge_shell(call, |script| worst_risk(call, script).map(Risk::into_reply))
}

fn worst_risk(call: &Call<'_>, script: &Script) -> Option<Risk> {
    let mut git = GitJudge::new(call);
    let mut risks = Vec::new();
    for command in &script.commands {
        // The shell opens a redirect even for a program that only prints its help.
        risks.extend(disks::judge_redirects(command));
        if asks_for_help(command) {
            continue;
        }
        risks.extend(files::judge(command, call.project));
        risks.extend(git.judge(command));
        risks.extend(databases::judge(script, command, call.project));
        risks.extend(services::judge(command));
        risks.extend(remote_script::judge(command));
    }
    risks.into_iter().max()
}

fn asks_for_help(command: &Command) -> bool {
    command.arguments().iter().take_while(|word| *word != "--").any(|word| word == "--help" || word == "-help")
}
