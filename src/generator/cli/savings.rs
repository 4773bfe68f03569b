//! Prints `fnd-gen doctor --report` on the terminal. The hooks slim large tool results before the model reads them, and
//! this shows the bytes that were saved. A missed result is a large one that was not slimmed, or one that was replaced
//! by a stub; in both cases no tool later opened a saved original.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::print::{out, table};
use crate::base::words::{count, with_commas};
use crate::generator::verify::doctor::savings::{Missed, Report, Sum};

/// How many tools, projects and missed results are listed.
const MAX_LISTED: usize = 10;
const HEADINGS: [&str; 5] = ["", "results", "bytes in", "bytes out", "saved"];

pub(super) fn print(report: &Report) {
    if report.decisions.is_empty() {
        out!("no results are logged; run `fnd-hook env set FND_MCP_SLIM_DEBUG=1`, then use a host");
        return;
    }
    table(&table_rows(report));
    print_counts("decisions", &report.decisions);
    print_counts("passed through", &report.reasons);
    print_counts("originals read by", &report.reads);
    print_missed(&report.missed);
}

fn table_rows(report: &Report) -> Vec<Vec<String>> {
    let mut rows = vec![HEADINGS.map(str::to_owned).to_vec(), row("all", &report.total)];
    rows.extend(rows_that_saved_most("tool", &report.tools));
    rows.extend(rows_that_saved_most("project", &report.projects));
    // The next two sums are not part of "all", which is why their labels start with "apart".
    if report.over_host_limit.results > 0 {
        rows.push(row("apart: the host would have cut these", &report.over_host_limit));
    }
    if report.commands.results > 0 {
        rows.push(row("apart: fnd-hook slim", &report.commands));
    }
    rows
}

/// The rows of the tools, or of the projects, that saved most. `noun` stands before each name.
fn rows_that_saved_most(noun: &str, sums: &BTreeMap<String, Sum>) -> Vec<Vec<String>> {
    let mut sums: Vec<_> = sums.iter().collect();
    sums.sort_by_key(|(_, sum)| Reverse(sum.saved_bytes()));
    sums.iter().take(MAX_LISTED).map(|(name, sum)| row(&format!("{noun} {name}"), sum)).collect()
}

fn row(label: &str, sum: &Sum) -> Vec<String> {
    let percent_saved = sum.saved_bytes() * 100 / sum.before.max(1);
    vec![
        label.to_owned(),
        sum.results.to_string(),
        with_commas(sum.before),
        with_commas(sum.after),
        format!("{percent_saved}%"),
    ]
}

/// Prints a line such as `decisions: 3 compressed, 1 stub`, unless there are no counts.
fn print_counts(title: &str, counts: &BTreeMap<String, usize>) {
    if counts.is_empty() {
        return;
    }
    let entries: Vec<_> = counts.iter().map(|(name, times)| format!("{times} {name}")).collect();
    out!("{title}: {}", entries.join(", "));
}

fn print_missed(missed: &[Missed]) {
    out!("missed: {}", count(missed.len(), "large result"));
    for result in missed.iter().take(MAX_LISTED) {
        out!("  {} in {}: {} bytes, {}", result.tool, result.project, with_commas(result.bytes), result.reason);
    }
}
