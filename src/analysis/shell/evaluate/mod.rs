//! Simulates the shell: follows a script as a shell would, and records each command in place of starting it.
//!
//! `state` defines the `Shell`. The other files add methods to it, which call each other as the language nests:
//!
//! - `statements` walks the syntax tree, with `redirects` and `variables`. `recovery` takes text that does not parse.
//! - `words` and `parameters` expand a command's words, with the help of `marks`.
//! - `programs` records the command and works out its output. It leaves the commands that change the shell to
//!   `builtins`, and those that run other commands to `wrappers`, `interpreters` and `git_commands`.
//!   `guessing` finds the command behind a wrapper that no list knows.
//!
//! A method named `run_...` only ever pretends to run something, and returns what that would print.

mod builtins;
mod cmdlet_parameters;
mod cmdlets;
mod git_commands;
mod guessing;
mod interpreters;
mod marks;
mod parameters;
mod programs;
mod recovery;
mod redirects;
mod state;
mod statements;
mod variables;
mod words;
mod wrappers;

use std::path::Path;

use self::state::Shell;
use super::limits::{MAX_COMMAND_BYTES, TooComplex};
use super::script::{Script, unknown};
use super::surroundings::Surroundings;
use super::windows::cmd;
use crate::protocol::event::Dialect;

/// Works out what `text` would run, if a POSIX shell were given it in the folder `cwd`.
pub(crate) fn analyse(text: &str, cwd: &Path, surroundings: &dyn Surroundings) -> Result<Script, TooComplex> {
    analyse_as(Dialect::Posix, text, cwd, surroundings)
}

/// Like [`analyse`], for the shell of any dialect.
pub(crate) fn analyse_as(
    dialect: Dialect,
    text: &str,
    cwd: &Path,
    surroundings: &dyn Surroundings,
) -> Result<Script, TooComplex> {
    if text.len() > MAX_COMMAND_BYTES {
        return Err(TooComplex::Size);
    }
    let mut shell = Shell::new(cwd, surroundings);
    let stdin = unknown();
    // What the text prints is not needed: running it fills in `shell.script`.
    match dialect {
        Dialect::Posix => shell.run_text(text, &stdin)?,
        Dialect::Powershell => shell.run_powershell_text(text, &stdin)?,
        Dialect::Cmd => shell.run_text(&cmd::as_posix(text), &stdin)?,
    };
    Ok(shell.script)
}
