//! What did slimming save? Sums the runtime's log.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

use crate::protocol::Host;
use crate::state::savings::{LOG, Saving};

/// A result this large, that reached the model as it was, is worth a look.
const LARGE_BYTES: usize = 32 << 10;

#[derive(Default, Serialize)]
pub(crate) struct Sum {
    pub(crate) results: usize,
    pub(crate) before: usize,
    pub(crate) after: usize,
}

#[derive(Default, Serialize)]
pub(crate) struct Report {
    /// These three leave out the results that the host would have cut anyway, which are summed apart.
    pub(crate) total: Sum,
    pub(crate) tools: BTreeMap<String, Sum>,
    pub(crate) projects: BTreeMap<String, Sum>,
    pub(crate) over_host_limit: Sum,
    /// Runs of `fnd-hook slim`.
    pub(crate) commands: Sum,
    pub(crate) decisions: BTreeMap<String, usize>,
    /// Why results were passed through.
    pub(crate) reasons: BTreeMap<String, usize>,
    /// How often each program read a saved original.
    pub(crate) reads: BTreeMap<String, usize>,
    pub(crate) missed: Vec<Missed>,
}

/// A large result that was not slimmed, or that was put aside and never opened.
#[derive(Serialize)]
pub(crate) struct Missed {
    pub(crate) tool: String,
    pub(crate) project: String,
    pub(crate) bytes: usize,
    pub(crate) reason: String,
}

/// `since` is in seconds since 1970.
pub(crate) fn report(since: u64, hosts: &[Host]) -> Result<Report> {
    let (mut report, mut opened) = (Report::default(), BTreeSet::new());
    let lines = LOG
        .read::<Saving>()?
        .into_iter()
        .filter(|line| line.time >= since && line.host.is_none_or(|host| hosts.contains(&host)));
    // Newest first, so that only a later read counts for a result.
    for line in lines.rev() {
        let sums = match line.decision.as_str() {
            "read" => {
                *report.reads.entry(line.tool).or_default() += 1;
                opened.extend(line.spills);
                continue;
            }
            "command" => vec![&mut report.commands],
            _ if line.over_host_limit => vec![&mut report.over_host_limit],
            _ => vec![
                &mut report.total,
                report.tools.entry(line.tool.clone()).or_default(),
                report.projects.entry(line.project.clone()).or_default(),
            ],
        };
        for sum in sums {
            *sum = Sum { results: sum.results + 1, before: sum.before + line.before, after: sum.after + line.after };
        }
        *report.decisions.entry(line.decision.clone()).or_default() += 1;
        line.reason.iter().for_each(|reason| *report.reasons.entry(reason.clone()).or_default() += 1);
        let reason = match line.reason {
            _ if line.spills.iter().any(|spill| opened.contains(spill)) => None,
            Some(reason) => (line.before > LARGE_BYTES || line.over_host_limit).then_some(reason),
            None => (line.decision == "stub").then(|| "stub-never-opened".to_owned()),
        };
        report.missed.extend(reason.map(|reason| Missed {
            tool: line.tool,
            project: line.project,
            bytes: line.before,
            reason,
        }));
    }
    Ok(report)
}
