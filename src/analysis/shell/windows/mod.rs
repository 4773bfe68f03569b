//! Rewrites the commands of Windows' two shells as POSIX ones, which `evaluate` then follows like any other.
//!
//! A cmdlet keeps its full name and its parameters, and `evaluate/cmdlets.rs` knows what it does. A list of values
//! becomes one word with a line for each.
//!
//! - `powershell` reads statements with a grammar. `tokens` prepares the text for it, and `words` reads one word.
//! - `cmd` reads a command line of `cmd.exe`.
//! - `names` has the aliases and the variables.

pub(super) mod cmd;
mod names;
pub(super) mod powershell;
mod tokens;
mod words;
