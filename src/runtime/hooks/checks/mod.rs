//! Tells whether a shell call that has just run was a check of the code, and how it ended.
//!
//! A check is a run of tests, a build or a linter. `command` recognises one. Where the exit status cannot be had,
//! `output` looks for a failure in what it printed.

mod command;
mod output;

pub(super) use self::command::is_check;
use self::output::shows_failure;
pub(super) use self::output::telling_lines;
use super::transcript;
use crate::protocol::codec::output_text;
use crate::protocol::event::{Action, Phase, ToolCall};
use crate::runtime::call::Call;

/// How a shell call ended.
pub(super) struct ShellOutcome {
    /// Whether any of its commands was a check.
    pub(super) is_check: bool,
    pub(super) has_failed: bool,
    /// Whether this is a check whose `has_failed` rests on the output alone, and on no exit status.
    pub(super) is_inferred: bool,
    pub(super) output: String,
}

/// The outcome of the shell call that has just run. It is `None` at any other event, for a command that goes on in the
/// background, and for a command that is too complex to analyse.
pub(super) fn shell_outcome(call: &Call<'_>) -> Option<ShellOutcome> {
    let tool = call.event.tool.as_ref()?;
    let ToolCall { action: Action::Shell { command: text }, is_background, output, .. } = tool else { return None };
    if call.event.phase == Phase::BeforeTool || *is_background {
        return None;
    }
    let script = call.script()?.ok()?;
    let is_check = script.commands.iter().any(|command| is_check(command, &call.settings().checks));
    let output = output_text(output);
    if call.event.phase == Phase::ToolFailure {
        return Some(ShellOutcome { is_check, has_failed: true, is_inferred: false, output });
    }
    // After `npm test | tail`, the status is that of `tail`.
    let may_hide_status = is_check && text.trim().contains(['|', ';', '\n']);
    // The transcript is read only for a check, since that costs more than all else here.
    let status = if is_check { transcript::exit_status(call, tool) } else { None };
    if status.is_some_and(|status| status != 0) {
        return Some(ShellOutcome { is_check, has_failed: true, is_inferred: false, output });
    }
    let lacks_status = is_check && status.is_none() && !call.host.facts().hooks.reports_exit_status;
    let is_inferred = may_hide_status || lacks_status;
    let has_failed = is_inferred && shows_failure(&output);
    Some(ShellOutcome { is_check, has_failed, is_inferred, output })
}
