//! Why a command stopped: an exit status, a code such as `no_store` that the skills act on, and a hint for the reader.
//!
//! A failure travels as an `anyhow::Error`. Any other error counts as `Status::Failed`, with the code `failed`.

use std::fmt::{self, Display};

/// The exit status of a command that did not succeed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    /// What was asked for is unsafe or does not exist, or a check has found something.
    Refused = 1,
    /// An argument is wrong.
    Usage = 2,
    /// Credentials are missing, or a config cannot be read.
    Setup = 3,
    /// A service or a program failed.
    Failed = 4,
    /// A write was sent, and reading it back did not confirm it.
    Unverified = 6,
}

impl Status {
    /// Makes an error that exits with this status, and is printed as `error=CODE` and `hint=HINT`.
    pub(super) fn because(self, code: &'static str, hint: impl Display) -> anyhow::Error {
        Failure { status: self, code, hint: hint.to_string() }.into()
    }
}

#[derive(Debug)]
struct Failure {
    status: Status,
    code: &'static str,
    hint: String,
}

impl Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.hint)
    }
}

impl std::error::Error for Failure {}

pub(super) fn status_of(error: &anyhow::Error) -> Status {
    error.downcast_ref::<Failure>().map_or(Status::Failed, |failure| failure.status)
}

pub(super) fn code_of(error: &anyhow::Error) -> &'static str {
    error.downcast_ref::<Failure>().map_or("failed", |failure| failure.code)
}

/// Spells an error as `CODE: HINT`, for the output line of one failed item, such as one link among several.
pub(super) fn reason(error: &anyhow::Error) -> String {
    format!("{}: {error:#}", code_of(error))
}
