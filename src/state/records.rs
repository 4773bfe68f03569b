//! The parts of a session's file that belong to one hook each. The names of the fields are the stored keys.
//!
//! A "check" is a shell command that tests or verifies the project's code.

use std::collections::{BTreeMap, VecDeque};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

/// What `loop-detector` remembers of failures and edits.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct LoopRecord {
    /// A digest of the last failure's output.
    pub(crate) failure: String,
    /// A digest of the command that gave that failure.
    pub(crate) command: String,
    /// How often in a row that failure came.
    pub(crate) repeats: u32,
    pub(crate) is_check_failing: bool,
    /// How often each file was edited since a check last passed, by the digest of its path.
    pub(crate) edits: BTreeMap<String, u32>,
}

/// What `quality-gate` remembers of the checks that the session ran.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct GateRecord {
    /// How many checks have passed.
    pub(crate) passes: u64,
    /// When a check last passed.
    pub(crate) passed_at: Option<SystemTime>,
    /// `Some` if a check has failed since the last pass. The value is `true` if the failure was inferred from the
    /// check's output, and `false` if an exit status showed it.
    pub(crate) failure: Option<bool>,
    /// Whether a file was edited since the last pass. Comparing file times with `passed_at` is not enough: they are
    /// coarser than the clock, and may miss an edit right after a check.
    pub(crate) is_edited: bool,
    /// Whether the user has said to go on despite the last failure.
    pub(crate) is_waived: bool,
    /// How often the model has been sent back over that failure since the user last spoke.
    pub(crate) insisted: u32,
}

/// How far `journal` has summed the tokens in the host's transcript.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct UsageRecord {
    /// The bytes of the transcript that have been read.
    pub(crate) offset: u64,
    /// The tokens of the last request. A host may write one request's figure in several records.
    pub(crate) last_request: u64,
}

/// What `work-item` knows of the session's ticket.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct WorkItemRecord {
    /// The id that one of the agent's commands has named. It counts where the branch names none.
    pub(crate) named: Option<String>,
    pub(crate) watch: SkillIndexRecord,
    /// Whether the agent itself has changed a ticket since the last change was seen.
    pub(crate) expects_change: bool,
}

/// What one plugin's `skill-index` has told a session.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SkillIndexRecord {
    /// A digest of each skill, by its name. It is `None` until the list has first been sent.
    pub(crate) skills: Option<BTreeMap<String, String>>,
    /// The current work item, such as a ticket, as the plugin's `watch` command last printed it.
    pub(crate) item: Option<Item>,
    /// When the `watch` command last ran, in seconds since 1970.
    pub(crate) watched_at: u64,
    /// While this is set, tool calls are refused with it as the reason. The user's next prompt clears it.
    pub(crate) halt: Option<String>,
}

/// A work item, as a plugin's watch command prints it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Item {
    pub(crate) id: String,
    pub(crate) state: String,
    /// Where it is kept, in words.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) source: String,
    /// Any value that changes whenever the item changes.
    pub(crate) version: serde_json::Value,
}

/// What passes between the hooks and a plugin's module, which is TypeScript that runs inside Claude Code.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ModuleLink {
    /// When the module last called `fnd-hook`, in seconds since 1970.
    pub(crate) seen: u64,
    /// The last ticket that the person typed.
    pub(crate) typed: Option<String>,
    /// What the hooks have done that the module has not fetched yet, oldest first.
    pub(crate) events: VecDeque<ModuleEvent>,
}

/// One thing that a hook did, for the module to show.
#[derive(Serialize, Deserialize)]
pub(crate) struct ModuleEvent {
    /// `guard`, `slim` or `prompt`.
    pub(crate) kind: String,
    pub(crate) text: String,
}

/// What `scorecard` has counted in a session.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Scorecard {
    /// When the counting began, in seconds since 1970.
    pub(crate) started: u64,
    /// The name of the project's folder.
    pub(crate) project: String,
    /// Each count under a group and a name, such as `blocks` and `git-guard`.
    pub(crate) counts: BTreeMap<String, BTreeMap<String, u64>>,
}

impl Scorecard {
    pub(crate) fn add(&mut self, group: &str, name: &str, count: u64) {
        let counts = self.counts.entry(group.to_owned()).or_default();
        *counts.entry(name.to_owned()).or_default() += count;
    }

    /// Adds all that `other` has counted.
    pub(crate) fn add_all(&mut self, other: &Self) {
        for (group, counts) in &other.counts {
            for (name, count) in counts {
                self.add(group, name, *count);
            }
        }
    }
}
