//! `FND_MCP_SLIM_DEBUG`: a log of what slimming did, for `fnd-gen doctor --report`. It holds no payload.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::log::Log;
use super::switches::Switches;
use crate::base::time;
use crate::base::words::grouped;
use crate::protocol::Host;

pub(crate) const LOG: Log = Log("slim");

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Saving {
    /// Seconds since 1970.
    pub(crate) time: u64,
    pub(crate) host: Option<Host>,
    /// The name of the project's folder.
    pub(crate) project: String,
    pub(crate) tool: String,
    /// `compressed`, `stub` or `passed` for a result, `read` for a look at a spill, and `command` for `fnd-hook slim`.
    pub(crate) decision: String,
    pub(crate) reason: Option<String>,
    pub(crate) before: usize,
    pub(crate) after: usize,
    /// The host would not have shown the model this result whole.
    pub(crate) over_host_limit: bool,
    pub(crate) stages: Vec<String>,
    /// The names of the files that hold the original, or that were read.
    pub(crate) spills: Vec<String>,
}

impl Saving {
    pub(crate) fn new(decision: &str, tool: &str, folder: &Path) -> Self {
        let project = crate::project::checkout::name(folder);
        Self { time: time::now(), project, tool: tool.to_owned(), decision: decision.to_owned(), ..Self::default() }
    }

    pub(crate) fn log(&self, switches: &Switches) {
        if level(switches) > 0 {
            LOG.append([self]).ok();
        }
    }
}

/// 1 logs all but small results, and 2 those too.
pub(crate) fn level(switches: &Switches) -> u64 {
    switches.number("FND_MCP_SLIM_DEBUG").max(switches.is_on("FND_MCP_SLIM_DEBUG", false).into())
}

/// `118,203 B → 29,412 B (−75.1%)`.
pub(crate) fn figure(before: usize, after: usize) -> String {
    format!("{} B → {} B (−{:.1}%)", grouped(before), grouped(after), 100.0 - 100.0 * after as f64 / before as f64)
}

/// The line that an agent passes on as its `compression:`.
pub(crate) fn statistics(before: usize, after: usize) -> String {
    let percent = 100.0 * before.saturating_sub(after) as f64 / before.max(1) as f64;
    format!("slim: {before} → {after} bytes ({percent:.1}% reduction)")
}
