//! `FND_MCP_SLIM_DEBUG`: a log of what slimming, the shortening of large tool results, did. It is for
//! `fnd-gen doctor --report`, and holds none of the results' content.
//!
//! [`figure`] and [`statistics`] put a saving into words for a reader.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::log::Log;
use super::switches::Switches;
use crate::base::time;
use crate::base::words::with_commas;
use crate::project::checkout;
use crate::protocol::Host;

pub(crate) const LOG: Log = Log("slim");

/// A number or a flag. `1` or `on` logs every result that is not small. `2` logs the small results too.
const SWITCH: &str = "FND_MCP_SLIM_DEBUG";

/// One line of the log.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Saving {
    /// Seconds since 1970.
    pub(crate) time: u64,
    pub(crate) host: Option<Host>,
    /// The name of the project's folder.
    pub(crate) project: String,
    pub(crate) tool: String,
    pub(crate) decision: Decision,
    /// Why the result was passed through, if it was.
    pub(crate) reason: Option<PassReason>,
    /// The size in bytes before slimming.
    pub(crate) before: usize,
    /// The size in bytes after it.
    pub(crate) after: usize,
    /// Whether the result was too large for the host to show the model whole.
    pub(crate) over_host_limit: bool,
    /// The names of the slimming steps that left something out.
    pub(crate) stages: Vec<String>,
    /// The names of the files in which the original was saved. For `Decision::Read`, the saved files that were read.
    pub(crate) spills: Vec<String>,
}

impl Saving {
    /// Starts the line for something that happens now, in the project at `folder`.
    pub(crate) fn new(decision: Decision, tool: &str, folder: &Path) -> Self {
        let project = checkout::name(folder);
        Self { time: time::now(), project, tool: tool.to_owned(), decision, ..Self::default() }
    }

    /// Appends the line if logging is on. A failure to write it is ignored.
    pub(crate) fn log(&self, switches: &Switches) {
        if is_logging(switches) {
            LOG.append([self]).ok();
        }
    }
}

pub(crate) fn is_logging(switches: &Switches) -> bool {
    let is_on_by_default = false;
    switches.number(SWITCH) > 0 || switches.is_on(SWITCH, is_on_by_default)
}

pub(crate) fn logs_small_results(switches: &Switches) -> bool {
    switches.number(SWITCH) >= 2
}

/// What a line of the log records. It is stored as its `word`.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub(crate) enum Decision {
    /// A result was replaced by its slimmed form.
    Compressed,
    /// A result was still too large, and was replaced by a stub.
    Stub,
    /// A result was left as it is.
    Passed,
    /// A tool read a saved original.
    Read,
    /// `fnd-hook slim` was run.
    Command,
    /// A word that another version wrote.
    Unknown(String),
}

impl Decision {
    const KNOWN: [Self; 5] = [Self::Compressed, Self::Stub, Self::Passed, Self::Read, Self::Command];

    pub(crate) fn word(&self) -> &str {
        match self {
            Self::Compressed => "compressed",
            Self::Stub => "stub",
            Self::Passed => "passed",
            Self::Read => "read",
            Self::Command => "command",
            Self::Unknown(word) => word,
        }
    }
}

impl Default for Decision {
    fn default() -> Self {
        Self::Unknown(String::new())
    }
}

impl From<String> for Decision {
    fn from(word: String) -> Self {
        Self::KNOWN.into_iter().find(|known| known.word() == word).unwrap_or(Self::Unknown(word))
    }
}

impl From<Decision> for String {
    fn from(decision: Decision) -> Self {
        decision.word().to_owned()
    }
}

/// Why a result was left as it is. It is stored as its `word`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub(crate) enum PassReason {
    /// It is too small to be worth slimming.
    Small,
    /// It had been slimmed before.
    AlreadySlim,
    /// It has a block that is not text, and the host takes only text as a replacement.
    Binary,
    /// It reports a failure.
    Error,
    /// Slimming ran out of time.
    Budget,
    /// It is in no format that can be slimmed.
    PlainText,
    /// The replacement would be no smaller.
    NoGain,
    /// The host would cut the replacement.
    HostCap,
    /// The host put it in a file that could not be read.
    HostOverflow,
    /// The original could not be saved.
    SpillFailed,
    /// A word that another version wrote.
    Unknown(String),
}

impl PassReason {
    const KNOWN: [Self; 10] = [
        Self::Small,
        Self::AlreadySlim,
        Self::Binary,
        Self::Error,
        Self::Budget,
        Self::PlainText,
        Self::NoGain,
        Self::HostCap,
        Self::HostOverflow,
        Self::SpillFailed,
    ];

    pub(crate) fn word(&self) -> &str {
        match self {
            Self::Small => "small",
            Self::AlreadySlim => "already-slim",
            Self::Binary => "binary",
            Self::Error => "error",
            Self::Budget => "budget",
            Self::PlainText => "plain-text",
            Self::NoGain => "no-gain",
            Self::HostCap => "host-cap",
            Self::HostOverflow => "host-overflow",
            Self::SpillFailed => "spill-failed",
            Self::Unknown(word) => word,
        }
    }
}

impl From<String> for PassReason {
    fn from(word: String) -> Self {
        Self::KNOWN.into_iter().find(|known| known.word() == word).unwrap_or(Self::Unknown(word))
    }
}

impl From<PassReason> for String {
    fn from(reason: PassReason) -> Self {
        reason.word().to_owned()
    }
}

/// States a saving as the hooks do: `118,203 B → 29,412 B (−75.1%)`.
pub(crate) fn figure(before: usize, after: usize) -> String {
    let percent = 100.0 - 100.0 * after as f64 / before as f64;
    format!("{} B → {} B (−{percent:.1}%)", with_commas(before), with_commas(after))
}

/// States a saving as the commands do, in the line that an agent passes on as its `compression:`.
pub(crate) fn statistics(before: usize, after: usize) -> String {
    let percent = 100.0 * before.saturating_sub(after) as f64 / before.max(1) as f64;
    format!("slim: {before} → {after} bytes ({percent:.1}% reduction)")
}
