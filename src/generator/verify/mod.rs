//! Proof that the output works: from scenarios, from an install, and from the real hosts.

pub(crate) mod doctor;
mod expected;
pub(crate) mod probe;
pub(crate) mod scenario;
pub(crate) mod smoke;

use serde::Serialize;

use crate::protocol::Host;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum State {
    Pass,
    Skip,
    Warn,
    Fail,
}

/// The outcome of one check.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Row {
    pub(crate) state: State,
    pub(crate) check: &'static str,
    pub(crate) host: Option<Host>,
    pub(crate) plugin: Option<String>,
    pub(crate) detail: String,
    pub(crate) fix: Option<String>,
}

impl Row {
    fn new(state: State, check: &'static str, detail: impl Into<String>) -> Self {
        Self { state, check, host: None, plugin: None, detail: detail.into(), fix: None }
    }

    fn pass(check: &'static str, detail: impl Into<String>) -> Self {
        Self::new(State::Pass, check, detail)
    }

    fn skip(check: &'static str, reason: impl Into<String>) -> Self {
        Self::new(State::Skip, check, reason)
    }

    fn warn(check: &'static str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..Self::new(State::Warn, check, detail) }
    }

    pub(crate) fn fail(check: &'static str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..Self::new(State::Fail, check, detail) }
    }

    fn on(self, host: Host) -> Self {
        Self { host: Some(host), ..self }
    }

    fn of(self, plugin: &str) -> Self {
        Self { plugin: Some(plugin.to_owned()), ..self }
    }
}

fn some_of<T: std::fmt::Display>(items: &[T]) -> String {
    crate::base::words::first_of(3, items)
}
