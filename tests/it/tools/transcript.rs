//! What a run printed, and chainable assertions on it.

use std::process::{Command, Output};

/// Every token in these tests holds this word, and no run may print it.
pub(crate) const SECRET: &str = "s3cret";

/// The exit status and the output of a finished run.
pub(crate) struct Transcript {
    status: Option<i32>,
    /// Standard output, then standard error.
    pub(crate) text: String,
}

/// Runs a command to its end.
#[track_caller]
pub(crate) fn run(command: &mut Command) -> Transcript {
    Transcript::new(&command.output().unwrap())
}

impl Transcript {
    /// Fails at once if the output holds a token.
    #[track_caller]
    pub(crate) fn new(output: &Output) -> Self {
        let text = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
        Self { status: output.status.code(), text: text.into_owned() }.lacks(SECRET)
    }

    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.text);
        self
    }

    #[track_caller]
    pub(crate) fn ok(self) -> Self {
        self.exits(0)
    }

    /// Asserts the exit status and the `error=CODE` line.
    #[track_caller]
    pub(crate) fn fails(self, status: i32, code: &str) -> Self {
        self.exits(status).says(&format!("error={code}\n"))
    }

    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        assert!(self.text.contains(text), "no `{text}` in:\n{}", self.text);
        self
    }

    #[track_caller]
    pub(crate) fn lacks(self, text: &str) -> Self {
        assert!(!self.text.contains(text), "`{text}` in:\n{}", self.text);
        self
    }

    /// Returns the value of a `key=value` pair that has a line to itself.
    #[track_caller]
    pub(crate) fn value(&self, key: &str) -> String {
        let value = self.text.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='));
        value.unwrap_or_else(|| panic!("no `{key}` in:\n{}", self.text)).to_owned()
    }
}
