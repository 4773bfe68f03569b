//! Sums the runtime's savings log, to show what slimming saved and what it missed.
//!
//! The hooks slim a large tool result before the model reads it, and save the original in a file called a spill. A
//! result that is still too large is replaced by a stub, which points to the spill.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

use crate::protocol::Host;
use crate::state::savings::{Decision, LOG, Saving};

/// A result this large, that reached the model as it was, is worth a look.
const LARGE_BYTES: usize = 32 << 10;

/// Sums the log from `since` on, which is in seconds since 1970. It takes the lines of `hosts`, and the lines that have
/// no host, such as those of `fnd-hook slim`.
pub(crate) fn summarize(since: u64, hosts: &[Host]) -> Result<Report> {
    let mut report = Report::default();
    let mut opened_spills = BTreeSet::new();
    // A result counts as opened only if its spill was read afterwards. Going from newest to oldest, such a read is seen
    // before the result.
    for line in LOG.read::<Saving>()?.into_iter().rev() {
        let is_asked_for = line.time >= since && line.host.is_none_or(|host| hosts.contains(&host));
        if !is_asked_for {
            continue;
        }
        if line.decision == Decision::Read {
            tally(&mut report.reads, &line.tool);
            opened_spills.extend(line.spills);
            continue;
        }
        report.add_result(&line);
        let was_opened = line.spills.iter().any(|spill| opened_spills.contains(spill));
        if !was_opened {
            report.missed.extend(Missed::from_unopened(line));
        }
    }
    Ok(report)
}

/// The savings, as `doctor --report --json` shows them.
#[derive(Default, Serialize)]
pub(crate) struct Report {
    /// All results but those in `over_host_limit` and `commands`.
    pub(crate) total: Sum,
    /// The same results as in `total`, by tool.
    pub(crate) tools: BTreeMap<String, Sum>,
    /// The same results as in `total`, by project.
    pub(crate) projects: BTreeMap<String, Sum>,
    /// The results that the host would have cut anyway.
    pub(crate) over_host_limit: Sum,
    /// The runs of `fnd-hook slim`.
    pub(crate) commands: Sum,
    /// How often each decision was made.
    pub(crate) decisions: BTreeMap<String, usize>,
    /// How often a result was passed through for each reason.
    pub(crate) reasons: BTreeMap<String, usize>,
    /// How often each program read a saved original.
    pub(crate) reads: BTreeMap<String, usize>,
    pub(crate) missed: Vec<Missed>,
}

impl Report {
    fn add_result(&mut self, line: &Saving) {
        if line.decision == Decision::Command {
            self.commands.add(line);
        } else if line.over_host_limit {
            self.over_host_limit.add(line);
        } else {
            self.total.add(line);
            self.tools.entry(line.tool.clone()).or_default().add(line);
            self.projects.entry(line.project.clone()).or_default().add(line);
        }
        tally(&mut self.decisions, line.decision.word());
        if let Some(reason) = &line.reason {
            tally(&mut self.reasons, reason.word());
        }
    }
}

/// Counts one more occurrence of `name`.
fn tally(counts: &mut BTreeMap<String, usize>, name: &str) {
    *counts.entry(name.to_owned()).or_default() += 1;
}

/// A number of results, with their bytes before and after slimming.
#[derive(Default, Serialize)]
pub(crate) struct Sum {
    pub(crate) results: usize,
    pub(crate) before: usize,
    pub(crate) after: usize,
}

impl Sum {
    fn add(&mut self, line: &Saving) {
        self.results += 1;
        self.before += line.before;
        self.after += line.after;
    }

    pub(crate) fn saved_bytes(&self) -> usize {
        self.before.saturating_sub(self.after)
    }
}

/// A large result that was not slimmed, or a result that was replaced by a stub and whose spill was never opened.
#[derive(Serialize)]
pub(crate) struct Missed {
    pub(crate) tool: String,
    pub(crate) project: String,
    pub(crate) bytes: usize,
    pub(crate) reason: String,
}

impl Missed {
    /// Takes the line of a result whose spill was never opened. Returns `None` if the result does not count as missed.
    fn from_unopened(line: Saving) -> Option<Self> {
        let is_large = line.before > LARGE_BYTES || line.over_host_limit;
        // A line has a reason only if its result was passed through unslimmed.
        let reason = match &line.reason {
            Some(reason) if is_large => reason.word(),
            None if line.decision == Decision::Stub => "stub-never-opened",
            _ => return None,
        };
        Some(Self { tool: line.tool, project: line.project, bytes: line.before, reason: reason.to_owned() })
    }
}
