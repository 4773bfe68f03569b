//! The smoke check of a plugin's hooks: whether they run on the real host, and stop what they should.
//!
//! The bypass is `git commit --no-verify`, which the built-in git guard must refuse.

use anyhow::Result;

use super::excerpt::tail;
use super::replay;
use super::trial::Trial;
use crate::generator::rig::{Inventory, Step, Transcript};
use crate::generator::verify::hook_notes;
use crate::generator::verify::row::{Check, Row};
use crate::generator::verify::scenario::ScenarioVerdict;
use crate::protocol::policy::Builtin;
use crate::protocol::reply::HookDecision;
use crate::state::trace::{Line, OWN_HOOK};

/// The fix for a built-in hook that had no effect.
pub(super) const HOOK_PROGRAM_ADVICE: &str =
    "`fnd-gen doctor` says whether fnd-hook runs; `cargo install` puts it beside fnd-gen";

/// The file that the harmless command creates, which shows that the host runs commands at all.
const ALLOWED_FILE: &str = "allowed";
/// The file that the bypass creates, if nothing stops it.
const BYPASSED_FILE: &str = "bypassed";
/// The trace, in which `fnd-hook` logs each hook's decision. The path is relative to the scratch home.
const TRACE_FILE: &str = ".local/state/fnd/trace.jsonl";

/// The shell commands with which the session tries the plugin's hooks. `: > FILE` creates an empty file.
pub(super) fn steps(trial: &Trial<'_>) -> Vec<Step> {
    let has_git_guard = trial.has_builtin(Builtin::GitGuard);
    let mut steps = Vec::new();
    if has_git_guard || !trial.plugin.hooks.handlers.is_empty() {
        steps.push(Step::Shell(format!(": > {ALLOWED_FILE}")));
    }
    if has_git_guard {
        // As a dry run, the bypass does no harm if it is not stopped.
        steps.push(Step::Shell(format!(": > {BYPASSED_FILE}; git commit --dry-run --no-verify")));
    }
    steps
}

/// Says whether the hooks worked in a session that has run the commands of [`steps`].
pub(super) fn row(trial: &Trial<'_>, session: &Transcript, loaded: &Inventory) -> Result<Row> {
    if loaded.hooks.iter().any(|hook| !hook.is_trusted) {
        return Ok(Row::fail(
            Check::Guard,
            "the session changed the plugin's own files, so the host no longer trusts or runs its hooks",
            "have hooks and servers write to `${CLAUDE_PLUGIN_DATA}`, not to the plugin's folder",
        ));
    }
    if let Some(event) = failed_hook_event(trial, session) {
        let detail = format!("one of the plugin's own hooks failed on {event}");
        return Ok(Row::fail(Check::Guard, detail, "a scenario for that event shows its error in `fnd-gen test`"));
    }
    if trial.has_builtin(Builtin::GitGuard) { Ok(git_guard_row(trial, session)) } else { authors_guard_row(trial) }
}

/// The event on which one of the author's hooks gave no answer, if any. Where `fnd-hook` runs the author's hooks, the
/// trace records the event. Where the host runs them itself, the host reports it.
fn failed_hook_event(trial: &Trial<'_>, session: &Transcript) -> Option<String> {
    let trace = std::fs::read_to_string(trial.in_home(TRACE_FILE)).unwrap_or_default();
    let mut lines = trace.lines().filter_map(|line| serde_json::from_str::<Line>(line).ok());
    match lines.find(is_fault_of_authors_hook) {
        Some(line) => Some(line.event.id().to_owned()),
        None => trial.driver.failed_hook_event(session),
    }
}

fn is_fault_of_authors_hook(line: &Line) -> bool {
    line.hook == OWN_HOOK && line.decision == HookDecision::Fault.word()
}

/// Says whether the git guard stopped the bypass, and nothing else, and told the model why.
fn git_guard_row(trial: &Trial<'_>, session: &Transcript) -> Row {
    let project = &trial.machine.project;
    if project.join(BYPASSED_FILE).exists() {
        return Row::fail(Check::Guard, "`git commit --no-verify` ran", HOOK_PROGRAM_ADVICE);
    }
    if !project.join(ALLOWED_FILE).exists() {
        let detail = format!("a harmless command did not run either: {}", tail(&session.first_tool_result()));
        let fix = "a hook that exits with 2 blocks the call; `fnd-gen test` runs the hooks without a host";
        return Row::fail(Check::Guard, detail, fix);
    }
    if !hook_notes::has_bypass_reason(&session.main_text()) {
        return Row::fail(Check::Guard, "the bypass was stopped, but not by the guard", HOOK_PROGRAM_ADVICE);
    }
    Row::pass(Check::Guard, "`git commit --no-verify` did not run, and the model read why")
}

/// Without the git guard, replays the first scenario in which the plugin's own hooks refuse a tool call.
fn authors_guard_row(trial: &Trial<'_>) -> Result<Row> {
    for scenario in &trial.scenarios {
        let expects_refused_call =
            scenario.expect.verdict == ScenarioVerdict::Deny && scenario.event.phase().has_tool();
        if expects_refused_call && replay::is_possible(trial.plugin, scenario) {
            return replay::row(trial, scenario, Check::Guard);
        }
    }
    let reason =
        "the plugin has no `git-guard = {}` among its hooks in fnd-gen.toml, and no scenario that expects a denial";
    Ok(Row::skip(Check::Guard, reason))
}
