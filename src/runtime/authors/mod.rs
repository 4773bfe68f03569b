//! Runs an author's Claude Code hooks on the other hosts.
//!
//! A handler is one hook in the author's `hooks.json`. A `view` is a tool call as Claude Code would have named it.
//! `matching` and `condition` pick the views that a handler wants. For each view, the handler's `command` is run on the
//! `payload` that Claude Code would have sent, and `output` reads the handler's answer.

mod command;
mod condition;
mod matching;
mod output;
mod payload;
mod view;

use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use self::view::ToolView;
use super::call::Call;
use crate::base::bounded_json;
use crate::base::process::{self, Finished, ProcessError};
use crate::protocol::policy::Handler;
use crate::protocol::reply::{HookDecision, Reply};
use crate::state::trace::{OWN_HOOK, Trace};

/// Handlers run side by side, as in Claude Code, in batches of this many runs. A patch needs a run for each file.
const MAX_PARALLEL: usize = 64;
/// The host waits for this process for one handler's timeout plus a margin. After that it drops the whole reply, a
/// guard's denial included. So no batch starts later than this after the first.
const LAST_START: Duration = Duration::from_secs(8);
const OUT_OF_TIME: &str = "The plugin's hooks could not check this many files in time. Change fewer files at once.";

/// Runs each of the author's hooks that wants this event, and merges their replies.
pub(super) fn run(call: &Call<'_>, trace: &mut Trace) -> Reply {
    let jobs = plan_jobs(call);
    let mut reply = Reply::default();
    let started = Instant::now();
    for batch in jobs.chunks(MAX_PARALLEL) {
        if started.elapsed() > LAST_START {
            reply.merge(Reply::ask(OUT_OF_TIME));
            break;
        }
        for (job, outcome) in batch.iter().zip(run_side_by_side(call, batch)) {
            reply.merge(read_and_trace(call, job, outcome, trace));
        }
    }
    reply
}

/// One run of a handler.
struct Job<'a> {
    handler: &'a Handler,
    view: ToolView,
}

impl Job<'_> {
    /// Whether both jobs run the same command on the same input.
    fn is_same_as(&self, other: &Job<'_>) -> bool {
        self.handler.command == other.handler.command
            && self.handler.args == other.handler.args
            && self.view == other.view
    }
}

/// Lists the runs that the event calls for, in the order of the handlers.
fn plan_jobs<'a>(call: &Call<'a>) -> Vec<Job<'a>> {
    let mut jobs: Vec<Job<'a>> = Vec::new();
    for handler in call.policy.handlers.iter().filter(|handler| handler.phase == call.event.phase) {
        for view in matching::wanted_views(call, handler) {
            let job = Job { handler, view };
            // Claude Code runs the same command once, however many matchers lead to it.
            if !jobs.iter().any(|planned| planned.is_same_as(&job)) {
                jobs.push(job);
            }
        }
    }
    jobs
}

/// Runs each job on a thread of its own, and returns their outcomes in the same order.
fn run_side_by_side(call: &Call<'_>, jobs: &[Job<'_>]) -> Vec<Result<Finished, ProcessError>> {
    thread::scope(|scope| {
        let mut threads = Vec::new();
        for job in jobs {
            let command = command::for_handler(call, job.handler);
            let payload = bounded_json::to_text(&payload::compose(call, &job.view));
            threads.push(scope.spawn(move || run_command(job.handler, command, payload)));
        }
        threads.into_iter().map(|thread| thread.join().unwrap_or(Err(ProcessError::Panicked))).collect()
    })
}

/// Runs a handler's command under its timeout. An `async` handler is started, and not waited for.
fn run_command(handler: &Handler, command: Command, payload: String) -> Result<Finished, ProcessError> {
    let limit = Duration::try_from_secs_f64(handler.seconds).unwrap_or(Duration::MAX);
    if handler.background { process::detach(command, &payload, limit) } else { process::run(command, payload, limit) }
}

/// Turns a job's outcome into a reply, and records its decision.
fn read_and_trace(call: &Call<'_>, job: &Job<'_>, outcome: Result<Finished, ProcessError>, trace: &mut Trace) -> Reply {
    let has_answered = outcome.as_ref().is_ok_and(output::is_answer);
    let reply = output::read(call, job.handler, &job.view, outcome);
    let is_fault = !has_answered && reply.verdict.is_none();
    trace.record(OWN_HOOK, if is_fault { HookDecision::Fault } else { reply.decision() });
    reply
}
