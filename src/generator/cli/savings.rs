//! `fnd-gen doctor --report` on the terminal.

use std::collections::BTreeMap;

use super::print::{count, out, table};
use crate::base::words::grouped;
use crate::generator::verify::doctor::report::{Report, Sum};

const ROWS: usize = 10;

pub(super) fn print(report: &Report) {
    if report.decisions.is_empty() {
        return out!("no results are logged; run `fnd-hook env set FND_MCP_SLIM_DEBUG=1`, then use a host");
    }
    let row = |name: &str, sum: &Sum| {
        let saved = format!("{}%", sum.before.saturating_sub(sum.after) * 100 / sum.before.max(1));
        vec![name.to_owned(), sum.results.to_string(), grouped(sum.before), grouped(sum.after), saved]
    };
    let mut lines =
        vec![["", "results", "bytes in", "bytes out", "saved"].map(str::to_owned).into(), row("all", &report.total)];
    for (kind, sums) in [("tool", &report.tools), ("project", &report.projects)] {
        let mut sums: Vec<_> = sums.iter().collect();
        sums.sort_by_key(|(_, sum)| std::cmp::Reverse(sum.before.saturating_sub(sum.after)));
        lines.extend(sums.iter().take(ROWS).map(|(name, sum)| row(&format!("{kind} {name}"), sum)));
    }
    let apart =
        [("apart: the host would have cut these", &report.over_host_limit), ("apart: fnd-hook slim", &report.commands)];
    lines.extend(apart.iter().filter(|(_, sum)| sum.results > 0).map(|(name, sum)| row(name, sum)));
    table(&lines);
    let counts = |counts: &BTreeMap<String, usize>| {
        counts.iter().map(|(name, count)| format!("{count} {name}")).collect::<Vec<_>>().join(", ")
    };
    for (title, all) in
        [("decisions", &report.decisions), ("passed through", &report.reasons), ("originals read by", &report.reads)]
    {
        if !all.is_empty() {
            out!("{title}: {}", counts(all));
        }
    }
    out!("missed: {}", count(report.missed.len(), "large result"));
    for missed in report.missed.iter().take(ROWS) {
        out!("  {} in {}: {} bytes, {}", missed.tool, missed.project, grouped(missed.bytes), missed.reason);
    }
}
