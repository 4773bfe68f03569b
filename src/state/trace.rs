//! `FND_HOST_TRACE`: a log of which hook decided what. It holds no command, prompt or path, and it is
//! written after the reply has been sent, so it cannot change one.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::log::Log;
use super::switches::Switches;
use crate::base::time;
use crate::protocol::Host;
use crate::protocol::event::Phase;

pub(crate) const LOG: Log = Log("trace");

#[derive(Serialize, Deserialize)]
pub(crate) struct Line {
    /// Seconds since 1970.
    pub(crate) time: u64,
    pub(crate) host: Host,
    pub(crate) plugin: String,
    pub(crate) event: Phase,
    pub(crate) hook: String,
    pub(crate) decision: String,
    /// Since the process began.
    pub(crate) micros: u64,
}

pub(crate) struct Trace {
    pub(crate) host: Host,
    pub(crate) plugin: String,
    phase: Phase,
    started: Instant,
    decisions: Vec<(&'static str, &'static str, u64)>,
}

impl Trace {
    pub(crate) fn start(host: Host, phase: Phase) -> Self {
        Self { host, plugin: String::new(), phase, started: Instant::now(), decisions: Vec::new() }
    }

    pub(crate) fn record(&mut self, hook: &'static str, decision: &'static str) {
        self.decisions.push((hook, decision, self.started.elapsed().as_micros() as u64));
    }

    pub(crate) fn finish(self) {
        if !self.decisions.is_empty() && Switches::new(Path::new("/")).is_on("FND_HOST_TRACE", false) {
            self.write().ok();
        }
    }

    fn write(self) -> Result<()> {
        LOG.append(self.decisions.into_iter().map(|(hook, decision, micros)| Line {
            time: time::now(),
            host: self.host,
            plugin: self.plugin.clone(),
            event: self.phase,
            hook: hook.into(),
            decision: decision.into(),
            micros,
        }))
    }
}
