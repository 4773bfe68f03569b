//! `fnd-hook`: one short process for each event. It builds without the generator's dependencies.

mod adf;
mod authors;
mod call;
mod checkpoint;
pub(crate) mod child;
mod cli;
mod dispatch;
mod env;
#[cfg(fuzzing)]
pub(crate) mod fuzz;
mod git;
mod hooks;
mod lessons;
mod module;
pub(crate) mod project;
pub(crate) mod savings;
mod scorecard;
mod session;
pub(crate) mod settings;
mod shell;
mod slim;
mod spill;
mod sql;
pub(crate) mod state;
pub(crate) mod switches;
pub(crate) mod trace;
mod workspace;

use std::process::ExitCode;

use self::cli::{Finding, fail, open_input};
use crate::protocol::Host;
use crate::protocol::event::Phase;

const MAX_INPUT_BYTES: u64 = 256 << 20;

/// Arguments are matched by hand: a parser's start-up would cost every tool call.
pub(crate) fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["run", host, phase, ref part @ ..] => {
            let part = part.first().and_then(|part| part.parse().ok()).unwrap_or(0);
            match Host::from_id(host).zip(Phase::from_id(phase)) {
                Some((host, phase)) => dispatch::run(host, phase, part),
                // Not 2, which a host would read as "block". The wiring gives the neutral reply.
                None => fail(&format!("this version knows no event `{phase}` of `{host}`; upgrade it"), 1),
            }
        }
        ["supervise", seconds, ref command @ ..] => child::supervise(seconds, command),
        ref words => cli::main(words),
    }
}

/// The profile of the project here, among those of the plugin whose launcher was called.
#[cfg(feature = "tools")]
pub(crate) fn profile() -> anyhow::Result<Option<String>> {
    let ((policy, _), here) = (dispatch::read_policy()?, std::env::current_dir()?);
    Ok(project::profile(&policy.profiles, &here, &switches::Switches::new(&here)))
}
