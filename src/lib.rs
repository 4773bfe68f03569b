//! Write a coding-agent plugin once; build it for Claude Code and eleven other targets.
//!
//! The public surface is the programs' command lines. This library exports only their entry points.

mod analysis;
mod base;
#[cfg(fuzzing)]
pub mod fuzz;
#[cfg(feature = "generator")]
mod generator;
mod hosts;
mod project;
mod protocol;
mod runtime;
mod state;
#[cfg(feature = "tools")]
mod tools;

/// Runs `fnd-gen` with the process's arguments.
#[cfg(feature = "generator")]
#[must_use]
pub fn fnd_gen() -> std::process::ExitCode {
    generator::main(hosts::GENERATOR, std::env::args_os())
}

/// Runs `fnd-hook` with the process's arguments.
#[must_use]
pub fn fnd_hook() -> std::process::ExitCode {
    runtime::main(hosts::RUNTIME, std::env::args_os())
}

/// Runs `fnd-tools` with the process's arguments.
#[cfg(feature = "tools")]
#[must_use]
pub fn fnd_tools() -> std::process::ExitCode {
    tools::main(hosts::RUNTIME)
}
