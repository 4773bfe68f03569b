//! Answers one event: reads it, runs every hook that is on, and sends their merged reply.
//!
//! Any fault gives the host's neutral reply and a note. Only a hook's own verdict ever blocks.
//!
//! The wiring is the plugin's hook configuration, which makes a host run `fnd-hook run HOST EVENT [PART]`. Where a host
//! caps the context from one hook, a session's start has several such handlers, and `part` numbers them from 0.

use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use std::{env, thread};

use anyhow::{Result, anyhow, bail};
use serde_json::Value;

use super::call::{Call, PROBE_PART};
use super::hooks::stop;
use super::input::{read_payload, read_policy};
use super::{authors, held_context, hooks, module_link, other_plugins};
use crate::base::bounded_json::has_unparsed_part;
use crate::base::paths;
use crate::protocol::Host;
use crate::protocol::codec::{BLOCK_STATUS, PLAIN_REFUSAL_VARIABLE};
use crate::protocol::event::{Event, Phase};
use crate::protocol::fault::{HookFault, PROBE_KEY};
use crate::protocol::policy::Builtin;
use crate::protocol::policy::PROJECT_SUPPORT_FOLDER;
use crate::protocol::reply::{HookDecision, Reply, Verdict};
use crate::state::switches::Switches;
use crate::state::trace::Trace;

/// A host may lose the output of a hook that exits at once. A pause of 50 ms or more is reported to prevent that.
const FAST_EXIT_PAUSE: Duration = Duration::from_millis(60);

const TOO_MANY_VALUES: &str = "This call has too many values for the guards to check. Split it into smaller calls.";

/// Answers the event on standard input. The arguments are those that the plugin's wiring gave.
pub(super) fn run(wired_host: Host, phase: Phase, part: usize) -> ExitCode {
    // `catch_fault` reports a panic in a note. Rust's own message is silenced, since stderr would only reach the model.
    panic::set_hook(Box::new(|_| {}));
    let mut trace = Trace::start(wired_host, phase);
    let payload = read_payload();
    let host = match &payload {
        Ok(payload) => sending_host(wired_host, payload),
        Err(_) => wired_host,
    };
    trace.host = host;

    let is_probe = payload.as_ref().is_ok_and(|payload| payload[PROBE_KEY] == true);
    let part = if is_probe { PROBE_PART } else { part };
    let invocation = Invocation { host, imported: host != wired_host, phase, part };
    let reply = match catch_fault("the plugin's hooks", || invocation.answer(&payload?, &mut trace)) {
        Ok(reply) => reply,
        Err(note) => {
            trace.record("runtime", HookDecision::Fault);
            Reply::note(note)
        }
    };
    let status = invocation.send(&reply);
    trace.finish();
    status
}

/// The host that sent a payload. A host may import a copy of the plugin that was built for another, which the wiring
/// then names.
fn sending_host(wired_host: Host, payload: &Value) -> Host {
    Host::translated().find(|host| host.codec().sent_through_import(wired_host.id(), payload)).unwrap_or(wired_host)
}

/// Runs `hook`, and turns an error or a panic into the note that says why `name` gave no reply.
fn catch_fault(name: &str, hook: impl FnOnce() -> Result<Reply>) -> Result<Reply, String> {
    let outcome = match panic::catch_unwind(AssertUnwindSafe(hook)) {
        Ok(outcome) => outcome,
        Err(_) => Err(anyhow!("an internal error; please report it")),
    };
    outcome.map_err(|error| format!("{} {name}: {error:#}", HookFault::Skipped.mark()))
}

/// Who started this process, and for which event.
struct Invocation {
    host: Host,
    /// Whether the host runs a copy of the plugin that was built for another host.
    imported: bool,
    phase: Phase,
    /// Which of the event's handlers this is: see [`Call::part`].
    part: usize,
}

impl Invocation {
    /// Decodes the payload, and runs the hooks on it.
    fn answer(&self, payload: &Value, trace: &mut Trace) -> Result<Reply> {
        let (policy, plugin_root) = read_policy()?;
        trace.plugin.clone_from(&policy.plugin);
        let has_guard = policy.hooks.keys().any(|hook| hook.is_guard());
        let is_hidden_from_guards = has_guard && self.phase == Phase::BeforeTool && has_unparsed_part(payload);
        let mut event = match self.host.codec().decode(self.phase, payload) {
            Ok(event) => event,
            Err(_) if is_hidden_from_guards => return Ok(Reply::ask(TOO_MANY_VALUES)),
            Err(cause) => bail!(cause),
        };
        self.host.codec().apply_plugin_names(&mut event, &policy);
        if event.is_surplus {
            return Ok(Reply::default());
        }
        event.project = event.project.map(paths::native);
        event.cwd = paths::native(event.cwd);
        if !event.cwd.is_absolute() {
            event.cwd = env::current_dir().unwrap_or_default().join(&event.cwd);
        }
        // A session may start in a subfolder of the repository that holds the plugin.
        let repository = if policy.is_in_project { repository_of(&plugin_root) } else { None };
        let project = repository.unwrap_or_else(|| self.project_folder(&event));
        let switches = Switches::new(&project);
        let mut call = Call::new(self.host, &event, &policy, &plugin_root, &project, &switches);
        call.imported = self.imported;
        call.part = self.part;
        if is_repeated_start(&call) {
            return Ok(Reply::default());
        }
        let mut reply = self.run_hooks(&call, trace);
        if is_hidden_from_guards && reply.verdict.is_none() {
            reply.merge(Reply::ask(TOO_MANY_VALUES));
        }
        if let Some(arguments) = &reply.input
            && self.host.facts().hooks.ignores_new_input
        {
            reply.merge(Reply::deny_in_favour_of(arguments));
        }
        held_context::carry_over(&call, &mut reply);
        Ok(reply)
    }

    /// The project's root, or else the event's working folder.
    fn project_folder(&self, event: &Event) -> PathBuf {
        let mut stated = event.project.clone();
        // Claude Code's `cwd` moves with the model's `cd`, so its variable is used. On another host the variable is not
        // trusted: it may be inherited from a Claude Code session that started that host.
        if stated.is_none() && self.host.is_native() {
            stated = env::var_os("CLAUDE_PROJECT_DIR").map(|folder| paths::native(folder.into()));
        }
        match stated {
            Some(folder) if folder.is_absolute() => folder,
            _ => event.cwd.clone(),
        }
    }

    /// Runs the built-in hooks. The first handler also runs the author's hooks, and reports mistakes in the settings.
    fn run_hooks(&self, call: &Call<'_>, trace: &mut Trace) -> Reply {
        let mut reply = run_built_in_hooks(call, trace);
        if self.part > 0 {
            return reply;
        }
        // A fault among the author's hooks must not undo a guard's denial.
        let outcome = catch_fault("the plugin's own hooks", || Ok(authors::run(call, trace)));
        reply.merge(outcome.unwrap_or_else(Reply::note));
        if self.phase == Phase::SessionStart {
            reply.notes.extend(call.switches.problems());
            reply.notes.extend(call.settings().problem.clone());
            reply.notes.extend(call.settings().overreach());
            reply.notes.extend(import_note(call));
        }
        reply
    }

    /// Prints the reply in the host's format, and returns the status to exit with.
    fn send(&self, reply: &Reply) -> ExitCode {
        let is_neutral = *reply == Reply::default();
        // The first two tests spare most calls the reading of the host's facts.
        if is_neutral || self.host.is_native() || !self.host.facts().hooks.loses_fast_output {
            self.print(reply);
            return ExitCode::SUCCESS;
        }
        self.send_with_backup(reply)
    }

    /// Gives the reply other ways to arrive, on a host that may lose it. Stderr reaches the host's log for every
    /// event, and the exit status blocks even without any output.
    fn send_with_backup(&self, reply: &Reply) -> ExitCode {
        let can_block = matches!(self.phase, Phase::BeforeTool | Phase::Prompt);
        let refusal = if can_block { reply.refusal_with_notes() } else { None };
        let blocks_by_status = refusal.is_some() && !self.imported;
        match &refusal {
            Some(reason) if blocks_by_status && env::var_os(PLAIN_REFUSAL_VARIABLE).is_some() => print_line(reason),
            _ => self.print(reply),
        }
        if let Some(text) = refusal.or_else(|| reply.joined_notes()) {
            writeln!(io::stderr(), "{text}").ok();
        }
        thread::sleep(FAST_EXIT_PAUSE);
        if blocks_by_status { ExitCode::from(BLOCK_STATUS) } else { ExitCode::SUCCESS }
    }

    fn print(&self, reply: &Reply) {
        if let Some(text) = self.host.codec().print(self.phase, reply) {
            print_line(&text);
        }
    }
}

/// Whether the host reports the start of a session that has started already. If that cannot be stored, every report
/// counts as the first.
fn is_repeated_start(call: &Call<'_>) -> bool {
    if call.event.phase != Phase::SessionStart || !call.host.facts().hooks.repeats_session_start {
        return false;
    }
    let key = format!("session-start {}", call.policy.plugin);
    call.session(|session| !session.is_first_time(&key)).unwrap_or(false)
}

/// Says what does not work in an imported copy of the plugin, if anything does not.
fn import_note(call: &Call<'_>) -> Option<String> {
    if !call.imported {
        return None;
    }
    let gap = call.host.facts().hooks.import_gap.as_ref()?;
    let (plugin, host) = (&call.policy.plugin, call.host);
    Some(format!(
        "This copy of the {plugin} plugin was built for another host. {gap} Use `fnd-gen install --target {host}`."
    ))
}

/// A host that has stopped listening is no reason to fail.
fn print_line(text: &str) {
    io::stdout().write_all(format!("{text}\n").as_bytes()).ok();
}

/// Runs each of the plugin's built-in hooks that is on and wants this event, and merges their replies.
fn run_built_in_hooks(call: &Call<'_>, trace: &mut Trace) -> Reply {
    let mut reply = Reply::default();
    for &hook in call.policy.hooks.keys() {
        if !hook.wants(call.event) || !runs_in_this_part(hook, call) {
            continue;
        }
        if other_plugins::leave_stop_to_leader(call, hook) {
            continue;
        }
        if call.is_on(hook) {
            reply.merge(run_built_in_hook(hook, call, trace));
        } else {
            trace.record(hook.id(), HookDecision::Off);
        }
    }
    stop::deny_for_requests(&mut reply);
    reply
}

/// Whether this handler is the one to run `hook`, where an event has several.
fn runs_in_this_part(hook: Builtin, call: &Call<'_>) -> bool {
    let is_session_start = call.event.phase == Phase::SessionStart;
    // Any other event has one handler, so a part above 0 is a probe there too.
    let is_probe = call.part == PROBE_PART || (call.part > 0 && !is_session_start);
    if is_probe {
        // A probe must change no state.
        return matches!(hook, Builtin::GitGuard | Builtin::AttributionGuard);
    }
    // `conventions` sends the session prose, of which each handler has a share.
    if !is_session_start || hook == Builtin::Conventions {
        return true;
    }
    // The build may give a hook a handler of its own. All other hooks run in the first handler.
    call.part == call.policy.parts.get(&hook).copied().unwrap_or(0)
}

/// Runs one hook, and records its decision for the trace and for the hooks after it.
fn run_built_in_hook(hook: Builtin, call: &Call<'_>, trace: &mut Trace) -> Reply {
    let outcome = catch_fault(hook.id(), || hooks::run(hook, call));
    let decision = outcome.as_ref().map_or(HookDecision::Fault, Reply::decision);
    trace.record(hook.id(), decision);
    call.decisions.borrow_mut().push((hook, decision));
    match outcome {
        Ok(reply) => {
            if let Some(Verdict::Deny(reason) | Verdict::Ask(reason)) = &reply.verdict {
                call.reasons.borrow_mut().push((hook, reason.clone()));
            }
            call.reasons.borrow_mut().extend(reply.stop_requests.first().map(|request| (hook, request.clone())));
            let mut reply = other_plugins::unless_just_given(call, hook, reply);
            module_link::report_to_module(call, hook, &mut reply);
            reply
        }
        Err(note) => Reply::note(note),
    }
}

/// The root of the repository in which the plugin's folder is committed.
fn repository_of(plugin_root: &Path) -> Option<PathBuf> {
    let support_folder = plugin_root.ancestors().find(|folder| folder.ends_with(PROJECT_SUPPORT_FOLDER))?;
    support_folder.parent().map(Path::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_note_and_no_verdict() {
        let note = catch_fault("git-guard", || panic!("a bug")).unwrap_err();
        assert_eq!(note, "fnd-hook skipped git-guard: an internal error; please report it");
    }
}
