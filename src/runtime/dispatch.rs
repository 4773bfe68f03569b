//! One event: read it, run every hook that is on, and answer. Any fault gives the host's neutral
//! reply and a note; only a hook's own verdict ever blocks.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, anyhow};
use serde_json::Value;

use super::call::Call;
use super::input::{read_payload, read_policy};
use super::{authors, hooks};
use crate::protocol::Host;
use crate::protocol::codec::BLOCK_STATUS;
use crate::protocol::event::Phase;
use crate::protocol::policy::Builtin;
use crate::protocol::reply::{Reply, Verdict};
use crate::state::switches::Switches;
use crate::state::trace::Trace;

/// On a host that loses the output of a hook that exits at once, 50 ms or more are said to be enough.
const FAST_EXIT_PAUSE: Duration = Duration::from_millis(60);

pub(super) fn run(wired: Host, phase: Phase, part: usize) -> ExitCode {
    // The note says that a hook failed; a backtrace on stderr would only reach the model.
    std::panic::set_hook(Box::new(|_| {}));
    let mut trace = Trace::start(wired, phase);
    let payload = read_payload();
    let host = payload.as_ref().map_or(wired, |payload| sender(wired, payload));
    trace.host = host;
    let reply = contain("the plugin's hooks", || answer(&payload?, wired, host, phase, part, &mut trace))
        .unwrap_or_else(|note| {
            trace.record("runtime", "fault");
            Reply::note(note)
        });
    let status = send(host, wired, phase, part, &reply);
    trace.finish();
    status
}

/// The host that sent a payload. It differs from the `wired` one when it has imported the plugin from Claude Code.
fn sender(wired: Host, payload: &Value) -> Host {
    if !wired.is_native() {
        return wired;
    }
    Host::translated().find(|host| host.codec().sent_through_import(payload)).unwrap_or(wired)
}

/// The reply of `hook`, or the note that says why there is none.
fn contain(name: &str, hook: impl FnOnce() -> Result<Reply>) -> Result<Reply, String> {
    let outcome =
        catch_unwind(AssertUnwindSafe(hook)).unwrap_or_else(|_| Err(anyhow!("an internal error; please report it")));
    outcome.map_err(|error| format!("fnd-hook skipped {name}: {error:#}"))
}

fn answer(payload: &Value, wired: Host, host: Host, phase: Phase, part: usize, trace: &mut Trace) -> Result<Reply> {
    let (policy, root) = read_policy()?;
    trace.plugin.clone_from(&policy.plugin);
    let mut event = host.codec().decode(phase, payload).map_err(|cause| anyhow!(cause))?;
    if event.interrupted {
        return Ok(Reply::default());
    }
    if !event.cwd.is_absolute() {
        event.cwd = std::env::current_dir().unwrap_or_default().join(&event.cwd);
    }
    // Claude Code's `cwd` follows the model's `cd`. Under another host the variable may be an outer session's.
    let claudes = std::env::var_os("CLAUDE_PROJECT_DIR").filter(|_| host.is_native()).map(PathBuf::from);
    let project =
        event.project.clone().or(claudes).filter(|folder| folder.is_absolute()).unwrap_or_else(|| event.cwd.clone());
    let switches = Switches::new(&project);
    let mut call = Call::new(host, &event, &policy, &root, &project, &switches);
    (call.imported, call.part) = (host != wired, part);
    let mut reply = built_in(&call, trace);
    if part == 0 {
        // A fault among the author's hooks must not undo a guard's denial.
        let outcome = contain("the plugin's own hooks", || Ok(authors::run(&call, trace)));
        reply.merge(outcome.unwrap_or_else(Reply::note));
    }
    if part == 0 && phase == Phase::SessionStart {
        reply.notes.extend(switches.problems().into_iter().chain(call.settings().problem.clone()));
    }
    Ok(reply)
}

fn built_in(call: &Call<'_>, trace: &mut Trace) -> Reply {
    let has_turn = |hook: Builtin| match (hook, call.event.phase) {
        (Builtin::Conventions, _) => true,
        (_, Phase::SessionStart) => call.part == call.policy.parts.get(&hook).copied().unwrap_or(0),
        // `doctor` sends a numbered call, which must leave no mark.
        _ => call.part == 0 || matches!(hook, Builtin::GitGuard | Builtin::AttributionGuard),
    };
    let mut reply = Reply::default();
    for hook in call.policy.hooks.keys().filter(|hook| hook.wants(call.event) && has_turn(**hook)) {
        if !call.is_on(*hook) {
            trace.record(hook.id(), "off");
            continue;
        }
        let outcome = contain(hook.id(), || hooks::run(*hook, call));
        let decision = outcome.as_ref().map_or("fault", Reply::decision);
        trace.record(hook.id(), decision);
        call.decisions.borrow_mut().push((*hook, decision));
        let outcome = outcome.map(|mut own| {
            super::module_link::hand_over(call, *hook, &mut own);
            own
        });
        reply.merge(outcome.unwrap_or_else(Reply::note));
    }
    if let (Some(Verdict::Deny(requests)), Phase::Stop) = (&mut reply.verdict, call.event.phase) {
        *requests = requests.replace(&format!("\n\n{}", hooks::stop::OPENING), "");
    }
    reply
}

fn send(host: Host, wired: Host, phase: Phase, part: usize, reply: &Reply) -> ExitCode {
    if let Some(encoded) = host.codec().encode(phase, reply) {
        std::io::stdout().write_all(format!("{encoded}\n").as_bytes()).ok();
    }
    // Only `doctor` numbers a tool event, and it reads to the end.
    if *reply == Reply::default() || phase.has_tool() && part > 0 || !host.facts().hooks.loses_fast_output {
        return ExitCode::SUCCESS;
    }
    // The status blocks even if the output is lost, and stderr reaches the host's log for every event.
    let refusal = reply.refusal().filter(|_| matches!(phase, Phase::BeforeTool | Phase::Prompt));
    if let Some(text) = refusal.clone().or(reply.joined_notes()) {
        writeln!(std::io::stderr(), "{text}").ok();
    }
    std::thread::sleep(FAST_EXIT_PAUSE);
    if refusal.is_some() && host == wired { ExitCode::from(BLOCK_STATUS) } else { ExitCode::SUCCESS }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_note_and_no_verdict() {
        let note = contain("git-guard", || panic!("a bug")).unwrap_err();
        assert_eq!(note, "fnd-hook skipped git-guard: an internal error; please report it");
    }
}
