//! In the report of a failure, takes out the source code around the failing line, and shortens the long rules that set
//! the parts apart. The failing line itself stays.

use std::collections::HashSet;

use super::frames::{is_library_place, is_numbered_source_line};
use super::report::Report;
use crate::analysis::slim::failure_reports::matches_one_of;

/// The runners' headings, which are padded to the width of a terminal.
const PADDED_HEADINGS: &[&str] = &["=====* * =====*", "_____* * _____*", "-----* Captured * -----*", "⎯⎯*"];
const PYTEST_FRAME_SEPARATOR: &str = "_ _ _ _ ";
/// Pytest shows a function from its start. This many lines before the failing one stay.
const KEPT_SOURCE_LINES: usize = 2;

pub(super) fn leave_out_context(report: &mut Report) {
    let mut at = 0;
    while let Some(line) = report.lines.get(at) {
        let is_shown = !line.is_left_out;
        if is_shown && matches_one_of(PADDED_HEADINGS, &line.text) {
            shorten_heading(report, at);
            at += 1;
        } else if is_shown && line.is_in_failure {
            at = shorten_excerpt(report, at);
        } else {
            at += 1;
        }
    }
}

/// Vitest shows a failure's message twice: after `→` in its list of tests, and in its report. The first goes, as far as
/// the report has the same lines.
pub(super) fn leave_out_previews(report: &mut Report) {
    let mut reported = HashSet::new();
    for line in report.lines.iter().filter(|line| line.is_in_failure) {
        reported.insert(line.text.trim().to_owned());
        if let Some((_error_type, message)) = line.text.split_once(": ") {
            reported.insert(message.trim().to_owned());
        }
    }
    for at in 0..report.lines.len() {
        let Some(message) = report.text(at).trim().strip_prefix("→ ") else { continue };
        if report.is_ordinary(at) && reported.contains(message) {
            let is_repeated = |later: &usize| {
                let line = report.text(*later).trim();
                report.is_ordinary(*later) && (line.is_empty() || reported.contains(line))
            };
            let further_lines = (at + 1..).take_while(is_repeated).count();
            report.drop_silently(at..at + 1 + further_lines);
        }
    }
}

/// Shortens the excerpt that the line at `at` belongs to, if any. Returns the number of the next line to look at.
fn shorten_excerpt(report: &mut Report, at: usize) -> usize {
    let line = report.text(at);
    if is_numbered_source_line(line) {
        let end = report.end_of_run(at, is_numbered_source_line);
        shorten_numbered_excerpt(report, at, end);
        return end;
    }
    if line.starts_with(">   ") {
        shorten_pytest_excerpt(report, at);
    } else if line.starts_with(PYTEST_FRAME_SEPARATOR) || is_python_marker(line) {
        report.drop_silently(at..at + 1);
    }
    at + 1
}

fn shorten_heading(report: &mut Report, at: usize) {
    let line = report.text(at);
    let Some(padding) = line.chars().next() else { return };
    let title = line.trim_matches(padding);
    // Vitest ends each failure with a rule that has only a count, such as `[2/7]`.
    if title.starts_with('[') || title.is_empty() {
        report.drop_silently(at..at + 1);
    } else {
        report.lines[at].text = format!("==={title}===");
    }
}

/// Of numbered lines of source, keeps the one that a line of marks points at. Without such marks, the lines may be a
/// table in a test's own values, and all stay.
fn shorten_numbered_excerpt(report: &mut Report, start: usize, end: usize) {
    let Some(marks) = (start + 1..end).find(|at| is_numbered_marker(report.text(*at))) else { return };
    report.leave_out(start..marks - 1, "source excerpt");
    report.drop_silently(marks..end);
    report.lines[marks - 1].text = report.text(marks - 1).trim_start().to_owned();
}

fn is_numbered_marker(line: &str) -> bool {
    line.trim_start().strip_prefix('|').is_some_and(|marks| marks.trim() == "^")
}

/// Python 3.11 and later underline a part of a source line, as with `    ~~~^^^`.
fn is_python_marker(line: &str) -> bool {
    line.starts_with("    ") && line.contains('^') && line.chars().all(|c| "^~ ".contains(c))
}

/// `failing` is the line that pytest marks with `>`. Above it stands the source of its function, indented.
fn shorten_pytest_excerpt(report: &mut Report, failing: usize) {
    let source_lines = report.lines[..failing].iter().rev().take_while(|line| line.text.starts_with("    ")).count();
    // The frame's place follows its source and its error.
    let place = report.end_of_run(failing + 1, |line| line.is_empty() || line.starts_with([' ', 'E']));
    let kept = if is_library_place(report.text(place)) { 0 } else { KEPT_SOURCE_LINES };
    if source_lines > kept && report.text(place).contains(".py:") {
        report.leave_out(failing - source_lines..failing - kept, "source excerpt");
    }
}
