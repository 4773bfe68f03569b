//! Did the hooks fire? Counts the decisions in the runtime's trace.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use crate::protocol::Host;
use crate::protocol::event::Phase;
use crate::state::trace;

/// One hook on one event.
#[derive(Serialize)]
pub(crate) struct Tally {
    pub(crate) event: Phase,
    pub(crate) hook: String,
    /// How often each decision was made on each host.
    pub(crate) hosts: BTreeMap<Host, BTreeMap<String, usize>>,
}

/// `since` is in seconds since 1970. `plugins` may be empty, for all.
pub(crate) fn tally(since: u64, hosts: &[Host], plugins: &[String]) -> Result<Vec<Tally>> {
    let mut counts: BTreeMap<(Phase, String), BTreeMap<Host, BTreeMap<String, usize>>> = BTreeMap::new();
    for line in trace::LOG.read::<trace::Line>()? {
        if line.time >= since && hosts.contains(&line.host) && (plugins.is_empty() || plugins.contains(&line.plugin)) {
            let decisions = counts.entry((line.event, line.hook)).or_default().entry(line.host).or_default();
            *decisions.entry(line.decision).or_default() += 1;
        }
    }
    Ok(counts.into_iter().map(|((event, hook), hosts)| Tally { event, hook, hosts }).collect())
}
