//! Works out what a shell command would run, without running it.
//!
//! `analyse` turns a command's text into a `Script`: the simple commands that it would start. Every branch counts as
//! taken. Variables, functions, pipes, here-documents and files written earlier in the same command are followed;
//! whatever cannot be known is the character `UNKNOWN`.
//!
//! - `evaluate` simulates the shell. It stays within `limits`, and learns of the machine only through `Surroundings`.
//! - `syntax`, `segments` and `escapes` take the text apart for `evaluate`, and `windows` rewrites PowerShell and cmd for it.
//! - `options`, `git`, `find`, `file_changes`, `in_place`, `inline`, `printing` and `read_only` each answer a question
//!   about one simple command. The guards use most of them too.

mod escapes;
mod evaluate;
mod file_changes;
mod find;
pub(crate) mod git;
mod in_place;
pub(crate) mod inline;
pub(crate) mod installs;
mod limits;
pub(crate) mod options;
mod printing;
mod read_only;
mod script;
mod segments;
mod surroundings;
mod syntax;
#[cfg(test)]
mod tests;
mod windows;

pub(crate) use self::evaluate::{analyse, analyse_as};
pub(crate) use self::file_changes::{ChangeKind, FileChange, FileCopy, file_changes};
pub(crate) use self::find::paths_removed_by_find;
pub(crate) use self::in_place::edited_in_place;
pub(crate) use self::limits::TooComplex;
pub(crate) use self::read_only::only_reads;
pub(crate) use self::script::{Command, FETCHED, Script, UNKNOWN, with_unknown_shown};
pub(crate) use self::surroundings::Surroundings;
