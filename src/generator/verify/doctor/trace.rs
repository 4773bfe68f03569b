//! Counts the decisions in the trace, the log that `fnd-hook` writes with `FND_HOST_TRACE=1`. The counts show whether
//! the hooks have fired.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use crate::protocol::Host;
use crate::protocol::event::Phase;
use crate::state::trace::{LOG, Line};

/// Counts the lines of these hosts and plugins from `since` on, which is in seconds since 1970. If no plugin is
/// named, all are meant.
pub(crate) fn tally(since: u64, hosts: &[Host], plugins: &[String]) -> Result<Vec<Tally>> {
    let mut counts: BTreeMap<(Phase, String), BTreeMap<Host, DecisionCounts>> = BTreeMap::new();
    for line in LOG.read::<Line>()? {
        let is_of_named_plugin = plugins.is_empty() || plugins.contains(&line.plugin);
        let is_asked_for = line.time >= since && hosts.contains(&line.host) && is_of_named_plugin;
        if !is_asked_for {
            continue;
        }
        let by_host = counts.entry((line.event, line.hook)).or_default();
        let decisions = by_host.entry(line.host).or_default();
        *decisions.entry(line.decision).or_default() += 1;
    }
    Ok(counts.into_iter().map(|((event, hook), hosts)| Tally { event, hook, hosts }).collect())
}

/// What one hook has decided on one event, on each host.
#[derive(Serialize)]
pub(crate) struct Tally {
    pub(crate) event: Phase,
    pub(crate) hook: String,
    pub(crate) hosts: BTreeMap<Host, DecisionCounts>,
}

/// How often each decision was made.
type DecisionCounts = BTreeMap<String, usize>;
