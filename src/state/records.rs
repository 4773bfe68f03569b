//! The parts of a session's file that belong to one hook each.

use std::collections::{BTreeMap, VecDeque};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Loops {
    /// Digests of the last failure's output and of its command, and how often in a row it came.
    pub(crate) failure: String,
    pub(crate) command: String,
    pub(crate) repeats: u32,
    pub(crate) is_check_failing: bool,
    /// Since a check last passed, by the digest of the file's path.
    pub(crate) edits: BTreeMap<String, u32>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Gate {
    pub(crate) passes: u64,
    pub(crate) passed_at: Option<SystemTime>,
    /// Set by a failure, to whether only the output showed it.
    pub(crate) failure: Option<bool>,
    /// File times are coarser than the clock, so an edit right after a check is noted here.
    pub(crate) is_edited: bool,
}

/// What one plugin has told a session.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Told {
    /// A digest of each skill, by its name.
    pub(crate) skills: Option<BTreeMap<String, String>>,
    pub(crate) item: Option<Item>,
    pub(crate) watched_at: u64,
    /// Why tool calls are refused until the user speaks.
    pub(crate) halt: Option<String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Item {
    pub(crate) id: String,
    pub(crate) state: String,
    pub(crate) version: serde_json::Value,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Link {
    /// Seconds since 1970.
    pub(crate) seen: u64,
    /// The last ticket that the person typed.
    pub(crate) typed: Option<String>,
    pub(crate) events: VecDeque<Happening>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Happening {
    pub(crate) kind: String,
    pub(crate) text: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Card {
    /// Seconds since 1970.
    pub(crate) started: u64,
    /// The name of the project's folder.
    pub(crate) project: String,
    /// Each count under a group and a name, such as `blocks` and `git-guard`.
    pub(crate) counts: BTreeMap<String, BTreeMap<String, u64>>,
}

impl Card {
    pub(crate) fn add(&mut self, group: &str, name: &str, count: u64) {
        *self.counts.entry(group.to_owned()).or_default().entry(name.to_owned()).or_default() += count;
    }
}
