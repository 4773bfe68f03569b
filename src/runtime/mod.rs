//! `fnd-hook`: one short process for each event. It builds without the generator's dependencies.
//!
//! `dispatch` answers a host's event. It reads the `input` into a `call`, and hands that to the built-in `hooks` and
//! then to the plugin's own, which `authors` runs. `verdicts` turns what the guards find into a reply. `commands` has
//! what people and skills call.

mod authors;
mod call;
mod commands;
mod dispatch;
#[cfg(fuzzing)]
pub(crate) mod fuzz;
mod held_context;
mod hooks;
mod input;
mod module_link;
mod other_plugins;
mod surroundings;
mod tools_program;
mod touched_files;
mod verdicts;

use std::env;
use std::ffi::{OsStr, OsString};
use std::process::{Command, ExitCode};

use self::commands::fail;
#[cfg(feature = "tools")]
pub(crate) use self::input::read_policy;
use crate::base::process;
#[cfg(feature = "tools")]
use crate::project::profile;
use crate::protocol::event::Phase;
use crate::protocol::policy::{HOOK_PROGRAM, STARTED_DIRECTLY, program_variable};
use crate::protocol::{Host, HostDefinition, register_hosts};
#[cfg(feature = "tools")]
use crate::state::switches::Switches;

/// This is not 2, which a host would read as "block". On this status, the shell command with which the host started
/// this program prints a neutral reply, or else the host shows the failure and goes on.
const FAULT_STATUS: u8 = 1;

/// Runs the program. Arguments are matched by hand, since a parser's start-up would slow every tool call.
pub(crate) fn main(hosts: &[HostDefinition], arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    register_hosts(hosts);
    let arguments: Vec<String> =
        arguments.into_iter().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let words: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match words.as_slice() {
        ["run", host, phase, rest @ ..] => run_event(host, phase, rest),
        ["supervise", seconds, command @ ..] => process::supervise(seconds, command),
        _ => commands::main(&words),
    }
}

/// Carries out `fnd-hook run HOST EVENT [PART]`. If a host starts this program several times for one event, `PART`
/// numbers the runs from 0.
fn run_event(host_id: &str, phase_id: &str, rest: &[&str]) -> ExitCode {
    let (Some(host), Some(phase)) = (Host::from_id(host_id), Phase::from_id(phase_id)) else {
        let message = format!("this version knows no event `{phase_id}` of `{host_id}`; upgrade it");
        return fail(&message, FAULT_STATUS);
    };
    let part = rest.first().and_then(|part| part.parse().ok()).unwrap_or(0);
    if rest.contains(&STARTED_DIRECTLY)
        && let Some(program) = env::var_os(program_variable(HOOK_PROGRAM)).filter(|program| !program.is_empty())
    {
        return hand_over(&program, &["run", host_id, phase_id, &part.to_string()]);
    }
    dispatch::run(host, phase, part)
}

/// Lets the program that the user has named answer the event, as the launcher would have.
fn hand_over(program: &OsStr, arguments: &[&str]) -> ExitCode {
    let status = Command::new(program).args(arguments).status();
    if status.is_ok_and(|status| status.success()) {
        return ExitCode::SUCCESS;
    }
    fail(&format!("{} names a program that cannot run", program_variable(HOOK_PROGRAM)), FAULT_STATUS)
}

/// The profile (the kind of project) that fits the current folder, among the profiles that the calling plugin defines.
#[cfg(feature = "tools")]
pub(crate) fn profile() -> anyhow::Result<Option<String>> {
    let (policy, _plugin_root) = input::read_policy()?;
    let folder = env::current_dir()?;
    let chosen = Switches::new(&folder).profile();
    Ok(profile::detect(&policy.profiles, &folder, chosen))
}
