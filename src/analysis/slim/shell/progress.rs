//! Takes out the lines that only say that something went well, or is under way.
//!
//! Each text in a list is a wildcard pattern for a whole line, without its indent.

use std::collections::HashSet;

use super::report::Report;
use crate::analysis::slim::failure_reports::matches_one_of;

const PASSED_TESTS: &[&str] = &[
    // Cargo, Python's unittest and nextest.
    "test* ... ok",
    "PASS [*s] *",
    // Pytest.
    "*::* PASSED *[*%]",
    "[gw*] [*%] PASSED *",
    // Vitest, Jest, Mocha, Playwright and Node.
    "✓ *",
    "✔ *",
    "√ *",
    // Go.
    "--- PASS: *",
];
const PROGRESS: &[&str] = &[
    // Cargo.
    "Compiling * v*",
    "Checking * v*",
    "Fresh * v*",
    "Downloading *",
    "Downloaded *",
    "running * test*",
    // Pytest's heading.
    "platform * -- Python *",
    "cachedir: *",
    "rootdir: *",
    "configfile: *",
    "testpaths: *",
    // The Test Anything Protocol, whose `ok` lines repeat the names, and Go.
    "# Subtest: *",
    "1..*",
    "=== PAUSE *",
    "=== CONT *",
    // Package managers.
    "Collecting *",
    "Using cached *",
    "Requirement already satisfied: *",
    "━* eta *",
    "Installing collected packages: *",
    "Progress: resolved *",
    "npm http *",
    "npm timing *",
    "npm notice*",
    "gyp info *",
    "go: downloading *",
    // CMake.
    "[*%] Building * object *",
];
/// What npm writes before each line of a failed script's output.
const NPM_ERROR_PREFIXES: [&str; 2] = ["npm error ", "npm ERR! "];

/// Returns whether the output is that of tests.
pub(super) fn leave_out_passed_tests(report: &mut Report) -> bool {
    let passed_in_go = passed_go_tests(report);
    let mut has_run_tests = report.lines.iter().any(|line| line.is_in_failure);
    for at in 0..report.lines.len() {
        if !report.is_ordinary(at) {
            continue;
        }
        let line = report.text(at).trim();
        if is_passed_tap_test(line) {
            report.leave_out(at..end_of_tap_details(report, at + 1), "passed test");
        } else if matches_one_of(PASSED_TESTS, line) {
            has_run_tests = true;
            report.leave_out(at..at + 1, "passed test");
        } else if line.strip_prefix("=== RUN").is_some_and(|name| passed_in_go.contains(name.trim())) {
            // The start of a test that never ended stays, since it shows where the run hung.
            report.drop_silently(at..at + 1);
        }
    }
    has_run_tests
}

fn passed_go_tests(report: &Report) -> HashSet<String> {
    let results = report.lines.iter().filter_map(|line| line.text.trim().strip_prefix("--- PASS: "));
    results.filter_map(|result| result.split(' ').next()).map(str::to_owned).collect()
}

/// A line such as `ok 12 - adds tax`. One with a remark such as `# SKIP` is more than a pass.
fn is_passed_tap_test(line: &str) -> bool {
    line.strip_prefix("ok ").is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()) && !rest.contains(" # "))
}

/// The line after the block from `---` to `...` that starts at `at`, or `at` itself if no such block starts there.
fn end_of_tap_details(report: &Report, at: usize) -> usize {
    const MAX_DETAIL_LINES: usize = 4;
    if report.text(at).trim() != "---" {
        return at;
    }
    let last = (at..=at + MAX_DETAIL_LINES).find(|later| report.text(*later).trim() == "...");
    last.map_or(at, |last| last + 1)
}

pub(super) fn leave_out_progress(report: &mut Report) {
    let last_line = report.lines.iter().rposition(|line| !line.text.trim().is_empty());
    for at in 0..report.lines.len() {
        if !report.is_ordinary(at) {
            continue;
        }
        remove_repeated_npm_prefix(report, at);
        // If the command was cut off, its last line shows how far it came.
        let line = report.text(at).trim();
        if Some(at) != last_line && (matches_one_of(PROGRESS, line) || is_row_of_passes(line)) {
            report.leave_out(at..at + 1, "progress line");
        }
    }
}

/// The first line, with npm's code for the error, keeps its prefix.
fn remove_repeated_npm_prefix(report: &mut Report, at: usize) {
    let line = report.text(at);
    let Some(rest) = NPM_ERROR_PREFIXES.iter().find_map(|prefix| line.strip_prefix(prefix.trim_end())) else { return };
    if !rest.starts_with(" code ") {
        report.lines[at].text = rest.strip_prefix(' ').unwrap_or(rest).to_owned();
    }
}

/// A line of pytest's such as `tests/test_tax.py ....s...   [ 94%]`.
fn is_row_of_passes(line: &str) -> bool {
    let Some((row, _percentage)) = line.strip_suffix("%]").and_then(|line| line.rsplit_once('[')) else { return false };
    row.split_whitespace().last().is_some_and(|marks| marks.chars().all(|mark| ".s".contains(mark)))
}
