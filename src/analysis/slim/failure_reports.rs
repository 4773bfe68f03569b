//! Finds the parts of a test run's output in which the runner reports its failures.
//!
//! Any text can stand in such a part, as the expected or the actual value. So no line there is ever taken for noise.

use crate::base::wildcard::wildcard;

/// How one runner's report starts and ends. Each text is a wildcard pattern for a whole line, without its indent.
struct ReportShape {
    first_lines: &'static [&'static str],
    /// The first line after the report. With none, the report goes on to the end of the output.
    next_lines: &'static [&'static str],
}

const SHAPES: [ReportShape; 10] = [
    // Cargo.
    ReportShape { first_lines: &["---- * stdout ----"], next_lines: &["test result: FAILED. *"] },
    // A panic in a Rust test whose output is not captured.
    ReportShape { first_lines: &["thread '*' *panicked at *"], next_lines: &["test * ... *", "test result: *"] },
    // Pytest.
    ReportShape {
        first_lines: &["===* FAILURES ===*", "===* ERRORS ===*"],
        next_lines: &["===* warnings summary ===*", "===* short test summary info ===*", "===* in *s* ===*"],
    },
    // Python's unittest.
    ReportShape { first_lines: &["FAIL: * (*)*", "ERROR: * (*)*"], next_lines: &["Ran * test* in *s"] },
    // Vitest.
    ReportShape { first_lines: &["⎯* Failed * ⎯*", "⎯* Unhandled * ⎯*"], next_lines: &["Test Files  *"] },
    // Jest.
    ReportShape { first_lines: &["● *"], next_lines: &["PASS *.*", "FAIL *.*", "Test Suites: *", "● Console"] },
    // Mocha, and Node's own runner.
    ReportShape { first_lines: &["? failing", "?? failing", "??? failing", "✖ failing tests:"], next_lines: &[] },
    // The Test Anything Protocol.
    ReportShape { first_lines: &["not ok *"], next_lines: &["# Subtest: *", "ok *", "# tests *"] },
    // A panic in Go.
    ReportShape { first_lines: &["panic: *", "fatal error: *"], next_lines: &["FAIL*", "exit status *"] },
    // RSpec.
    ReportShape { first_lines: &["Failures:"], next_lines: &["Finished in *"] },
];
/// Jest puts what a test has logged under this line, which is no failure.
const JEST_CONSOLE: &str = "● Console";

/// Says for each line whether it is a part of a report of failures.
pub(super) fn mark_failures(lines: &[impl AsRef<str>]) -> Vec<bool> {
    let mut marks = Vec::with_capacity(lines.len());
    let mut open_report: Option<&ReportShape> = None;
    for line in lines.iter().map(|line| line.as_ref().trim()) {
        if open_report.is_some_and(|shape| matches_one_of(shape.next_lines, line)) {
            open_report = None;
        }
        if open_report.is_none() && line != JEST_CONSOLE {
            open_report = SHAPES.iter().find(|shape| matches_one_of(shape.first_lines, line));
        }
        marks.push(open_report.is_some());
    }
    marks
}

/// Whether all of `line` matches one of the wildcard `patterns`.
pub(super) fn matches_one_of(patterns: &[&str], line: &str) -> bool {
    patterns.iter().any(|pattern| wildcard(pattern, line))
}
