//! Takes out the repeats of what passing tests have logged.
//!
//! An entry that comes only a few times always stays: it may be the line that the agent has just added to find a fault.

use std::collections::HashMap;
use std::ops::Range;

use super::report::Report;
use crate::analysis::slim::error_words::mentions_error;
use crate::analysis::slim::failure_reports::matches_one_of;
use crate::analysis::slim::log::line::kind;

/// An entry that comes more often than this is shown once.
const FEW_REPEATS: usize = 3;
/// The lines that are an entry by themselves: those that start with a tag, a level or a time.
const LOG_LINES: &[&str] = &["[*]*", "INFO*", "DEBUG*", "TRACE*", "????-??-?????:??:??*", "????/??/?? ??:??:??*"];
const JEST_HEADINGS: [&str; 4] = ["console.log", "console.info", "console.debug", "console.warn"];

/// What one call of a logger has printed, with the lines that the test runner puts around it.
struct Entry {
    lines: Range<usize>,
    /// The line with the message.
    message: usize,
}

pub(super) fn leave_out_repeats(report: &mut Report) {
    let mut entries_by_kind: HashMap<String, Vec<Entry>> = HashMap::new();
    let failed_tests = failed_test_names(report);
    let mut is_in_failed_file = false;
    let mut at = 0;
    while at < report.lines.len() {
        let line = report.text(at);
        if line.starts_with("FAIL ") || line.starts_with("PASS ") {
            is_in_failed_file = line.starts_with("FAIL ");
        }
        let Some(entry) = entry_at(report, at) else {
            at += 1;
            continue;
        };
        at = entry.lines.end;
        let is_of_failed_test =
            line.split_once(" | ").is_some_and(|(_, test)| failed_tests.iter().any(|name| name == test));
        let text = Vec::from_iter((entry.message..entry.lines.end).map(|at| report.text(at))).join("\n");
        // A test that passes may well log an error. An entry that names no test may be the only sign of a fault.
        let is_unexplained_error = mentions_error(&text) && entry.message == entry.lines.start;
        if !is_of_failed_test && !is_in_failed_file && !is_unexplained_error {
            entries_by_kind.entry(kind(&text)).or_default().push(entry);
        }
    }
    for entries in entries_by_kind.into_values().filter(|entries| entries.len() > FEW_REPEATS) {
        report.lines[entries[0].message].text += &format!(" [×{}]", entries.len());
        for repeat in &entries[1..] {
            report.leave_out(repeat.lines.clone(), "similar log line");
        }
    }
}

/// The tests that Vitest reports as failed, named as in the headings of their logs.
fn failed_test_names(report: &Report) -> Vec<String> {
    report.lines.iter().filter_map(|line| line.text.strip_prefix(" FAIL ")).map(|name| name.trim().to_owned()).collect()
}

fn entry_at(report: &Report, at: usize) -> Option<Entry> {
    if !report.is_ordinary(at) {
        return None;
    }
    let line = report.text(at);
    if line.starts_with("stdout | ") || line.starts_with("stderr | ") {
        // Vitest ends an entry with a blank line.
        Some(Entry { lines: at..end_of_paragraph(report, at), message: at + 1 }).filter(|entry| entry.lines.len() > 1)
    } else if JEST_HEADINGS.contains(&line.trim()) {
        // Jest adds a blank line, and the place of the call.
        let place = end_of_paragraph(report, at) + 1;
        report.text(place).trim_start().starts_with("at ").then_some(Entry { lines: at..place + 1, message: at + 1 })
    } else if matches_one_of(LOG_LINES, line) {
        Some(Entry { lines: at..at + 1, message: at })
    } else {
        None
    }
}

fn end_of_paragraph(report: &Report, at: usize) -> usize {
    report.end_of_run(at + 1, |line| !line.trim().is_empty())
}
