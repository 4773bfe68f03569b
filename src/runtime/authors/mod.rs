//! Runs an author's Claude Code hooks on the other hosts: Claude-shaped input in, replies translated back.

mod input;
mod output;

use std::process::Command;
use std::time::{Duration, Instant};

use self::input::View;
use super::call::Call;
use super::input::POLICY_VARIABLE;
use crate::base::process;
use crate::protocol::PLUGIN_ROOT;
use crate::protocol::policy::Handler;
use crate::protocol::reply::Reply;
use crate::state::trace::Trace;

/// Handlers run side by side, as in Claude Code. A patch of many files runs a handler for this many at a time.
const MAX_PARALLEL: usize = 64;
const LAST_START: Duration = Duration::from_secs(8);

pub(super) fn run(call: &Call<'_>, trace: &mut Trace) -> Reply {
    let handlers = call.policy.handlers.iter().filter(|handler| handler.phase == call.event.phase);
    let mut jobs: Vec<(&Handler, View)> = Vec::new();
    for handler in handlers {
        for view in input::views(call, handler) {
            // Claude Code runs the same command once, however many matchers lead to it.
            if !jobs.iter().any(|(other, seen)| {
                (&other.command, &other.args) == (&handler.command, &handler.args) && *seen == view
            }) {
                jobs.push((handler, view));
            }
        }
    }
    let mut reply = Reply::default();
    let started = Instant::now();
    for batch in jobs.chunks(MAX_PARALLEL) {
        // The wiring allows for one full timeout and a margin. Past it the host would drop every reply, a guard's included.
        if started.elapsed() > LAST_START {
            reply.merge(Reply::ask(
                "The plugin's hooks could not check this many files in time. Change fewer files at once.",
            ));
            break;
        }
        let prepared: Vec<_> = batch
            .iter()
            .map(|(handler, view)| (*handler, command(call, handler), input::payload(call, view).to_string()))
            .collect();
        let outcomes: Vec<_> = std::thread::scope(|scope| {
            let start = |(handler, command, payload): (&Handler, Command, String)| {
                let (limit, background) =
                    (Duration::try_from_secs_f64(handler.seconds).unwrap_or(Duration::MAX), handler.background);
                scope.spawn(move || {
                    if background {
                        process::detach(command, &payload, limit)
                    } else {
                        process::run(command, payload, limit)
                    }
                })
            };
            let running: Vec<_> = prepared.into_iter().map(start).collect();
            running
                .into_iter()
                .map(|job| job.join().unwrap_or_else(|_| Err("it could not be run".to_owned())))
                .collect()
        });
        for ((handler, view), outcome) in batch.iter().zip(outcomes) {
            let has_answered = outcome.as_ref().is_ok_and(|finished| matches!(finished.status, 0 | 2));
            let own = output::reply(call, handler, view, outcome);
            trace.record("own-hook", if has_answered || own.verdict.is_some() { own.decision() } else { "fault" });
            reply.merge(own);
        }
    }
    reply
}

fn command(call: &Call<'_>, handler: &Handler) -> Command {
    let mut command = match &handler.args {
        Some(_) => Command::new(call.fill(&handler.command)),
        None => Command::new(if handler.in_bash { "bash" } else { "/bin/sh" }),
    };
    match &handler.args {
        Some(arguments) => command.args(arguments.iter().map(|argument| call.fill(argument))),
        None => command.args(["-c", &with_root_as_variable(&handler.command)]),
    };
    let data = call.data_folder();
    std::fs::create_dir_all(&data).ok();
    let options = call
        .policy
        .options
        .keys()
        .filter_map(|key| Some((format!("CLAUDE_PLUGIN_OPTION_{}", key.to_uppercase()), call.option(key)?)));
    command
        .env("CLAUDE_PLUGIN_ROOT", call.root)
        .env("CLAUDE_PLUGIN_DATA", data)
        .env("CLAUDE_PROJECT_DIR", call.project)
        .env("CLAUDE_CODE_SESSION_ID", &call.event.session)
        .env("CLAUDE_ENV_FILE", "/dev/null")
        .envs(options)
        .env_remove(POLICY_VARIABLE);
    if let Some(folder) = [&call.event.cwd, call.project].into_iter().find(|folder| folder.is_dir()) {
        command.current_dir(folder);
    }
    command
}

/// The root reaches the shell as a variable, never as text. Wherever the author wrote the placeholder,
/// bare or in either kind of quotes, it becomes one quoted expansion.
fn with_root_as_variable(command: &str) -> String {
    let (mut quote, mut escaped) = (None, false);
    let mut result = String::new();
    for (index, part) in command.split(PLUGIN_ROOT).enumerate() {
        match quote {
            _ if index == 0 => {}
            // Inside `$(...)` quoting starts afresh, which this does not follow.
            _ if result.matches("$(").count() > result.matches(')').count() => result += PLUGIN_ROOT,
            None => result += &format!("\"{PLUGIN_ROOT}\""),
            Some('\'') => result += &format!("'\"{PLUGIN_ROOT}\"'"),
            Some(_) => result += PLUGIN_ROOT,
        }
        for c in part.chars() {
            match (quote, c) {
                _ if std::mem::take(&mut escaped) => {}
                (None | Some('"'), '\\') => escaped = true,
                (None, '"' | '\'') => quote = Some(c),
                (Some(open), _) if c == open => quote = None,
                _ => {}
            }
        }
        result += part;
    }
    result
}
