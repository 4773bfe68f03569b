//! `fnd-hook`: one short process for each event. It builds without the generator's dependencies.

mod authors;
mod call;
mod commands;
mod dispatch;
#[cfg(fuzzing)]
pub(crate) mod fuzz;
mod hooks;
mod input;
mod module_link;
mod surroundings;

use std::process::ExitCode;

use self::commands::fail;
use crate::base::process;
use crate::protocol::event::Phase;
use crate::protocol::{Host, HostDefinition, register_hosts};

/// Arguments are matched by hand: a parser's start-up would cost every tool call.
pub(crate) fn main(hosts: &[HostDefinition]) -> ExitCode {
    register_hosts(hosts);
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
        ["supervise", seconds, ref command @ ..] => process::supervise(seconds, command),
        ref words => commands::main(words),
    }
}

/// The profile of the project here, among those of the plugin whose launcher was called.
#[cfg(feature = "tools")]
pub(crate) fn profile() -> anyhow::Result<Option<String>> {
    let ((policy, _), here) = (input::read_policy()?, std::env::current_dir()?);
    let chosen = crate::state::switches::Switches::new(&here).profile();
    Ok(crate::project::profile::detect(&policy.profiles, &here, chosen))
}
