//! `destructive-guard`: refuses a loss that is whole and cannot be undone, and asks about one that is bounded or
//! unclear.
//!
//! Each command of a script is shown to `files`, `git`, `code_hosts`, `databases`, `tables` and `remote_script`, which
//! name their objections. `files` asks `disks` about devices, and asks `removal` what the loss of a path would mean, as
//! `overwriting` does. `removal` learns from `expendable` which paths are cheap to lose. `branches` knows which
//! branches are protected.

mod branches;
mod code_hosts;
mod databases;
mod disks;
mod expendable;
mod files;
mod git;
mod overwriting;
mod remote_script;
mod removal;
mod tables;

pub(super) use self::branches::is_protected as is_protected_branch;
pub(super) use self::expendable::is_output;
use self::git::GitJudge;
use crate::analysis::shell::{Command, Script};
use crate::protocol::event::{Action, ToolCall};
use crate::runtime::call::Call;
use crate::runtime::verdicts::Objection;

pub(super) fn objections(call: &Call<'_>) -> Vec<Objection> {
    if let Some(ToolCall { action: Action::Mcp { tool, .. }, input, .. }) = &call.event.tool {
        return databases::judge_mcp_call(tool, input);
    }
    let Some(Ok(script)) = call.script() else { return Vec::new() };
    let mut git = GitJudge::new(call);
    let mut objections = overwriting::judge(call, script);
    for (index, command) in script.commands.iter().enumerate() {
        // The shell opens a redirect even for a program that only prints its help.
        let mut found = Vec::from_iter(disks::judge_redirects(command));
        if !asks_for_help(command) {
            found.extend(git.judge(command));
            found.extend(judge_program(call, script, command));
        }
        objections.extend(found.into_iter().map(|objection| objection.in_command(Some(index))));
    }
    objections
}

/// Says, once in a session, why a file of rules is ignored. Its rules would otherwise be off in silence.
pub(super) fn new_problems(call: &Call<'_>) -> Vec<String> {
    if call.script().is_none() {
        return Vec::new();
    }
    let mut problems = call.machine.guard_files().problems();
    problems.retain(|problem| call.session(|session| session.is_first_time(problem)).unwrap_or(true));
    problems
}

fn judge_program(call: &Call<'_>, script: &Script, command: &Command) -> Vec<Objection> {
    let mut objections = files::judge(command, call.project);
    objections.extend(code_hosts::judge(call, command));
    objections.extend(databases::judge(call, script, command));
    objections.extend(tables::judge(call, command));
    objections.extend(remote_script::judge(command));
    objections
}

fn asks_for_help(command: &Command) -> bool {
    command.arguments().iter().take_while(|word| *word != "--").any(|word| word == "--help" || word == "-help")
}
