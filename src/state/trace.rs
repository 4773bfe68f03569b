//! `FND_HOST_TRACE`: a log of which hook decided what. It holds no command, prompt or path. It is written after the
//! hook's reply has been sent, so tracing cannot change a reply.

use std::path::Path;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::log::Log;
use super::switches::Switches;
use crate::base::time;
use crate::protocol::Host;
use crate::protocol::event::Phase;
use crate::protocol::reply::HookDecision;

pub(crate) const LOG: Log = Log("trace");

/// The name under which the trace records each of an author's own hooks.
pub(crate) const OWN_HOOK: &str = "own-hook";

/// Collects the decisions of one hook call.
pub(crate) struct Trace {
    pub(crate) host: Host,
    /// The plugin's name. It is empty until the caller has read the plugin's policy file and sets it.
    pub(crate) plugin: String,
    phase: Phase,
    started: Instant,
    entries: Vec<Entry>,
}

/// A decision that is not written yet.
struct Entry {
    hook: &'static str,
    decision: HookDecision,
    micros: u64,
}

impl Trace {
    pub(crate) fn start(host: Host, phase: Phase) -> Self {
        Self { host, plugin: String::new(), phase, started: Instant::now(), entries: Vec::new() }
    }

    pub(crate) fn record(&mut self, hook: &'static str, decision: HookDecision) {
        let micros = self.started.elapsed().as_micros() as u64;
        self.entries.push(Entry { hook, decision, micros });
    }

    /// Writes the decisions to the log, if tracing is on. A failure to do so is ignored.
    pub(crate) fn finish(self) {
        if !self.entries.is_empty() && is_tracing_on() {
            LOG.append(self.entries.iter().map(|entry| self.line(entry))).ok();
        }
    }

    fn line(&self, entry: &Entry) -> Line {
        Line {
            time: time::now(),
            host: self.host,
            plugin: self.plugin.clone(),
            event: self.phase,
            hook: entry.hook.to_owned(),
            decision: entry.decision.word().to_owned(),
            micros: entry.micros,
        }
    }
}

fn is_tracing_on() -> bool {
    // No project can set this switch, so the folder does not matter.
    let any_folder = Path::new("/");
    let is_on_by_default = false;
    Switches::new(any_folder).is_on("FND_HOST_TRACE", is_on_by_default)
}

/// One hook's decision, as the log stores it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Line {
    /// When it was written, in seconds since 1970.
    pub(crate) time: u64,
    pub(crate) host: Host,
    pub(crate) plugin: String,
    pub(crate) event: Phase,
    pub(crate) hook: String,
    pub(crate) decision: String,
    /// The microseconds from the start of the hook call to the decision.
    pub(crate) micros: u64,
}
